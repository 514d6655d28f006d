import { adviceOf, messageOf } from '../base/errors';
import { isOneOff, type IncidentNote } from '../history/incidents';
import { SECOND_MS } from '../base/time';
import { numberText, spanText, timeText, type Viewpoint } from '../base/wording';

/** What can need a person, the most urgent first. */
export const CONDITIONS = [
	'notStarted',
	'storeDown',
	'provider',
	'refused',
	'gap',
	'filter',
	'failed',
	'paused',
	'backlog',
	'silence',
] as const;
export type Condition = (typeof CONDITIONS)[number];

/** A condition that holds. Its texts are our own words and figures, with nothing from a sender. */
export interface Finding {
	readonly condition: Condition;
	/** Tells apart the findings of one condition, each of which is told by itself. */
	readonly cause: string;
	/** Of the requests or events concerned. 0 where none is known. */
	readonly count: number;
	/** One sentence without its full stop: "14 requests refused since 09:12: the secret probably changed". */
	readonly problem: string;
	/** What to do, in whole sentences. */
	readonly advice: string;
	/** Both together. */
	readonly message: string;
	/** Set where it often passes by itself. Nobody is told until it has held this long. */
	readonly mustLastMs?: number;
	/** Since when it is known to hold. Without this, that counts from when it was first seen. */
	readonly heldSinceMs?: number;
	/** Later than the last telling, it makes the finding news again: refusals began anew after a request passed, or a repair was repeated. */
	readonly renewedAtMs?: number;
	/** Set where only time or a person's Dismiss ends it. */
	readonly isOneOff?: boolean;
	/** Set where other requests pass, so that these may well be forgeries. */
	readonly isAmongPasses?: boolean;
	/** Set where a single forgery may be all that it rests on. */
	readonly isFew?: boolean;
	/** Set where the fault may be of n8n's own disk or database, and so may have stopped the telling too. */
	readonly mayHitHost?: boolean;
}

/** Longer than n8n's five tries to start a trigger, and than the pause between a busy sender's requests. */
export const PASSES_WITHIN_MS = 20 * SECOND_MS;

/** The cause of a store that is away or full, whether a look or a refused request has shown it. */
export const STORE_FAULT = 'store';

export function finding(
	condition: Condition,
	count: number,
	problem: string,
	...sentences: (string | false)[]
): Finding {
	const advice = sentences.filter(Boolean).join(' ');
	return { condition, cause: '', count, problem, advice, message: `${problem}. ${advice}`.trim() };
}

/** For an error of the store or of its credential, neither of which holds a secret. */
export function storeDownFinding(error: unknown, view: Viewpoint, sinceMs?: number): Finding {
	const since = sinceMs === undefined ? '' : ` since ${timeText(sinceMs, view)}`;
	const words = finding(
		'storeDown',
		0,
		`The store cannot be used${since}: ${messageOf(error)}`,
		adviceOf(error),
		'Triggers that cannot reach it answer 503, so that senders try again.',
	);
	return { ...words, cause: STORE_FAULT, mustLastMs: PASSES_WITHIN_MS, heldSinceMs: sinceMs };
}

export function incidentFinding(note: IncidentNote, view: Viewpoint): Finding {
	const { condition, cause, count, problem, advice, firstAtMs, lastAtMs } = note;
	const since = timeText(note.isOneOff ? lastAtMs : firstAtMs, view);
	const total = count > 0 && lastAtMs > firstAtMs ? `, ${numberText(count)} in all` : '';
	const when = isOneOff(note) ? `Noticed at ${since}${total}.` : `Since ${since}.`;
	const earlier = note.spans?.slice(0, -1).map(spanText).join(', and ');
	return {
		...finding(condition, count, problem, advice, !!earlier && `The same holds ${earlier}.`, when),
		cause: `incident ${cause}`,
		isOneOff: isOneOff(note),
		...(note.isOneOff && { renewedAtMs: lastAtMs }),
		...(condition === 'notStarted' && { mustLastMs: PASSES_WITHIN_MS, heldSinceMs: firstAtMs }),
	};
}
