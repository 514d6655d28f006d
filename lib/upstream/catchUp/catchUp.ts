import { isDeepStrictEqual } from 'node:util';
import { SECOND_MS } from '../../base/time';
import { typeFilter } from '../../event/typeFilter';
import { CATCH_UP_ANSWER, openAskOf, type CatchUpAnswer } from '../../history/catchUpNotes';
import type { InboxMarks } from '../../history/entries';
import type { Endpoint } from '../../receive/endpoint';
import { isFault } from '../api/errors';
import type { Host, Wish } from '../reconcile/pass';
import type { Damage } from '../record';
import { mayPass, waitAfter } from '../waits';
import { News } from './news';
import { PatientApi } from './patientApi';
import { afterStart, settingsOf, withAccount, type Start } from './position';
import { NoRoom, Reading } from './reading';
import { Schedule } from './schedule';
import {
	beginningAt,
	newState,
	SLACK_MS,
	withSettings,
	type CatchUpState,
	type Settings,
} from './state';
import { changeState } from './stateNote';
import { ListChanged } from './walk';
import * as words from './words';

export interface CatchUpHost extends Pick<
	Host,
	'records' | 'requirePermission' | 'open' | 'flushHistory'
> {
	/** With the trigger's settings as they are at any moment. */
	readonly endpoint: Endpoint;
	/** False until the hook has been checked, and while a person may have stopped it on purpose. */
	mayFetch(): boolean;
	/** Asks for a check of the hook and its log, since something may be wrong with it. */
	checkHook(): void;
	/** Whether that check is yet to come. */
	awaitsCheck(): boolean;
	/** Resolves when live requests leave a pause. */
	giveWay(): Promise<void>;
}

/** Waiting for room makes no call to the provider. */
const ROOM_AGAIN_MS = SECOND_MS;

/** Fetches what a published trigger has missed: says when to read its provider's list, and whom that concerns. It has no timer. */
export class CatchUp {
	/** Whether the last reading went through, so that the next will show any event that has not arrived. */
	isWorking = false;
	private readonly schedule = new Schedule();
	private readonly stopping = new AbortController();
	private work: Promise<void> | undefined;
	/** Kept across failures, so that a rate limit or a full inbox does not make it begin again. */
	private reading: Reading | undefined;
	/** As last stored. */
	private state: CatchUpState | undefined;
	private settings: Settings | undefined;
	private marks: InboxMarks = {};
	private askedAtMs = 0;
	private isAsked = false;
	private unmatchedAtMs: number | undefined;
	private readonly news: News;

	constructor(
		private wish: Wish & { readonly provider: words.Lister },
		private readonly host: CatchUpHost,
		private readonly start: Start,
	) {
		const { endpoint } = host;
		this.news = new News((outcome) => endpoint.report(outcome), endpoint.clock);
	}

	/** Whether the inbox has noted this start. */
	get hasBegun(): boolean {
		return this.state !== undefined;
	}

	revise(wish: Wish): void {
		this.wish = { ...wish, provider: this.wish.provider };
	}

	/** For each pulse. The marks show what any process has refused, and what a person has asked. */
	onPulse(marks: InboxMarks): void {
		const before = this.marks;
		this.marks = marks;
		this.news.noteCause(marks.nonStrayRefusedAt ?? 0);
		const hasGrown = (name: keyof InboxMarks): boolean =>
			(marks[name] ?? 0) > (before[name] ?? this.start.atMs);
		if (hasGrown('nonStrayRefusedAt') || (this.unmatchedAtMs && hasGrown('passedAt')))
			this.schedule.noteSuspicion(this.now());
		if (!hasGrown('catchUpAskedAt')) return;
		this.isAsked = true;
		this.schedule.readNow();
		void this.look();
	}

	/** For every few seconds. Resolves when the reading that was due, if any, has ended or has to wait. Never rejects. */
	look(): Promise<void> {
		if (!this.host.awaitsCheck()) this.news.afterCheck();
		const mayRead = this.isAsked || this.host.mayFetch();
		return this.work ?? this.run(mayRead && this.schedule.isDue(this.now()));
	}

	/** For before the hook is deleted, which takes its log of attempts along. Never rejects. */
	async salvage(): Promise<void> {
		if (this.wish.provider.feed.lists !== 'attempts') return;
		await this.work;
		await (this.work ?? this.run(true));
	}

	onRepaired(damage: Damage, checkedAtMs: number): void {
		const { provider } = this.wish;
		this.news.noteCause(this.now());
		this.schedule.readNow();
		if (provider.feed.lists === 'events' || damage.endsWith('secret')) return;
		const fromMs = Math.min(checkedAtMs || Infinity, this.state?.readUntilMs ?? this.start.atMs);
		this.host.endpoint.report(words.notAttempted(provider, { fromMs, untilMs: this.now() }));
	}

	/** Cuts a call short. The next start reads again from where the last whole reading ended. */
	async stop(): Promise<void> {
		this.stopping.abort();
		await this.work;
	}

	private now(): number {
		return this.host.endpoint.clock();
	}

	private run(shouldRead: boolean): Promise<void> {
		const { signal } = this.stopping;
		const work = async (): Promise<void> => {
			signal.throwIfAborted();
			await this.noteSettings();
			if (shouldRead) await this.read();
		};
		return (this.work = work()
			.catch((error: unknown) => (signal.aborted || !shouldRead ? null : this.onFailure(error)))
			.then(() => (this.work = undefined)));
	}

