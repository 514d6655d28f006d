-- Whose turn it is among an inbox's groups, and which of a group's events make its next run.

-- When the group's first event in a phase arrived. Null if it has none.
CREATE OR REPLACE FUNCTION {first_arrival}(inbox_number integer, wanted_group text, wanted_phase text)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT received_at FROM {events}
		WHERE inbox = inbox_number AND group_id = wanted_group AND phase = wanted_phase
			AND phase IN ('ready', 'waiting', 'running') AND group_id >= ''
		ORDER BY sequence LIMIT 1);
END $$;

CREATE OR REPLACE FUNCTION {last_turn}(inbox_number integer) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce((SELECT turn FROM {groups}
		WHERE inbox = inbox_number AND due = 0 AND turn >= 0 ORDER BY turn DESC LIMIT 1), 0);
END $$;

-- Null for never.
CREATE OR REPLACE FUNCTION {groups_due_at}(inbox_number integer) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT due FROM {groups} WHERE inbox = inbox_number AND turn >= 0 ORDER BY due LIMIT 1);
END $$;

-- Those of these groups that have a ready event, and no turn, get the last turns.
CREATE OR REPLACE FUNCTION {give_turns}(inbox_number integer, ids text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	IF ids IS NULL THEN RETURN; END IF;
	-- The usual case, which this settles at less cost: one group, and it has its turn.
	IF ids[1] = ALL (ids) THEN
		PERFORM FROM {groups} WHERE id = ids[1] AND inbox = inbox_number AND due = 0;
		IF FOUND THEN RETURN; END IF;
	END IF;
	INSERT INTO {groups} (inbox, id, due, turn)
	SELECT inbox_number, named.id, 0, (SELECT {last_turn}(inbox_number)) + min(ordinality)
	FROM unnest(ids) WITH ORDINALITY AS named (id)
	GROUP BY named.id
	HAVING CASE WHEN (SELECT due FROM {groups} g WHERE g.id = named.id AND g.inbox = inbox_number) = 0 THEN false
		ELSE {first_arrival}(inbox_number, named.id, 'ready') IS NOT NULL END
	ON CONFLICT (id, inbox) DO UPDATE SET due = 0, turn = excluded.turn;
END $$;

CREATE OR REPLACE FUNCTION {send_to_back}(inbox_number integer, wanted_group text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	last record;
BEGIN
	SELECT id, turn INTO last FROM {groups}
	WHERE inbox = inbox_number AND due = 0 AND turn >= 0 ORDER BY turn DESC LIMIT 1;
	IF last.id = wanted_group THEN RETURN; END IF;
	UPDATE {groups} SET due = 0, turn = coalesce(last.turn, 0) + 1 WHERE id = wanted_group AND inbox = inbox_number;
END $$;

-- A group that sleeps longer than the rules can ask was put to sleep by older rules.
CREATE OR REPLACE FUNCTION {wake_groups}(inbox_number integer, longest_sleep_ms bigint, now_ms bigint)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	woken text;
BEGIN
	FOR woken IN
		(SELECT id FROM {groups} WHERE inbox = inbox_number AND due > 0 AND due <= now_ms AND turn >= 0
			ORDER BY due LIMIT {MOST_WOKEN})
		UNION ALL
		(SELECT id FROM {groups} WHERE inbox = inbox_number AND due > now_ms + longest_sleep_ms AND turn >= 0
			ORDER BY due LIMIT {MOST_WOKEN})
	LOOP
		PERFORM {send_to_back}(inbox_number, woken);
	END LOOP;
END $$;

CREATE OR REPLACE FUNCTION {is_blocked}(inbox_number integer, wanted_group text, rule jsonb)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (rule->'blockedBy' ? 'running' AND {first_arrival}(inbox_number, wanted_group, 'running') IS NOT NULL)
		OR (rule->'blockedBy' ? 'waiting' AND {first_arrival}(inbox_number, wanted_group, 'waiting') IS NOT NULL);
END $$;

-- The group's next run, and how many ready events it has, as far as this looked. The run is full if
-- the next event could not join it.
CREATE OR REPLACE FUNCTION {pick}(inbox_number integer, wanted_group text, rule jsonb, terms jsonb,
	OUT keys uuid[], OUT run_bytes bigint, OUT is_full boolean, OUT seen integer)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	size bigint := rule->'size';
	-- Where events run side by side, their order is loose, so one that must wait can be passed.
	can_skip boolean := rule->'blockedBy' = '[]';
	most bigint := size + CASE WHEN can_skip THEN {MOST_SKIPPED} ELSE 1 END;
	candidates refcursor;
	event record;
	is_suspect boolean;
	fits boolean;
BEGIN
	IF rule->>'order' = 'arrival' THEN
		OPEN candidates NO SCROLL FOR SELECT key, bytes, interruptions FROM {events}
		WHERE inbox = inbox_number AND group_id = wanted_group AND phase = 'ready' AND group_id >= ''
		ORDER BY sequence LIMIT most;
	ELSIF rule->>'order' = 'orderKey' THEN
		OPEN candidates NO SCROLL FOR SELECT key, bytes, interruptions FROM {events}
		WHERE inbox = inbox_number AND group_id = wanted_group AND phase = 'ready' AND order_key >= ''
		ORDER BY order_key, sequence LIMIT most;
	ELSE
		OPEN candidates NO SCROLL FOR SELECT key, bytes, interruptions FROM (
			SELECT key, bytes, interruptions, tries, sequence FROM {events}
			WHERE inbox = inbox_number AND group_id = wanted_group AND phase = 'ready' AND group_id >= ''
			ORDER BY sequence LIMIT {MOST_SKIPPED}) earliest
		ORDER BY tries, sequence LIMIT most;
	END IF;

	keys := '{}';
	run_bytes := 0;
	is_full := false;
	seen := 0;
	LOOP
		FETCH candidates INTO event;
		EXIT WHEN NOT FOUND;
		seen := seen + 1;
		is_suspect := event.interruptions >= (terms->'suspectAfter')::integer;
		fits := run_bytes + event.bytes <= (terms->'maxBytes')::bigint;
		is_full := is_full OR (keys <> '{}' AND (is_suspect OR NOT fits));
		EXIT WHEN is_full;
		IF (is_suspect AND NOT (terms->'allowsSuspect')::boolean) OR (NOT fits AND NOT (terms->'allowsLarger')::boolean) THEN
			CONTINUE WHEN can_skip;
			EXIT;
		END IF;
		keys := keys || event.key;
		run_bytes := run_bytes + event.bytes;
		is_full := is_suspect OR NOT fits OR cardinality(keys) = size;
	END LOOP;
	CLOSE candidates;
END $$;

-- When a run that has its events may start.
CREATE OR REPLACE FUNCTION {starts_at}(inbox_number integer, wanted_group text, rule jsonb, is_full boolean, now_ms bigint)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
	hold_ms bigint := rule->>'holdMs';
	wait_ms bigint := CASE WHEN is_full THEN 0 ELSE (rule->'waitMs')::bigint END;
	first_at bigint;
	last_at bigint;
BEGIN
	IF hold_ms = 0 AND wait_ms = 0 THEN RETURN 0; END IF;
	-- A clock that was set back must not make events wait longer.
	first_at := least({first_arrival}(inbox_number, wanted_group, 'ready'), now_ms);
	SELECT least(received_at, now_ms) INTO last_at FROM {events}
	WHERE inbox = inbox_number AND group_id = wanted_group AND phase = 'ready' AND group_id >= ''
	ORDER BY sequence DESC LIMIT 1;
	RETURN greatest(first_at + hold_ms, least(first_at + wait_ms, last_at + (rule->'quietMs')::bigint));
END $$;
