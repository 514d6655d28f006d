import { randomUUID } from 'node:crypto';
import { explain } from '../base/errors';
import { hasSameOwner } from '../base/inboxId';
import type { InboxMarks } from '../history/entries';
import { warning, type Report } from '../history/outcome';
import type { InboxInfo, Store } from '../store/contract';
import { DAY_MS, MINUTE_MS, SECOND_MS, type Clock } from '../base/time';
import { isRemembered } from '../store/isRemembered';
import type { Alert } from './items';
import { AlertTracker, type AlertMemory, type DueAlert, type LastAlert } from './tracker';
import type { AlertSettings } from './settings';
import { STORE_FAULT, type Finding } from '../health/finding';
import { checkWritable, readHealth, type InboxHealth } from '../health/read';
import type { Alerter, Subject } from './teller';
import type { Coverage } from './tellings';

const LOOK_EVERY_MS = 10 * SECOND_MS;
/** Reading a credential costs as much as an execution, so one that works is read this seldom. */
const REOPEN_AFTER_MS = 60 * SECOND_MS;
/** In queue mode n8n never says that a run has timed out, or that its job was lost. */
const RUN_ENDS_WITHIN_MS = 5 * MINUTE_MS;
const REMEMBER_RUN_MS = 90 * DAY_MS;
/** The console learns from this mark that an inbox is watched. */
const WATCHED_FOR_MS = 3 * MINUTE_MS;

/** A store, as far as the alert reaches into it. */
export interface WatchedStore {
	readonly store: Store;
	reachableInboxes(): Promise<InboxInfo[]>;
	/** Says so where it misses inboxes that its user expects it to watch. */
	lostReach?(): Promise<string | null>;
}

export interface WatchHost {
	/** Reads the credential. */
	open(): Promise<WatchedStore>;
	/** Whether the node's settings lead to this trigger's inbox, for when the store cannot say. */
	isSetUpFor(subject: Subject): boolean;
	/** Saves the memory and starts one run. Gives the run's error, or null. Never rejects, and may never resolve. */
	run(alerts: readonly Alert[]): Promise<string | null>;
	/** Whether n8n lists a run of the alert's workflow as crashed, that began at this time or later. */
	hasCrashedSince(sinceMs: number): Promise<boolean>;
	readonly log: Report;
	readonly clock: Clock;
}

/** One look at the inboxes that an alert watches. */
export async function lookAt(
	watched: WatchedStore,
	{ inboxName, thresholds, zone }: AlertSettings,
	nowMs: number,
): Promise<InboxHealth[]> {
	const reachable = await watched.reachableInboxes();
	const inboxes = reachable.filter(({ name }) => inboxName === null || name === inboxName);
	const terms = { thresholds, zone, nowMs, expectsRequests: inboxName !== null };
	return await readHealth(watched.store, inboxes, terms);
}

const keyOfRun = (runId: string): string[] => ['alert', 'run', runId];

/** Looks at a store again and again, and starts a run with the alerts that each look gives. */
export class AlertWatch implements Alerter {
	private readonly tracker: AlertTracker;
	private opened: { watched: WatchedStore; atMs: number } | null = null;
	private timer: NodeJS.Timeout | undefined;
	private isStopped = false;
	/** As the last look that could read the store found them. */
	private inboxes: readonly InboxInfo[] | null = null;
	private lastLook: 'none' | 'worked' | 'read_only' | 'failed' = 'none';
	/** Runs whose end this watch waits for, with the time at which they began. */
	private readonly running = new Map<string, number>();
	/** Runs that succeeded, of which the store has yet to learn. */
	private readonly succeeded = new Set<string>();
	/** An alert from before the start that the store is down. The store cannot know how its run ended, so n8n is asked. */
	private unconfirmed: LastAlert | undefined;

	constructor(
		private readonly settings: AlertSettings,
		private readonly memory: AlertMemory,
		private readonly host: WatchHost,
	) {
		this.tracker = new AlertTracker(settings, memory);
		this.unconfirmed = this.tracker.storeDownAlert;
	}

	/** The first look waits too, until n8n has finished publishing and can run the workflow. */
	start(): void {
		if (this.isStopped) return;
		const lookAndPlan = (): void => void this.look().then(() => this.start());
		this.timer = setTimeout(lookAndPlan, LOOK_EVERY_MS).unref();
	}

	stop(): void {
		this.isStopped = true;
		clearTimeout(this.timer);
	}

	coverageOf(subject: Subject, finding: Finding): Coverage {
		const { conditions, inboxName } = this.settings;
		const seen = this.inboxes?.filter((info) => hasSameOwner(info, subject.inbox)) ?? [];
		const isMeant = (inboxName ?? subject.inbox.name) === subject.inbox.name;
		if (seen.length === 0 && !(isMeant && this.host.isSetUpFor(subject))) return 'none';
		if (!conditions.includes(finding.condition)) return 'none';

		const isOutage = finding.condition === 'storeDown' && finding.cause === STORE_FAULT;
		const states = isOutage
			? [this.tracker.stateOf()]
			: seen.map((info) => this.tracker.stateOf({ info, finding }));
		if (states.includes('given')) return 'taken';
		if (states.includes('failed')) return 'none';
		// An alert that can see this fault is left to its own thresholds, even if they are higher than the teller's.
		const seesIt = isOutage
			? this.lastLook === 'read_only' || this.lastLook === 'failed'
			: this.lastLook !== 'failed' && seen.length > 0 && !finding.cause.startsWith('incident ');
		return seesIt ? 'taken' : 'soon';
	}

