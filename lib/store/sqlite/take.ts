import { BOUNDS } from '../engine';
import type { Input, Output } from '../engine';
import type { Database, Steps } from './database';
import { leaseNextRun, wakeGroups } from './groups';
import { findInbox, readEvent, tallyOf, type InboxRecord } from './rows';
import { dueIn, groupsDueAt, phaseEndsAt } from './times';

type Terms = Input<'take'>;

const NOTHING: Output<'take'> = { events: [], isTry: false, lapsed: [], dueIn: -1, isEmpty: true };

function ended(db: Database, inbox: number, phase: string, now: number): number[] {
	const rows = db.all<{ sequence: number }>(
		`SELECT sequence FROM events INDEXED BY events_due
		WHERE inbox = ? AND phase IN ('waiting', 'running') AND phase = ? AND until <= ?
		ORDER BY until LIMIT ${BOUNDS.wake}`,
		...[inbox, phase, now],
	);
	return rows.map(({ sequence }) => sequence);
}

/** What an earlier take with this token leased, with the lease begun anew. */
function leasedBefore(db: Database, inbox: number, terms: Terms, now: number): number[] {
	const rows = db.all<{ sequence: number; group_id: string; order_key: string }>(
		`UPDATE events INDEXED BY events_phase SET until = ?
		WHERE inbox = ? AND phase = 'running' AND token = ? RETURNING sequence, group_id, order_key`,
		...[now + terms.leaseMs, inbox, terms.token],
	);
	const { order } = rows[0]?.group_id === '' ? terms.rules.ungrouped : terms.rules.grouped;
	rows.sort((a, b) => a.sequence - b.sequence);
	if (order === 'orderKey')
		rows.sort((a, b) => +(a.order_key > b.order_key) - +(a.order_key < b.order_key));
	return rows.map(({ sequence }) => sequence);
}

/** The time before which the inbox's pause lets no run start. */
function pausedUntil(db: Database, inbox: InboxRecord, { pause }: Terms): number {
	if (inbox.paused) return Infinity;
	if (!pause || inbox.failures_in_a_row < pause.failures) return 0;
	if (tallyOf(db, inbox.number, ['running']).count > 0) return Infinity;
	const step = Math.min(inbox.failures_in_a_row - pause.failures, pause.waitsMs.length - 1);
	return inbox.failed_at + (pause.waitsMs[step] ?? 0);
}

/** The earliest time at which the rate limit may have a place free. */
function limitedUntil(db: Database, inbox: number, { rate }: Terms, now: number): number {
	if (!rate) return 0;
	db.run('DELETE FROM starts WHERE inbox = ? AND until <= ?', inbox, now);
	const { count, first } = db.one<{ count: number; first: number }>(
		'SELECT count(*) AS count, min(until) AS first FROM starts WHERE inbox = ?',
		inbox,
	);
	// A run that has yet to begin may do so at once, and free its place a period later.
	return count < rate.limit ? 0 : Math.min(first, now + rate.periodMs);
}

export const takeSteps: Steps<'take'> = {
	take(db, terms, now) {
		const inbox = findInbox(db, terms.inbox);
		if (inbox?.owner !== terms.owner) return NOTHING;
		const { number } = inbox;
		const { pause, rate } = terms;
		const tryRules = pause && inbox.failures_in_a_row >= pause.failures ? pause.rules : null;
		const closedUntil = (): number =>
			Math.max(pausedUntil(db, inbox, terms), limitedUntil(db, number, terms, now));

		let run = terms.isRepeat ? leasedBefore(db, number, terms, now) : [];
		const lapsed = run.length > 0 ? [] : ended(db, number, 'running', now);
		if (run.length === 0 && lapsed.length === 0) {
			for (const sequence of ended(db, number, 'waiting', now))
				db.run(`UPDATE events SET phase = 'ready' WHERE sequence = ?`, sequence);
			wakeGroups(db, number, terms, now);
			if (closedUntil() <= now) run = leaseNextRun(db, number, tryRules ?? terms.rules, terms, now);
			if (rate && run.length > 0)
				db.run('REPLACE INTO starts VALUES (?, ?, ?)', number, terms.token, now + rate.reserveMs);
		}

		const dueAt = Math.min(
			phaseEndsAt(db, number, 'running'),
			phaseEndsAt(db, number, 'waiting'),
			Math.max(groupsDueAt(db, number), closedUntil()),
		);
		return {
			events: run.flatMap((sequence) => readEvent(db, sequence, now, true)),
			isTry: run.length > 0 && tryRules !== null,
			lapsed: lapsed.flatMap((sequence) => readEvent(db, sequence, now, false)),
			dueIn: dueIn(dueAt, now),
			isEmpty: tallyOf(db, number, ['ready', 'waiting']).count === 0,
		};
	},
};
