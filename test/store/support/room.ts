import { randomBytes } from 'node:crypto';

import type {
	Inbox,
	InboxSettings,
	KeepTerms,
	Store,
	StoredEvent,
} from '../../../lib/store/contract';
import { recordsOf } from '../../../lib/store/pages';
import { eventOf, HOUR } from './samples';

/** Text that no engine can compress much. */
export const noise = (length: number) => randomBytes(length).toString('base64').slice(0, length);

/** The inbox of a trigger that leaves kept content to the default. */
export const bounded = (inbox: Inbox): Inbox => ({
	...inbox,
	settings: { isContentBounded: true } as InboxSettings,
});

export async function keepFrom(
	store: Store,
	inbox: Inbox,
	source: string | (() => string),
	ids: string[],
	bytes: number,
	terms: Partial<KeepTerms> = {},
) {
	const payload = noise(bytes);
	const requests = ids.map((id) => ({
		...eventOf(id, { payload }),
		source: typeof source === 'string' ? source : source(),
	}));
	const most = { count: 1000, bytes: 50 * 2 ** 20 };
	const all = { state: 'refused', keepMs: HOUR, most, maxBytes: 1e12, ...terms } as const;
	return await store.keepRequests(inbox, requests, all, performance.now() + 60_000);
}

export async function refusedIn(store: Store, { name }: Inbox): Promise<StoredEvent[]> {
	return await Array.fromAsync(
		recordsOf(store, name, { states: ['refused'], withoutContent: true }),
	);
}

/** From the inbox's history. */
export async function countOf(store: Store, inbox: Inbox, wanted: string): Promise<number> {
	const [counts] = await store.hourlyCounts([inbox.name], 0);
	return counts.reduce((sum, { name, count }) => sum + (name === wanted ? count : 0), 0);
}
