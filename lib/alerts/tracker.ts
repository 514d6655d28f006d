import { LRUCache } from 'lru-cache';
import { digestOf } from '../base/digest';
import type { InboxInfo } from '../store/contract';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../base/time';
import {
	firingAlert,
	inboxesText,
	noInboxAlert,
	resolvedAlert,
	WATCHES_NOTHING,
	type Alert,
	type Ending,
} from './items';
import type { AlertSettings } from './settings';
import { storeDownFinding, type Condition, type Finding } from '../health/finding';
import { Durations, spendTelling, URGENT } from './pace';
import type { InboxHealth } from '../health/read';

/** The last alert about one cause in one inbox. Whoever can edit the workflow can read this, so it has no name or count. */
export interface LastAlert {
	readonly condition: Alert['condition'];
	readonly status: Alert['status'];
	readonly atMs: number;
	/** How many runs in a row have failed to pass it on. */
	failures: number;
	/** Set after such a run, while tries are left. */
	retryAtMs?: number;
	/** Set until its run is known to have ended. */
	runId?: string;
}

/** It outlives the trigger, and is saved as it is, so these names never change. */
export type AlertMemory = Record<string, LastAlert>;

export interface DueAlert {
	readonly key: string;
	readonly told: LastAlert;
	readonly alert: Alert;
}

const RETRY_WAITS_MS = [30 * SECOND_MS, 2 * MINUTE_MS, 10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS];

/** A restart or a republish unpublishes an inbox for a while, which must end no alert. */
const UNPUBLISHED_FOR_MS = 5 * MINUTE_MS;
const NEEDS_PUBLISHING: readonly Condition[] = [
	'storeDown',
	'provider',
	'refused',
	'filter',
	'paused',
	'silence',
];
/** Someone outside n8n can make these begin again and again. */
const RATIONED: readonly Condition[] = ['provider', 'refused'];

const STORE_KEY = 'store';
const NO_INBOX_KEY = 'noInbox';
/** An alert may be published a moment before its triggers. */
const NO_INBOX_FOR_MS = 20 * SECOND_MS;

function keyOf(info: InboxInfo, condition: Condition, cause = ''): string {
	const key = digestOf([condition, info.name, info.owner.workflowId, info.owner.nodeId]);
	return cause === '' ? key : `${key}.${digestOf([cause])}`;
}

/** Decides, from one look after another, which alerts begin and end. */
export class AlertTracker {
	private readonly durations = new Durations();
	private downSinceMs: number | null = null;
	/** So that an alert's end can say what has ended, also where its inbox is deleted. */
	private readonly subjects = new Map<string, { info: InboxInfo; finding?: Finding }>();
	/** The token bucket of each rationed cause. See `spendTelling`. */
	private readonly restoredAt = new LRUCache<string, number>({ max: 10_000 });

	constructor(
		private readonly settings: AlertSettings,
		private readonly memory: AlertMemory,
	) {
		for (const [key, told] of Object.entries(memory)) {
			if (told.condition !== 'noInbox' && !settings.conditions.includes(told.condition))
				delete memory[key];
			// The workflow may have been corrected since.
			else if (told.failures > 0 && told.runId === undefined) told.retryAtMs = 0;
		}
	}

	get storeDownAlert(): LastAlert | undefined {
		const told = this.memory[STORE_KEY];
		return told?.status === 'firing' ? told : undefined;
	}

	/** Whether the alert about this finding was given, and its run did not fail. With no finding, the alert about the store. */
	stateOf(about?: { info: InboxInfo; finding: Finding }): 'given' | 'failed' | 'not_given' {
		const key = about ? keyOf(about.info, about.finding.condition, about.finding.cause) : STORE_KEY;
		const told = this.memory[key];
		if (told?.status !== 'firing') return 'not_given';
		return told.failures > 0 ? 'failed' : 'given';
	}

	/** Nothing is known of the inboxes meanwhile, so their alerts stay as they are. */
	afterFailedLook(error: unknown, lookedAtMs: number, nowMs: number): DueAlert[] {
		const { conditions, storeDownMs, zone } = this.settings;
		this.downSinceMs ??= lookedAtMs;
		if (!conditions.includes('storeDown') || nowMs - this.downSinceMs < storeDownMs) return [];
		const finding = storeDownFinding(error, { nowMs, zone }, this.downSinceMs);
		const isDailyTurn = nowMs - (this.memory[STORE_KEY]?.atMs ?? nowMs) >= DAY_MS;
		return this.tell(STORE_KEY, firingAlert(undefined, finding), nowMs, isDailyTurn);
	}

	afterStoreWorked(nowMs: number): DueAlert[] {
		this.downSinceMs = null;
		return this.end(STORE_KEY, 'ended', nowMs);
	}

	afterLook(health: readonly InboxHealth[], lostReach: string | null, nowMs: number): DueAlert[] {
		this.durations.beginLook();
		const changes = this.checkReach(health.length, lostReach, nowMs);
		const unseen = new Set(
			Object.keys(this.memory).filter((key) => key !== STORE_KEY && key !== NO_INBOX_KEY),
		);
		for (const { info, findings } of health) {
			for (const finding of findings) {
				if (!this.settings.conditions.includes(finding.condition)) continue;
				const key = keyOf(info, finding.condition, finding.cause);
				unseen.delete(key);
				changes.push(...this.fire(key, info, finding, nowMs));
			}
			for (const key of unseen) {
				const condition = this.memory[key]?.condition as Condition;
				if (!key.startsWith(keyOf(info, condition))) continue;
				unseen.delete(key);
				const before = this.subjects.get(key);
				this.subjects.set(key, { ...before, info });
				if (!info.published && NEEDS_PUBLISHING.includes(condition)) {
					if (this.durations.hasLasted(key, UNPUBLISHED_FOR_MS, nowMs))
						changes.push(...this.end(key, 'unpublished', nowMs));
				} else if (!this.isNotOverYet(condition, info, before?.info))
					changes.push(...this.end(key, 'ended', nowMs));
			}
		}
		return [...changes, ...[...unseen].flatMap((key) => this.end(key, 'gone', nowMs))];
	}

