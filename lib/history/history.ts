import { explain } from '../base/errors';
import { inboxIdOf } from '../base/inboxId';
import {
	HISTORY,
	type HistoryAddition,
	type Inbox,
	type Store,
	StoreError,
} from '../store/contract';
import { DAY_MS, HOUR_MS, SECOND_MS, type Clock } from '../base/time';
import {
	entryOf,
	isStray,
	LIKE_A_SENDER,
	pathMarksOf,
	type CountName,
	type InboxMarks,
} from './entries';
import { endIncident, merged, noteOf, writeIncident, type IncidentNote } from './incidents';
import { warning, type Outcome, type Received, type Report, type RequestOutcome } from './outcome';
import { stepOf } from './story';

/** Where one trigger's history goes. */
export interface HistoryTarget {
	readonly inbox: Inbox;
	/** The same for triggers that share a store, whose histories are written together. */
	readonly storeId: string;
	openStore(): Promise<Store>;
	/** Told when the history cannot be written. */
	readonly log: Report;
}

const WRITE_AFTER_MS = 3 * SECOND_MS;
/** While a store is away its history waits in memory, where it is bounded too. */
const GIVE_UP_AFTER_MS = DAY_MS;

/** All strays are counted, but listing all would let a scanner push the sender's own refusals off the list. */
const MOST_STRAYS_IN_A_WRITE = 50;

/** Further copies are only listed and counted, so that a flood of them costs the store little. */
const MOST_COPIES_IN_A_WRITE = 500;

/** A request that passed only later is listed at that time. */
const timeOf = (outcome: RequestOutcome): number =>
	(outcome.kind === 'refused' ? undefined : outcome.recoveredAtMs) ?? outcome.receivedAtMs;

/** What has happened to one inbox since its history was last written. */
class Unwritten {
	private readonly counts = new Map<number, Map<CountName, number>>();
	private readonly requests = {
		authentic: [] as RequestOutcome[],
		refused: [] as RequestOutcome[],
	};
	private readonly marks: InboxMarks = {};
	/** By cause. Null for one that has ended. */
	private readonly incidents = new Map<string, IncidentNote | null>();
	private strays = 0;
	private copies: Received[] = [];

	constructor(
		public target: HistoryTarget,
		readonly sinceMs: number,
	) {}

	add(outcome: Outcome, nowMs: number): void {
		const count = (name: CountName, amount = 1): void => this.count(nowMs, name, amount);
		switch (outcome.kind) {
			case 'refused':
				count(`refused:${outcome.reason}`);
				this.mark('refusedAt', outcome.receivedAtMs);
				if (isStray(outcome)) {
					if (outcome.code === LIKE_A_SENDER) this.mark('likeSenderAt', outcome.receivedAtMs);
					if (++this.strays <= MOST_STRAYS_IN_A_WRITE) this.list('refused', [outcome]);
					return;
				}
				this.mark('nonStrayRefusedAt', outcome.receivedAtMs);
				if (outcome.reason === 'signature_mismatch') this.mark('mismatchAt', outcome.receivedAtMs);
				if (outcome.reason === 'body_too_large') this.mark('tooLargeAt', outcome.receivedAtMs);
				return this.list('refused', [outcome]);
			case 'accepted':
			case 'duplicate':
			case 'ignored':
				count(outcome.kind);
				// It does not show that requests pass, and so must not end an alert about refused ones.
				if (outcome.isFetched) return;
				if (outcome.copyOf && this.copies.length < MOST_COPIES_IN_A_WRITE)
					this.copies.push(outcome);
				if (outcome.kind === 'accepted' && outcome.recoveredAtMs) count('recovered');
				this.mark('receivedAt', outcome.receivedAtMs);
				this.mark('passedAt', timeOf(outcome));
				if (this.isNewRecovery(outcome)) this.list('refused', [outcome]);
				return this.list('authentic', [outcome]);
			case 'incident':
				return this.setIncident(outcome.cause, noteOf(outcome, nowMs));
			case 'incident_ended':
				return this.setIncident(outcome.cause, null);
			case 'listening':
				return this.mark('listenedAt', nowMs);
			case 'was_away':
				this.mark('awayFrom', outcome.span.fromMs);
				return this.mark('awayUntil', outcome.span.untilMs);
			case 'fell_quiet':
				return this.mark('quietToldAt', nowMs);
			case 'holding':
				return this.mark(outcome.isHolding ? 'holdingAt' : 'holdingEndedAt', nowMs);
			case 'hook_in_order':
				return this.mark('hookInOrderAt', nowMs);
			case 'error_workflow':
				return this.mark(outcome.isSet ? 'errorWorkflowAt' : 'noErrorWorkflowAt', nowMs);
			case 'filter_path': {
				const { found, lacked } = pathMarksOf(outcome.id);
				return this.mark((outcome.isFound ? found : lacked) as keyof InboxMarks, nowMs);
			}
			case 'started':
			case 'lease_lost':
				return count(outcome.kind, outcome.events);
			case 'settled':
			case 'given_up': {
				const name = outcome.kind === 'settled' ? outcome.as : 'failed';
				return count(name, outcome.events);
			}
			case 'not_kept':
				this.mark('notKeptAt', nowMs);
				return count('not_kept', outcome.requests);
			case 'evicted':
				return count('evicted', outcome.records);
		}
	}

