import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';

import type { StoreConfig } from '../../lib/store/config';
import { Proxy } from '../../test/store/support/proxy';
import { waitFor } from '../../test/support/n8n';
import { startRedis, startServer } from '../../test/support/servers';
import type { PostgresServer, RedisServer, ServerEngine } from '../../test/support/servers';
import type { Fault } from './faults';

type Outage = Pick<Fault, 'action' | 'downMs'>;

/** Where the inbox is, and what can befall it. */
export interface StoreSite {
	/** For the processes under test. */
	readonly config: StoreConfig;
	/** Leads straight to the primary, so that the campaign's own reading meets no cut and no replica. */
	readonly directConfig: StoreConfig;
	/** Resolves when the store is back. */
	suffer(fault: Outage): Promise<void>;
}

const QUICKLY = { intervalMs: 10 };

export async function holdWriteLock(sqliteFile: string, forMs: number): Promise<void> {
	using database = new DatabaseSync(sqliteFile);
	const lock = async () => database.exec('BEGIN IMMEDIATE');
	const hasLock = () =>
		lock().then(
			() => true,
			() => false,
		);
	await waitFor('the write lock', hasLock, QUICKLY);
	await sleep(forMs);
}

/** Its only outage is another program that holds the file's write lock. */
export function embeddedSite(directory: string): StoreSite {
	const config = { engine: 'embedded', directory } as const;
	const suffer = ({ downMs }: Outage) => holdWriteLock(join(directory, 'events.sqlite'), downMs);
	return { config, directConfig: config, suffer };
}

const REDIS_PASSWORD = 'for-throw-away-servers-only';
const REDIS = {
	settings: {
		requirepass: REDIS_PASSWORD,
		masterauth: REDIS_PASSWORD,
		'repl-diskless-sync-delay': '0',
	},
};

function waitForInfo(server: RedisServer, ...texts: string[]): Promise<unknown> {
	const hasAll = (info: string) => texts.every((text) => info.includes(text));
	const check = () => server.command<string>('INFO').then(hasAll);
	return waitFor(`Redis to say ${texts.join(' and ')}`, check, QUICKLY);
}

/** A server behind an address that leads new connections to the primary, as a name in DNS does. */
export class ServerSite implements StoreSite {
	private replica?: RedisServer;

	private constructor(
		private primary: RedisServer | PostgresServer,
		private readonly proxy: Proxy,
		private readonly port: number,
	) {}

	static async start(engine: ServerEngine, settings = {}): Promise<ServerSite> {
		const usual = engine === 'redis' && REDIS.settings;
		const server = await startServer[engine]({ settings: { ...usual, ...settings } });
		const proxy = new Proxy(server.config.port);
		return new ServerSite(server, proxy, await proxy.listen());
	}

	get config(): StoreConfig {
		return { ...this.primary.config, port: this.port };
	}

	get directConfig(): StoreConfig {
		return this.primary.config;
	}

	get credential(): [type: string, data: object] {
		return [this.primary.credentialType, { ...this.primary.credential, port: this.port }];
	}

	async suffer({ action, downMs }: Outage): Promise<void> {
		if (action === 'cut') return this.proxy.cutNextReply();
		if (action === 'fail over') return await this.failOver(this.primary as RedisServer);
		if (action === 'freeze') {
			this.primary.freeze();
			await sleep(downMs);
			return this.primary.thaw();
		}
		// After a crash the replica would copy everything again, which can wait for the next failover.
		await Promise.all([this.primary.kill(), this.replica?.stop()]);
		this.replica = undefined;
		await sleep(downMs);
		await this.primary.start();
	}

	/** Starts the server, unless it still runs. */
	startAgain(): Promise<void> {
		return this.primary.start();
	}

	private async failOver(old: RedisServer): Promise<void> {
		const next = this.replica ?? (await startRedis(REDIS));
		await next.command('REPLICAOF', old.config.host, String(old.config.port));
		// Until it has written its append-only file anew, a replica would lose events in a crash.
		const isDurable = ['aof_rewrite_in_progress:0', 'aof_rewrite_scheduled:0'];
		await waitForInfo(next, 'master_link_status:up', ...isDurable);
		await waitForInfo(old, 'state=online');
		await old.command('FAILOVER');
		await waitForInfo(old, 'role:slave', 'no-failover');
		[this.primary, this.replica] = [next, old];
		this.proxy.serverPort = next.config.port;
	}
}
