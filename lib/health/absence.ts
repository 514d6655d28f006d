// Whether a trigger may have missed an event while it was not listening.
import { DAY_MS, HOUR_MS, MINUTE_MS, type Span } from '../base/time';
import { countText, spanText, utcText } from '../base/wording';
import type { RequestEntry } from '../history/entries';
import type { Incident } from '../history/outcome';
import type { Retries } from '../schemes/conduct';
import { whereToResend } from '../schemes/resending';
import type { Scheme } from '../schemes/scheme';
import { HISTORY, type HourlyCount, type Store } from '../store/contract';

export interface Absence extends Span {
	/** Its URL then answered 404, which fewer senders retry. */
	readonly wasUnpublished: boolean;
}

export interface AbsenceTerms {
	readonly scheme: Scheme;
	readonly inboxName: string;
	readonly inboxCreatedAtMs: number;
	readonly hasHadRequest: boolean;
	/** For how long after `fromMs` the trigger may still have listened. */
	readonly unsureMs: number;
}

const WEEK_MS = 7 * DAY_MS;
/** With this many events to be expected, one or more is as likely as none. */
const AS_LIKELY_AS_NOT = Math.LN2;
const CHANCE_TO_TELL = 1 / 20;
/** Told whatever the rate, since a new or quiet trigger has none to go by. */
const LONG_MS = HOUR_MS;
/** Fewer may be a person's tests, so they count as spread over half a day at least. */
const FEW_EVENTS = 10;
/** For a sender that retries, where no source says for how long. */
const SHORTEST_RETRIES_MS = 10 * MINUTE_MS;
const UNIT_MS: Readonly<Record<string, number>> = { m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

function retriesForMs({ kind, span }: Retries, { wasUnpublished }: Absence): number {
	const retriesIfDown = kind === 'not-404' || kind === 'no-connection';
	if (kind !== 'yes' && (!retriesIfDown || wasUnpublished)) return 0;
	const [count, unit = ''] = span?.split(' ') ?? [];
	return span ? Number(count) * (UNIT_MS[unit.charAt(0)] ?? 0) : SHORTEST_RETRIES_MS;
}

function acceptedIn(counts: readonly HourlyCount[], isIn: (hourMs: number) => boolean): number {
	const accepted = counts.filter(({ name, hourMs }) => name === 'accepted' && isIn(hourMs));
	return accepted.reduce((sum, { count }) => sum + count, 0);
}

/** Null where the sender's retries cover the time, or it is short and the trigger's rate over the past week makes an event unlikely. */
export async function gapOf(
	store: Store,
	absence: Absence,
	{ scheme, inboxName, inboxCreatedAtMs, hasHadRequest, unsureMs }: AbsenceTerms,
): Promise<Incident | null> {
	const untilMs = absence.untilMs - retriesForMs(scheme.retries, absence);
	if (untilMs <= absence.fromMs) return null;
	const weekFromMs = Math.max(absence.fromMs - WEEK_MS, inboxCreatedAtMs);
	const [counts = []] = await store.hourlyCounts([inboxName], weekFromMs);
	const before = acceptedIn(counts, (hourMs) => hourMs <= absence.fromMs + unsureMs);
	// Its owner is still building it.
	if (before === 0 && !hasHadRequest && absence.wasUnpublished) return null;

	const latest = await store.latestRequests(inboxName, 'authentic', HISTORY.requestsOfEachKind);
	const arrivals = (latest as RequestEntry[])
		.filter(({ reason, recoveredAt }) => reason === 'accepted' && !recoveredAt)
		.map(({ receivedAt }) => Date.parse(receivedAt));
	const isBeforeStop = (atMs: number): boolean =>
		atMs <= Math.min(absence.fromMs + unsureMs, absence.untilMs);
	const fromMs = Math.max(absence.fromMs, ...arrivals.filter(isBeforeStop));
	const watchedMs = Math.max(fromMs - weekFromMs, before < FEW_EVENTS ? DAY_MS / 2 : MINUTE_MS);
	const expected = (before / watchedMs) * (untilMs - fromMs);
	// In queue mode, webhook processors take requests while the main process is down.
	const arrived = Math.max(
		arrivals.filter((atMs) => atMs > fromMs && atMs < untilMs).length,
		acceptedIn(counts, (hourMs) => hourMs > fromMs && hourMs + HOUR_MS < untilMs),
	);
	if (arrived > 0 && arrived >= expected / 2) return null;
	const missed = expected - arrived;
	const chance = 1 - Math.exp(-missed);
	if (chance < CHANCE_TO_TELL && untilMs - fromMs < LONG_MS) return null;

	const span = { ...absence, fromMs };
	const isLikely = missed > AS_LIKELY_AS_NOT;
	const loss = isLikely
		? `at its usual rate has missed about ${countText(Math.round(missed), 'event')}`
		: 'may have missed events';
	const odds =
		before === 0
			? 'It has had no event in the past week, so it cannot say how likely that is. '
			: `At its usual rate, the chance of that is about ${Math.max(1, Math.round(chance * 100))}%. `;
	return {
		...{ kind: 'incident', condition: 'gap', isOneOff: true, span },
		// A second restart must not replace the words about a whole night before they have been read.
		cause: `not_listening_${new Date(fromMs).getUTCHours()}`,
		problem: `The trigger was not listening ${spanText(span)}, and ${loss}`,
		advice: `${isLikely ? '' : odds}${adviceOf(scheme, span, untilMs)}`,
	};
}

/** For a process that ended while it held requests. Null where the sender's retries cover them. */
export function heldGapOf(scheme: Scheme, span: Span): Incident | null {
	const untilMs = span.untilMs - retriesForMs(scheme.retries, { ...span, wasUnpublished: false });
	if (untilMs <= span.fromMs) return null;
	return {
		// The cause under which an orderly stop reports the same loss, so that it is told once.
		...{ kind: 'incident', condition: 'gap', cause: 'held_stopped', span },
		problem: `n8n stopped while it held requests that it could not store yet, so events ${spanText(span)} may be missing`,
		advice: adviceOf(scheme, span, untilMs),
	};
}

function adviceOf(scheme: Scheme, span: Span, lostUntilMs: number): string {
	const { kind } = scheme.retries;
	const retrying =
		lostUntilMs < span.untilMs
			? `The sender no longer retries those from before ${utcText(lostUntilMs)}.`
			: `The sender ${kind === 'unknown' || kind === 'if-turned-on' ? 'may not' : 'does not'} send them again by itself.`;
	return `${retrying} ${whereToResend(scheme)}`;
}
