import { isoTime } from '../time';
import type { RequestOutcome } from './outcome';

// What the history keeps of outcomes. Stores hold these names, so they never change.

/** One line of an inbox's latest requests. */
export type RequestEntry = {
	receivedAt: string;
	/** `accepted`, `duplicate`, `ignored`, or the reason of a refusal. */
	reason: string;
	status: number;
	address: string | null;
	/** Of an authentic request, cut to `LONGEST_TEXT`. */
	eventId?: string | null;
	eventType?: string | null;
	account?: string;
	/** When a kept request passed, if it did so only later. */
	recoveredAt?: string;
	/** Of a refused request. */
	cause?: string;
	code?: string;
	/** Of a refusal that is the fault of this side, and whose `cause` therefore says more than its reason. */
	advice?: string;
	isStray?: true;
	/** The key of the record that kept its content. That may have gone since. */
	keptAs?: string;
	/** Set where "Keep Refused Requests" would have kept it, but had no room or no store. */
	wasNotKept?: true;
};

/** The names of the hourly counts. All but the refusals count events rather than requests. */
export type CountName =
	| 'accepted'
	| 'duplicate'
	| 'ignored'
	| `refused:${string}`
	/** Refused requests that "Keep Refused Requests" could not keep. */
	| 'not_kept'
	/** Accepted from kept requests. They count as `accepted` too. */
	| 'recovered'
	| 'started'
	| 'done'
	| 'retried'
	| 'interrupted'
	| 'failed'
	| 'lease_lost'
	| 'evicted';

/** An inbox's marks: when each of these last happened, in Unix milliseconds. */
export type InboxMarks = {
	/** An authentic request came. */
	receivedAt?: number;
	/** A request passed, at once or on a recheck. */
	passedAt?: number;
	refusedAt?: number;
	/** An event was kept as failed. */
	failedAt?: number;
	/** Someone asked the trigger to take its kept requests again. */
	recheckAskedAt?: number;
	/** The `recheckAskedAt` that the trigger has carried out. */
	recheckDoneFor?: number;
};

/** The reasons that say nothing against a request: the trigger, its credential or its store could not take it. */
export const OWN_FAULTS: readonly string[] = ['not_configured', 'store_unavailable', 'inbox_full'];

export const LONGEST_TEXT = 300;

const cut = (text: string | null): string | null => text?.slice(0, LONGEST_TEXT) ?? null;

export function entryOf(outcome: RequestOutcome): RequestEntry {
	const { status, address, keptAs } = outcome;
	const common = { receivedAt: isoTime(outcome.receivedAtMs), status, address };
	const kept = keptAs === undefined ? {} : { keptAs };
	if (outcome.kind === 'refused') {
		const { reason, cause, advice, code, account, isStray, wasNotKept } = outcome;
		return {
			...common,
			reason,
			cause,
			...(code && { code }),
			...(advice && OWN_FAULTS.includes(reason) && { advice }),
			...(account && { account }),
			...(isStray && { isStray }),
			...kept,
			...(wasNotKept && { wasNotKept }),
		};
	}
	const { kind, eventId, eventType, account, recoveredAtMs } = outcome;
	return {
		...common,
		reason: kind,
		eventId: cut(eventId),
		eventType: cut(eventType),
		...(account && { account }),
		...(recoveredAtMs !== undefined && { recoveredAt: isoTime(recoveredAtMs) }),
		...kept,
	};
}
