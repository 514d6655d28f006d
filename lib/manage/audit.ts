// The audit trail: who changed what in an inbox, and when. It holds no content, and no search, which may name a person.
import { shortened, type Actor, type EventChange } from '../history/story';
import { HISTORY, type Store, type StoredEvent } from '../store/contract';

export type Change =
	| EventChange
	| 'delete'
	| 'pause'
	| 'resume'
	| 'recheck'
	| 'catchUp'
	| 'dismissGaps'
	| 'dismissNews'
	| 'dismissPaths';

/** Stores hold these names, so they never change. */
export type AuditEntry = {
	atMs: number;
	by: Actor;
	change: Change;
	/** How many events it changed, and how many kept requests. */
	events: number;
	requests: number;
	/** The first of those events. Each of the others has the change in its story, unless it was deleted. */
	first: { key: string; id: string | null }[];
	/** Of the console's form that asked for it. */
	formId?: string;
	/** Written before a change of many events. It shows until the same entry follows without this. */
	isUnfinished?: true;
};

export interface Changed {
	readonly events?: readonly Pick<StoredEvent, 'key' | 'id'>[];
	readonly requests?: number;
}

const NAMED_EVENTS = 20;
const LONGEST_ID = 80;

/** Gathers the changes of one form or one execution, so that a node with 1,000 items makes one entry. */
export class AuditTrail {
	private readonly unwritten = new Map<
		string,
		{ store: Store; inboxName: string; entry: AuditEntry }
	>();
	private readonly stores: Store[] = [];

	constructor(
		readonly actor: Actor,
		private readonly formId?: string,
	) {}

	/** For before the first write of a change that a restart could cut short. Never rejects. */
	async begin(store: Store, inboxName: string, change: Change): Promise<void> {
		if (this.unwritten.has(this.idOf(store, inboxName, change))) return;
		const entry = this.note(store, inboxName, change);
		await this.record(store, inboxName, { ...entry, isUnfinished: true }).catch(() => {});
	}

	note(
		store: Store,
		inboxName: string,
		change: Change,
		{ events = [], requests = 0 }: Changed = {},
	): AuditEntry {
		const id = this.idOf(store, inboxName, change);
		const entry = this.unwritten.get(id)?.entry ?? {
			...{ atMs: Date.now(), by: shortened(this.actor), change, formId: this.formId },
			...{ events: 0, requests: 0, first: [] },
		};
		entry.events += events.length;
		entry.requests += requests;
		for (const { key, id } of events.slice(0, NAMED_EVENTS - entry.first.length))
			entry.first.push({ key, id: id?.slice(0, LONGEST_ID) ?? null });
		this.unwritten.set(id, { store, inboxName, entry });
		return entry;
	}

	/** Also after a change that failed part-way. Gives a note if a store did not take it, and never rejects. */
	async write(): Promise<string | null> {
		const results = await Promise.allSettled(
			[...this.unwritten.values()].map(({ store, inboxName, entry }) =>
				this.record(store, inboxName, entry),
			),
		);
		this.unwritten.clear();
		return results.some(({ status }) => status === 'rejected')
			? 'The change was made, but the store did not answer when it was to be added to the audit trail.'
			: null;
	}

	private idOf(store: Store, inboxName: string, change: Change): string {
		if (!this.stores.includes(store)) this.stores.push(store);
		return JSON.stringify([this.stores.indexOf(store), inboxName, change]);
	}

	private record(store: Store, inboxName: string, entry: AuditEntry): Promise<void> {
		const kind = this.actor.kind === 'person' ? 'byPerson' : 'byNode';
		const requests = [{ kind, atMs: entry.atMs, entry }] as const;
		return store.record([{ inboxName, counts: [], marks: {}, requests }]);
	}
}

/** The newest first. */
export async function readAuditTrail(
	store: Store,
	inboxName: string,
	limit: number = 2 * HISTORY.requestsOfEachKind,
): Promise<AuditEntry[]> {
	const limitOfEach = Math.min(limit, HISTORY.requestsOfEachKind);
	const lists = await Promise.all(
		(['byPerson', 'byNode'] as const).map(async (kind) => {
			const entries = await store.latestRequests(inboxName, kind, 2 * limitOfEach);
			return oneForEachChange(entries as AuditEntry[]).slice(0, limitOfEach);
		}),
	);
	return lists
		.flat()
		.sort((a, b) => b.atMs - a.atMs)
		.slice(0, limit);
}

function oneForEachChange(entries: readonly AuditEntry[]): AuditEntry[] {
	const idOf = ({ atMs, by, change }: AuditEntry): string =>
		JSON.stringify([atMs, by.name, change]);
	const finished = new Set(entries.filter((entry) => !entry.isUnfinished).map(idOf));
	return entries.filter((entry) => !entry.isUnfinished || !finished.has(idOf(entry)));
}
