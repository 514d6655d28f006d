import { isoTime } from '../base/time';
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
	/** Set for a recovered request: a kept or held one that passed only later. When it did. */
	recoveredAt?: string;
	/** The `keptAs` of the line that this one replaces. */
	recoveredFrom?: string;
	/** Of the event that a recovered request brought. */
	eventKey?: string;
	/** Of a refused or ignored request. */
	cause?: string;
	code?: string;
	/** Only for `OWN_FAULTS` and a wrong signature. */
	advice?: string;
	isStray?: true;
	/** The key of the record that kept its content. That may have gone since. */
	keptAs?: string;
	/** Only in lines that format 2 stored: the trigger would have kept the request, but could not. */
	wasNotKept?: true;
};

/** The names of the hourly counts. All but the refusals count events rather than requests. */
export type CountName =
	| 'accepted'
	| 'duplicate'
	| 'ignored'
	| `refused:${string}`
	/** Refused requests that could not be kept. */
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
	/** Its trigger claimed it. A workflow that was created later is another one, whatever its ID. */
	claimedAt?: number;
	/** An authentic request came. */
	receivedAt?: number;
	/** A request passed, at once or on a recheck. */
	passedAt?: number;
	refusedAt?: number;
	nonStrayRefusedAt?: number;
	mismatchAt?: number;
	/** A signed request was refused for its size. */
	tooLargeAt?: number;
	/** A stray came that looks like a real sender's. */
	likeSenderAt?: number;
	/** A refused request could not be kept. */
	notKeptAt?: number;
	/** A person was told that the store had lost the inbox which this one replaces. */
	lossToldAt?: number;
	/** Its workflow was seen to have an Error Workflow, or to have none. */
	errorWorkflowAt?: number;
	noErrorWorkflowAt?: number;
	/** A time ahead, which an alert trigger moves on for as long as it watches the inbox. */
	watchedUntil?: number;
	/** Someone asked the trigger to recheck its kept requests. */
	recheckAskedAt?: number;
	/** The `recheckAskedAt` that the trigger has carried out. */
	recheckDoneFor?: number;
	/** Another trigger subscribed to it. */
	subscribedAt?: number;
	/** The `subscribedAt` that it had when it was found to have no subscriber left. */
	unsubscribedFor?: number;
	/** Its trigger was published, in an n8n that ran. */
	listenedAt?: number;
	/** The latest time for which it was not listening. */
	awayFrom?: number;
	awayUntil?: number;
	/** A person was told that a steady sender had fallen quiet. */
	quietToldAt?: number;
	/** Its process began to hold requests for it in memory, and ceased to. */
	holdingAt?: number;
	holdingEndedAt?: number;
	/** Its webhook at the provider was found as it should be. */
	hookInOrderAt?: number;
	/** Someone asked the trigger to catch up. */
	catchUpAskedAt?: number;
};

/** The names of two more marks for each path of a filter: when an event last had it, and when one last lacked it. */
export const pathMarksOf = (id: string): { found: string; lacked: string } => ({
	found: `pathFound${id}`,
	lacked: `pathLacked${id}`,
});

/** The reasons that say nothing against a request: the trigger, its credential or its store could not take it. */
export const OWN_FAULTS: readonly string[] = ['not_configured', 'store_unavailable', 'inbox_full'];

const STRAY_REASONS: readonly string[] = [
	'missing_header',
	'malformed_header',
	'method_not_allowed',
];

/** The `code` of a stray that has a provider's headers. */
export const LIKE_A_SENDER = 'like_a_sender';

/** Whether a refused request looks like a scanner's, with no signature that could have passed. */
export function isStray(refusal: Pick<RequestEntry, 'reason' | 'isStray'>): boolean {
	return refusal.isStray === true || STRAY_REASONS.includes(refusal.reason);
}

/** Gives a look-up: for the line of a refused or ignored request, the line that says that it has passed since. */
export function recoveriesIn(
	entries: readonly RequestEntry[],
): (earlier: RequestEntry) => RequestEntry | undefined {
	// Time and address stand in for `keptAs`, which a held request lacks, as does a line that an earlier release stored.
	const arrivalOf = ({ receivedAt, address }: RequestEntry): string => `${receivedAt} ${address}`;
	const recoveries = new Map(
		entries.flatMap((entry) =>
			entry.recoveredAt ? [[entry.recoveredFrom ?? arrivalOf(entry), entry] as const] : [],
		),
	);
	return (earlier) =>
		earlier.recoveredAt || recoveries.size === 0
			? undefined
			: (recoveries.get(earlier.keptAs ?? '') ??
				(earlier.status >= 300 ? recoveries.get(arrivalOf(earlier)) : undefined));
}

export const LONGEST_TEXT = 300;

const cut = (text: string | null): string | null => text?.slice(0, LONGEST_TEXT) ?? null;

export function entryOf(outcome: RequestOutcome): RequestEntry {
	const { status, address, keptAs } = outcome;
	const common = { receivedAt: isoTime(outcome.receivedAtMs), status, address };
	const kept = keptAs === undefined ? {} : { keptAs };
	if (outcome.kind === 'refused') {
		const { reason, cause, advice, code, account, isStray } = outcome;
		return {
			...common,
			reason,
			cause,
			...(code && { code }),
			...(advice && (OWN_FAULTS.includes(reason) || reason === 'signature_mismatch') && { advice }),
			...(account && { account }),
			...(isStray && { isStray }),
			...kept,
		};
	}
	const { kind, eventId, eventType, account, recoveredAtMs, recoveredFrom, eventKey } = outcome;
	return {
		...common,
		reason: kind,
		eventId: cut(eventId),
		eventType: cut(eventType),
		...(outcome.cause && { cause: outcome.cause.slice(0, LONGEST_TEXT) }),
		...(account && { account }),
		...(recoveredAtMs !== undefined && { recoveredAt: isoTime(recoveredAtMs) }),
		...(recoveredFrom && { recoveredFrom }),
		...(eventKey && { eventKey }),
		...kept,
	};
}
