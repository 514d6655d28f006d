import { Proxy } from '../store/support/proxy';
import { answerOf, freePort, postItemTo, SECRET, sharedN8n, waitFor } from '../support/n8n';
import { newReceiver, newRecorder } from '../support/n8n/jest/fixtures';
import { tgwitness } from '../support/n8n/senders';
import { makeCertificates, startServer } from '../support/servers';
import type { PostgresServer, RedisServer } from '../support/servers';

type AnyServer = RedisServer & PostgresServer;
type Fault = [name: string, begin: Step, end: Step];
type Step = (server: AnyServer) => unknown;

const readOnly = (value: string) => async (server: AnyServer) => {
	await server.query(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
	await server.query('SELECT pg_reload_conf()');
	const check = `SELECT WHERE current_setting('transaction_read_only') = '${value}'`;
	await waitFor('the setting to apply', async () => (await server.query(check)).length > 0);
};

const OUTAGES: Fault[] = [
	['stopped', (server) => server.kill(), (server) => server.start()],
	['frozen', (server) => server.freeze(), (server) => server.thaw()],
];

const FAULTS: Record<string, Fault[]> = {
	redis: [
		...OUTAGES,
		[
			'read-only',
			async (server) => server.command('REPLICAOF', '127.0.0.1', String(await freePort())),
			(server) => server.command('REPLICAOF', 'NO', 'ONE'),
		],
		[
			'out of memory',
			(server) => server.command('CONFIG', 'SET', 'maxmemory', '1'),
			(server) => server.command('CONFIG', 'SET', 'maxmemory', '0'),
		],
	],
	postgres: [...OUTAGES, ['read-only', readOnly('on'), readOnly('off')]],
};

const signed = (id: string) => tgwitness(SECRET, { id });

describe.each(['redis', 'postgres'] as const)('a trigger on %s', (engine) => {
	const n8n = sharedN8n();
	let server: AnyServer;

	beforeAll(async () => {
		server = (await startServer[engine]({ tls: makeCertificates() })) as AnyServer;
	});
	afterAll(() => server.stop());

	async function receiving(changes: object = {}) {
		const recorder = await newRecorder();
		const data = { ...server.credential, ...changes };
		const storeCredential = await n8n.createCredential(server.credentialType, data);
		const nodes = [postItemTo(recorder.url)];
		const receiver = await newReceiver({ parameters: { store: engine }, storeCredential, nodes });
		expect(await receiver.answerTo(signed('before'))).toBe('202 accepted');
		await receiver.executions(1);
		return { receiver, recorder, storeCredential };
	}

	test.each(FAULTS[engine])(
		'%s: 503 within 2.5 s, 401 for a forgery, and no restart needed',
		async (_name, begin, end) => {
			const { receiver, recorder } = await receiving();
			await begin(server);
			try {
				// The second meets a store whose connection has been given up.
				for (let tries = 0; tries < 2; tries++) {
					const sentAt = performance.now();
					const reply = await receiver.send(signed('during'));
					expect(performance.now() - sentAt).toBeLessThan(2500);
					expect(answerOf(reply)).toBe('503 store_unavailable');
					expect(reply.headers['retry-after']).toMatch(/^\d+$/);
				}
				const forged = tgwitness('another secret', { id: 'forged' });
				expect(await receiver.answerTo(forged)).toBe('401 signature_mismatch');
			} finally {
				await end(server);
			}
			// A thawed server may still carry out the write that got no answer, so 200 is right too.
			expect(await receiver.answerTo(signed('during'))).toMatch(/^(202 accepted|200 duplicate)$/);
			expect(await receiver.answerTo(signed('before'))).toBe('200 duplicate');
			await recorder.waitForCalls(2);
			expect(await receiver.idsRun(signed)).toEqual(['before', 'during']);
			expect(n8n.log()).not.toContain(server.credential.password);
		},
	);

	test('an edit to the credential takes effect, for requests and for runs', async () => {
		const { receiver, recorder, storeCredential } = await receiving();
		await n8n.updateCredential(storeCredential, { ...server.credential, prefix: 'edited' });
		const isNewAgain = async () => (await receiver.send(signed('before'))).status === 202;
		await waitFor('the empty store to be in use', isNewAgain, { intervalMs: 500 });
		await recorder.waitForCalls(2);
		expect(recorder.eventIds()).toEqual(['before', 'before']);
	});

	test('a connection cut after the commit neither loses the event nor runs it twice', async () => {
		const plain = await startServer[engine]();
		const proxy = new Proxy(plain.config.port);
		try {
			const { receiver } = await receiving({ ...plain.credential, port: await proxy.listen() });
			proxy.cutNextReply('evt_cut');
			expect(await receiver.answerTo(signed('evt_cut'))).toBe('202 accepted');
			expect(proxy.cuts).toBe(1);
			expect(await receiver.idsRun(signed)).toEqual(['before', 'evt_cut']);
		} finally {
			await proxy.stop();
			await plain.stop();
		}
	});

	test('the credential test passes, and names the cause when it does not', async () => {
		const testWith = (changes: object) =>
			n8n.testCredential(server.credentialType, { ...server.credential, ...changes });
		const failure = (cause: RegExp) => ({ status: 'Error', message: expect.stringMatching(cause) });
		const onOneLine = server.credential.caCertificate.replaceAll('\n', '');
		const passed = { status: 'OK', message: 'Connected, wrote and read.' };
		expect(await testWith({ caCertificate: onOneLine })).toEqual(passed);
		expect(await testWith({ password: 'wrong' })).toEqual(failure(/user or password/));
		expect(await testWith({ port: await freePort() })).toEqual(failure(/Host and Port/));
		const caCertificate = makeCertificates().authority;
		expect(await testWith({ caCertificate })).toEqual(failure(/certificate .* not trusted/));
	});

	test('the credential test fails for a server that loses events, unless the credential vouches for it', async () => {
		const [setting, value] = engine === 'redis' ? ['appendonly', 'no'] : ['fsync', 'off'];
		const risky = await startServer[engine]({ settings: { [setting]: value } });
		const testWith = (keepsDataAnotherWay: boolean) =>
			n8n.testCredential(risky.credentialType, { ...risky.credential, keepsDataAnotherWay });
		const results = await Promise.all([false, true].map(testWith)).finally(risky.stop);
		expect(results).toMatchObject([
			{ status: 'Error', message: expect.stringContaining(`Set ${setting} to`) },
			{ status: 'OK' },
		]);
	});
});
