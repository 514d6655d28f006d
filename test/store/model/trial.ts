import { randomUUID } from 'node:crypto';

import type {
	Fate,
	KeepTerms,
	NewRecord,
	Settlement,
	Store,
	StoredEvent,
	TakeTerms,
} from '../../../lib/store/contract';
import { HOUR, inboxOf, keyOf, termsOf, timePasses } from '../support/samples';
import { bytesOf, idBytesOf, InboxModel, shown } from './inbox';
import type { Settings } from './scenarios';
import { checkDue, checkTake } from './take';

const STATES = ['pending', 'running', 'done', 'failed', 'refused', 'ignored'] as const;

interface LeaseChoice {
	back: number;
	isOpen: boolean;
}

/** Makes each call on a new inbox of a real store and on the model, and compares the two. */
export class Trial {
	private readonly model = new InboxModel();
	private readonly inbox = inboxOf(randomUUID());
	private readonly runs: { token: string; keys: string[]; events: StoredEvent[] }[] = [];
	private takes = 0;
	private untouched = '';

	/** `seen` collects what came about, so that the test can tell that its scenarios reach it. */
	constructor(
		private readonly store: Store,
		private settings: Settings,
		private readonly seen: Set<string>,
	) {}

	async run(calls: [string, unknown[]][]): Promise<void> {
		await this.store.own(this.inbox, { publishedForMs: HOUR, adopt: 'never' });
		for (const [name, inputs] of calls) {
			await (name in this ? this[name](...inputs) : this.both(name, ...inputs));
			// Lets each duration of 1 ms end.
			if (['take', 'begin', 'settle'].includes(name)) await timePasses(0);
			if (this.model.needsSweep) await this.sweep(1000);
			this.model.needsSweep = false;
		}
		await this.compare();
		await this.drain();
	}

	async take(changes: Partial<TakeTerms>) {
		// A caller repeats only a take that it has not heard of, and so has done nothing with.
		const token = (changes.isRepeat && this.untouched) || `t${++this.takes}`;
		this.untouched = token;
		const terms = { ...termsOf(), ...this.settings, ...changes, token };
		const { events, ...result } = await this.store.take(this.inbox, terms);
		checkTake(this.model, terms, { events, ...result });
		if (events.length > 0) this.runs.push({ token, events, keys: events.map(({ key }) => key) });
		if (events.length > 1) this.seen.add('a batch');
		if (events.some(({ replays }) => replays > 0)) this.seen.add('a replay');
		if (events[0]?.interruptions >= terms.suspectAfter) this.seen.add('a suspect');
		if (result.isTry) this.seen.add('a try');
		if (result.lapsed.length > 0) this.seen.add('a lapse');
		return events;
	}

	async keepRequests(requests: NewRecord[], terms: KeepTerms) {
		const withOwnKeys = requests.map((request) => ({ ...request, key: keyOf(randomUUID()) }));
		await this.both('keepRequests', terms.state === 'refused' ? withOwnKeys : requests, terms);
	}

	async begin(choice: LeaseChoice, leaseMs: number) {
		const start = { executionId: '41', leaseMs, ratePeriodMs: this.periodMs() };
		await this.both('begin', this.leaseOf(choice), start);
	}

	async renew(choice: LeaseChoice, leaseMs: number) {
		await this.both('renew', this.leaseOf(choice), leaseMs);
	}

	async settle(choice: LeaseChoice, endings: Fate[], rest: Partial<Settlement>) {
		// The contract rules this out.
		if (rest.onlyIf === 'lapsed' && endings.some(({ state }) => state === 'done')) return;
		const { token, events } = this.leaseOf(choice);
		const fates = events.map(({ key, attempts }, index) => ({
			...endings[index % endings.length],
			...{ key, attempts },
		}));
		await this.both('settle', token, { ...rest, fates, ratePeriodMs: this.periodMs() });
	}

	republish(settings: Settings) {
		this.settings = settings;
	}

	/** A sweep must change nothing that can be seen. */
	async sweep(limit: number) {
		await this.store.sweep(limit);
	}

	/** Nothing is lost, and the tallies agree with a full listing. */
	async compare() {
		const { store, model, inbox } = this;
		const { events } = await store.list(inbox.name, { states: STATES, limit: 99 });
		expect(events).toEqual(model.entries.map(shown));
		const countOf = (wanted: string) => events.filter(({ state }) => state === wanted).length;
		expect(await store.listInboxes([inbox.name])).toMatchObject([
			{
				counts: Object.fromEntries(STATES.map((state) => [state, countOf(state)])),
				bytes: bytesOf(events),
				idBytes: idBytesOf(
					events.filter(({ state }) => state !== 'refused' && state !== 'ignored'),
				),
				doneAs: Object.fromEntries(
					['ran', 'marked', 'erased', 'parked'].map((as) => [
						as,
						events.filter(({ doneAs }) => doneAs === as).length,
					]),
				),
				lastFailedAtMs: Math.max(0, ...events.map(({ failedAtMs }) => failedAtMs ?? 0)) || null,
				oldestPendingAgeMs: countOf('pending') > 0 ? expect.any(Number) : null,
				pausedByHand: model.paused,
				failuresInARow: model.failuresInARow,
			},
		]);
		const [pulse] = await store.pulse([inbox], 0);
		expect(pulse).toMatchObject({
			status: 'owned',
			keptRefused: countOf('refused'),
			unfinished: countOf('pending') + countOf('running') + countOf('failed'),
		});
		if (pulse.status === 'owned') checkDue(model, termsOf(this.settings), pulse.dueInMs);
	}

	/** Whatever came before, every pending event runs once nothing holds it back. */
	private async drain() {
		const { model } = this;
		const [latest, counts] = [
			{ back: 0, isOpen: true },
			{ failures: 0, interruptions: 0, tries: 0 },
		];
		const done = [{ ...counts, state: 'done', keepMs: HOUR, keepContentMs: 0 } as Fate];
		for (let left = model.in('running').length; left > 0; left--)
			await this.settle(latest, done, {});
		await this.both(
			'delete',
			model.in('waiting').map(({ key }) => key),
		);
		await this.both('setPaused', false);
		await timePasses(0);
		const { rules, maxBytes } = termsOf();
		this.republish({ rules, maxBytes, suspectAfter: 9 } as Settings);
		while ((await this.take({})).length > 0) await this.settle(latest, done, {});
		expect(model.in('ready', 'waiting', 'running')).toEqual([]);
	}

	private async both(name: string, ...inputs: unknown[]) {
		const whose = name === 'add' || name === 'keepRequests' ? this.inbox : this.inbox.name;
		const result = await this.store[name](whose, ...inputs);
		expect([name, result]).toEqual([name, this.model[name](...inputs)]);
		this.seen.add(result.evicted > 0 ? 'an eviction' : String(result.status ?? result));
	}

	private leaseOf({ back, isOpen }: LeaseChoice) {
		this.untouched = '';
		const open = this.model.in('running').map(({ lease }) => lease?.token);
		const runs = this.runs.filter(({ token }) => !isOpen || open.includes(token));
		return runs.at(-1 - (back % runs.length)) ?? { token: 'none', keys: [], events: [] };
	}

	/** Without a limit, what still counts against an earlier one stays. */
	private periodMs() {
		return this.settings.rate?.periodMs ?? HOUR;
	}
}
