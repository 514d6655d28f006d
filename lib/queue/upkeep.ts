import { explain } from '../base/errors';
import type { InboxMarks } from '../history/entries';
import { warning, type Outcome } from '../history/outcome';
import type { Pulse } from '../store/contract';
import { MINUTE_MS, SECOND_MS } from '../base/time';
import { leftInFormerStore, leftInStore, type FormerInbox } from './leftBehind';
import { findInEmbeddedStore, Relocation } from './relocation';
import { RetryWatch } from './retriesByHand';
import type { Scheduler } from './scheduler';
import type { RunResult } from './settlement';
import type { Trigger } from './trigger';

/** Where a trigger's inbox was at its last start. */
export interface InboxPlace {
	readonly storeId: string;
	readonly name: string;
	/** By the store's own clock. Absent where the store did not answer. */
	readonly createdAtMs?: number;
}

/** What came before this start of a trigger. */
export interface Past {
	/** False where n8n started the trigger by itself, as at a boot. */
	readonly isByUser: boolean;
	readonly former?: InboxPlace;
	/** Where the trigger was, if it has just closed in this process. Not all of it, which would lead on to each earlier one. */
	readonly before?: Pick<Trigger, 'inbox' | 'storeId' | 'openStore'>;
}

/** Webhook processors, and requests that are under way, go by former settings for up to this long. */
const LINGER_MS = 8 * SECOND_MS;
/** Beyond this, a run that goes on in the former inbox counts as left behind. */
const LONGEST_WAIT_FOR_RUNS_MS = 10 * MINUTE_MS;

const INBOX_LOST: Outcome = {
	kind: 'incident',
	condition: 'gap',
	cause: 'store_emptied',
	problem:
		"n8n has started, and the store no longer has this trigger's inbox. Events that waited or had failed are lost, and a retry of an earlier event will run again",
	advice:
		"In a container, keep n8n's folder (.n8n) on a volume. With Redis or PostgreSQL, check that the server keeps its data, and that the credential leads to the same one. Have the provider resend what is missing.",
};

/**
 * The chores of a published trigger: it moves the inbox to a new store, notes what n8n's own Retry has finished, drops
 * content that is no longer to be kept, and tells of a lost inbox, of events left behind, and of a store's risky settings.
 */
export class Upkeep {
	/** Of the inbox, as the last pulse or else the last start saw it. */
	private createdAtMs: number | undefined;
	private readonly former: InboxPlace | undefined;
	/** Whether the trigger had another inbox or store at its last start. */
	private readonly hasLeft: boolean;
	private readonly relocation: Relocation;
	private readonly retries: RetryWatch;
	private readonly stopping = new AbortController();
	private readonly startedAt = performance.now();
	private readonly told = new Set<string>();
	private work: Promise<void> | undefined;
	private isOwned = false;
	/** After a change of inbox, events left behind are looked for twice, since requests under way may still add some. */
	private nextSearch: 'first' | 'last' | 'none' = 'first';
	/** Without a pending, running or failed event a retry by hand can finish nothing, so n8n's executions are not read. */
	private mayHaveUnfinished = false;
	/** Content is dropped at each look, until one has begun after this time. */
	private dropsUntil: number | null;
	private hasReportedRisks = false;
	private mustMarkLoss = false;

	constructor(
		private readonly trigger: Trigger,
		private readonly scheduler: Scheduler,
		private readonly past: Past,
	) {
		const { before, isByUser } = past;
		const former = before ? { storeId: before.storeId, name: before.inbox.name } : past.former;
		const isHere = (place?: InboxPlace): boolean =>
			place?.storeId === trigger.storeId && place.name === trigger.inbox.name;
		this.former = former;
		this.retries = new RetryWatch(trigger);
		this.dropsUntil = this.startedAt + (before ? LINGER_MS : 0);
		this.hasLeft = former !== undefined && !isHere(former);
		// Before a user publishes, they may have deleted the inbox on purpose, which is no loss.
		if (!isByUser && isHere(past.former)) this.createdAtMs = past.former?.createdAtMs;
		this.relocation = new Relocation(trigger, scheduler, former?.storeId === 'embedded');
	}

	get inboxCreatedAtMs(): number | undefined {
		return this.createdAtMs;
	}

	get holdsRuns(): boolean {
		return this.relocation.holdsRuns;
	}

	/** For each pulse that finds the inbox owned by this trigger. */
	onPulse({ createdAtMs, marks, unfinished }: Extract<Pulse, { status: 'owned' }>): void {
		const isNewInbox = this.createdAtMs !== undefined && createdAtMs !== this.createdAtMs;
		const isFirst = !this.isOwned;
		this.createdAtMs = createdAtMs;
		this.isOwned = true;
		this.mayHaveUnfinished = unfinished > 0;
		if (isNewInbox && !marks.lossToldAt && !this.trigger.isInboxOptional) {
			// `Ownership` reports a loss that happens while the trigger is published.
			if (isFirst) this.trigger.report(INBOX_LOST);
			this.mustMarkLoss = true;
		}
		if (isFirst || isNewInbox) void this.look();
	}

