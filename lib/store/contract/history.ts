import { DAY_MS } from '../../base/time';
import type { Json } from '../../http/json';

/** What became of an inbox's requests: counts by the hour, the latest requests and changes, and a few times of note. */
export interface HistoryStore {
	/** Adds to the history of several inboxes in one write. Passes over any that is absent, or another's. */
	record(additions: readonly HistoryAddition[]): Promise<void>;
	/** For each inbox, in order: its counts from the hour that holds `fromMs` on, in no order. */
	hourlyCounts(inboxNames: readonly string[], fromMs: number): Promise<HourlyCount[][]>;
	/** The newest first. */
	latestRequests(inboxName: string, kind: RequestKind, limit: number): Promise<Json[]>;
}

/** How much history an inbox keeps. */
export const HISTORY = {
	keepMs: 30 * DAY_MS,
	requestsOfEachKind: 1000,
	/** However many inboxes share the room for refused requests. */
	fewestRefused: 5,
} as const;

/**
 * Each kind has its own list, so that forgeries cannot push out the authentic requests, nor a busy workflow what people
 * have done. The last two are requests for a change, and make up the audit trail.
 */
export const REQUEST_KINDS = ['authentic', 'refused', 'byPerson', 'byNode'] as const;
export type RequestKind = (typeof REQUEST_KINDS)[number];

/** A change of many events has two entries: one as it begins, and one as it ends. */
export const MOST_ENTRIES: Readonly<Record<RequestKind, number>> = {
	authentic: HISTORY.requestsOfEachKind,
	refused: HISTORY.requestsOfEachKind,
	byPerson: 2 * HISTORY.requestsOfEachKind,
	byNode: 2 * HISTORY.requestsOfEachKind,
};

/** Numbers that only grow, such as the time of the latest request. Names are letters only. */
export type Marks = Readonly<Record<string, number>>;

export interface HourlyCount {
	/** The start of the hour. */
	readonly hourMs: number;
	/** Lower-case letters, "_" and ":". */
	readonly name: string;
	readonly count: number;
}

export interface HistoryAddition {
	readonly inboxName: string;
	/** The trigger that must own the inbox. Without one, any may. */
	readonly owner?: { readonly workflowId: string; readonly nodeId: string };
	readonly counts: readonly HourlyCount[];
	/** The oldest first. */
	readonly requests: readonly {
		readonly kind: RequestKind;
		readonly atMs: number;
		readonly entry: Json;
	}[];
	readonly marks: Marks;
}
