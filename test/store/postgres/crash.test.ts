import { randomUUID } from 'node:crypto';

import type { Store } from '../../../lib/store/contract';
import { startPostgres } from '../../support/servers';
import type { PostgresServer } from '../../support/servers';
import { useStores } from '../support/engines';
import { done, HOUR, INBOX, inboxOn, leaseOf } from '../support/samples';

const open = useStores();
let server: PostgresServer;
let store: Store;
let inbox: ReturnType<typeof inboxOn>;

beforeAll(async () => {
	server = await startPostgres({ settings: { synchronous_commit: 'off', autovacuum: 'off' } });
}, 300_000);
afterAll(() => server.stop());

beforeEach(async () => {
	store = open({ ...server.config, schema: randomUUID() });
	inbox = inboxOn(store);
	// With its writer held still, the log gets only what a commit waits for.
	const [writer] = await server.query<{ pid: number }>(
		`SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'`,
	);
	process.kill(writer.pid, 'SIGSTOP');
	await inbox.add('a');
});

async function crash() {
	await server.kill();
	await server.start();
}

const begin = () =>
	store.begin(INBOX.name, leaseOf('a'), { executionId: '7', leaseMs: HOUR, ratePeriodMs: 0 });

test('a crash undoes a take whose run has not begun, and that run may then do no work', async () => {
	expect(await inbox.take()).toEqual(['a']);
	await crash();
	expect(await begin()).toBe(false);
	expect(await inbox.take({ token: 'second' })).toEqual(['a']);
	expect(await inbox.get('a')).toMatchObject({ attempts: 1, interruptions: 0 });
}, 60_000);

test('a run that has begun keeps its events through a crash', async () => {
	await inbox.take();
	expect(await begin()).toBe(true);
	await crash();
	expect(await inbox.take({ token: 'second' })).toEqual([]);
	expect(await inbox.settle('a', done())).toBe('held');
}, 60_000);

test('a settlement survives a crash', async () => {
	await inbox.take();
	await inbox.settle('a', done());
	await crash();
	expect(await inbox.count()).toMatchObject({ done: 1, pending: 0, running: 0 });
}, 60_000);
