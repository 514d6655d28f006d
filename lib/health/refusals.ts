// Which of an inbox's refusals need a person. They are judged by account and cause.
// A pass is a request that was verified, and so shows that the secret was right at that time.
import { digestOf } from '../base/digest';
import {
	isStray,
	OWN_FAULTS,
	recoveriesIn,
	type InboxMarks,
	type RequestEntry,
} from '../history/entries';
import { totalOf } from '../manage/summary';
import type { HourlyCount, InboxInfo } from '../store/contract';
import { HOUR_MS, MINUTE_MS } from '../base/time';
import { PASSES_WITHIN_MS, STORE_FAULT } from './finding';

export interface RefusalFacts {
	readonly info: InboxInfo;
	/** The newest first, with a second entry for each that was later recovered. */
	readonly latestRefused: readonly RequestEntry[];
	/** Set where older refusals were left unread, since a pass has ended them. */
	readonly hasOlderUnread?: boolean;
	/** The newest first. Needed only where `needsPasses` says so. */
	readonly latestAuthentic?: readonly RequestEntry[];
	/** Needed only where `needsCounts` says so. */
	readonly hourlyCounts: readonly HourlyCount[];
}

/** Refused requests of one account and one cause. */
export interface RefusalSeries {
	readonly cause: string;
	readonly count: number;
	/** `About` where they are counted by whole hours, because the list of latest requests has lost some. */
	readonly roughly?: 'About' | 'At least';
	readonly isAmongPasses: boolean;
	/** See `fewRefusals.ts`. */
	readonly isFew?: boolean;
	readonly sinceMs: number;
	/** When their number reached the threshold. Absent where that is not known. */
	readonly heldSinceMs?: number;
	/** The last pass of its account. 0 where there was none, or where a pass does not end the series. */
	readonly passedAtMs: number;
	readonly notKept: number;
	readonly hasKept: boolean;
	readonly latest: Pick<RequestEntry, 'reason' | 'cause' | 'advice' | 'code' | 'account'>;
}

/** How far back refusals count that have passes between them. */
export const AMONG_PASSES_WITHIN_MS = HOUR_MS;
/** A full inbox takes an event whenever one has run, so a pass does not show that it has room. */
const FULL_LINGERS_MS = 2 * MINUTE_MS;
/** A store may shorten the list of refusals, but never to fewer than this. */
const SHORTEST_FULL_LIST = 20;
/** The inbox's note that keeps each refused account's last pass, which other accounts' requests push off the list. */
export const PASSES_NOTE = 'accountPasses';
const MOST_NOTED_PASSES = 200;

export const timeOf = (entry: RequestEntry): number =>
	Date.parse(entry.recoveredAt ?? entry.receivedAt);
const accountId = (account: string): string => digestOf([account]).slice(0, 12);
export const isFull = ({ reason, code }: RefusalSeries['latest']): boolean =>
	reason === 'inbox_full' || code === 'store_full';

/** Holds only a digest of the account, since it is saved in static data, which a workflow's editors can read. */
function causeOf({ reason, code, cause = '', account }: RefusalSeries['latest']): string {
	if (reason === 'store_unavailable') return STORE_FAULT;
	if (reason === 'signature_mismatch' && account === undefined) return '';
	const detail = code ?? (OWN_FAULTS.includes(reason) ? cause.replace(/\d+/g, '') : '');
	return `${reason} ${digestOf([detail, account ?? null]).slice(0, 12)}`;
}

/** The refusals that were not recovered, by account and cause. Each group has its oldest first. */
export function groupsOf(
	{ latestRefused }: RefusalFacts,
	counts = (entry: RequestEntry): boolean => !isStray(entry),
): RequestEntry[][] {
	const recoveryOf = recoveriesIn(latestRefused);
	const isOpen = (entry: RequestEntry): boolean =>
		!entry.recoveredAt && counts(entry) && !recoveryOf(entry);
	const groups = Map.groupBy(
		latestRefused.filter(isOpen).reverse(),
		({ reason, code, cause, account }) =>
			`${reason} ${code ?? (OWN_FAULTS.includes(reason) && cause?.replace(/\d+/g, ''))} ${account}`,
	);
	return [...groups.values()];
}

