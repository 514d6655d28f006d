import type { ITriggerFunctions } from 'n8n-workflow';
import { adviceOf, messageOf, SettingError } from '../../../lib/base/errors';
import { Listening } from '../../../lib/health/listening';
import { Recovery } from '../../../lib/receive/kept/recovery';
import type { Pulse } from '../../../lib/store/contract';
import { forgetState } from '../../../lib/upstream/catchUp/stateNote';
import { secretsOf } from '../../shared/credentials';
import { runtime } from '../../shared/runtime';
import { expressionError } from '../../shared/trigger/expressions';
import type { Service, ServingTerms, TriggerKind } from '../../shared/trigger/kind';
import { Running } from '../../shared/trigger/running';
import { buildEndpoint, type TriggerEndpoint } from '../endpoint/build';
import { publishableEndpoint } from '../endpoint/checks';
import { requireSecrets } from '../endpoint/usableSecrets';
import { properties } from '../properties';
import { Keeping } from '../setup/keeping';
import { heldFor, openRoutes } from './routes';

export const signedTrigger: TriggerKind<TriggerEndpoint> = {
	properties,
	build: buildEndpoint,
	buildChecked: publishableEndpoint,
	serve: (context, endpoint, terms) => new Serving(context, endpoint, terms),
};

/** n8n's first read of a credential takes ten times as long as later ones. The first trigger of a boot makes it, so that no sender waits for it. */
let firstRead: Promise<unknown> | undefined;

/** A trigger whose settings can be read: its routes, and its place in the scheduler. */
class Serving implements Service<TriggerEndpoint> {
	/** The routes keep this object, so new settings are copied into it. */
	private readonly endpoint: TriggerEndpoint;
	private readonly running: Running;
	private readonly recovery: Recovery;
	private readonly keeping: Keeping | undefined;
	private readonly listening: Listening;
	private closeRoutes: (() => Promise<unknown>) | undefined;
	private hasUsableSecret: boolean;

	constructor(
		private readonly context: ITriggerFunctions,
		endpoint: TriggerEndpoint,
		terms: ServingTerms,
	) {
		const { history } = runtime();
		this.endpoint = { ...endpoint };
		this.hasUsableSecret = terms.isByUser || endpoint.setup !== undefined;
		this.recovery = new Recovery(this.endpoint, () => history.flush(endpoint.storeId));
		this.running = new Running(context, endpoint, {
			...terms,
			hasInbox: endpoint.delivery === 'inbox',
			duringOutage: 'Senders get 503 until the store answers.',
			onPulse: (pulse) => this.onPulse(pulse),
			onTypes: (patterns) => this.keeping?.serveSubscribers(patterns),
		});
		const hasRun = terms.former !== undefined;
		const hasMoved = hasRun && terms.former?.name !== endpoint.inbox.name;
		const own = { trigger: this.running.trigger, endpoint: this.endpoint, hasRun, hasMoved };
		this.keeping = endpoint.setup && new Keeping(context, endpoint.setup, { ...terms, ...own });
		this.listening = new Listening(this.endpoint, {
			isByUser: terms.isByUser,
			held: heldFor(context),
			onFirstLook: async () => {
				if (hasRun && !endpoint.inbox.settings?.catchesUp) await forgetState(endpoint);
			},
		});
	}

	get publishedBaseUrl(): string | undefined {
		return this.keeping?.publishedBaseUrl;
	}

	get inboxCreatedAtMs(): number | undefined {
		return this.running.inboxCreatedAtMs;
	}

	async start(): Promise<void> {
		await this.running.start();
		this.closeRoutes = openRoutes(this.context, this.endpoint);
		this.reportExpression();
		if (!this.hasUsableSecret) firstRead ??= secretsOf(this.context).catch(() => {});
		// Last, since some providers call the URL while they register it.
		await this.keeping?.start().catch(async (error: unknown) => {
			await this.stop();
			throw error;
		});
		void this.noteListening();
	}

	async stop(): Promise<void> {
		this.listening.stop();
		await this.running.stop([this.recovery.stop(), this.keeping?.stop(), this.closeRoutes?.()]);
	}

	revise(endpoint: TriggerEndpoint): void {
		Object.assign(this.endpoint, endpoint);
		this.running.revise(endpoint);
		if (endpoint.setup) this.keeping?.revise(endpoint.setup);
	}

	/** n8n's router then refuses each request, and so must the other ways in. */
	refuse(error: unknown): void {
		const refusal = new SettingError(messageOf(error), adviceOf(error));
		Object.assign(this.endpoint, { openStore: () => Promise.reject(refusal) });
		this.running.openIncident('settings', error);
	}

	async look(): Promise<void> {
		// Not waited for, since a provider may be slow.
		void this.keeping?.look();
		await this.noteListening();
		await this.running.look();
		if (this.hasUsableSecret) return;
		// Checked here and not at the start, where reading every trigger's credential would slow n8n's boot.
		await requireSecrets(this.endpoint).then(
			() => {
				this.hasUsableSecret = true;
				this.running.endIncident('secret');
			},
			(error: unknown) => this.running.openIncident('secret', error),
		);
	}

	private async noteListening(): Promise<void> {
		if (!this.keeping?.awaitsCatchUp) await this.listening.look();
	}

	private onPulse(pulse: Extract<Pulse, { status: 'owned' }>): void {
		this.listening.onPulse(pulse);
		this.keeping?.onPulse(pulse.marks);
		if (this.endpoint.delivery === 'inbox') void this.recovery.onPulse(pulse);
	}

	private reportExpression(): void {
		const error = expressionError(this.context.getNode(), properties);
		if (!error) return;
		const meanwhile =
			this.endpoint.delivery === 'inbox'
				? 'Until then events are stored, whatever their type, and wait. They run once you publish.'
				: 'Until then it works as before.';
		this.running.openIncident(
			'expression',
			new SettingError(error.message, `${error.advice} ${meanwhile}`),
		);
	}
}
