import { cpSync } from 'node:fs';
import { join } from 'node:path';

import { defaultInboxName } from '../../../lib/event/identity';
import { mountSmallDisk } from '../../../test/store/support/smallDisk';
import * as harness from '../../../test/support/n8n';
import type { Credential, Environment, N8n, Workflow } from '../../../test/support/n8n';
import { automaticTrigger } from '../../../test/support/n8n/automatic';
import { N8nDatabase } from '../../../test/support/n8n/database';
import { savings } from '../../../test/support/n8n/savings';
import type { Fake } from '../../../test/upstream/fakes/frame';
import { Inspector } from '../inspector';
import { queueServers } from '../n8nSystem';
import type { Attempt } from '../observations';
import type { Options } from '../options';
import { embeddedSite, holdWriteLock, ServerSite, type StoreSite } from '../storeSite';
import { breakInstalled } from './breakage';
import { workflowsOf, type ProviderName, type Told } from './observations';

const { inboxNamed, nodeBuilder, startN8n, webhookInboxTrigger, workflow } = harness;

const RECORDER = 'n8n-nodes-records-runs';
const recordsRuns = nodeBuilder(`${RECORDER}.recordsRuns`, 'Work');

/** Room for n8n's saved executions and the store, with their logs. */
const DISK_MB = { atLeast: 300, forEachEvent: 0.06 };
const FAILED = `SELECT CAST(id AS text) AS id FROM execution_entity WHERE "workflowId" = $1 AND status = 'error'`;
const BUSY_TABLES = 'execution_entity, workflow_entity, credentials_entity, webhook_entity';

export interface Published {
	readonly id: string;
	readonly definition: Workflow;
	readonly inspector: Inspector;
}

/** A real n8n whose data is on a small disk, and its workflows. With a server for a store, that is on the disk instead. */
export class Site {
	readonly workflows = new Map<string, Published>();
	private readonly database: N8nDatabase;
	private readonly failures = new Map<string, Told>();

	private constructor(
		readonly n8n: N8n,
		readonly store: StoreSite,
		readonly disk: ReturnType<typeof mountSmallDisk>,
		private readonly storeCredentials: Credential[],
		private readonly queue?: Awaited<ReturnType<typeof queueServers>>,
	) {
		this.database = new N8nDatabase(n8n.address);
	}

	static async start(options: Options, env: Environment): Promise<Site> {
		const disk = mountSmallDisk(Math.ceil(DISK_MB.atLeast + DISK_MB.forEachEvent * options.events));
		process.once('exit', disk.unmount);
		const server =
			options.store === 'redis' ? await ServerSite.start('redis', { dir: disk.folder }) : undefined;
		const queue = options.queue ? await queueServers() : undefined;
		const n8n = await startN8n({
			queue,
			env: { ...savings(false, [recordsRuns().type]), ...env },
			prepare(dataFolder) {
				const installed = join(dataFolder, 'nodes/node_modules', RECORDER);
				cpSync(join(__dirname, 'records-runs'), installed, { recursive: true });
				if (options.broken) breakInstalled(dataFolder, options.broken);
				if (!server) disk.takeIn(dataFolder);
			},
		});
		const store = server ?? embeddedSite(join(n8n.address.dataFolder, 'signed-webhook'));
		const credentials = server ? [await n8n.createCredential(...server.credential)] : [];
		return new Site(n8n, store, disk, credentials, queue);
	}

	get processes() {
		return { main: this.n8n.main, worker: this.n8n.workers[0] };
	}

	/** Publishes a provider's trigger and its subscribers, with no option set. */
	async publish(provider: ProviderName, fake: Fake, runsFile: string): Promise<void> {
		const { n8n, store, storeCredentials } = this;
		const { engine } = store.config;
		const deploy = async (name: string, trigger: Workflow['nodes'][number]) => {
			const definition = workflow([trigger, recordsRuns({ file: runsFile })], { name });
			const id = await n8n.deploy(definition);
			const inbox = defaultInboxName(id, trigger.id);
			this.workflows.set(name, { id, definition, inspector: new Inspector(store, inbox) });
			return inbox;
		};
		const { type, data } = fake.credential;
		const credentials = [await n8n.createCredential(type, data), ...storeCredentials];
		const trigger = automaticTrigger(fake, { store: engine, settings: {} }, { credentials });
		const parameters = { store: engine, source: inboxNamed(await deploy(provider, trigger)) };
		for (const name of workflowsOf(provider).slice(1))
			await deploy(name, webhookInboxTrigger(parameters, { credentials: storeCredentials }));
	}

	async inState(state: 'running' | 'failed'): Promise<Array<Attempt & { workflow: string }>> {
		const found = [];
		for (const [workflow, { inspector }] of this.workflows)
			for (const attempt of await inspector.inState(state)) found.push({ ...attempt, workflow });
		return found;
	}

	async lockDatabase(forMs: number): Promise<void> {
		const { queue, n8n } = this;
		if (!queue) return await holdWriteLock(join(n8n.address.dataFolder, 'database.sqlite'), forMs);
		const lock = () =>
			queue.query(`BEGIN; LOCK TABLE ${BUSY_TABLES}; SELECT pg_sleep(${forMs / 1000}); COMMIT`);
		// PostgreSQL may end this side of a deadlock with n8n.
		await lock().catch(lock);
	}

	/** What a person would read in n8n's lists of executions. n8n prunes those, so each is kept once it has been seen. */
	async told(): Promise<Told[]> {
		for (const [workflow, { id: workflowId }] of this.workflows) {
			for (const { id } of await this.database.rows<{ id: string }>(FAILED, workflowId)) {
				if (this.failures.has(id)) continue;
				const { error } = await this.n8n.execution(id);
				this.failures.set(id, { workflow, message: error?.message ?? '' });
			}
		}
		return [...this.failures.values()];
	}
}
