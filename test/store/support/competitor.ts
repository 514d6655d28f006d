// One of several processes that race on a store: it gets the config, and reports what it won.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';

// On a busy machine, loading this through tsx takes longer than the first operation may.
import '@redis/client';

import { createStore } from '../../../lib/store/open';
import {
	done,
	eventOf,
	HOUR,
	INBOX,
	numbered,
	resultsOf,
	ROOMY,
	settlementOf,
	termsOf,
} from './samples';

export interface Winnings {
	claimed: string[];
	stored: string[];
	settled: string[];
}

async function compete() {
	process.send?.('ready');
	const [{ config, count, backwards }] = await once(process, 'message');
	const store = createStore(config);
	const ids = backwards ? numbered(count).reverse() : numbered(count);
	const won: Winnings = { claimed: [], stored: [], settled: [] };

	const claims = ids.map((id) => ({ key: [id], owner: String(process.pid) }));
	const results = await store.claim(claims, { kind: 'lease', durationMs: HOUR });
	won.claimed = ids.filter((_, index) => results[index] === 'claimed');

	for (const id of numbered(count)) {
		const copies = await Promise.all([1, 2].map(() => store.add(INBOX, [eventOf(id)], ROOMY)));
		for (const [result] of copies.map(resultsOf)) if (result === 'stored') won.stored.push(id);
	}
	for (let left = true; left;) {
		const token = randomUUID();
		const { events } = await store.take(INBOX, termsOf({ token, size: 3 }));
		const taken = events.map(({ id }) => String(id));
		const state = await store.settle(INBOX.name, token, settlementOf(taken, done()));
		won.settled.push(...taken.map((id) => (state === 'held' ? id : 'lost its lease')));
		left = events.length > 0;
	}
	await store.close();
	process.send?.(won, () => process.disconnect());
}

void compete();
