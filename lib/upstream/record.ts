// What the store holds of a trigger's hooks, sealed. Stores keep these names, so they never change.
import type { Json } from '../http/json';
import type { KeyMaterial } from '../schemes/scheme';

/** Where hooks are, and how to get at them once the trigger has changed or gone. */
export interface Place {
	/** Its scheme's ID. */
	readonly provider: string;
	readonly target: string;
	readonly credentialId: string;
	/** What the host needs to read that credential again. Stored only once n8n has let the workflow use it. */
	readonly access: Json;
}

export interface HeldHook {
	readonly id: string;
	/** False for one that a person made. Such a hook is never removed. */
	readonly isOurs: boolean;
	/** Set from before its secret or the hook itself is replaced, until that is done. */
	readonly isStale?: true;
}

/** Written before a hook is made. After a kill or a lost reply, it tells that hook from a person's. */
export interface Intent {
	readonly url: string;
	/** Of the hooks that had this URL before. */
	readonly knownIds: readonly string[];
	readonly isOurs: boolean;
	readonly atMs: number;
}

/** A trigger's hooks in one place. */
export interface Holding {
	readonly place: Place;
	readonly hooks: readonly HeldHook[];
	/** Each that the hooks may have. There are several while a change of URL is unconfirmed. */
	readonly urls: readonly string[];
	readonly intent: Intent | null;
}

export interface StoredKey extends KeyMaterial {
	/** Set on a copy of the secret in a Signed Webhook credential: that credential's ID. */
	readonly copiedFrom?: string;
}

/** What was found wrong. Kept from before its repair until a person has been told. */
export type Damage = 'deleted' | 'disabled' | 'types' | 'secret' | 'unknown_secret';

export interface HookRecord extends Holding {
	readonly workflowId: string;
	readonly nodeId: string;
	/** n8n's own, before the path. A copy of n8n at another address has a record of its own. */
	readonly baseUrl: string;
	/** Those of the n8n that this one was restored or moved from. */
	readonly formerBaseUrls: readonly string[];
	/** The trigger's, in n8n's router. */
	readonly path: string;

	/** Stands for the Event Types that `types` follow. */
	readonly choice: string | null;
	/** What the hooks must subscribe to. They may have more. */
	readonly types: readonly string[];
	/** Named by the user, and left out by the provider. */
	readonly droppedTypes: readonly string[];
	/** Whether the hooks have been as they should be, so that a difference is damage. */
	readonly wasWhole: boolean;
	readonly checkedAtMs: number;
	readonly damage: Damage | null;

	/** Null where there is none yet, or the API credential holds it. */
	readonly key: StoredKey | null;
	readonly keyAtMs: number;
	readonly formerKey: { readonly key: StoredKey; readonly untilMs: number } | null;
	/** Until then the provider may sign with a secret that it has chosen, and that is not here yet. */
	readonly awaitsKeyUntilMs: number;
	/** New secrets since the provider's log last showed a request that passed. */
	readonly renewals: number;
	/** Set while the trigger waits for a request to show that its URL leads to this n8n. */
	readonly reach: { readonly isShown: boolean } | null;
	/** Set once another n8n has answered at the trigger's URL. Until `seenAtMs`, the events were that one's. */
	readonly rival?: { readonly seenAtMs: number; readonly isThere: boolean };

	readonly isReplaceOn: boolean;
	/** Whether "Replace Webhook" has been off at this address, and so did not just come with a backup. */
	readonly wasReplaceOff: boolean;

	/** Former places, whose hooks are yet to be removed. */
	readonly retired: readonly Holding[];
	/** Set once the trigger is unpublished. */
	readonly removeAtMs: number | null;
}