const notedPasses = ({ notes }: InboxInfo): Record<string, number> =>
	(notes[PASSES_NOTE] ?? {}) as Record<string, number>;

/** The oldest first. A refusal that names no account is judged against all passes. */
export function passesOf(facts: RefusalFacts, account?: string): number[] {
	const { info, latestAuthentic = [] } = facts;
	const listed = [
		...latestAuthentic,
		...facts.latestRefused.filter((entry) => entry.recoveredAt),
	].filter((entry) => !account || entry.account === account);
	const known = account ? notedPasses(info)[accountId(account)] : info.marks.passedAt;
	return [...listed.map(timeOf), known ?? 0].sort((a, b) => a - b);
}

/** Whether the times of single passes could change what `refusalSeriesOf` gives. */
export function needsPasses(facts: RefusalFacts, nowMs: number): boolean {
	const { passedAt = 0 }: InboxMarks = facts.info.marks;
	return groupsOf(facts).some((group) => {
		const [first, last] = [group[0], group.at(-1)] as [RequestEntry, RequestEntry];
		if (timeOf(first) > passedAt) return false;
		const isOpen = timeOf(last) > (passesOf(facts, last.account).at(-1) ?? 0);
		return nowMs - timeOf(last) < AMONG_PASSES_WITHIN_MS || (isOpen && last.account !== undefined);
	});
}

/** What `PASSES_NOTE` should hold. Null where it does already. */
export function passesToNote(facts: RefusalFacts): Record<string, number> | null {
	const noted = notedPasses(facts.info);
	const news = groupsOf(facts).flatMap((group): [string, number][] => {
		const { account } = group[0] as RequestEntry;
		if (account === undefined) return [];
		const [id, passedAtMs] = [accountId(account), passesOf(facts, account).at(-1) ?? 0];
		const endsRefusal = group.some(
			(entry) => timeOf(entry) > (noted[id] ?? 0) && timeOf(entry) <= passedAtMs,
		);
		return endsRefusal ? [[id, passedAtMs]] : [];
	});
	if (news.length === 0) return null;
	const all = Object.entries({ ...noted, ...Object.fromEntries(news) });
	return Object.fromEntries(all.sort(([, a], [, b]) => b - a).slice(0, MOST_NOTED_PASSES));
}

/** Whether mismatches since the last pass may have been pushed off the list of latest refusals. */
function mayBeCutShort({ info, latestRefused }: RefusalFacts): boolean {
	const { passedAt = 0, mismatchAt = 0 }: InboxMarks = info.marks;
	if (info.settings?.hasAccounts || mismatchAt <= passedAt) return false;
	return (
		latestRefused.length >= SHORTEST_FULL_LIST &&
		latestRefused.every((entry) => timeOf(entry) > passedAt)
	);
}

export function needsCounts(facts: RefusalFacts): boolean {
	const { passedAt = 0, notKeptAt = 0 }: InboxMarks = facts.info.marks;
	return mayBeCutShort(facts) || (facts.latestRefused.length > 0 && notKeptAt > passedAt);
}

export function seriesOf(entries: readonly RequestEntry[], passedAtMs: number): RefusalSeries {
	const latest = entries.at(-1) as RequestEntry;
	return {
		cause: causeOf(latest),
		count: entries.length,
		isAmongPasses: false,
		sinceMs: timeOf(entries[0] as RequestEntry),
		passedAtMs,
		notKept: entries.filter((entry) => entry.wasNotKept).length,
		hasKept: entries.some((entry) => entry.keptAs !== undefined),
		latest,
	};
}

function whileFull(
	group: readonly RequestEntry[],
	passedAtMs: number,
	nowMs: number,
): RefusalSeries | null {
	const fromMs = Math.min(passedAtMs, nowMs - FULL_LINGERS_MS);
	const recent = group.filter((entry) => timeOf(entry) > fromMs);
	return recent.length > 0 ? { ...seriesOf(recent, 0), heldSinceMs: 0 } : null;
}

