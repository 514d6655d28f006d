import type { EventRow, Mark } from '../engine';
import { DONE_PHASES, EXPIRING, PHASES } from '../phases';
import { withoutQuotes } from '../story';
import type { Database } from './database';

// For an IN of more than two values, SQLite builds a table at each run.
const isOneOf = (phases: readonly string[]): string =>
	`(${phases.map((phase) => `phase = '${phase}'`).join(' OR ')})`;
const CAN_EXPIRE = isOneOf(EXPIRING);

/** A condition on a row of `events`, with the time as its one parameter. */
export const UNEXPIRED = `(NOT ${CAN_EXPIRE} OR until > ?)`;

/** The records that have expired by the time in the first parameter. */
export const EXPIRED = `(
	SELECT sequence, inbox, phase FROM events INDEXED BY events_expiry
	WHERE ${isOneOf(DONE_PHASES)} AND until <= ?1
	UNION ALL
	SELECT sequence, inbox, phase FROM events INDEXED BY events_request_expiry
	WHERE phase IN ('refused', 'ignored') AND until <= ?1)`;

export interface InboxRecord {
	number: number;
	owner: string;

	details: string;
	published_until: number;
	created_at: number;
	paused: number;
	failures_in_a_row: number;
	failed_at: number;
	last_of_format_1: number;
}

export function findInbox(db: Database, id: string): InboxRecord | undefined {
	return db.get('SELECT * FROM inboxes WHERE id = ?', id);
}

/** Matches no record where there is no such inbox. */
export function inboxNumber(db: Database, id: string): number {
	return db.get<{ number: number }>('SELECT number FROM inboxes WHERE id = ?', id)?.number ?? 0;
}

export const EVENT_PHASES = PHASES.filter((phase) => phase !== 'refused' && phase !== 'ignored');
export const IS_EVENT = isOneOf(EVENT_PHASES);

type PhaseTally = { count: number; bytes: number; idBytes: number };

/** Reads them once, and gives a function that sums any phases, expired records included. */
export function talliesOf(db: Database, inbox: number): (phases: readonly string[]) => PhaseTally {
	const rows = db.all<PhaseTally & { phase: string }>(
		'SELECT phase, count, bytes, id_bytes AS idBytes FROM tallies WHERE inbox = ?',
		inbox,
	);
	return (phases) =>
		rows
			.filter(({ phase }) => phases.includes(phase))
			.reduce(
				(sum, row) => ({
					count: sum.count + row.count,
					bytes: sum.bytes + row.bytes,
					idBytes: sum.idBytes + row.idBytes,
				}),
				{ count: 0, bytes: 0, idBytes: 0 },
			);
}

export function tallyOf(db: Database, inbox: number, phases: readonly string[]): PhaseTally {
	return talliesOf(db, inbox)(phases);
}

export function marksOf(db: Database, inbox: number): Mark[] {
	return db.all('SELECT name, value FROM marks WHERE inbox = ?', inbox);
}

const HAS_CONTENT = '(content_until = 0 OR content_until > ?2)';

const eventRow = (payload: string): string => `
	SELECT lower(hex(key)) AS key, receipt, id, type, phase, until, coalesce(token, '') AS token,
		received_at AS receivedAt, replayed_at AS replayedAt, attempts, failures, interruptions, tries, replays, error,
		execution_id AS executionId, story,
		sequence, order_key AS orderKey, group_id AS "group", content_until AS contentUntil, iif(${HAS_CONTENT}, bytes, 0) AS bytes, ${payload} AS payload
	FROM events WHERE sequence = ?1 AND (NOT ${CAN_EXPIRE} OR until > ?2)`;

const WITHOUT_CONTENT = eventRow(`'null'`);
const WITH_CONTENT = eventRow(
	`coalesce((SELECT payload FROM payloads WHERE sequence = ?1 AND ${HAS_CONTENT}), 'null')`,
);

/** Nothing if the record has expired. */
export function readEvent(
	db: Database,
	sequence: number,
	now: number,
	withContent: boolean,
): EventRow[] {
	return db.all(withContent ? WITH_CONTENT : WITHOUT_CONTENT, sequence, now);
}

/** Removes a kept request. A done event loses its content, and keeps the key by which its repeats are known. */
export function dropContent(db: Database, sequence: number): void {
	db.run(`DELETE FROM events WHERE sequence = ? AND phase IN ('refused', 'ignored')`, sequence);
	const { story = '' } =
		db.get<{ story: string }>(
			`UPDATE events SET bytes = 0, content_until = 0, order_key = '', group_id = '' WHERE sequence = ? RETURNING story`,
			sequence,
		) ?? {};
	const plain = withoutQuotes(story);
	if (plain !== story) db.run('UPDATE events SET story = ? WHERE sequence = ?', plain, sequence);
}
