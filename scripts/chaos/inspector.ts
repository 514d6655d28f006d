import type { InboxInfo, Store, StoredEvent } from '../../lib/store/contract';
import { sharedStore } from '../../lib/store/open';
import { recordsOf } from '../../lib/store/pages';
import { waitFor } from '../../test/support/n8n';
import type { Release } from '../../test/support/release';
import type { Attempt, Observations } from './observations';
import { textOf } from './sender';
import type { StoreSite } from './storeSite';
import { INBOX } from './system';

const attemptOf = ({ id, attempts }: StoredEvent): Attempt => ({ id: id!, attempt: attempts });

/** Reads the inbox from outside, and waits for a store that is away. */
export class Inspector {
	constructor(
		private readonly site: StoreSite,
		private readonly inbox = INBOX,
	) {}

	async counts(): Promise<InboxInfo['counts']> {
		const [inbox] = await this.read((store) => store.listInboxes([this.inbox]));
		if (!inbox) throw new Error('The inbox was not found.');
		return inbox.counts;
	}

	inState(state: 'running' | 'failed'): Promise<Attempt[]> {
		const filter = { states: [state], withoutContent: true } as const;
		return this.read((store) => Array.fromAsync(recordsOf(store, this.inbox, filter), attemptOf));
	}

	/** With the release's own code, since this version would upgrade the store by reading it. */
	async runningIn(release: Release): Promise<Attempt[]> {
		const store = release.createStore(this.site.directConfig);
		const running = release.format === 1 ? { state: 'running' } : { states: ['running'] };
		const { events } = await store.list(this.inbox, { ...running, limit: 100 });
		await store.close();
		return events.map(attemptOf);
	}

	events(): Promise<Observations['stored']> {
		const entryOf = ({ id, state, payload, error }: StoredEvent) =>
			[id!, { state, error, isIntact: JSON.stringify(payload).includes(textOf(id!)) }] as const;
		return this.read(
			async (store) => new Map(await Array.fromAsync(recordsOf(store, this.inbox, {}), entryOf)),
		);
	}

	private read<Result>(operation: (store: Store) => Promise<Result>): Promise<Result> {
		const attempt = () =>
			operation(sharedStore(INBOX, this.site.directConfig)).catch(() => undefined);
		return waitFor('the store to answer', attempt, { intervalMs: 20 });
	}
}