	/** After a failed write: adds what happened during it. */
	addLater(later: Unwritten): void {
		this.target = later.target;
		for (const [hourMs, counts] of later.counts)
			for (const [name, amount] of counts) this.count(hourMs, name, amount);
		for (const [name, atMs] of Object.entries(later.marks))
			this.mark(name as keyof InboxMarks, atMs);
		this.list('authentic', later.requests.authentic);
		this.list('refused', later.requests.refused);
		this.copies = [...this.copies, ...later.copies].slice(0, MOST_COPIES_IN_A_WRITE);
		for (const [cause, note] of later.incidents) this.setIncident(cause, note);
	}

	/** Each is forgotten once it is written, so that a later failure does not count it twice. */
	async writeIncidents(store: Store): Promise<void> {
		const { inbox } = this.target;
		for (const [cause, note] of this.incidents) {
			await (note ? writeIncident(store, inbox, note) : endIncident(store, inbox, cause));
			this.incidents.delete(cause);
		}
	}

	/** Into their events' stories. That is done here, so that answering a duplicate waits for no write. */
	async writeCopies(store: Store): Promise<void> {
		const steps = this.copies.map(({ copyOf: key = '', receivedAtMs: atMs, address }) => ({
			key,
			step: stepOf({ atMs, kind: 'copy', address }),
		}));
		await store.addMinorSteps(this.target.inbox.name, steps);
		this.copies = [];
	}

	toAddition(): HistoryAddition {
		return {
			inboxName: this.target.inbox.name,
			owner: this.target.inbox.owner,
			counts: [...this.counts].flatMap(([hourMs, counts]) =>
				[...counts].map(([name, count]) => ({ hourMs, name, count })),
			),
			requests: (['authentic', 'refused'] as const).flatMap((kind) =>
				this.requests[kind]
					.slice(-HISTORY.requestsOfEachKind)
					.map((outcome) => ({ kind, atMs: timeOf(outcome), entry: entryOf(outcome) })),
			),
			marks: this.marks,
		};
	}

	/** A refused request that has passed later is listed among the refused too, since other traffic soon pushes it off the authentic list. */
	private isNewRecovery({ recoveredAtMs, status, receivedAtMs, recoveredFrom }: Received): boolean {
		if (recoveredAtMs === undefined || status < 300) return false;
		const last = this.requests.refused.at(-1);
		// One line is enough for a batch, whose events are reported one after another.
		return (
			last === undefined ||
			last.kind === 'refused' ||
			last.receivedAtMs !== receivedAtMs ||
			last.recoveredFrom !== recoveredFrom
		);
	}

	private setIncident(cause: string, note: IncidentNote | null): void {
		this.incidents.set(cause, note && merged(this.incidents.get(cause), note));
	}

