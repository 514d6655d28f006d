// A webhook that was deleted at the sender, or a proxy that drops requests, shows only in that nothing comes.
import { DAY_MS, HOUR_MS, type Span } from '../base/time';
import { durationText, utcText } from '../base/wording';
import type { InboxMarks } from '../history/entries';
import type { Endpoint } from '../receive/endpoint';
import { whereToResend } from '../schemes/resending';
import type { HourlyCount } from '../store/contract';

const SHORTEST_QUIET_MS = 3 * HOUR_MS;
/** A sender's pauses are known only once a whole weekend has been seen. */
const SHORTEST_WATCH_MS = 8 * DAY_MS;
/** Of senders that call at random in this many hours, about one pause in 200 is twice the longest before it. */
const FEWEST_HOURS = 20;

/** Null for a sender that is too new or too rare to have habits. */
function longestPauseIn(counts: readonly HourlyCount[]): number | null {
	const authentic = counts.filter(
		({ name, count }) => count > 0 && (name === 'accepted' || name === 'ignored'),
	);
	const hours = [...new Set(authentic.map(({ hourMs }) => hourMs))].sort((a, b) => a - b);
	const pauses = hours.slice(1).map((hourMs, index) => hourMs - (hours[index] ?? hourMs));
	const watchedMs = pauses.reduce((sum, ms) => sum + ms, 0);
	return hours.length < FEWEST_HOURS || watchedMs < SHORTEST_WATCH_MS ? null : Math.max(...pauses);
}

/** Tells once where a steady sender has been quiet for twice its longest pause. */
export class SuddenQuiet {
	private dueAtMs = 0;
	/** The latest that this process knows of. The marks get it only some seconds later. */
	private absence: Span | undefined;

	constructor(private readonly endpoint: Endpoint) {}

	async judge(marks: InboxMarks, absence?: Span): Promise<void> {
		this.absence = absence ?? this.absence;
		const {
			receivedAt,
			awayFrom = 0,
			awayUntil = 0,
			quietToldAt = 0,
			nonStrayRefusedAt = 0,
		} = marks;
		const { clock, inbox, scheme } = this.endpoint;
		// Catching up shows what is missing, and refusals and a downtime are told as such.
		if (receivedAt === undefined || quietToldAt > receivedAt || inbox.settings?.catchesUp) return;
		const nowMs = clock();
		const sinceMs = Math.max(receivedAt, nonStrayRefusedAt);
		const away = this.absence ?? { fromMs: awayFrom, untilMs: awayUntil };
		const quietMs = nowMs - sinceMs - Math.max(0, away.untilMs - Math.max(away.fromMs, sinceMs));
		if (quietMs < SHORTEST_QUIET_MS || nowMs < this.dueAtMs) return;
		this.dueAtMs = nowMs + HOUR_MS;

		const store = await this.endpoint.openStore();
		const [counts = []] = await store.hourlyCounts([inbox.name], 0);
		const pauseMs = longestPauseIn(counts);
		if (pauseMs === null || quietMs < 2 * pauseMs) return;
		this.endpoint.report({ kind: 'fell_quiet' });
		this.endpoint.report({
			...{ kind: 'incident', condition: 'gap', cause: 'fell_quiet' },
			span: { fromMs: receivedAt, untilMs: nowMs },
			problem: `No event has come since ${utcText(receivedAt)}, though the sender's longest pause in the weeks before was about ${durationText(pauseMs)}`,
			advice: `If it should have sent some, check that its webhook is still switched on, and that your proxy and certificate work. ${whereToResend(scheme)}`,
		});
	}
}
