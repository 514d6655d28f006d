import type { Span } from '../base/time';
import type { EventKey } from '../store/contract';

/** Everything that happens to a trigger's requests and events. The log, the history and the alerts each listen. */
export type Outcome = RequestOutcome | RunOutcome | InboxOutcome;

/** Never throws, and never waits. */
export type Report = (outcome: Outcome) => void;

interface RequestFacts {
	readonly receivedAtMs: number;
	/** Of the reply that the sender got. */
	readonly status: number;
	/** Null where it is not known, or is no IP address. */
	readonly address: string | null;
	/** The key under which the request is kept, if it is. */
	readonly keptAs?: EventKey;
}

export interface Refused extends RequestFacts {
	readonly kind: 'refused';
	readonly reason: string;
	/** In our own words, never the sender's. */
	readonly cause: string;
	readonly advice: string;
	/** Tells apart the causes that share a reason, such as `key_server` for `not_configured`. Letters and "_". */
	readonly code?: string;
	/** The credential's account whose secret was tried. Never a name that only the request gave. */
	readonly account?: string;
	/** Set where it was refused before its signature was read, and has no signature header. It alerts nobody. */
	readonly isStray?: true;
}

/** One event of an authentic request. `accepted` is stored in the inbox or, with direct delivery, handed to n8n. */
export interface Received extends RequestFacts {
	readonly kind: 'accepted' | 'duplicate' | 'ignored';
	readonly eventId: string | null;
	readonly eventType: string | null;
	readonly account?: string;
	/** Why it was ignored, in our own words. */
	readonly cause?: string;
	/** Set where a kept request passed only later. */
	readonly recoveredAtMs?: number;
	/** The `keptAs` of the refused or ignored request that it was. */
	readonly recoveredFrom?: EventKey;
	/** Of the event that a recovered request brought. */
	readonly eventKey?: EventKey;
	/** Of the event that a duplicate repeats. */
	readonly copyOf?: EventKey;
	/** Set where it was fetched from the provider, so that there was no request. */
	readonly isFetched?: true;
}

export type RequestOutcome = Refused | Received;

interface RunFacts {
	/** How many of the run's events this is about. */
	readonly events: number;
	readonly executionId?: string;
}

type RunOutcome = RunFacts &
	(
		| { readonly kind: 'started' }
		/** `retried` failed with attempts left; `interrupted` was cut short, and runs again. */
		| { readonly kind: 'settled'; readonly as: 'done' | 'failed' | 'retried' | 'interrupted' }
		/** Kept as failed with no failed execution to show it. */
		| { readonly kind: 'given_up'; readonly cause: string }
		| { readonly kind: 'lease_lost' }
		| { readonly kind: 'slow'; readonly forMs: number }
		| { readonly kind: 'not_started'; readonly cause: string }
	);

/** Something that a person must be told, and that no count in the store shows. It holds no sender's text and no secret. */
export interface Incident {
	readonly kind: 'incident';
	/**
	 * `gap`: events may be missing. `notStarted`: the trigger runs none. `storeDown`: its store cannot be
	 * relied on. `provider`: its webhook at the provider is not as it should be. `backlog`: events wait for a subscriber.
	 */
	readonly condition: 'gap' | 'notStarted' | 'storeDown' | 'provider' | 'backlog';
	/** Set for news of the provider that nothing will end, such as a repair. Like a gap, it lasts a day or until it is dismissed. */
	readonly isOneOff?: true;
	/** Letters, digits and "_". Incidents of one cause are told together. */
	readonly cause: string;
	/** One sentence without its full stop. */
	readonly problem: string;
	readonly advice: string;
	/** Of the requests or events concerned, where that is known. */
	readonly count?: number;
	/** The time that a gap's words name. */
	readonly span?: Span;
}

type InboxOutcome =
	| Incident
	/** Ends an incident that is neither a gap nor one-off. Otherwise it lasts until its trigger closes. */
	| { readonly kind: 'incident_ended'; readonly cause: string }
	/** Whether the trigger's workflow has an Error Workflow, by settings that are up to date. */
	| { readonly kind: 'error_workflow'; readonly isSet: boolean }
	/** Whether an event had one of the paths that the trigger's filters expect. */
	| { readonly kind: 'filter_path'; readonly id: string; readonly isFound: boolean }
	/** The trigger is published at this moment, and n8n runs. */
	| { readonly kind: 'listening' }
	/** It was not listening for this time, whether or not that is worth telling. */
	| { readonly kind: 'was_away'; readonly span: Span }
	| { readonly kind: 'fell_quiet' }
	/** Its process has begun, or has ceased, to hold requests for it in memory. */
	| { readonly kind: 'holding'; readonly isHolding: boolean }
	/** Its webhook at the provider was found as it should be. */
	| { readonly kind: 'hook_in_order' }
	| { readonly kind: 'paused'; readonly failures: number }
	| { readonly kind: 'resumed' }
	/** Refused requests were dropped after all, because their room is full or the store is away. */
	| { readonly kind: 'not_kept'; readonly requests: number }
	/** Kept content was dropped early, to make room. */
	| { readonly kind: 'evicted'; readonly records: number }
	/** The store no longer has the inbox that it had. */
	| { readonly kind: 'vanished' }
	| { readonly kind: 'store_failed'; readonly cause: string }
	/** Advice for the log alone. Lines about one `topic` are counted rather than repeated. */
	| { readonly kind: 'warning'; readonly topic: string; readonly message: string };

export function warning(topic: string, message: string): Outcome {
	return { kind: 'warning', topic, message };
}
