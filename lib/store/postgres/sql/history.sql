CREATE OR REPLACE FUNCTION {do_record}(input jsonb) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
	locked integer[] := {lock_owners}(input->'inboxes');
	addition jsonb;
	box {inboxes};
	added_kind text;
	refused_share bigint := greatest({FEWEST_REFUSED},
		(input->'refusedInAll')::bigint / greatest((SELECT count(*) FROM {inboxes}), 1));
BEGIN
	FOR addition IN SELECT jsonb_array_elements(input->'inboxes') LOOP
		SELECT * INTO box FROM {inboxes} WHERE id = addition->>'inbox';
		CONTINUE WHEN NOT FOUND OR box.number <> ALL (locked) OR addition->>'owner' NOT IN ('', box.owner);

		INSERT INTO {counts} AS c (inbox, hour, name, count)
		SELECT box.number, hour, name, sum(count)
		FROM jsonb_to_recordset(addition->'counts') AS (hour bigint, name text, count bigint) GROUP BY hour, name
		ON CONFLICT (inbox, hour, name) DO UPDATE SET count = c.count + excluded.count;

		INSERT INTO {marks} AS m (inbox, name, value)
		SELECT box.number, name, value FROM jsonb_to_recordset(addition->'marks') AS (name text, value bigint)
		ON CONFLICT (inbox, name) DO UPDATE SET value = excluded.value WHERE excluded.value > m.value;

		INSERT INTO {requests} (inbox, kind, at, entry)
		SELECT box.number, kind, at, entry
		FROM jsonb_to_recordset(addition->'requests') AS (kind text, at bigint, entry text);
		FOR added_kind IN SELECT DISTINCT value->>'kind' FROM jsonb_array_elements(addition->'requests') LOOP
			DELETE FROM {requests} WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM {requests} WHERE inbox = box.number AND kind = added_kind
				ORDER BY at DESC, sequence DESC
				OFFSET least(({MOST_ENTRIES}::jsonb->added_kind)::bigint,
					CASE added_kind WHEN 'refused' THEN refused_share END)));
		END LOOP;
	END LOOP;
	RETURN 'true';
END $$;

CREATE OR REPLACE FUNCTION {do_counts}(input jsonb, now_ms bigint) RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
	from_hour bigint := greatest((input->'fromHour')::bigint, (now_ms - {HISTORY_MS}) / {HOUR_MS});
BEGIN
	RETURN to_json(ARRAY(
		SELECT (
			SELECT coalesce(json_agg(c), '[]') FROM (
				SELECT hour, name, count FROM {counts}
				WHERE inbox = (SELECT number FROM {inboxes} WHERE id = wanted) AND hour >= from_hour) c)
		FROM jsonb_array_elements_text(input->'inboxes') wanted));
END $$;

CREATE OR REPLACE FUNCTION {do_requests}(input jsonb, now_ms bigint, box {inboxes})
RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN to_json(ARRAY(
		SELECT entry FROM {requests}
		WHERE inbox = box.number AND kind = input->>'kind' AND at >= now_ms - {HISTORY_MS}
		ORDER BY at DESC, sequence DESC LIMIT (input->'limit')::integer));
END $$;