	/** A person may press Retry in n8n before the next pulse shows the failed event. */
	noteRunEnd({ end }: RunResult): void {
		if (end !== 'succeeded') this.mayHaveUnfinished = true;
	}

	/** Once n8n saves no more successes, runs under way may still keep content. So it is dropped for a while longer. */
	dropLateContent(): void {
		const { contentFollowsSaving, keepContentMs } = this.trigger.policy;
		if (contentFollowsSaving && keepContentMs === 0)
			this.dropsUntil = performance.now() + LINGER_MS;
	}

	/** Does what is due, and what could not be done before. Never rejects. */
	look(): Promise<void> {
		if (!this.isOwned || this.stopping.signal.aborted) return Promise.resolve();
		return (this.work ??= this.doWhatIsDue().finally(() => (this.work = undefined)));
	}

	async stop(): Promise<void> {
		this.stopping.abort();
		await this.work;
	}

	private async doWhatIsDue(): Promise<void> {
		const isLastSearch = this.nextSearch === 'last' && this.isFormerQuiet(LINGER_MS);
		if (isLastSearch) this.relocation.makeDueAgain();
		await this.relocation.moveIfDue(this.stopping.signal);
		if (this.holdsRuns) return;
		try {
			await this.markLoss();
			if (this.mayHaveUnfinished) await this.retries.look();
			await this.dropContent();
			await this.reportRisks();
			if (isLastSearch || (this.nextSearch === 'first' && this.isFormerQuiet(0))) {
				await this.reportLeftBehind();
				this.nextSearch = this.hasLeft && !isLastSearch ? 'last' : 'none';
			}
		} catch (error) {
			this.trigger.report(
				warning('upkeep', `cannot tidy its inbox yet, and keeps trying: ${explain(error)}`),
			);
		}
	}

	/** Whether `afterMs` have passed since the start, and the runs of the former inbox have ended. */
	private isFormerQuiet(afterMs: number): boolean {
		const { before } = this.past;
		const sinceMs = performance.now() - this.startedAt;
		const hasRuns = this.hasLeft && before && this.scheduler.hasRuns(before.inbox);
		return sinceMs >= (hasRuns ? LONGEST_WAIT_FOR_RUNS_MS : afterMs);
	}

	/** n8n saves which inbox a trigger has only as it starts. Without this mark, the next start could tell the same loss again. */
	private async markLoss(): Promise<void> {
		if (!this.mustMarkLoss) return;
		const { inbox, openStore } = this.trigger;
		const marks: InboxMarks = { lossToldAt: Date.now() };
		await (await openStore()).record([{ inboxName: inbox.name, counts: [], requests: [], marks }]);
		this.mustMarkLoss = false;
	}

	private async dropContent(): Promise<void> {
		const { trigger, dropsUntil } = this;
		if (dropsUntil === null) return;
		const isLast = performance.now() > dropsUntil;
		const keepsNone = (): boolean => !trigger.isInboxOptional && trigger.policy.keepContentMs === 0;
		while (keepsNone() && !this.stopping.signal.aborted) {
			if ((await (await trigger.openStore()).dropContent(trigger.inbox.name)) === 'dropped') break;
		}
		if (isLast && this.dropsUntil === dropsUntil) this.dropsUntil = null;
	}

	private async reportRisks(): Promise<void> {
		const { trigger } = this;
		if (this.hasReportedRisks || trigger.isInboxOptional) return;
		for (const { level, ...risk } of await (await trigger.openStore()).risks()) {
			if (level === 'loses') trigger.report({ kind: 'incident', condition: 'storeDown', ...risk });
			else trigger.report(warning(risk.cause, `warns: ${risk.problem}. ${risk.advice}`));
		}
		this.hasReportedRisks = true;
	}

	private async reportLeftBehind(): Promise<void> {
		const { trigger } = this;
		const elsewhere = this.formerInbox();
		const findings = [
			await leftInStore(trigger, await trigger.openStore()),
			elsewhere && (await leftInFormerStore(elsewhere)),
		];
		for (const finding of findings) {
			const text = JSON.stringify(finding);
			if (finding && !this.told.has(text)) trigger.report(finding);
			this.told.add(text);
		}
	}

	private formerInbox(): FormerInbox | null {
		const { former } = this;
		if (!former || former.storeId === this.trigger.storeId) return null;
		// Another credential has led to the same inbox.
		if (this.past.former?.createdAtMs === this.createdAtMs) return null;
		const { name } = former;
		const find: FormerInbox['find'] = async () =>
			former.storeId === 'embedded'
				? await findInEmbeddedStore(name)
				: ((await this.past.before
						?.openStore()
						.then((store) => store.listInboxes([name]))
						.catch(() => null)) ?? null);
		return { name, find };
	}
}
