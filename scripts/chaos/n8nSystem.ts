import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import {
	httpRequest,
	SECRET,
	signedWebhookTrigger,
	startN8n,
	TRIGGER,
	workflow,
} from '../../test/support/n8n';
import type { Credential, N8n, Workflow } from '../../test/support/n8n';
import { installPackage, pack, packedTarball } from '../../test/support/n8n/package';
import type { Release } from '../../test/support/release';
import { startPostgres, startRedis } from '../../test/support/servers';
import { cached } from '../toolchain/cache';
import type { Fault } from './faults';
import type { Options } from './options';
import { embeddedSite, ServerSite } from './storeSite';
import type { StoreSite } from './storeSite';
import { INBOX, settingsOf } from './system';
import type { System } from './system';
import { tempoOf } from './tempo';

const EXECUTION_TIMEOUT_SECONDS = 20;
/** What the manual says of an edit to a credential. */
const SECRET_TAKES_EFFECT_MS = 5000;

/** n8n's own Redis and PostgreSQL are not the inbox's, so that a fault hits one thing at a time. */
export async function queueServers() {
	const [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
	return { redis: redis.credential, postgres: postgres.credential, query: postgres.query };
}

async function releaseTarball({ format, folder: source }: Release): Promise<string> {
	const folder = await cached(`release-of-format-${format}`, async (destination: string) => {
		process.stderr.write('Building and packing the release (once)…\n');
		mkdirSync(destination);
		renameSync(await pack(source, destination), join(destination, 'release.tgz'));
	});
	return join(folder, 'release.tgz');
}

/** A real n8n, with one workflow: the trigger, and a call with all of a run's items. */
export class N8nSystem implements System {
	readonly url: string;
	readonly processes: System['processes'];
	private workflowId = '';
	private publications = 0;
	private isFirstRelease: boolean;

	private constructor(
		private readonly options: Options,
		private readonly n8n: N8n,
		readonly store: StoreSite,
		private readonly credentials: Credential[],
		private readonly workUrl: string,
	) {
		this.url = options.url === 'intake' ? n8n.intakeUrl(INBOX) : n8n.webhookUrl(INBOX);
		this.processes = { main: n8n.main, worker: n8n.workers[0] };
		this.isFirstRelease = options.upgrade && options.format === 1;
	}

	static async start(options: Options, workUrl: string, release?: Release): Promise<System> {
		const { store, queue, url } = options;
		// Before any traffic, so that an upgrade does not wait for the build.
		await packedTarball();
		const server = store === 'embedded' ? undefined : await ServerSite.start(store);
		const n8n = await startN8n({
			intake: url === 'intake',
			env: { SIGNED_WEBHOOK_FAST_PATH: String(url === 'fast') },
			queue: queue ? await queueServers() : undefined,
			packageSource: release && (await releaseTarball(release)),
		});
		const credentials = [await n8n.createCredential('signedWebhookApi', { secret: SECRET })];
		if (server) credentials.push(await n8n.createCredential(...server.credential));
		const site = server ?? embeddedSite(join(n8n.address.dataFolder, 'signed-webhook'));
		const system = new N8nSystem(options, n8n, site, credentials, workUrl);
		system.workflowId = await n8n.deploy(system.nextWorkflow());
		return system;
	}

	/** The first release has no fast path. */
	get hasStartUpGap(): boolean {
		return this.options.url === 'webhook' || (this.options.url === 'fast' && this.isFirstRelease);
	}

	/** A frozen run may time out. A worker's run outlives the main process, but not a lease that lapsed with the store away. */
	cutsRunsShort({ action, target }: Fault): boolean {
		if (!this.options.queue) return target === 'main';
		return target === 'worker' || (target === 'store' && ['kill', 'freeze'].includes(action));
	}

	async republish(): Promise<void> {
		await this.n8n.updateWorkflow(this.workflowId, this.nextWorkflow());
		await this.n8n.publish(this.workflowId);
	}

	async setSecrets(secrets: object): Promise<void> {
		await this.n8n.updateCredential(this.credentials[0]!, secrets);
		await sleep(SECRET_TAKES_EFFECT_MS);
	}

	async upgrade(whileDown: () => Promise<void>): Promise<void> {
		const all = [this.n8n.main, ...this.n8n.workers];
		await Promise.all(all.map((each) => each.shutDown()));
		await whileDown();
		await installPackage(await packedTarball(), join(this.n8n.address.dataFolder, 'nodes'));
		this.isFirstRelease = false;
		await Promise.all(all.map((each) => each.start()));
		await this.republish();
	}

	private nextWorkflow(): Workflow {
		const all = settingsOf(tempoOf(this.options));
		const { inboxName, concurrency, maxAttempts } = all;
		const settings = {
			...(this.isFirstRelease ? { inboxName, concurrency, maxAttempts } : all),
			// n8n restarts only a trigger that has changed.
			maxPending: this.options.events + ++this.publications,
		};
		const parameters = { path: INBOX, scheme: 'line', store: this.options.store, settings };
		const trigger = signedWebhookTrigger(
			this.isFirstRelease ? parameters : { ...parameters, keepContentDays: 1 },
			{ id: INBOX, webhookId: INBOX, credentials: this.credentials },
		);
		const jsonBody = `={{ { items: $('${TRIGGER}').all().map(item => item.json) } }}`;
		const call = httpRequest(
			{ method: 'POST', url: this.workUrl, sendBody: true, specifyBody: 'json', jsonBody },
			{ executeOnce: true },
		);
		return workflow([trigger, call], { settings: { executionTimeout: EXECUTION_TIMEOUT_SECONDS } });
	}
}