function sinceLastPass(
	group: readonly RequestEntry[],
	passedAtMs: number,
	threshold: number,
): RefusalSeries | null {
	const entries = group.filter((entry) => timeOf(entry) > passedAtMs);
	const enough = entries[threshold - 1];
	return enough ? { ...seriesOf(entries, passedAtMs), heldSinceMs: timeOf(enough) } : null;
}

/** Refusals that keep coming back between passes. One burst that a pass has ended is over. */
function amongPasses(
	group: readonly RequestEntry[],
	passes: readonly number[],
	threshold: number,
	nowMs: number,
): RefusalSeries | null {
	const recent = group.filter((entry) => nowMs - timeOf(entry) < AMONG_PASSES_WITHIN_MS);
	const byNextPass = Map.groupBy(recent, (entry) => {
		const atMs = timeOf(entry);
		return passes.find((passMs) => passMs >= atMs) ?? nowMs;
	});
	// A longer silence after enough refusals was a changed secret, and the pass has ended it.
	const brief = [...byNextPass].filter(([nextPassMs, entries]) => {
		const enough = entries[threshold - 1];
		return !enough || nextPassMs - timeOf(enough) < PASSES_WITHIN_MS;
	});
	if (brief.length < Math.max(threshold, 2)) return null;
	const series = seriesOf(
		brief.flatMap(([, entries]) => entries),
		0,
	);
	return { ...series, cause: `some ${series.cause}`, isAmongPasses: true, heldSinceMs: 0 };
}

/** The mismatches since the last pass, by the hourly counts. Null unless those know of more than the list. */
function floodOf(facts: RefusalFacts, listed: RefusalSeries | undefined): RefusalSeries | null {
	if (!mayBeCutShort(facts)) return null;
	const { passedAt = 0 }: InboxMarks = facts.info.marks;
	const since = facts.hourlyCounts.filter(({ hourMs }) => hourMs + HOUR_MS > passedAt);
	const mismatches = since.filter(({ name }) => name === 'refused:signature_mismatch');
	const count = totalOf(mismatches, 'refused');
	if (count <= (listed?.count ?? 0)) return null;
	return {
		cause: '',
		count,
		roughly: 'About',
		isAmongPasses: false,
		sinceMs: Math.max(passedAt, Math.min(...mismatches.map(({ hourMs }) => hourMs))),
		heldSinceMs: listed?.heldSinceMs,
		passedAtMs: passedAt,
		notKept: listed?.notKept ?? 0,
		hasKept: facts.info.counts.refused > 0,
		latest: { reason: 'signature_mismatch' },
	};
}

/** The series that began first comes first. */
export function refusalSeriesOf(
	facts: RefusalFacts,
	threshold: number,
	nowMs: number,
): RefusalSeries[] {
	const listed = groupsOf(facts).flatMap((group) => {
		const latest = group.at(-1) as RequestEntry;
		const passes = passesOf(facts, latest.account);
		const passedAtMs = passes.at(-1) ?? 0;
		const allSeries = isFull(latest)
			? [whileFull(group, passedAtMs, nowMs)]
			: [sinceLastPass(group, passedAtMs, threshold), amongPasses(group, passes, threshold, nowMs)];
		return allSeries
			.filter((series) => series !== null)
			.map((series): RefusalSeries =>
				facts.hasOlderUnread && series.passedAtMs === 0
					? { ...series, roughly: 'At least' }
					: series,
			);
	});
	const allSeries = new Map(listed.map((series) => [series.cause, series]));
	const flood = floodOf(facts, allSeries.get(''));
	if (flood && flood.count >= threshold) allSeries.set('', flood);
	// Those that were dropped after their line was written show only in the counts.
	const mismatches = allSeries.get('');
	const dropped = totalOf(facts.hourlyCounts, 'not_kept');
	if (mismatches && dropped > mismatches.notKept)
		allSeries.set('', { ...mismatches, notKept: Math.min(dropped, mismatches.count) });
	return [...allSeries.values()].sort((one, other) => one.sinceMs - other.sinceMs);
}
