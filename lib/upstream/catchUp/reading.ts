import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, type Span } from '../../base/time';
import type { CatchUpAsk } from '../../history/catchUpNotes';
import type { Incident } from '../../history/outcome';
import type { Endpoint } from '../../receive/endpoint';
import { ingestFetched, readFetched, roomForFetched } from '../../receive/fetched';
import type { InboxEvent } from '../../receive/ingest';
import { OTHER_TYPE } from '../../receive/leftOut';
import { unseenAmong } from '../../receive/seen';
import { isSource } from '../../receive/subscribers';
import { TimedStore } from '../../receive/timedStore';
import { StoreError } from '../../store/contract';
import { isFault, ReplyTooLarge } from '../api/errors';
import { covers } from '../eventTypes';
import type { FeedEntry, FeedSource } from '../feed';
import { Losses } from './losses';
import type { PatientApi } from './patientApi';
import { formerFilterAt, rememberedFromMs, SLACK_MS, wasUnpublished } from './state';
import type { CatchUpState } from './state';
import { Walk, type PageReader } from './walk';
import * as words from './words';

export interface ReadingTerms {
	readonly endpoint: Endpoint;
	readonly provider: words.Lister;
	readonly source: FeedSource;
	readonly url: string;
	/** What the hook subscribes to. */
	readonly subscribed: readonly string[];
	/** Whether the trigger takes such an event now. */
	isWanted(type: string | null, subtype?: string | null): boolean;
	readonly state: CatchUpState;
	readonly mustMatch: boolean;
	/** Set where an earlier reading, begun at that time, has listed only events that did not arrive. */
	readonly unmatchedAtMs?: number;
	readonly ask: CatchUpAsk | null;
	/** Of events that cannot be read, and that a person has been told of. An untimed one looks new each time. */
	readonly toldIds: Pick<Set<string>, 'has'>;
}

/** The inbox takes no more for now. */
export class NoRoom extends StoreError {}

/** How late an event may show up in a list. Allowing for the longer time once in it costs no more than the other readings together. */
const LISTED_WITHIN_MS = { asARule: HOUR_MS, atMost: DAY_MS };
/** A provider is told where to stop before its reply has shown its clock. */
const CLOCKS_DIFFER_MS = HOUR_MS;
/** A younger event's webhook may be on its way. */
const ARRIVES_WITHIN_MS = 20 * SECOND_MS;
const STORED_AT_ONCE = 25;

/** One reading of a provider's list, from its oldest wanted entry on. A step that rejects can be repeated. */
export class Reading {
	readonly startedAtMs: number;
	/** Nothing older is fetched. */
	readonly fromMs: number;
	/** Whether it goes back for events that the list has shown very late. */
	readonly goesFar: boolean;
	isMatched: boolean;
	fetched = 0;
	/** Those of them whose webhooks should have come by now, and those of these from since the trigger's start. */
	readonly overdue = { all: 0, sinceStart: 0 };
	/** The events that it has found were sent since then. */
	foundFromMs: number;
	readonly losses: Losses;
	private readonly walk = new Walk();
	/** The oldest first. */
	private queue: FeedEntry[] = [];
	/** Set until those that have arrived are out of the queue, where each would cost a call. */
	private mustSift = false;
	private unmatched: Span | undefined;

	constructor(readonly terms: ReadingTerms) {
		const { state, ask, endpoint, provider } = terms;
		this.startedAtMs = endpoint.clock();
		this.isMatched = !terms.mustMatch;
		const floorMs = this.floorMs();
		const usualMs = Math.min(
			state.rereadFromMs - MINUTE_MS,
			state.readUntilMs - LISTED_WITHIN_MS.asARule,
		);
		const farAtMs = state.readFarAtMs ?? state.sinceMs;
		this.goesFar = this.isMatched && this.startedAtMs - farAtMs >= LISTED_WITHIN_MS.atMost;
		const farMs = this.goesFar ? farAtMs - LISTED_WITHIN_MS.atMost : Infinity;
		this.foundFromMs = Math.max(Math.min(usualMs, ask?.sinceMs ?? Infinity), floorMs);
		this.fromMs = Math.max(Math.min(this.foundFromMs, farMs), floorMs);
		// That time has a gap of its own, and what came just before it was read or arrived.
		const isExcused = ({ fromMs, untilMs }: Span): boolean =>
			state.unpublished.some((off) => off.fromMs - HOUR_MS <= fromMs && untilMs <= off.untilMs);
		this.losses = new Losses(provider, state.readUntilMs, isExcused);
		this.losses.noteFloor(floorMs);
	}

