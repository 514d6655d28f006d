// Refusals that are too few to show a changed secret, or that look like strays, and may still be lost events.
// Each may as well be one forgery, so they wait for an hour and are told together.
import { DAY_MS, HOUR_MS } from '../base/time';
import { isStray, LIKE_A_SENDER, type InboxMarks, type RequestEntry } from '../history/entries';
import type { InboxInfo } from '../store/contract';
import {
	groupsOf,
	isFull,
	passesOf,
	seriesOf,
	timeOf,
	type RefusalFacts,
	type RefusalSeries,
} from './refusals';

const BEGINS_AFTER_MS = HOUR_MS;
/** Ends before its daily repeat would be due. */
const ENDS_AFTER_MS = BEGINS_AFTER_MS + DAY_MS;

/** Copies lose nothing, a store's fault and a request that waits for Recheck are told by themselves, and an address that is not allowed may be anyone's. */
const LEFT_OUT = ['nonce_reused', 'replayed', 'store_unavailable', 'not_served', 'ip_not_allowed'];

const mayBeEvent = (entry: RequestEntry): boolean =>
	isStray(entry)
		? entry.code === LIKE_A_SENDER
		: !LEFT_OUT.includes(entry.reason) && !isFull(entry);

/** Whether one may stand anywhere in the list of refusals, behind strays or behind those that a pass has ended. */
export function mayHaveFewAmongOthers({ marks, settings }: InboxInfo, nowMs: number): boolean {
	const { tooLargeAt = 0, likeSenderAt = 0, passedAt = 0 }: InboxMarks = marks;
	const atMs = Math.max(tooLargeAt, likeSenderAt > passedAt ? likeSenderAt : 0);
	return !settings?.catchesUp && nowMs - atMs < ENDS_AFTER_MS;
}

/** Leaves out the causes of `told`. A trigger that catches up fetches such events, or says that it cannot. */
export function fewRefusalsOf(
	facts: RefusalFacts,
	told: readonly RefusalSeries[],
	nowMs: number,
): RefusalSeries[] {
	if (facts.info.settings?.catchesUp) return [];
	return groupsOf(facts, mayBeEvent).flatMap((group) => {
		const { reason, account } = group[0] as RequestEntry;
		// A smaller request's pass says nothing about a large one.
		const passedAtMs = reason === 'body_too_large' ? 0 : (passesOf(facts, account).at(-1) ?? 0);
		const fromMs = Math.max(passedAtMs, nowMs - ENDS_AFTER_MS);
		const open = group.filter((entry) => timeOf(entry) > fromMs);
		if (!open.some((entry) => nowMs - timeOf(entry) >= BEGINS_AFTER_MS)) return [];
		const series = seriesOf(open, 0);
		const isTold = told.some(({ cause }) => [series.cause, `some ${series.cause}`].includes(cause));
		return isTold ? [] : [{ ...series, isFew: true }];
	});
}