	/** Notes how the run with this ID ended. Gives whether any of its alerts will be given again. */
	afterRun(runId: string, hasFailed: boolean, nowMs: number): boolean {
		let willRetry = false;
		for (const [key, told] of Object.entries(this.memory)) {
			if (told.runId !== runId) continue;
			delete told.runId;
			told.failures = hasFailed ? told.failures + 1 : 0;
			const waitMs = RETRY_WAITS_MS[told.failures - 1];
			if (waitMs !== undefined) {
				told.retryAtMs = nowMs + waitMs;
				willRetry = true;
			} else if (told.status === 'resolved') {
				delete this.memory[key];
				this.subjects.delete(key);
			}
		}
		return willRetry;
	}

	private checkReach(inboxes: number, lostReach: string | null, nowMs: number): DueAlert[] {
		const problem = lostReach ?? (inboxes === 0 ? WATCHES_NOTHING : null);
		if (problem !== null) {
			const hasLasted = this.durations.hasLasted(NO_INBOX_KEY, NO_INBOX_FOR_MS, nowMs);
			return hasLasted ? this.tell(NO_INBOX_KEY, noInboxAlert('firing', problem), nowMs) : [];
		}
		const ending = noInboxAlert('resolved', `This alert now watches ${inboxesText(inboxes)}.`);
		return NO_INBOX_KEY in this.memory ? this.tell(NO_INBOX_KEY, ending, nowMs) : [];
	}

	private isNotOverYet(
		condition: Condition,
		{ oldestPendingAgeMs, counts }: InboxInfo,
		before?: InboxInfo,
	): boolean {
		// The end says how many requests are still kept, so it waits while they are being recovered.
		if (condition === 'refused')
			return counts.refused > 0 && counts.refused < (before?.counts.refused ?? 0);
		// A backlog that hovers around its threshold would otherwise begin and end at each look.
		const { backlogMs } = this.settings.thresholds;
		return condition === 'backlog' && (oldestPendingAgeMs ?? 0) >= backlogMs / 2;
	}

	private fire(key: string, info: InboxInfo, finding: Finding, nowMs: number): DueAlert[] {
		if (!this.durations.isWorthTelling(key, finding, nowMs)) return [];
		const before = this.memory[key]?.status === 'firing' ? this.memory[key] : undefined;
		const hasNews = before !== undefined && this.hasNews(before, info, finding, nowMs);
		if (RATIONED.includes(finding.condition) && (!before || hasNews)) {
			const restoredAtMs = spendTelling(finding, this.restoredAt.get(key) ?? 0, nowMs);
			if (restoredAtMs === null) return [];
			this.restoredAt.set(key, restoredAtMs);
		}
		this.subjects.set(key, { info, finding });
		return this.tell(key, firingAlert(info, finding), nowMs, hasNews);
	}

	/** One failed event that nobody settles must not hide all later ones, so those are told too, now and then. */
	private hasNews({ atMs }: LastAlert, info: InboxInfo, finding: Finding, nowMs: number): boolean {
		if (URGENT.includes(finding.condition))
			return nowMs - atMs >= DAY_MS || (finding.renewedAtMs ?? 0) > atMs;
		const hasFailedSince = finding.condition === 'failed' && (info.lastFailedAtMs ?? 0) > atMs;
		return hasFailedSince && nowMs - atMs >= this.settings.repeatMs;
	}

	private end(key: string, ending: Ending, nowMs: number): DueAlert[] {
		const told = this.memory[key];
		if (!told || told.condition === 'noInbox') return [];
		const subject = { ...this.subjects.get(key), isOneOfSeveral: key.includes('.') };
		return this.tell(key, resolvedAlert(subject, told.condition, ending), nowMs);
	}

	private tell(key: string, alert: Alert, nowMs: number, hasNews = false): DueAlert[] {
		const { condition, status } = alert;
		const before = this.memory[key]?.status === status ? this.memory[key] : undefined;
		if (before && !hasNews && nowMs < (before.retryAtMs ?? Infinity)) return [];
		const told = { condition, status, atMs: nowMs, failures: before?.failures ?? 0 };
		this.memory[key] = told;
		return [{ key, told, alert }];
	}
}

/**
 * The memory as it is saved when a run starts, since n8n saves none when it ends. A run's success is noted in
 * the store instead. That cannot work for an alert that the store is down, so that one counts as delivered unless n8n lists a crash.
 */
export function savedForm(memory: AlertMemory): AlertMemory {
	const entries = Object.entries(memory).map(([key, { runId, ...told }]): [string, LastAlert] => {
		if (runId === undefined) return [key, told];
		const isUnknowable = key === STORE_KEY && told.status === 'firing';
		return [key, isUnknowable ? { ...told, failures: 0 } : { ...told, runId }];
	});
	return Object.fromEntries(entries);
}
