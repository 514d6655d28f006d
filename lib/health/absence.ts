// Whether a trigger has probably missed an event while it was not listening.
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
	/** For how long after `fromMs` the trigger may still have listened. */
	readonly unsureMs: number;
}

const WEEK_MS = 7 * DAY_MS;
/** With this many events to be expected, one or more is as likely as none. */
const AS_LIKELY_AS_NOT = Math.LN2;
/** Fewer are no rate: they may be a person's tests. */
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

/** Null where the sender's retries cover the time, or the trigger's rate over the past week makes no event likely. */
export async function gapOf(
	store: Store,
	absence: Absence,
	{ scheme, inboxName, inboxCreatedAtMs, unsureMs }: AbsenceTerms,
): Promise<Incident | null> {
	const untilMs = absence.untilMs - retriesForMs(scheme.retries, absence);
	if (untilMs <= absence.fromMs) return null;
	const weekFromMs = Math.max(absence.fromMs - WEEK_MS, inboxCreatedAtMs);
	const [counts = []] = await store.hourlyCounts([inboxName], weekFromMs);
	const before = acceptedIn(counts, (hourMs) => hourMs <= absence.fromMs + unsureMs);
	if (before === 0) return null;

	const latest = await store.latestRequests(inboxName, 'authentic', HISTORY.requestsOfEachKind);
	const arrivals = (latest as RequestEntry[])
		.filter(({ reason, recoveredAt }) => reason === 'accepted' && !recoveredAt)
		.map(({ receivedAt }) => Date.parse(receivedAt));
	const isBeforeStop = (atMs: number): boolean =>
		atMs <= Math.min(absence.fromMs + unsureMs, absence.untilMs);
	const fromMs = Math.max(absence.fromMs, ...arrivals.filter(isBeforeStop));
	const watchedMs = Math.max(fromMs - weekFromMs, before < FEW_EVENTS ? HOUR_MS : MINUTE_MS);
	const expected = (before / watchedMs) * (untilMs - fromMs);
	// In queue mode, webhook processors take requests while the main process is down.
	const arrived = Math.max(
		arrivals.filter((atMs) => atMs > fromMs && atMs < untilMs).length,
		acceptedIn(counts, (hourMs) => hourMs > fromMs && hourMs + HOUR_MS < untilMs),
	);
	if (arrived >= expected / 2 || expected - arrived <= AS_LIKELY_AS_NOT) return null;
	return told(scheme, { ...absence, fromMs }, untilMs, Math.round(expected - arrived));
}

function told(scheme: Scheme, absence: Absence, lostUntilMs: number, likely: number): Incident {
	const { kind } = scheme.retries;
	const retrying =
		lostUntilMs < absence.untilMs
			? `The sender no longer retries those from before ${utcText(lostUntilMs)}.`
			: `The sender ${kind === 'unknown' || kind === 'if-turned-on' ? 'may not' : 'does not'} send them again by itself.`;
	return {
		...{ kind: 'incident', condition: 'gap', isOneOff: true },
		// A second restart must not replace the words about a whole night before they have been read.
		cause: `not_listening_${new Date(absence.fromMs).getUTCHours()}`,
		problem: `The trigger was not listening ${spanText(absence)}, and at its usual rate has missed about ${countText(likely, 'event')}`,
		advice: `${retrying} ${whereToResend(scheme)}`,
		span: absence,
	};
}