	private async noteSettings(): Promise<void> {
		const { host, wish, start } = this;
		const settings = settingsOf(host.endpoint, wish, host.records.name.baseUrl);
		if (isDeepStrictEqual(settings, this.settings)) return;
		await this.change(async (before, info) => {
			if (this.hasBegun)
				return before ? withSettings(before, settings, this.now()) : newState(settings, this.now());
			const { state, gap } = afterStart(before, info, { ...wish, settings, start });
			if (gap) host.endpoint.report(gap);
			if (gap) await host.flushHistory();
			return state;
		});
		[this.settings, this.reading] = [settings, undefined];
	}

	private async change(edit: Parameters<typeof changeState>[1]): ReturnType<typeof changeState> {
		const changed = await changeState(this.host.endpoint, edit);
		this.state = changed.state;
		return changed;
	}

	private async read(): Promise<void> {
		const { host, wish } = this;
		const { signal } = this.stopping;
		const { endpoint } = host;
		// A restored copy has no record of its own.
		const { own } = await host.records.read();
		const [hook] = own?.hooks ?? [];
		if (!own || !hook || own.types.length === 0 || own.rival?.isThere) return;
		await host.requirePermission(Infinity);
		const opened = await host.open(own.place, new Set(), signal);
		const api = new PatientApi(opened.api, endpoint.clock, signal);

		const { provider, url } = wish;
		const stored = this.state;
		// A store that has lost the inbox has lost its IDs too.
		const { state, info } = await this.change((before) => {
			const known = before ?? newState(this.settings as Settings, this.now());
			// The other n8n has run events that this one knows nothing of.
			const rivalMs = own.rival?.seenAtMs ?? 0;
			const ours = rivalMs > known.sinceMs ? beginningAt(known, rivalMs) : known;
			return withAccount(ours, { provider, api, hookId: hook.id }, this.now());
		});
		if (!isDeepStrictEqual(state, stored)) this.reading = undefined;
		const { mustMatch } = provider.feed;
		const reading = (this.reading ??= new Reading({
			...{ endpoint, provider, url, state, subscribed: own.types, ask: openAskOf(info) },
			source: { target: own.place.target, hookId: hook.id },
			unmatchedAtMs: this.unmatchedAtMs,
			toldIds: this.news.toldIds,
			isWanted: typeFilter(wish.patterns),
			mustMatch: !state.isMatched && (mustMatch === 'always' || (!!mustMatch && !hook.isOurs)),
		}));
		this.askedAtMs = reading.terms.ask?.askedAtMs ?? 0;
		this.schedule.noteStart();
		while (!reading.isDone) {
			await host.giveWay();
			signal.throwIfAborted();
			// The reading is then begun anew, at the next look.
			if (!isDeepStrictEqual(wish, this.wish)) return void (this.reading = undefined);
			const fetched = reading.fetched;
			await reading.step(api);
			if (reading.fetched > fetched) this.news.noteProgress();
		}
		await this.finish(reading);
	}

	private async finish(reading: Reading): Promise<void> {
		const { isMatched, awaitsMatch, startedAtMs, fetched, overdue, terms } = reading;
		const gaps = this.news.afterReading(reading);
		if (overdue.sinceStart > 0 || awaitsMatch) this.host.checkHook();
		if (gaps.length > 0) await this.host.flushHistory();
		const { state, info } = await this.change((before) => {
			if (!before || awaitsMatch) return before ?? newState(this.settings as Settings, this.now());
			const hasMatched = before.isMatched || (terms.mustMatch && isMatched);
			const read = { rereadFromMs: before.readUntilMs, readUntilMs: startedAtMs };
			const far = reading.goesFar && { readFarAtMs: startedAtMs };
			return { ...before, ...read, ...far, isMatched: hasMatched };
		});
		const notes = [
			terms.ask &&
				reading.fromMs > terms.ask.sinceMs &&
				words.notBefore(state, reading.fromMs + SLACK_MS),
			...gaps.map(({ problem }) => `${problem}.`),
			words.reachOfList(terms.provider),
		];
		await this.answer({ fetched, note: notes.filter(Boolean).join(' '), hasFailed: false });

		[this.reading, this.isWorking] = [undefined, !awaitsMatch];
		this.unmatchedAtMs = awaitsMatch ? startedAtMs : undefined;
		this.schedule.noteEnd({ startedAtMs, hasFound: overdue.all > 0 }, this.now(), state.keepMs);
		if ((openAskOf(info)?.askedAtMs ?? 0) > this.askedAtMs) this.schedule.readNow();
	}

	private async answer(answer: Omit<CatchUpAnswer, 'askedAtMs'>): Promise<void> {
		const { inbox, openStore } = this.host.endpoint;
		if (this.askedAtMs === 0) return;
		this.isAsked = false;
		const value = { ...answer, askedAtMs: this.askedAtMs };
		await (await openStore()).setNote(inbox.name, { name: CATCH_UP_ANSWER, value });
	}

	private async onFailure(error: unknown): Promise<void> {
		const { provider, place, url } = this.wish;
		const nowMs = this.now();
		this.isWorking = false;
		this.schedule.noteFailure(nowMs, (failures) =>
			error instanceof NoRoom ? ROOM_AGAIN_MS : waitAfter(failures, error),
		);
		if (!mayPass(error) || error instanceof ListChanged) this.reading = undefined;
		// The hook may have been deleted, and its check then repairs it.
		const isGone = isFault(error, 'not_found');
		if (isGone && !this.news.isFailing) this.host.checkHook();

		const readUntilMs = this.state?.readUntilMs ?? this.start.atMs;
		const told = words.cannotFetch({ provider, target: place.target }, url, error, readUntilMs);
		const text = `${told.problem}. ${told.advice}`;
		// The hook's check tells of a wrong token.
		const isRefusal = !mayPass(error) && !isGone && !isFault(error, 'wrong_token');
		this.news.afterFailure(told, isRefusal);
		if (!mayPass(error))
			await this.answer({ fetched: 0, note: text, hasFailed: true }).catch(() => {});
	}
}
