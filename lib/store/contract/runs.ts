import type { Deadline } from './errors';
import type { KeepDone, RunCounts, Step, StoredEvent } from './events';
import type { Inbox } from './inboxes';
import type { EventKey } from './states';

/** Running events under leases. What to take, and what follows a run, is the caller's to decide. */
export interface RunStore {
	/** Leases the events of one run, all of one group. A trigger that does not own the inbox gets none. */
	take(inbox: Inbox, terms: TakeTerms, deadline?: Deadline): Promise<TakeResult>;
	/** The run's first step. False, so that it must do no work, if its events are no longer leased to it. */
	begin(inboxName: string, lease: Lease, start: RunStart): Promise<boolean>;
	/** A lease that lapsed can be renewed, and settled, until its events are taken again. */
	renew(inboxName: string, lease: Lease, leaseMs: number): Promise<LeaseState>;
	/** `held` means that this call settled it. */
	settle(inboxName: string, token: string, settlement: Settlement): Promise<LeaseState>;
}

export interface Lease {
	/** Letters, digits, "-" and "_". */
	readonly token: string;
	readonly keys: readonly EventKey[];
}

/** `settled`: an earlier call under this lease ended it. `lost`: its events went to another run, or are gone. */
export type LeaseState = 'held' | 'settled' | 'lost';

/** How one run is made from the pending events of a group. */
export interface GroupRule {
	/** `fewestTries` looks only at the earliest arrivals. */
	readonly order: 'arrival' | 'orderKey' | 'fewestTries';
	/** No run of the group starts while one of its events is running, or is waiting for a retry. */
	readonly blockedBy: readonly ('running' | 'waiting')[];
	/** The most events in a run. */
	readonly size: number;
	/** Nothing starts until the group's first arrival has waited this long. */
	readonly holdMs: number;
	/** A run with room for more also waits this long from the first arrival… */
	readonly waitMs: number;
	/** …or this long from the last, if that is sooner. */
	readonly quietMs: number;
}

/** Events without a group are taken as one group, by a rule of their own. */
export interface GroupRules {
	readonly grouped: GroupRule;
	readonly ungrouped: GroupRule;
}

export interface TakeTerms {
	/** New for each run. */
	readonly token: string;
	/** Set after a take with this token got no reply. If it leased events all the same, they are given again. */
	readonly isRepeat: boolean;
	readonly leaseMs: number;
	readonly rules: GroupRules;
	/** Of a run's content. With `allowsLarger`, one event may pass it alone. */
	readonly maxBytes: number;
	readonly allowsLarger: boolean;
	/** An event that was interrupted this often runs alone, and only with `allowsSuspect`. */
	readonly suspectAfter: number;
	readonly allowsSuspect: boolean;
	/** When to look again at a group whose next event is not allowed. */
	readonly deferMs: number;
	/**
	 * At most `limit` runs count at a time. A run counts from its take until a period after it began, or for
	 * `reserveMs` if it never does. So no period has more beginnings than that, however long runs take to begin.
	 */
	readonly rate?: { readonly limit: number; readonly periodMs: number; readonly reserveMs: number };
	/**
	 * From `failures` in a row on, a run is a try: it goes by these rules, while nothing else runs, and
	 * only after a wait from the last failure. Each further failure takes the next wait, up to the last.
	 */
	readonly pause?: {
		readonly failures: number;
		readonly waitsMs: readonly number[];
		readonly rules: GroupRules;
	};
}

export interface TakeResult {
	/** In the order of the group's rule. */
	readonly events: StoredEvent[];
	readonly isTry: boolean;
	/** Leases that ran out, without content. Nothing is taken until they are settled or renewed. */
	readonly lapsed: { readonly token: string; readonly events: StoredEvent[] }[];
	/** When a take may next have something to do. Null for not until something changes. */
	readonly dueInMs: number | null;
	/** Whether the inbox has no pending events left. */
	readonly isEmpty: boolean;
}

export interface RunStart {
	readonly executionId: string;
	readonly leaseMs: number;
	readonly ratePeriodMs: number;
}

/** What becomes of one event. Its counts replace the stored ones. One that is pending again keeps its turn, and a failed one never expires. */
export type Fate = RunCounts & { readonly key: EventKey } & (
		| ({ readonly state: 'done'; readonly as?: 'ran' | 'parked' } & KeepDone)
		| { readonly state: 'failed' }
		| { readonly state: 'pending'; readonly delayMs: number }
	);

export interface Settlement {
	readonly fates: readonly Fate[];
	/** Without these two, what the events had stays. */
	readonly error?: string | null;
	readonly executionId?: string;
	/** Joins the story of each event. */
	readonly step?: Step;
	/** `lapsed`: only if the lease has run out. Its holder may just be slow, and can still settle, so no fate may be `done`. `not_begun`: only before `begin`. */
	readonly onlyIf?: 'lapsed' | 'not_begun';
	readonly ratePeriodMs: number;
	/** Counts one more failure in a row, but not beyond this number. 0 starts the count again. */
	readonly failuresInARowUpTo?: number;
}
