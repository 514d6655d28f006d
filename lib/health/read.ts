import { setImmediate as nextTurn } from 'node:timers/promises';
import type { InboxMarks, RequestEntry } from '../history/entries';
import type { InboxInfo, RequestKind, Store } from '../store/contract';
import { SECOND_MS } from '../base/time';
import { HISTORY } from '../store/contract';
import { findingsOf, type HealthTerms } from './conditions';
import { mayHaveFewAmongOthers } from './fewRefusals';
import type { Finding } from './finding';
import {
	AMONG_PASSES_WITHIN_MS,
	needsCounts,
	needsPasses,
	PASSES_NOTE,
	passesToNote,
	type RefusalFacts,
} from './refusals';

/** Enough to see whether refusals keep coming between passes. */
const FIRST_READ = 100;

export interface InboxHealth {
	readonly info: InboxInfo;
	/** The most urgent first. None means that no fault is known. */
	readonly findings: readonly Finding[];
}

/**
 * The health of the inboxes that `reachableInboxes` gave, in their order. It asks the store nothing about
 * an inbox that has refused only strays, or none lately. Where it rejects, `storeDownFinding` words the error.
 */
export async function readHealth(
	store: Store,
	inboxes: readonly InboxInfo[],
	terms: HealthTerms,
): Promise<InboxHealth[]> {
	const { silenceMs } = terms.thresholds;
	const creationTimes = await creationTimesOf(store, silenceMs === null ? [] : inboxes);
	const health: InboxHealth[] = [];
	// In turn, so that a flood at many inboxes never has all their lists in memory.
	for (const info of inboxes) {
		const facts = await refusalFactsOf(store, info, terms.nowMs);
		// The embedded store answers without a pause, and requests must get their turn.
		if (facts.latestRefused.length > 0) await nextTurn();
		const createdAtMs = creationTimes.get(info.name);
		health.push({ info, findings: findingsOf({ ...facts, createdAtMs }, terms) });
	}
	return health;
}

/** Rejects where the store can be read but takes no events, as when it is full or a replica. Reading would not show that. */
export async function checkWritable(store: Store): Promise<void> {
	const claim = { key: ['health', 'writable'], owner: 'health' };
	await store.claim([claim], { kind: 'memory', durationMs: SECOND_MS });
	await store.checkRoom();
}

async function refusalFactsOf(store: Store, info: InboxInfo, nowMs: number): Promise<RefusalFacts> {
	const { nonStrayRefusedAt: refusedAt = 0, passedAt = 0 }: InboxMarks = info.marks;
	const withinMs = info.settings?.hasAccounts ? HISTORY.keepMs : AMONG_PASSES_WITHIN_MS;
	const needsAll = mayHaveFewAmongOthers(info, nowMs);
	const mayMatter =
		info.published && (needsAll || refusedAt > passedAt || nowMs - refusedAt < withinMs);
	const latest = async (kind: RequestKind, limit: number): Promise<RequestEntry[]> =>
		(await store.latestRequests(info.name, kind, limit)) as RequestEntry[];
	// One account's lines can be anywhere among those of the others.
	const limit = info.settings?.hasAccounts || needsAll ? HISTORY.requestsOfEachKind : FIRST_READ;

	const first = mayMatter ? await latest('refused', limit) : [];
	const hasOlderUnread = first.length === FIRST_READ && limit === FIRST_READ;
	const hasNoPass = hasOlderUnread && Date.parse(first.at(-1)?.receivedAt ?? '') > passedAt;
	const latestRefused = hasNoPass ? await latest('refused', HISTORY.requestsOfEachKind) : first;
	const facts = {
		info,
		latestRefused,
		hasOlderUnread: hasOlderUnread && !hasNoPass,
		hourlyCounts: [],
	};
	const [hourlyCounts = []] = needsCounts(facts)
		? await store.hourlyCounts([info.name], passedAt)
		: [];
	if (!needsPasses(facts, nowMs)) return { ...facts, hourlyCounts };

	const whole = { ...facts, hourlyCounts, latestAuthentic: await latest('authentic', limit) };
	const value = passesToNote(whole);
	// Where this fails, the next reader writes it.
	if (value) await store.setNote(info.name, { name: PASSES_NOTE, value }).catch(() => {});
	return whole;
}

/** Of the inboxes that have had no request yet, whose silence counts from when they were made. */
async function creationTimesOf(
	store: Store,
	inboxes: readonly InboxInfo[],
): Promise<Map<string, number>> {
	const unused = inboxes.filter(({ marks }) => marks.receivedAt === undefined);
	const pulses = unused.length > 0 ? await store.pulse(unused, 0) : [];
	return new Map(
		unused.flatMap(({ name }, index) => {
			const pulse = pulses[index];
			return pulse?.status === 'owned' ? [[name, pulse.createdAtMs] as const] : [];
		}),
	);
}