	private count(atMs: number, name: CountName, amount: number): void {
		const hourMs = atMs - (atMs % HOUR_MS);
		const counts = this.counts.get(hourMs) ?? new Map<CountName, number>();
		this.counts.set(hourMs, counts.set(name, (counts.get(name) ?? 0) + amount));
	}

	private mark(name: keyof InboxMarks, atMs: number): void {
		this.marks[name] = Math.max(this.marks[name] ?? 0, atMs);
	}

	private list(kind: 'authentic' | 'refused', outcomes: readonly RequestOutcome[]): void {
		const list = this.requests[kind];
		// Trimming only now and then keeps a flood's cost for each request constant.
		if (list.push(...outcomes) > 2 * HISTORY.requestsOfEachKind)
			list.splice(0, list.length - HISTORY.requestsOfEachKind);
	}
}

const RECORDED = new Set<Outcome['kind']>([
	...(['refused', 'accepted', 'duplicate', 'ignored'] as const),
	...(['started', 'settled', 'given_up', 'lease_lost', 'evicted', 'not_kept'] as const),
	...(['incident', 'incident_ended', 'error_workflow', 'filter_path'] as const),
	...(['listening', 'was_away', 'fell_quiet', 'holding', 'hook_in_order'] as const),
]);

/** Gathers outcomes in memory, and writes them to each store together every few seconds. */
export class History {
	/** By store, then by inbox and owner. */
	private readonly unwritten = new Map<string, Map<string, Unwritten>>();
	private readonly writing = new Map<string, Promise<void>>();
	private timer: NodeJS.Timeout | undefined;

	constructor(
		private readonly clock: Clock,
		private readonly signal: AbortSignal,
		private readonly writeAfterMs = WRITE_AFTER_MS,
	) {}

	listenerFor(target: HistoryTarget): Report {
		const id = inboxIdOf(target.inbox);
		return (outcome) => {
			if (!RECORDED.has(outcome.kind)) return;
			const inboxes = this.unwrittenOn(target.storeId);
			const history = inboxes.get(id) ?? new Unwritten(target, this.clock());
			inboxes.set(id, history);
			history.target = target;
			history.add(outcome, this.clock());
		};
	}

	/** Writes what waits for one store, so that a reader in this process sees it. Never rejects. */
	async flush(storeId: string): Promise<void> {
		await this.writing.get(storeId);
		const inboxes = this.unwritten.get(storeId);
		if (inboxes && !this.writing.has(storeId)) {
			this.unwritten.delete(storeId);
			const written = this.write(storeId, inboxes).finally(() => this.writing.delete(storeId));
			this.writing.set(storeId, written);
		}
		await this.writing.get(storeId);
	}

	private unwrittenOn(storeId: string): Map<string, Unwritten> {
		this.timer ??= setTimeout(() => {
			this.timer = undefined;
			if (!this.signal.aborted) for (const id of this.unwritten.keys()) void this.flush(id);
		}, this.writeAfterMs).unref();
		const inboxes = this.unwritten.get(storeId) ?? new Map<string, Unwritten>();
		this.unwritten.set(storeId, inboxes);
		return inboxes;
	}

	private async write(storeId: string, inboxes: Map<string, Unwritten>): Promise<void> {
		const all = [...inboxes.values()];
		try {
			const store = await all.at(-1)?.target.openStore();
			if (!store) return;
			for (const history of all) await history.writeIncidents(store);
			await Promise.all(all.map((history) => history.writeCopies(store)));
			await store.record(all.map((history) => history.toAddition()));
		} catch (error) {
			// Direct delivery needs no store, so one that can never work here is no fault.
			if (error instanceof StoreError && error.remedy === 'impossible') return;
			for (const [id, history] of inboxes) {
				history.target.log(warning('history', `cannot write its history yet: ${explain(error)}`));
				if (this.clock() - history.sinceMs > GIVE_UP_AFTER_MS) continue;
				const waiting = this.unwrittenOn(storeId);
				const later = waiting.get(id);
				if (later) history.addLater(later);
				waiting.set(id, history);
			}
		}
	}
}