	get isDone(): boolean {
		return this.walk.isDone && this.queue.length === 0;
	}

	/** Whether it has left events in the list, because none has matched a live one. */
	get awaitsMatch(): boolean {
		return !this.isMatched && (this.unmatched ?? this.terms.unmatchedAtMs) !== undefined;
	}

	/** What is left, once it is done. */
	gaps(): Incident[] {
		const { provider } = this.terms;
		if (!this.awaitsMatch) return this.losses.gaps(this.startedAtMs);
		return this.unmatched ? [words.unmatched(provider, this.unmatched)] : [];
	}

	/** Makes one call at most, and stores a few events. */
	async step(api: PatientApi): Promise<void> {
		if (this.mustSift) {
			[this.queue, this.mustSift] = [await this.unseen(this.queue), false];
			return;
		}
		if (this.queue.length > 0) return await this.storeNext(api);
		const entries = await this.walk.step(this.isMatched ? this.reader(api) : this.matcher(api));
		if (!entries) return;
		if (!this.isMatched) return this.walk.abandon();
		for (const entry of entries) this.losses.noteAttempt(entry, entry.atMs - api.aheadMs);
		this.queue = entries.filter((entry) => this.isDue(entry, api));
		this.mustSift = this.terms.provider.feed.load !== undefined;
	}

	private floorMs(): number {
		const { state, endpoint } = this.terms;
		return Math.max(state.sinceMs - SLACK_MS, rememberedFromMs(state, endpoint.clock()));
	}

	private reader(api: PatientApi): PageReader {
		const { provider, source } = this.terms;
		const listedFromMs = this.startedAtMs - provider.feed.keepsMs;
		const fromMs = Math.max(this.fromMs - CLOCKS_DIFFER_MS, listedFromMs);
		return async (cursor) => {
			const page = await provider.feed.page(api, { ...source, fromMs, cursor });
			const oldestMs = (page.entries.at(-1)?.atMs ?? Infinity) - api.aheadMs;
			this.losses.noteListed(oldestMs);
			return { ...page, isTooOld: oldestMs < this.fromMs };
		};
	}

	/** Also looks on each page for an event that has arrived. */
	private matcher(api: PatientApi): PageReader {
		const read = this.reader(api);
		return async (cursor) => {
			const page = await read(cursor);
			const unseen = await this.unseen(page.entries);
			this.isMatched ||= unseen.length < page.entries.length;
			for (const entry of unseen) {
				const atMs = entry.atMs - api.aheadMs;
				if (!this.isDue(entry, api) || atMs > this.startedAtMs - ARRIVES_WITHIN_MS) continue;
				this.unmatched = { fromMs: atMs, untilMs: this.unmatched?.untilMs ?? atMs + SECOND_MS };
			}
			const lookedFromMs = (this.terms.unmatchedAtMs ?? 0) - LISTED_WITHIN_MS.asARule + api.aheadMs;
			const wasLookedAt = !this.isMatched && unseen.some(({ atMs }) => atMs < lookedFromMs);
			return { ...page, isTooOld: page.isTooOld || wasLookedAt };
		};
	}

	private isDue({ atMs: listedAtMs, type }: FeedEntry, { aheadMs }: PatientApi): boolean {
		const { provider, subscribed, state, ask } = this.terms;
		const atMs = listedAtMs - aheadMs;
		if (type !== undefined && !covers(provider.types, subscribed, type)) return false;
		const isAskedFor = ask !== null && atMs >= ask.sinceMs - SLACK_MS;
		return atMs >= this.fromMs && (isAskedFor || !wasUnpublished(state, atMs));
	}

