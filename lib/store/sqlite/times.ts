import type { DueIn } from '../engine';
import type { Database } from './database';

// Times are infinite for never.

export function phaseEndsAt(db: Database, inbox: number, phase: 'waiting' | 'running'): number {
	const first = db.get<{ until: number }>(
		`SELECT until FROM events INDEXED BY events_due
		WHERE inbox = ? AND phase IN ('waiting', 'running') AND phase = ? ORDER BY until LIMIT 1`,
		...[inbox, phase],
	);
	return first?.until ?? Infinity;
}

export function groupsDueAt(db: Database, inbox: number): number {
	const { due } = db.one<{ due: number | null }>(
		'SELECT min(due) AS due FROM groups WHERE inbox = ?',
		inbox,
	);
	return due ?? Infinity;
}

export const dueIn = (at: number, now: number): DueIn =>
	at === Infinity ? -1 : Math.max(0, at - now);