	/** Never rejects, and does not wait for the run. */
	async look(): Promise<void> {
		const { clock, log } = this.host;
		const lookedAtMs = clock();
		for (const [runId, sinceMs] of this.running)
			if (lookedAtMs - sinceMs >= RUN_ENDS_WITHIN_MS)
				this.endRun(runId, 'n8n has not said how its run ended.');
		let health: InboxHealth[] | null = null;
		let lostReach: string | null = null;
		let fault: { error: unknown } | null = null;
		try {
			const watched = await this.open();
			lostReach = (await watched.lostReach?.()) ?? null;
			health = await lookAt(watched, this.settings, lookedAtMs);
			this.noteInboxes(health.map(({ info }) => info));
			await this.keepRecords(watched.store);
			if (this.settings.conditions.includes('storeDown')) await checkWritable(watched.store);
		} catch (error) {
			// The credential may be corrected before the next look.
			this.opened = null;
			fault = { error };
			log(
				warning('alert_store', `cannot look at its inboxes, and keeps trying: ${explain(error)}`),
			);
		}
		if (fault) void this.confirmStoreDown();
		this.lastLook = !fault ? 'worked' : health ? 'read_only' : 'failed';
		if (this.isStopped) return;
		const nowMs = clock();
		const changes = [
			...(fault
				? this.tracker.afterFailedLook(fault.error, lookedAtMs, nowMs)
				: this.tracker.afterStoreWorked(nowMs)),
			...(health ? this.tracker.afterLook(health, lostReach, nowMs) : []),
		];
		if (changes.length > 0) void this.run(changes);
	}

	/** Where n8n's database does not answer, the next look asks again. */
	private async confirmStoreDown(): Promise<void> {
		const told = this.unconfirmed;
		if (!told) return;
		const hasCrashed = await this.host.hasCrashedSince(told.atMs).catch(() => undefined);
		if (hasCrashed !== undefined) this.unconfirmed = undefined;
		if (hasCrashed) told.retryAtMs = 0;
	}

	private async open(): Promise<WatchedStore> {
		const atMs = this.host.clock();
		if (!this.opened || atMs - this.opened.atMs >= REOPEN_AFTER_MS)
			this.opened = { watched: await this.host.open(), atMs };
		return this.opened.watched;
	}

	private noteInboxes(inboxes: readonly InboxInfo[]): void {
		if (inboxes.length === 0 && this.inboxes?.length !== 0) {
			const message = 'watches no inbox at the moment. Check its "Store" and "Inbox".';
			this.host.log(warning('alert_no_inbox', message));
		}
		this.inboxes = inboxes;
	}

	private async keepRecords(store: Store): Promise<void> {
		await this.recordSuccesses(store);
		await this.settleEarlierRuns(store);
		const marks: InboxMarks = { watchedUntil: this.host.clock() + WATCHED_FOR_MS };
		const dueAtMs = this.host.clock() + WATCHED_FOR_MS / 3;
		const additions = (this.inboxes ?? [])
			.filter((info) => (info.marks.watchedUntil ?? 0) < dueAtMs)
			.map(({ name }) => ({ inboxName: name, counts: [], requests: [], marks }));
		if (additions.length > 0) await store.record(additions);
	}

	private async recordSuccesses(store: Store): Promise<void> {
		for (const runId of this.succeeded) {
			await store.claim([{ key: keyOfRun(runId), owner: 'run' }], {
				kind: 'memory',
				durationMs: REMEMBER_RUN_MS,
			});
			this.succeeded.delete(runId);
		}
	}

	/** A run that began before a restart has succeeded only if the store says so. */
	private async settleEarlierRuns(store: Store): Promise<void> {
		const runIds = new Set(Object.values(this.memory).flatMap(({ runId }) => runId ?? []));
		for (const runId of runIds) {
			if (this.running.has(runId)) continue;
			const hasSucceeded = await isRemembered(store, keyOfRun(runId));
			this.endRun(runId, hasSucceeded ? null : 'n8n stopped before its run was seen to succeed.');
		}
	}

	private async run(changes: readonly DueAlert[]): Promise<void> {
		const runId = randomUUID();
		for (const { told } of changes) told.runId = runId;
		this.running.set(runId, this.host.clock());
		const error = await this.host.run(changes.map(({ alert }) => alert));
		if (!this.running.has(runId)) return;
		this.endRun(runId, error);
		if (error !== null) return;
		this.succeeded.add(runId);
		// Where this fails, the next look does it.
		if (this.opened) await this.recordSuccesses(this.opened.watched.store).catch(() => {});
	}

	private endRun(runId: string, error: string | null): void {
		this.running.delete(runId);
		const willRetry = this.tracker.afterRun(runId, error !== null, this.host.clock());
		if (error === null) return;
		const next = willRetry ? 'will try again' : 'does not try again';
		this.host.log(warning(`alert ${next}`, `could not pass on an alert, and ${next}: ${error}`));
	}
}
