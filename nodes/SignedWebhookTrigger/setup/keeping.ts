import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ITriggerFunctions } from 'n8n-workflow';
import { adviceOf, explain, messageOf, SettingError } from '../../../lib/base/errors';
import { MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { within } from '../../../lib/base/within';
import type { InboxMarks } from '../../../lib/history/entries';
import { warning, type Report } from '../../../lib/history/outcome';
import type { Trigger } from '../../../lib/queue/trigger';
import type { Endpoint } from '../../../lib/receive/endpoint';
import { CatchUp } from '../../../lib/upstream/catchUp/catchUp';
import { HookKeeper, type KeeperHost, type Problem } from '../../../lib/upstream/keeper';
import { probe } from '../../../lib/upstream/probe';
import type { Wish } from '../../../lib/upstream/reconcile/pass';
import { unpublishedAt } from '../../../lib/upstream/removal';
import { copyOf, recordInUse, SPREAD_MS } from '../../../lib/upstream/secrets';
import { looksPrivate } from '../../../lib/upstream/urls';
import { nameOf, privateUrl } from '../../../lib/upstream/words';
import { warnInEditor } from '../../host/editorWarning';
import { transportOf } from '../../host/transports';
import { runtime } from '../../shared/runtime';
import { triggerIdOf } from '../../shared/triggerId';
import { openPlace } from './access';
import { moveRecord } from './formerStore';
import type { HookSetup } from './hookSetup';
import { permissionFor } from './permission';
import { isRegistered, released, waitForRegistration } from './registration';
import { running, sweep, watch } from './removals';

export interface KeepingTerms {
	readonly trigger: Trigger;
	readonly endpoint: Endpoint;
	/** Whether it had another inbox at its last start. */
	readonly hasMoved: boolean;
	/** Whether n8n shows what `trigger()` throws. */
	readonly isByUser: boolean;
	/** Whether the trigger has run before, by hand or not. */
	readonly hasRun: boolean;
	/** n8n's base URL when a user last published it with automatic set-up. */
	readonly publishedBaseUrl: string | undefined;
}

/** How long publishing waits for the provider. The work then goes on without the editor. */
const PUBLISH_WITHIN_MS = 10 * SECOND_MS;
/** Each call ends with the signal, but a check by an execution cannot be cut short. */
const STOP_WITHIN_MS = 2 * SECOND_MS;
/** A repair waits no longer for the log of the hook that it deletes. */
const SALVAGE_WITHIN_MS = MINUTE_MS;
const WRONG_SETTING = 'hook_settings';

/** A published trigger's automatic set-up, from its start to its stop. */
export class Keeping {
	/** For the next start to compare with. */
	readonly publishedBaseUrl: string;
	private readonly isPublishing: boolean;
	private readonly releasedAtMs: number | undefined;
	private readonly report: Report = (outcome) => this.terms.trigger.report(outcome);
	private keeper: HookKeeper | undefined;
	private subscribersPatterns: readonly string[] = [];
	private catchUp: CatchUp | undefined;
	private wish: Wish | undefined;
	private readonly startedAtMs = Date.now();
	private permission: KeeperHost['requirePermission'] | undefined;
	private readonly signIns = new Map<string, Record<string, string>>();
	private prepared: Promise<void> | undefined;

	constructor(
		private readonly context: ITriggerFunctions,
		private setup: HookSetup,
		private readonly terms: KeepingTerms,
	) {
		const { isByUser, publishedBaseUrl } = terms;
		this.releasedAtMs = released.get(triggerIdOf(context));
		// n8n's own repairs start a trigger in the same mode as republishing, but take no URL away first.
		const isMeant =
			context.getActivationMode() !== 'update' ||
			this.releasedAtMs !== undefined ||
			publishedBaseUrl === undefined;
		this.isPublishing = isByUser && isMeant;
		const { baseUrl } = setup.records.name;
		this.publishedBaseUrl = this.isPublishing ? baseUrl : (publishedBaseUrl ?? baseUrl);
	}

	/** Rejects only while a user publishes a trigger that could get no event anyway. At a boot it makes no call. */
	async start(): Promise<void> {
		const { context } = this;
		running.set(triggerIdOf(context), this);
		// It throws for a wrong setting, which the editor then shows.
		const wish = this.terms.isByUser ? this.setup.wish() : null;
		this.revise(this.setup);
		if (!wish) return;

		const problem = await within(PUBLISH_WITHIN_MS, this.firstCheck(), () => noAnswerYet(wish));
		if (problem?.isRefusal && !(await this.mayGetEvents(wish))) {
			// The trigger's failure to start tells of it instead.
			this.keeper?.withdraw();
			throw new SettingError(problem.problem, problem.advice);
		}
		released.delete(triggerIdOf(context));
		const subject = { provider: wish.provider, target: wish.place.target };
		const words = problem ?? (looksPrivate(wish.url) ? privateUrl(subject, wish.url) : null);
		if (!words) return;
		const text = `${words.problem}. ${words.advice}`;
		if (!problem) this.report(warning('private_url', `warns: ${text}`));
		void warnInEditor(context, `"${context.getNode().name}" is published. ${text}`);
	}

	async stop(): Promise<void> {
		const triggerId = triggerIdOf(this.context);
		if (this.keeper)
			await within(STOP_WITHIN_MS, Promise.all([this.keeper.stop(), this.catchUp?.stop()]));
		if (running.get(triggerId) === this) running.delete(triggerId);
	}

	revise(setup: HookSetup): void {
		this.setup = setup;
		try {
			const wish = { ...setup.wish(), subscribersPatterns: this.subscribersPatterns };
			this.wish = wish;
			this.catchUp?.revise(wish);
			if (this.keeper) this.keeper.revise(wish);
			else this.keeper = new HookKeeper(wish, this.host(wish), this.isPublishing);
			this.report({ kind: 'incident_ended', cause: WRONG_SETTING });
		} catch (error) {
			const problem = `The webhook is left as it was: ${messageOf(error)}`;
			const words = { problem, advice: adviceOf(error) };
			this.report({ kind: 'incident', condition: 'provider', cause: WRONG_SETTING, ...words });
		}
	}

	/** The hook is to bring these types too. */
	serveSubscribers(patterns: readonly string[]): void {
		if (isDeepStrictEqual(patterns, this.subscribersPatterns)) return;
		this.subscribersPatterns = patterns;
		if (this.keeper) this.revise(this.setup);
	}

	/** For every few seconds. Never rejects. */
	async look(): Promise<void> {
		if (!isRegistered(this.context)) return;
		await this.prepare();
		await this.beginCatchUp();
		// A repair must not wait for a long reading of the list, nor that for a slow check.
		await Promise.all([this.keeper?.look().then(() => this.catchUp?.look()), this.catchUp?.look()]);
	}

	onPulse(marks: InboxMarks): void {
		this.catchUp?.onPulse(marks);
	}

	/** Whether catch-up has yet to learn until when the trigger was listening before. */
	get awaitsCatchUp(): boolean {
		return this.terms.endpoint.inbox.settings?.catchesUp === true && !this.catchUp?.hasBegun;
	}

	/** For before the first check of the hook, which takes away the record's sign of an unpublishing. Never rejects. */
	private async beginCatchUp(): Promise<void> {
		const { wish, keeper, terms, setup } = this;
		const feed = wish?.provider.feed;
		if (!this.awaitsCatchUp || !wish || !feed || !keeper) return;
		const reading = this.catchUp ? null : await setup.records.read().catch(() => null);
		if (reading) {
			const { scheduler } = runtime();
			const host = {
				...this.host(wish),
				endpoint: terms.endpoint,
				mayFetch: () => keeper.allowsFetching,
				checkHook: () => keeper.suspect(),
				awaitsCheck: () => keeper.awaitsFullCheck,
				giveWay: () => scheduler.waitForGap(),
			};
			const wasUnpublished = this.isPublishing || reading.own?.removeAtMs !== null;
			const start = {
				atMs: this.startedAtMs,
				wasUnpublished,
				hasMoved: terms.hasMoved,
				unpublishedAtMs: unpublishedAt(reading.own, this.releasedAtMs),
			};
			this.catchUp ??= new CatchUp({ ...wish, provider: { ...wish.provider, feed } }, host, start);
		}
		await this.catchUp?.look();
	}

	private async firstCheck(): Promise<Problem | null> {
		await waitForRegistration(this.context);
		if (!isRegistered(this.context)) return null;
		await this.prepare();
		await this.beginCatchUp();
		return (await this.keeper?.check()) ?? null;
	}

	private prepare(): Promise<void> {
		const { context, setup } = this;
		const { storeId } = this.terms.trigger;
		const warn = (what: string) => (error: unknown) =>
			this.report(warning('hook_record', `cannot ${what}: ${explain(error)}`));
		return (this.prepared ??= moveRecord(context, storeId, setup.records)
			.catch(warn("bring its webhook's secret along from its former store"))
			.then(() => {
				watch(context);
				void sweep(context, storeId, setup.records).catch(warn('look for webhooks to remove'));
			}));
	}

	/** If so, its URL must go on serving, whatever the provider's API says. */
	private async mayGetEvents({ place }: Wish): Promise<boolean> {
		const { records, manual } = this.setup;
		if (manual && this.terms.hasRun) return true;
		return await records.read().then(
			(reading) => Boolean(recordInUse(reading, place.provider)?.hooks.length),
			() => true,
		);
	}

	private host({ provider }: Wish): KeeperHost {
		const { context, terms, signIns } = this;
		return {
			records: this.setup.records,
			clock: () => Date.now(),
			publishedBaseUrl: terms.publishedBaseUrl,
			report: this.report,
			requirePermission: (this.permission ??= permissionFor(context, terms.trigger)),
			open: (place, secrets, signal) => openPlace(context, place, { secrets, signal, signIns }),
			manualKey: () => copyOf(this.setup.manual, provider.scheme),
			probe: (url) => probe(this.setup.records.prober, transportOf(context), url),
			spread: (ms = SPREAD_MS) => sleep(ms),
			flushHistory: () => runtime().history.flush(terms.trigger.storeId),
			catchUp: terms.endpoint.inbox.settings?.catchesUp && {
				startedAtMs: this.startedAtMs,
				isWorking: () => this.catchUp?.isWorking ?? false,
				salvage: async () =>
					this.catchUp && (await within(SALVAGE_WITHIN_MS, this.catchUp.salvage())),
				onRepaired: async (damage, checkedAtMs) => {
					// The store may have been away until this check, and only catch-up tells of the gap.
					await this.beginCatchUp();
					this.catchUp?.onRepaired(damage, checkedAtMs);
				},
			},
		};
	}
}

function noAnswerYet({ provider }: Wish): Problem {
	return {
		problem: `Its webhook at ${nameOf(provider)} is not confirmed yet`,
		advice: 'The trigger goes on trying, and tells you if it cannot set it up.',
		isRefusal: false,
	};
}
