import { startN8n, type N8n } from '../../../support/n8n';
import { startPostgres, startRedis } from '../../../support/servers';
import type { PostgresServer, RedisServer } from '../../../support/servers';

/** The browser has nginx as its proxy, so this name is never looked up. */
export const PUBLIC_URL = 'http://n8n.example.com/tools/n8n/';

/** A main process, a worker and two webhook processors. */
export let n8n: N8n;
/** They hold n8n's own queue and database, and the stores. */
export const servers = {} as { redis: RedisServer; postgres: PostgresServer };

beforeAll(async () => {
	[servers.redis, servers.postgres] = await Promise.all([startRedis(), startPostgres()]);
	n8n = await startN8n({
		intake: true,
		editor: true,
		queue: { redis: servers.redis.config, postgres: servers.postgres.config, webhookProcessors: 2 },
		env: {
			N8N_PATH: '/tools/n8n/',
			N8N_EDITOR_BASE_URL: PUBLIC_URL,
			N8N_WEBHOOK_URL: PUBLIC_URL,
			N8N_PROXY_HOPS: '1',
		},
	});
}, 600_000);

afterAll(async () => {
	await n8n?.stop();
	await Promise.all(Object.values(servers).map((server) => server.stop()));
});

/** A trigger that is left published could put jobs in the queue that a later test counts. */
export async function unpublishAll(): Promise<void> {
	for (const id of await n8n.rest('GET', '/active-workflows')) await n8n.unpublish(id);
}