	private async unseen(entries: readonly FeedEntry[]): Promise<FeedEntry[]> {
		const { inbox, openStore } = this.terms.endpoint;
		const ids = entries.map(({ id }) => id);
		const unseen = new Set(await unseenAmong(await openStore(), inbox, ids));
		return entries.filter(({ id }) => unseen.has(id));
	}

	private async storeNext(api: PatientApi): Promise<void> {
		const { endpoint } = this.terms;
		const [first] = this.queue as [FeedEntry];
		if (first.request === undefined)
			this.queue[0] = { ...first, request: await this.load(api, first) };
		const most =
			first.request === undefined ? 1 : Math.min(STORED_AT_ONCE, roomForFetched(endpoint));
		const next = this.queue.slice(0, most).filter(({ request }) => request !== undefined);
		// Asked just before storing, since an event may have arrived or been deleted while the reading waited.
		await this.store(await this.unseen(next), api);
		this.queue.splice(0, next.length);
	}

	private async load(api: PatientApi, entry: FeedEntry): Promise<FeedEntry['request']> {
		const { provider, source } = this.terms;
		try {
			return (await provider.feed.load?.(api, source, entry)) ?? null;
		} catch (error) {
			// One event must not hold up all those after it.
			if (error instanceof ReplyTooLarge || isFault(error, 'not_found')) return null;
			throw error;
		}
	}

	private async store(entries: readonly FeedEntry[], { aheadMs }: PatientApi): Promise<void> {
		const { endpoint, state } = this.terms;
		const found: { event: InboxEvent; atMs: number }[] = [];
		const unreadable: { id: string; atMs: number }[] = [];
		// IDs go on expiring while the reading waits.
		const floorMs = this.floorMs();
		for (const entry of entries) {
			const atMs = entry.atMs - aheadMs;
			const events = atMs < floorMs ? [] : await this.read(entry, atMs);
			if (atMs < floorMs) this.losses.noteFloor(floorMs);
			if (!events && !this.terms.toldIds.has(entry.id)) unreadable.push({ id: entry.id, atMs });
			for (const event of events ?? []) found.push({ event, atMs });
		}
		const events = found.map(({ event }) => event);
		const fates = await ingestFetched(endpoint, events);
		if (!fates.ok) throw new NoRoom(fates.detail, fates.advice ?? '');

		for (const { id, atMs } of unreadable) this.losses.noteUnreadable(id, atMs);
		const times = found.filter((_, at) => fates.value[at] === 'accepted').map(({ atMs }) => atMs);
		const overdue = times.filter((atMs) => atMs < this.startedAtMs - ARRIVES_WITHIN_MS);
		this.fetched += times.length;
		this.foundFromMs = Math.min(this.foundFromMs, ...times);
		this.overdue.all += overdue.length;
		this.overdue.sinceStart += overdue.filter(
			(atMs) => atMs > state.startedAtMs + MINUTE_MS,
		).length;
	}

	/** Gives only what should run, here or at a subscriber. Null where that cannot be known. */
	private async read(entry: FeedEntry, atMs: number): Promise<InboxEvent[] | null> {
		const { endpoint, provider, state, url } = this.terms;
		const mayBeForgotten = entry.isUntimed && state.keepMs < provider.feed.keepsMs + DAY_MS;
		if (!entry.request || mayBeForgotten) return null;
		const events = await readFetched(endpoint, { ...entry.request, url, atMs });
		if (!events) return null;
		const wasWanted = formerFilterAt(state, atMs);
		const hasSubscribers = await isSource(endpoint, new TimedStore(endpoint));
		return events.flatMap((event) => {
			const { type, envelope } = event;
			// The sender of a Direct Type waited for the workflow's answer, and has gone on without it.
			if (endpoint.settings.isDirect?.(type, envelope.subtype)) return [];
			if (this.terms.isWanted(type, envelope.subtype) && wasWanted(type, envelope.subtype))
				return [event];
			return hasSubscribers ? [{ ...event, leftOut: OTHER_TYPE }] : [];
		});
	}
}
