import type { INode, IWorkflowSettings } from 'n8n-workflow';

import type { Server } from '../servers';
import type { N8nClient } from './client';
import { send } from './http';
import { answerOf, SECRET } from './receiver';
import { startRecorder, type Recorder } from './recorder';
import { tgwitness } from './senders';
import { waitFor } from './wait';
import * as build from './workflows';

type StoreServer = Pick<Server<{ engine: string }>, 'config' | 'credential' | 'credentialType'>;

export interface ScenePlan {
	/** The embedded store by default. */
	server?: StoreServer;
	/** In place of a new credential for that server. */
	storeCredential?: build.Credential;
	/** The trigger's options. */
	settings?: object;
	parameters?: object;
	workflowSettings?: IWorkflowSettings;
	secret?: string;
}

export const idsOf = (stem: string, length: number): string[] =>
	Array.from({ length }, (_, index) => `${stem}-${String(index + 1).padStart(2, '0')}`);

/**
 * A trigger whose workflow calls a recorder, and the ways in which a user sees what became of its events.
 * It reads the inbox through the Webhook Inbox node, and so works with any version of the package.
 */
export class Scene {
	readonly path = build.uniquePath();
	workflowId = '';
	private trigger?: INode;
	private listerId?: string;

	private constructor(
		private readonly n8n: N8nClient,
		readonly work: Recorder,
		private readonly secret: build.Credential,
		private plan: ScenePlan,
	) {}

	static async save(n8n: N8nClient, plan: ScenePlan = {}): Promise<Scene> {
		const { server, secret = SECRET } = plan;
		const storeCredential =
			plan.storeCredential ??
			(server && (await n8n.createCredential(server.credentialType, server.credential)));
		const credential = await n8n.createCredential('signedWebhookApi', { secret });
		const scene = new Scene(n8n, await startRecorder(), credential, { ...plan, storeCredential });
		scene.workflowId = await n8n.createWorkflow(scene.workflow());
		return scene;
	}

	static async publish(n8n: N8nClient, plan?: ScenePlan): Promise<Scene> {
		const scene = await Scene.save(n8n, plan);
		await n8n.publish(scene.workflowId);
		return scene;
	}

	get storeCredential(): build.Credential {
		return this.plan.storeCredential!;
	}

	async republish(changes: ScenePlan): Promise<void> {
		this.plan = { ...this.plan, ...changes };
		this.listerId = undefined;
		await this.n8n.updateWorkflow(this.workflowId, this.workflow());
		await this.n8n.publish(this.workflowId);
	}

	/** The reply in short, such as "202 accepted". */
	async answerTo(id: string, url = this.n8n.webhookUrl(this.path), body?: string): Promise<string> {
		return answerOf(await send(url, tgwitness(SECRET, { id, body })));
	}

	/** Sends the events in turn, and throws unless each is accepted. */
	async deliver(...ids: string[]): Promise<void> {
		for (const id of ids) {
			const answer = await this.answerTo(id);
			if (answer !== '202 accepted') throw new Error(`The event ${id} got ${answer}.`);
		}
	}

	/** Resolves when the trigger has the event, after a restart. An earlier try may have been held, and stored since. */
	async deliverOnceServed(id: string): Promise<void> {
		await waitFor(
			`${id} to be accepted`,
			async () => /^(202 accepted|200 duplicate)$/.test(await this.answerTo(id)),
			{
				intervalMs: 500,
			},
		);
	}

	/** Keeps the work of these events waiting, until the function that it gives is called. */
	hold(ids: readonly string[]): (only?: readonly string[], status?: number) => void {
		const gates = new Map(ids.map((id) => [id, Promise.withResolvers<number>()]));
		this.work.statusFor = ({ json }) => gates.get(json.event.id)?.promise ?? 200;
		return (only = ids, status = 200) => only.forEach((id) => gates.get(id)!.resolve(status));
	}

	/** One for each time that the work was begun, sorted. */
	idsWorkedOn(): string[] {
		return this.work.eventIds().sort();
	}

	/** Waits until the inbox has `count` events and none is pending or running, and gives them by ID. */
	async settled(count: number): Promise<any[]> {
		let rows: any[] = [];
		const isSettled = async () => {
			rows = await this.events();
			return rows.length >= count && rows.every(({ state }) => /done|failed/.test(state));
		};
		await waitFor(`${count} events to settle`, isSettled, { intervalMs: 1500 }).catch((error) => {
			const states = rows.map(({ event, state }) => `${event.id} ${state}`).join(', ');
			throw new Error(`${error.message} The inbox has: ${states}`);
		});
		return rows.sort((one, other) => one.event.id.localeCompare(other.event.id));
	}

	/** The lines about this trigger, in the main process's log or in the one given. */
	logged(log = this.n8n.log()): string {
		const isOurs = (line: string) =>
			line.includes('Signed Webhook:') && line.includes(`(${this.workflowId})`);
		return log.split('\n').filter(isOurs).join('\n');
	}

	async untilLogged(pattern: RegExp): Promise<void> {
		await waitFor(`${pattern} in the log`, () => pattern.test(this.logged()), { intervalMs: 300 });
	}

	async [Symbol.asyncDispose](): Promise<void> {
		await this.work.stop();
		await this.n8n.unpublish(this.workflowId);
	}

	private async events(): Promise<any[]> {
		const { store, credentials } = this.access();
		const inbox = { __rl: true, mode: 'name', value: this.path };
		const lister = build.webhookInbox({ store, inbox, returnAll: true }, { credentials });
		this.listerId ??= await this.n8n.createWorkflow(
			build.workflow([build.manualTrigger(), lister]),
		);
		const execution = await this.n8n.runManually(this.listerId);
		if (execution.error) throw new Error(execution.error.message);
		return execution.items(lister.name).map(({ json }) => json);
	}

	private access(): { store: string; credentials: build.Credential[] } {
		const { server, storeCredential } = this.plan;
		return {
			store: server?.config.engine ?? 'embedded',
			credentials: storeCredential ? [this.secret, storeCredential] : [this.secret],
		};
	}

	private workflow(): build.Workflow {
		const { path, plan } = this;
		const { store, credentials } = this.access();
		const settings = { inboxName: path, ...plan.settings };
		const sameNode = this.trigger && { id: this.trigger.id, webhookId: this.trigger.webhookId };
		this.trigger = build.signedWebhookTrigger(
			{ path, scheme: 'tgwitness', store, settings, ...plan.parameters },
			{ credentials, ...sameNode },
		);
		const work = build.postItemTo(this.work.url);
		// The body may be large, and no test of this kind reads it.
		work.parameters.jsonBody = '={{ JSON.stringify({ event: $json.event }) }}';
		return build.workflow([this.trigger, work], { settings: plan.workflowSettings });
	}
}

/** Such as `{ failed: 5, done: 3 }`. */
export function countStates(rows: readonly { state: string }[]): Record<string, number> {
	const groups = Map.groupBy(rows, ({ state }) => state);
	return Object.fromEntries([...groups].map(([state, { length }]) => [state, length]));
}
