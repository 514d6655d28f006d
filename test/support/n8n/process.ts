import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { installN8n } from '../../../scripts/toolchain/n8n';
import { send } from './http';
import { freePort, LOOPBACK } from './ports';
import { waitFor } from './wait';
import { signalGroup } from './workspace';
import type { Workspace } from './workspace';

export type Environment = Record<string, string | undefined>;
type Role = 'start' | 'worker' | 'webhook';

export const DISABLED_MODULES = 'mcp-registry,instance-ai,agents,chat-hub';

/** On loopback, and calling nobody. */
const QUIET: Environment = {
	N8N_LISTEN_ADDRESS: LOOPBACK,
	N8N_HOST: LOOPBACK,
	N8N_WORKER_SERVER_ADDRESS: LOOPBACK,
	N8N_DISABLED_MODULES: DISABLED_MODULES,
	N8N_DIAGNOSTICS_ENABLED: 'false',
	N8N_DYNAMIC_BANNERS_ENABLED: 'false',
	N8N_LICENSE_AUTO_RENEW_ENABLED: 'false',
	N8N_PERSONALIZATION_ENABLED: 'false',
	N8N_SECURE_COOKIE: 'false',
	N8N_TEMPLATES_ENABLED: 'false',
	N8N_VERIFIED_PACKAGES_ENABLED: 'false',
	N8N_VERSION_NOTIFICATIONS_ENABLED: 'false',
	N8N_VERSION_NOTIFICATIONS_WHATS_NEW_ENABLED: 'false',
};

/** One operating-system process of an n8n. It keeps its ports, folder and log across restarts. */
export class N8nProcess {
	readonly url: string;
	readonly logFile: string;
	private child?: ChildProcess;

	private constructor(
		private readonly workspace: Workspace,
		private readonly role: Role,
		readonly port: number,
		/** Changes take effect at the next start. */
		readonly env: Environment,
	) {
		this.url = `http://${LOOPBACK}:${port}`;
		this.logFile = join(workspace.folder, `${role}-${port}.log`);
	}

	static async create(workspace: Workspace, role: Role, env: Environment): Promise<N8nProcess> {
		const port = env.N8N_PORT ? Number(env.N8N_PORT) : await freePort();
		return new N8nProcess(workspace, role, port, {
			// Nothing else is inherited, so that a developer's own n8n settings cannot lead to their data.
			PATH: process.env.PATH,
			HOME: workspace.folder,
			N8N_USER_FOLDER: workspace.folder,
			N8N_ENCRYPTION_KEY: 'for-throw-away-instances-only',
			N8N_PORT: String(port),
			N8N_RUNNERS_BROKER_PORT: String(await freePort()),
			...(role === 'worker' && {
				QUEUE_HEALTH_CHECK_ACTIVE: 'true',
				QUEUE_HEALTH_CHECK_PORT: String(port),
			}),
			...QUIET,
			...env,
		});
	}

	get pid(): number | undefined {
		return this.child?.pid;
	}

	get isRunning(): boolean {
		return this.child?.exitCode === null && this.child.signalCode === null;
	}

	log(): string {
		return readFileSync(this.logFile, 'utf8');
	}

	/** Resolves when n8n calls itself ready. Its triggers start a moment later. */
	async start(): Promise<void> {
		if (this.isRunning) throw new Error('This n8n process is already running.');
		const command = await installN8n();
		const log = openSync(this.logFile, 'a');
		this.child = this.workspace.spawn(process.execPath, [command, this.role], {
			env: this.env,
			stdio: ['ignore', log, log],
		});
		closeSync(log);
		await waitFor(`n8n ${this.role} to be ready`, () => this.isReady(), {
			timeoutMs: 300_000,
			intervalMs: 200,
		});
	}

	/** A crash. */
	kill(): Promise<void> {
		return this.end('SIGKILL');
	}

	/** An orderly shutdown. */
	shutDown(): Promise<void> {
		return this.end('SIGTERM');
	}

	async restart(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL'): Promise<void> {
		await this.end(signal);
		await this.start();
	}

	async ended(): Promise<void> {
		if (this.isRunning) await once(this.child!, 'exit');
	}

	/** Lets this process end while n8n still runs, which ends n8n too. */
	unref(): void {
		this.child?.unref();
	}

	freeze(): void {
		signalGroup(this.child!, 'SIGSTOP');
	}

	thaw(): void {
		signalGroup(this.child!, 'SIGCONT');
	}

	private async end(signal: NodeJS.Signals): Promise<void> {
		this.child?.kill(signal);
		await this.ended();
	}

	private async isReady(): Promise<boolean> {
		if (!this.isRunning) throw new Error(`n8n ${this.role} ended while starting:\n${this.log()}`);
		const probe = send(`${this.url}/healthz/readiness`, { method: 'GET' });
		return (await probe.catch(() => undefined))?.status === 200;
	}
}
