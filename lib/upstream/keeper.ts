import { isDeepStrictEqual } from 'node:util';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../base/time';
import type { Report } from '../history/outcome';
import type { Host, Wish } from './reconcile/pass';
import { reconcile } from './reconcile/reconcile';
import type { HookRecord } from './record';
import { CHECK_EVERY_MS, mayPass, waitAfter } from './waits';
import { failure, notSetUp, type Trouble, type Words } from './words';

export interface KeeperHost extends Omit<Host, 'announce'> {
	readonly report: Report;
}

/** What a check has left wrong. */
export interface Problem extends Words {
	/** Set where the check failed, and will again until a person acts. */
	readonly isRefusal: boolean;
}

const CHECK_FAILED = 'hook_check';

/** With these a person may have stopped the events on purpose, or this n8n may be a copy. */
const STOPS_FETCHING = ['hook_unrepaired', 'hook_repointed', 'hook_copy', 'hook_unproven'];

/** While catch-up would notice an event that does not arrive, the hook's log is read only this often, or on its word. */
const FULL_CHECK_MS = { atLatest: DAY_MS, atSoonest: 10 * MINUTE_MS };

/** How long a provider may be away before a person is told. */
const PATIENCE_MS = { whileEventsAreMissed: 2 * MINUTE_MS, whileAllWasWell: 3 * HOUR_MS };

/** Keeps a published trigger's hooks as it wishes: says when to check them, and whom that concerns. It has no timer. */
export class HookKeeper {
	private readonly stopping = new AbortController();
	private work: Promise<Problem | null> | undefined;
	private dueAtMs = -Infinity;
	/** Checks in a row that left something to do. */
	private unfinished = 0;
	private failingSinceMs: number | undefined;
	private awaitsRequest = false;
	private hasChecked = false;
	private hasNoRival = false;
	private fullyCheckedAtMs = -Infinity;
	private isSuspect = false;
	/** The causes that a person has been told of, and that have not ended. */
	private readonly told = new Set<string>();

	constructor(
		private wish: Wish,
		private readonly host: KeeperHost,
		private isPublishing: boolean,
	) {}

	get allowsFetching(): boolean {
		const isStopped = STOPS_FETCHING.some((cause) => this.told.has(cause));
		return this.hasChecked && this.hasNoRival && !isStopped;
	}

	get awaitsFullCheck(): boolean {
		return this.isSuspect;
	}

	/** For a sign that something is wrong with the hook. */
	suspect(): void {
		this.isSuspect = true;
		if (this.unfinished > 0) return;
		this.dueAtMs = Math.min(this.dueAtMs, this.fullyCheckedAtMs + FULL_CHECK_MS.atSoonest);
	}

	/** For every few seconds. Resolves when the check that was due, if any, has ended. Never rejects. */
	async look(): Promise<void> {
		if (this.work || this.stopping.signal.aborted) return;
		if (this.host.clock() >= this.dueAtMs || (await this.hasHadRequest())) await this.check();
	}

	/** Never rejects. */
	check(): Promise<Problem | null> {
		return (this.work ??= this.checkNow().finally(() => (this.work = undefined)));
	}

	/** For a wish that has changed without a publishing, as by a variable. */
	revise(wish: Wish): void {
		if (isDeepStrictEqual(wish, this.wish)) return;
		this.wish = wish;
		this.dueAtMs = -Infinity;
	}

	/** Takes back what it has told, but for these troubles. */
	withdraw(remaining: readonly Trouble[] = []): void {
		for (const cause of this.told) {
			if (remaining.some((trouble) => trouble.cause === cause)) continue;
			this.told.delete(cause);
			this.host.report({ kind: 'incident_ended', cause });
		}
	}

	/** Cuts a call short. What that leaves undone is in the record, for the next start. */
	async stop(): Promise<void> {
		this.stopping.abort();
		await this.work;
	}

	private async checkNow(): Promise<Problem | null> {
		const { wish, isPublishing } = this;
		const { report, clock } = this.host;
		const startedAtMs = clock();
		const announce: Host['announce'] = (cause, words) =>
			report({ kind: 'incident', condition: 'provider', isOneOff: true, cause, ...words });
		const job = {
			wish,
			host: { ...this.host, announce },
			isPublishing,
			signal: this.stopping.signal,
			isBrief: this.mayBeBrief(),
			hasJustPublished: isPublishing && !this.hasChecked,
			onNoRival: () => void (this.hasNoRival = true),
		};
		try {
			job.signal.throwIfAborted();
			const { troubles, record } = await reconcile(job);
			this.failingSinceMs = undefined;
			if (!job.isBrief) [this.fullyCheckedAtMs, this.isSuspect] = [clock(), false];
			this.awaitsRequest = record?.reach?.isShown === false;
			// What a user published in a copy must not override the provider's state days later.
			this.isPublishing &&= this.awaitsRequest && !record?.rival?.isThere;
			// A call that had no reply may still land, and double the hook.
			const isOpen = this.awaitsRequest || Boolean(record?.intent ?? record?.retired.length);
			this.unfinished = isOpen ? this.unfinished + 1 : 0;
			this.dueAtMs = isOpen ? clock() + waitAfter(this.unfinished) : startedAtMs + CHECK_EVERY_MS;

			this.withdraw(troubles);
			for (const trouble of troubles) this.tell(trouble);
			const [trouble] = troubles;
			if (!trouble && !isOpen) report({ kind: 'hook_in_order' });
			return trouble ? { ...trouble, isRefusal: false } : null;
		} catch (error) {
			return job.signal.aborted ? null : await this.onFailure(error, wish);
		} finally {
			this.hasChecked = true;
			if (wish !== this.wish) this.dueAtMs = -Infinity;
		}
	}

	private mayBeBrief(): boolean {
		const { catchUp, clock } = this.host;
		const isRecent = clock() - this.fullyCheckedAtMs < FULL_CHECK_MS.atLatest;
		return isRecent && !this.isSuspect && this.told.size === 0 && Boolean(catchUp?.isWorking());
	}

	private async onFailure(error: unknown, wish: Wish): Promise<Problem> {
		const nowMs = this.host.clock();
		this.awaitsRequest = false;
		this.dueAtMs = nowMs + waitAfter(++this.unfinished, error);
		this.failingSinceMs ??= nowMs;

		const record = await this.record();
		const stage = record?.damage ?? (record?.wasWhole && !this.isPublishing ? 'checked' : 'new');
		const subject = { provider: wish.provider, target: wish.place.target };
		const words = notSetUp(subject, stage, failure(error, subject, wish.url));
		const patienceMs =
			PATIENCE_MS[stage === 'checked' ? 'whileAllWasWell' : 'whileEventsAreMissed'];
		const isRefusal = !mayPass(error);
		if (isRefusal || nowMs - this.failingSinceMs >= patienceMs)
			this.tell({ ...words, cause: CHECK_FAILED });
		else {
			const message = `warns: ${words.problem}. ${words.advice}`;
			this.host.report({ kind: 'warning', topic: CHECK_FAILED, message });
		}
		return { ...words, isRefusal };
	}

	private tell(trouble: Trouble): void {
		this.told.add(trouble.cause);
		this.host.report({ kind: 'incident', condition: 'provider', ...trouble });
	}

	/** Any process may have got it. */
	private async hasHadRequest(): Promise<boolean> {
		return this.awaitsRequest && (await this.record())?.reach?.isShown === true;
	}

	private async record(): Promise<HookRecord | null> {
		return await this.host.records.read().then(
			({ own }) => own,
			() => null,
		);
	}
}
