import { digestOf } from '../../base/digest';
import { DAY_MS, type Clock } from '../../base/time';

import type { Api } from '../api/client';
import { subscriptionFor, type Subscription } from '../eventTypes';
import type { Answerer } from '../probe';
import type { Provider } from '../provider';
import type { Damage, HeldHook, HookRecord, Place, StoredKey } from '../record';
import type { HookRecords } from '../records';
import type { Opened } from '../removal';
import { notRepaired, type Subject, type Trouble, type Words } from '../words';

/** What a trigger's settings ask for. */
export interface Wish {
	readonly provider: Provider;
	readonly place: Place;
	readonly url: string;
	readonly path: string;
	/** As in Event Types. */
	readonly patterns: readonly string[];
	/** Patterns of the types that the trigger's subscribers want besides. */
	readonly subscribersPatterns?: readonly string[];
	readonly label: string;
	readonly mayReplace: boolean;
	readonly mayRepair: boolean;
}

export interface CatchUpLink {
	/** What failed before the trigger started is fetched, and is no news. */
	readonly startedAtMs: number;
	/** Whether an event that does not arrive would be noticed. */
	isWorking(): boolean;
	/** For before a hook is deleted. Never rejects. */
	salvage(): Promise<void>;
	onRepaired(damage: Damage, checkedAtMs: number): Promise<void>;
}

/** What the host lends to the work on a trigger's hooks. */
export interface Host {
	readonly records: HookRecords;
	readonly clock: Clock;
	/** n8n's base URL when the trigger was last published, where the host remembers it apart from the store. */
	readonly publishedBaseUrl?: string;
	/** Rejects unless n8n has shown, at most so long ago, that the workflow may use its credentials. */
	requirePermission(maxAgeMs: number): Promise<void>;
	/** `secrets` are kept out of errors, also those that are added later. */
	open(place: Place, secrets: Set<string>, signal: AbortSignal): Promise<Opened>;
	/** Of the trigger's Signed Webhook credential. Null where none is attached. */
	manualKey(): Promise<StoredKey | null>;
	probe(this: void, url: string): Promise<Answerer>;
	/** Resolves once every process would see the record as it is now, or what takes so long to reach them. */
	spread(ms?: number): Promise<void>;
	/** Only where the trigger catches up. */
	readonly catchUp?: CatchUpLink;
	/** Resolves once what has been reported is in the store. */
	flushHistory(): Promise<void>;
	/** News that needs telling once. */
	announce(cause: 'hook_repaired' | 'hook_left' | 'hook_unreached', words: Words): void;
}

export interface Job {
	readonly wish: Wish;
	readonly host: Host;
	/** From a user's publishing until the hooks are first as wished. */
	readonly isPublishing: boolean;
	readonly signal: AbortSignal;
	/** Set to spare the calls that read the hook's log and secret, while nothing speaks against them. */
	readonly isBrief?: boolean;
	/** For the first check after a user's publishing. */
	readonly hasJustPublished?: boolean;
	/** Called once it is known that the trigger is no copy, as far as that can be known. */
	onNoRival?(): void;
}

const FORMER_KEY_MS = DAY_MS;

/** One comparison of a trigger's hooks with its wish. Each step saves what it is about to do, so any can be cut short. */
export class Pass implements Job {
	readonly wish: Wish;
	readonly host: Host;
	readonly isPublishing: boolean;
	readonly signal: AbortSignal;
	readonly provider: Provider;
	readonly target: string;
	readonly subject: Subject;
	/** What stays wrong, and is left so. */
	readonly troubles: Trouble[] = [];
	private subscribed: Promise<Subscription> | undefined;

	constructor(
		job: Job,
		readonly api: Api,
		readonly secrets: Set<string>,
		public record: HookRecord,
	) {
		({
			wish: this.wish,
			host: this.host,
			isPublishing: this.isPublishing,
			signal: this.signal,
		} = job);
		this.provider = job.wish.provider;
		this.target = job.wish.place.target;
		this.subject = { provider: this.provider, target: this.target };
		this.hideKeys();
	}

	/** Stands for the wish's Event Types, in any order. */
	get choice(): string {
		return digestOf(this.wish.patterns.map((pattern) => pattern.toLowerCase()).sort());
	}

	/** Asked for only when needed, since it may cost a call. */
	subscription(): Promise<Subscription> {
		return (this.subscribed ??= subscriptionFor(this.provider, this.api, this.wish.patterns));
	}

	async save(changes: Partial<HookRecord>): Promise<void> {
		this.record = await this.host.records.change((stored) => ({
			...(stored ?? this.record),
			...changes,
		}));
		this.hideKeys();
	}

	held(id: string): HeldHook | undefined {
		return this.record.hooks.find((hook) => hook.id === id);
	}

	/** The record's hooks, with `hook` in the place of any with its ID or with `formerId`. */
	hooksWith(hook: HeldHook, formerId?: string): HeldHook[] {
		return [...this.record.hooks.filter(({ id }) => id !== hook.id && id !== formerId), hook];
	}

	/** The changes that make this the key. Retries that were signed with the former one still pass for a day. */
	withKey(key: StoredKey | null): Partial<HookRecord> {
		const { key: former, formerKey } = this.record;
		if (key?.secret === former?.secret && key?.endpointId === former?.endpointId) return { key };
		const nowMs = this.host.clock();
		return {
			key,
			keyAtMs: nowMs,
			formerKey: former ? { key: former, untilMs: nowMs + FORMER_KEY_MS } : formerKey,
		};
	}

	/** Notes the damage, for a person to be told either way. */
	async mayRepair(damage: Damage): Promise<boolean> {
		if (!this.wish.mayRepair && !this.isPublishing) {
			this.troubles.push(notRepaired(this.subject, damage));
			return false;
		}
		await this.save({ damage: this.record.damage ?? damage });
		return true;
	}

	private hideKeys(): void {
		for (const key of [this.record.key, this.record.formerKey?.key])
			if (key?.secret) this.secrets.add(key.secret);
	}
}
