import { SettingError } from '../base/errors';
import { stepOf } from '../history/story';
import { readRetentionMs } from '../queue/policy';
import { decodeIgnored } from '../receive/kept/record';
import { markDeleted } from '../receive/seen';
import type { EventKey, EventState, InboxInfo, Store, StoredEvent } from '../store/contract';
import { isFeedName, sourceNameOf } from '../store/feedName';
import { pagesOf } from '../store/pages';
import type { AuditTrail, Changed } from './audit';
import { Copies } from './copies';
import { addMatched, noCounts, type ActionCounts } from './counts';
import { findEvent, matchingEvents, searchedInEvent } from './events';
import { matchKept } from './requests';
import { searchFor, type Match } from './search';
import {
	appliesTo,
	noSuchEvent,
	requireFilter,
	STATES_OF,
	strictSearch,
	type Action,
	type ChangeQuery,
	type Selection,
} from './selection';

/** One action, in however many inboxes of one store. */
export interface Job {
	readonly store: Store;
	readonly action: Action;
	/** If so, it only counts. */
	readonly isPreview: boolean;
	readonly signal?: AbortSignal;
	readonly trail?: AuditTrail;
	/** The inboxes in which Erase may search by itself. In any other subscriber, it only follows the events that it has chosen. */
	readonly maySearch?: (inboxName: string) => boolean;
	/** Inboxes' names with records' keys. Given where Erase may reach a subscriber twice: by itself, and by its source. */
	readonly seen?: Set<string>;
	/** Spares each of many inboxes the reading of all the others. */
	readonly allInboxes?: readonly InboxInfo[];
}

type Chosen = StoredEvent & { readonly matches?: readonly Match[] };

/** One job on one selection, in one inbox. */
export class ActionRunner {
	private readonly counted = noCounts();
	private readonly copies = new Copies();
	/** For Erase, the keys of the events that were chosen, ignored ones too. A subscriber's copy has the same key. */
	readonly chosenKeys = new Set<EventKey>();
	private readonly store: Store;
	private readonly action: Action;
	private isBulk = false;

	constructor(
		private readonly job: Job,
		private readonly inbox: InboxInfo,
	) {
		this.store = job.store;
		this.action = job.action;
	}

	async run(selection: Selection): Promise<ActionCounts> {
		this.isBulk = 'matching' in selection;
		if ('event' in selection) await this.changeOne(selection.event);
		else await this.changeMatching(selection.matching);
		return this.counted;
	}

	/** Erases what a feed or a subscriber has of the same selection, and of the events that were chosen in its source. */
	async runOnCopies(selection: Selection, keys: Iterable<EventKey>): Promise<ActionCounts> {
		this.isBulk = 'matching' in selection;
		for (const key of keys) this.chosenKeys.add(key);
		if ('event' in selection) {
			const event = await findEvent(this.store, this.inbox.name, selection.event);
			if (event) this.chosenKeys.add(event.key);
			else this.copies.add({ id: selection.event.trim(), payload: null });
		}
		// The state of an event in its source says nothing of the others that are in that state here.
		const maySearch =
			isFeedName(this.inbox.name) || this.job.maySearch?.(this.inbox.name) !== false;
		const query =
			maySearch && 'matching' in selection && !selection.matching.states
				? selection.matching
				: undefined;
		const inherited = new Set(this.chosenKeys);
		if (query) await this.changeMatchingEvents(query, (key) => inherited.delete(key));
		for (const key of inherited) {
			const event = await this.store.get(this.inbox.name, key);
			if (event) await this.changeEvents([event]);
		}
		await this.eraseRequests({ query, byEventKey: true });
		return this.counted;
	}

	private async changeOne(reference: string): Promise<void> {
		const { action, counted } = this;
		const event = await findEvent(this.store, this.inbox.name, reference);
		if (event) await this.changeEvents([event]);
		else if (action === 'replay' || action === 'markDone') throw noSuchEvent(reference);
		else this.copies.add({ id: reference.trim(), payload: null });
		if (counted.left.running > 0 && action !== 'replay') {
			throw new SettingError(
				'This event is running',
				'Wait for its execution to end, or stop it, then try again.',
			);
		}
		await this.eraseRequests({ key: reference.trim() });
	}

	private async changeMatching(query: ChangeQuery): Promise<void> {
		requireFilter(query);
		await this.changeMatchingEvents(query);
		// A request is in no event's state.
		await this.eraseRequests(query.states ? {} : { query });
	}

	private async changeMatchingEvents(
		query: ChangeQuery,
		onChosen?: (key: EventKey) => void,
	): Promise<void> {
		const { states, hidesContent } = query;
		// A refused copy of an event may be known by nothing but its body, and its account is in its content too.
		const { counts, settings } = this.inbox;
		const withoutContent =
			this.action !== 'erase' || (counts.refused === 0 && !settings?.hasAccounts);
		const events = { ...query, states: states ?? STATES_OF[this.action], withoutContent };
		const matchesOf = strictSearch(query);
		for await (const page of matchingEvents(this.store, this.inbox.name, events)) {
			const chosen: Chosen[] = [];
			for (const event of page) {
				const matches = matchesOf(searchedInEvent(event));
				if (!matches && appliesTo(this.action, event)) this.notePartMatch(event);
				if (!matches) continue;
				onChosen?.(event.key);
				const isNeeded = hidesContent && !withoutContent;
				chosen.push({
					...((isNeeded && (await this.store.get(this.inbox.name, event.key))) || event),
					matches,
				});
			}
			await this.changeEvents(chosen);
		}
	}

