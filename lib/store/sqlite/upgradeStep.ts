import type { Database } from './database';

/** A step gives where it got to, if it has to run again from there. */
export type UpgradeStep = string | ((db: Database, cursor: number) => number | undefined);

const EVENTS_PER_STEP = 10_000;

/** The sequence of the last event that a step from `cursor` takes. Null where none is left. */
export function endOfStep(db: Database, cursor: number): number | null {
	return db.one<{ last: number | null }>(
		`SELECT max(sequence) AS last FROM
			(SELECT sequence FROM events WHERE sequence > ? ORDER BY sequence LIMIT ${EVENTS_PER_STEP})`,
		cursor,
	).last;
}
