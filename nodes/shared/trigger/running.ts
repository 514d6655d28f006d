import type { ITriggerFunctions } from 'n8n-workflow';
import { adviceOf, explain, messageOf } from '../../../lib/base/errors';
import { SECOND_MS } from '../../../lib/base/time';
import { within } from '../../../lib/base/within';
import { warning } from '../../../lib/history/outcome';
import type { HostRun } from '../../../lib/queue/lease';
import type { Trigger } from '../../../lib/queue/trigger';
import { Upkeep } from '../../../lib/queue/upkeep';
import { FeedKeeper } from '../../../lib/routing/feedKeeper';
import { StoreError, type Pulse } from '../../../lib/store/contract';
import { warnInEditor } from '../../host/editorWarning';
import { rightToInbox } from '../access';
import { installation, RESTART_ADVICE } from '../installation';
import { runtime } from '../runtime';
import { triggerIdOf } from '../triggerId';
import type { BuiltTrigger, ServingTerms } from './kind';
import { closed } from './registry';
import { retriesByHand } from './retriesByHand';
import { startRun } from './startRun';

/** Trimming a long feed goes on by itself, and holds up no other chore. */
const LOOK_WITHIN_MS = 2 * SECOND_MS;

export interface RunningTerms extends ServingTerms {
	/** False with Direct delivery. */
	readonly hasInbox: boolean;
	/** A sentence on what happens while the store is away. */
	readonly duringOutage: string;
	/** For each pulse that finds the inbox owned by this trigger. */
	onPulse(pulse: Extract<Pulse, { status: 'owned' }>): void;
	/** Gets the patterns of the types that its subscribers want. */
	onTypes?(this: void, patterns: readonly string[]): void;
}

/** A published trigger's place in the scheduler, and the chores of its inbox. */
export class Running {
	/** The scheduler keeps this object, so new settings are copied into it. */
	readonly trigger: Trigger & BuiltTrigger;
	private readonly upkeep: Upkeep;
	private readonly feedKeeper: FeedKeeper;
	/** The causes of the incidents that have not ended. */
	private readonly openIncidents = new Set<string>();
	private withdraw: (() => Promise<void>) | undefined;
	private isBlocked = false;

	constructor(
		private readonly context: ITriggerFunctions,
		private built: BuiltTrigger,
		private readonly terms: RunningTerms,
	) {
		const { hasInbox } = terms;
		const isPaused = (): boolean =>
			(hasInbox && built.hasRefusedExpression) || this.upkeep.holdsRuns;
		this.trigger = {
			...built,
			// While n8n starts, an inbox's owner may only seem unpublished because its turn has not come.
			mayAdopt: terms.isByUser && hasInbox,
			rightTo: (inbox) => rightToInbox(context, inbox),
			isInboxOptional: !hasInbox,
			get isPaused() {
				return isPaused();
			},
			start: (ticket, items) => this.watchRun(startRun(context, ticket, items)),
			retriesByHand: () => retriesByHand(context),
			onBlocked: (error) => this.onBlocked(error),
			onPulse: (pulse) => this.onPulse(pulse),
		};
		const before = closed.get(triggerIdOf(context));
		this.upkeep = new Upkeep(this.trigger, runtime().scheduler, { ...terms, before });
		this.feedKeeper = new FeedKeeper({
			destination: this.trigger,
			clock: () => Date.now(),
			waitForTurn: () => runtime().scheduler.waitForTurn(),
			onTypes: terms.onTypes,
		});
	}

	get inboxCreatedAtMs(): number | undefined {
		return this.upkeep.inboxCreatedAtMs;
	}

	/** Rejects only while a user publishes. */
	async start(): Promise<void> {
		const { context, built, terms } = this;
		let outage: StoreError | undefined;
		const isFatal = (error: unknown): boolean => {
			if (!terms.isByUser) return false;
			if (!(error instanceof StoreError)) return true;
			if (built.needsStore && error.remedy === 'wait') outage = error;
			return built.needsStore && !outage;
		};
		this.withdraw = await runtime().scheduler.publish(this.trigger, isFatal);
		if (outage) {
			const text = `"${context.getNode().name}" is published, but cannot use its store: ${explain(outage)} ${terms.duringOutage} The trigger then starts by itself.`;
			void warnInEditor(context, text);
		}
		// A new hook must have the subscribers' types from the first.
		if (terms.isByUser && !outage) await within(LOOK_WITHIN_MS, this.feedKeeper.look());
		closed.delete(triggerIdOf(context));
		if (!this.isBlocked) terms.telling.started(this.built);
	}

	/** `others` are the trigger's other parts, which are stopping too, and may still add to its history. */
	async stop(others: readonly unknown[]): Promise<void> {
		await Promise.all([this.upkeep.stop(), this.feedKeeper.stop(), this.withdraw?.(), ...others]);
		const { inbox, storeId, openStore } = this.trigger;
		closed.set(triggerIdOf(this.context), { inbox, storeId, openStore });
		await runtime().history.flush(this.built.storeId);
	}

	revise(built: BuiltTrigger): void {
		this.built = built;
		Object.assign(this.trigger, built);
		this.endIncident('settings');
		this.upkeep.dropLateContent();
		runtime().scheduler.revise(this.trigger);
	}

	/** Never rejects. */
	async look(): Promise<void> {
		await Promise.all([this.upkeep.look(), within(LOOK_WITHIN_MS, this.feedKeeper.look())]);
	}

	openIncident(cause: string, error: unknown): void {
		this.openIncidents.add(cause);
		const words = { problem: messageOf(error), advice: adviceOf(error) };
		this.built.report({ kind: 'incident', condition: 'notStarted', cause, ...words });
	}

	endIncident(cause: string): void {
		if (this.openIncidents.delete(cause)) this.built.report({ kind: 'incident_ended', cause });
	}

	private watchRun(run: HostRun): HostRun {
		void run.ended.then((result) => this.upkeep.noteRunEnd(result));
		// An execution knows at once whether successes are saved, and the trigger only at its next look.
		void run.began.then(({ savesSuccesses }) => {
			if (savesSuccesses === undefined) return;
			this.terms.onFirstStep(savesSuccesses);
			// The setting may be turned off before this run ends, which then keeps its content all the same.
			if (savesSuccesses) void run.ended.then(() => this.upkeep.dropLateContent());
		});
		return run;
	}

	private onBlocked(error: unknown): void {
		const stopsEvents = error instanceof StoreError ? this.built.needsStore : this.terms.hasInbox;
		if (!stopsEvents) return;
		this.isBlocked = true;
		this.terms.telling.notStarted(error);
	}

	private onPulse(pulse: Extract<Pulse, { status: 'owned' }>): void {
		if (this.isBlocked) this.terms.telling.started(this.built);
		this.isBlocked = false;
		const state = installation();
		if (state !== 'intact')
			this.built.report(warning(`installation ${state}`, `warns: ${RESTART_ADVICE[state]}`));
		this.upkeep.onPulse(pulse);
		this.feedKeeper.onPulse(pulse);
		this.terms.onPulse(pulse);
	}
}