	private async changeEvents(all: readonly Chosen[]): Promise<void> {
		this.job.signal?.throwIfAborted();
		const { counted } = this;
		if (this.action === 'erase') for (const event of all) this.noteChosen(event);
		const events = all.filter(({ key }) => this.isNew(key));
		const chosen = events.filter((event) => appliesTo(this.action, event));
		const changedKeys = new Set(await this.write(chosen.map(({ key }) => key)));
		const changed = chosen.filter(({ key }) => changedKeys.has(key));
		this.audit({ events: changed });
		for (const { id, state, matches = [] } of changed) {
			counted.events++;
			counted.byState[state as EventState]++;
			if (id === null) counted.withoutId++;
			for (const match of matches) addMatched(counted.matched, match);
		}
		for (const event of events) {
			if (changedKeys.has(event.key)) continue;
			// The store refuses one that has started, say, since it was read.
			const now = chosen.includes(event) ? await this.store.get(this.inbox.name, event.key) : event;
			if (now) counted.left[now.state as EventState]++;
		}
	}

	private noteChosen(event: StoredEvent): void {
		this.copies.add(event);
		this.chosenKeys.add(event.key);
	}

	private notePartMatch({ key }: StoredEvent): void {
		if (this.isNew(`part ${key}`)) this.counted.partMatches++;
	}

	/** True the first time that the job asks. */
	private isNew(key: string): boolean {
		const { seen } = this.job;
		const name = `${key} ${this.inbox.name}`;
		return !seen || (!seen.has(name) && Boolean(seen.add(name)));
	}

	/** The copies of the chosen events, and any with this key or that match this query. */
	private async eraseRequests({
		key,
		query,
		byEventKey = this.inbox.marks.subscribedAt !== undefined,
	}: {
		key?: string;
		query?: ChangeQuery;
		byEventKey?: boolean;
	}): Promise<void> {
		if (this.action !== 'erase') return;
		const [loose, strict] = [searchFor(query?.search), strictSearch(query ?? {})];
		const eventKeyOf = ({ payload }: StoredEvent): EventKey =>
			decodeIgnored(payload)?.event.key ?? '';
		/** Null for one that is not chosen. */
		const matchesOf = async (record: StoredEvent): Promise<readonly Match[] | null> => {
			if (byEventKey && this.chosenKeys.has(eventKeyOf(record))) return [];
			if (record.key === key || (await this.copies.includes(record))) return [];
			if (!query || !(await matchKept(record, query, loose))) return null;
			const found = await matchKept(record, query, strict);
			if (!found) this.notePartMatch(record);
			return found && (found.matches ?? []);
		};
		for (const state of ['refused', 'ignored'] as const) {
			// An ignored copy is known by its ID and its account.
			const withoutContent =
				state === 'ignored' && !query && !byEventKey && !this.inbox.settings?.hasAccounts;
			const filter = { states: [state], withoutContent };
			for await (const page of pagesOf(this.store, this.inbox.name, filter)) {
				this.job.signal?.throwIfAborted();
				const keys: EventKey[] = [];
				for (const record of page) {
					const matches = await matchesOf(record);
					if (!matches) continue;
					if (eventKeyOf(record)) this.chosenKeys.add(eventKeyOf(record));
					if (!this.isNew(record.key)) continue;
					keys.push(record.key);
					for (const match of matches) addMatched(this.counted.matched, match);
				}
				const requests = (await this.write(keys)).length;
				this.counted.requests += requests;
				this.audit({ requests });
			}
		}
	}

	private audit(changed: Changed): void {
		if (this.job.isPreview || !(changed.events?.length || changed.requests)) return;
		this.trail()?.note(this.store, sourceNameOf(this.inbox.name), this.action, changed);
	}

	/** A feed has no trail. Its source has the same events, unless it runs none itself. */
	private trail(): AuditTrail | undefined {
		const { name, settings } = this.inbox;
		return isFeedName(name) && !settings?.isSubscribersOnly ? undefined : this.job.trail;
	}

	private async write(keys: EventKey[]): Promise<EventKey[]> {
		if (this.job.isPreview) return keys;
		const { store, inbox, action } = this;
		if (this.isBulk && keys.length > 0)
			await this.trail()?.begin(store, sourceNameOf(inbox.name), action);
		if (action === 'delete') {
			await markDeleted(store, inbox, keys);
			return await store.delete(inbox.name, keys);
		}
		const by = this.job.trail?.actor;
		const step = by && stepOf({ atMs: Date.now(), kind: action, by });
		const keepMs = inbox.settings?.keepDoneMs ?? readRetentionMs(undefined);
		const keepContentMs = inbox.settings?.keepContentMs ?? 0;
		switch (action) {
			case 'replay':
				return await store.replay(inbox.name, keys, ['failed', 'done', 'waiting'], step);
			case 'markDone':
				return await store.markDone(inbox.name, keys, { keepMs, keepContentMs }, step);
			case 'erase':
				return await store.erase(inbox.name, keys, keepMs, step);
		}
	}
}
