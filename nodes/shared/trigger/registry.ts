// The triggers that this process knows of, each by `triggerIdOf`.
import { LRUCache } from 'lru-cache';
import { HOUR_MS } from '../../../lib/base/time';
import type { InboxTarget } from './inbox';
import type { StartMemory } from './startMemory';
import type { WorkflowFacts } from './workflowFacts';

export interface Published {
	readonly memory: StartMemory;
	/** Builds the endpoint anew if any of these has changed. Never rejects. */
	adapt(changes: Partial<WorkflowFacts>): Promise<void>;
	/** Looks for changes now, without waiting for its turn. Never rejects. */
	look(): Promise<void>;
}

/** The triggers that n8n has started in this process, and has not closed. */
export const published = new Map<string, Published>();

const RECENT = { max: 1000, ttl: HOUR_MS, ttlAutopurge: true };

/** Those whose publishing has just failed. n8n saves their static data only after its last try. */
export const failed = new LRUCache<string, StartMemory>(RECENT);

/** Those that n8n has closed, so that the next publication can look for events left in their inboxes. */
export const closed = new LRUCache<string, InboxTarget>(RECENT);
