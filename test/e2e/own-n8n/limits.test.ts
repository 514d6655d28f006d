import { once } from 'node:events';
import { readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';

import { createStore } from '../../../lib/store/open';
import { canMount, mountSmallDisk } from '../../store/support/smallDisk';
import { from, SECRET } from '../../support/endpoint';
import { inParallel } from '../../support/inParallel';
import {
	listeningPorts,
	postItemTo,
	residentMb,
	send,
	signedWebhookTrigger,
	startN8n,
	startRecorder,
	waitFor,
	workflow,
	type N8n,
	type Recorder,
} from '../../support/n8n';
import { isLongRun, sized } from '../../support/size';

let n8n: N8n;
let recorder: Recorder;
let workflowId: string;
let storeFolder: string;

let disk: ReturnType<typeof mountSmallDisk> | undefined;

beforeAll(async () => {
	recorder = await startRecorder();
	n8n = await startN8n({
		intake: true,
		prepare: (dataFolder) => {
			storeFolder = join(dataFolder, 'signed-webhook');
			// Storing and then erasing the 2 MB event takes about 7 MB, in the file and its log.
			disk = canMount ? mountSmallDisk(24) : undefined;
			if (disk) symlinkSync(disk.folder, storeFolder);
		},
	});
	const credential = await n8n.createCredential('signedWebhookApi', { secret: SECRET });
	const trigger = signedWebhookTrigger(
		{ path: 'in', scheme: 'tgwitness' },
		{ credentials: [credential] },
	);
	workflowId = await n8n.deploy(workflow([trigger, postItemTo(recorder.url)]));
});
afterAll(async () => {
	await n8n.stop();
	disk?.unmount();
	await recorder.stop();
});

const signed = (id: string, secret = SECRET, padding = '') =>
	from.tgwitness(JSON.stringify({ event_id: id, padding }), { secret, atMs: Date.now() });
const bothUrls = () => [n8n.webhookUrl('in'), n8n.intakeUrl('in')];
const ran = (id: string) => waitFor(`${id} to run`, () => recorder.eventIds().includes(id));

async function openIntakeWith(start: string): Promise<Socket> {
	const socket = connect(Number(new URL(n8n.intakeUrl('in')).port), '127.0.0.1').on(
		'error',
		() => {},
	);
	await once(socket, 'connect');
	socket.write(`POST /intake/in HTTP/1.1\r\nhost: h\r\n${start}`);
	return socket;
}

const FORGERIES = sized(50, 2000);

test(`${FORGERIES} forged requests at each URL run nothing, and leave no event and a handful of log lines`, async () => {
	const direct = signedWebhookTrigger(
		{ path: 'direct', scheme: 'tgwitness', delivery: 'direct' },
		{ credentials: [await n8n.createCredential('signedWebhookApi', { secret: SECRET })] },
	);
	const directId = await n8n.deploy(workflow([direct]));
	const linesBefore = n8n.log().split('\n').length;
	const agent = new Agent({ keepAlive: true });
	for (const url of bothUrls()) {
		const forge = (index: number) => send(url, { ...signed(`forged-${index}`, 'guess'), agent });
		const replies = await inParallel(FORGERIES, 10, forge);
		expect(new Set(replies.map((reply) => reply.status))).toEqual(new Set([401]));
	}
	expect((await send(n8n.webhookUrl('direct'), signed('forged', 'guess'))).status).toBe(401);
	agent.destroy();

	// They look like a changed secret, which is told once, in an execution that fails at the trigger.
	const executions = await n8n.executions(workflowId);
	expect([[], ['error']]).toContainEqual(executions.map(({ status }) => status));
	expect([recorder.calls, await n8n.executions(directId)]).toEqual([[], []]);
	const lines = n8n
		.log()
		.split('\n')
		.slice(linesBefore - 1, -1);
	expect(lines.length).toBeLessThanOrEqual(12);
	expect(lines[0]).toMatch(
		new RegExp(`"Signed Webhook Trigger".*${workflowId}.*signature_mismatch.*count: 1`),
	);
	expect(n8n.log()).not.toContain(SECRET);
	expect(storedRows()).toEqual({ events: 0, claims: 0 });
}, 900_000);

function storedRows() {
	const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
	const file = readdirSync(storeFolder).find((name) => name.endsWith('.sqlite'))!;
	const database = new DatabaseSync(join(storeFolder, file), { readOnly: true });
	const count = (table: string) => database.prepare(`SELECT count(*) AS n FROM ${table}`).get()!.n;
	const rows = { events: count("events WHERE phase != 'refused'"), claims: count('claims') };
	database.close();
	return rows;
}

if (isLongRun)
	test("200 tiny bodies that unpack past the limit take under 300 MB, beyond what n8n's router takes", async () => {
		const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 5 };
		const body = brotliCompressSync(Buffer.alloc(30_000_000), { params });
		const request = { body, headers: { 'content-encoding': 'br' } };
		// The fast path answers 'in'. Behind the router, what we take shows only where n8n builds no isolate
		// for each request: those alone take far more, also for its own Webhook (docs/limits.md).
		const hasIsolates = n8n.main.env.N8N_EXPRESSION_ENGINE !== 'legacy';
		for (const path of hasIsolates ? ['in'] : ['in', 'direct']) {
			const before = residentMb(n8n.main.pid!);
			let peak = before;
			const sampler = setInterval(() => (peak = Math.max(peak, residentMb(n8n.main.pid!))), 20);
			const replies = await inParallel(200, 200, () => send(n8n.webhookUrl(path), request));
			clearInterval(sampler);
			for (const { status } of replies) expect([413, 503]).toContain(status);

			expect(peak - before).toBeLessThan(300);
		}
	});

if (isLongRun)
	test('500 stalled connections and many oversized bodies leave n8n answering, within bounded memory', async () => {
		const before = residentMb(n8n.main.pid!);
		let peak = before;
		const sampler = setInterval(() => (peak = Math.max(peak, residentMb(n8n.main.pid!))), 20);
		const almostWhole = `content-length: 5000000\r\n\r\n${'x'.repeat(4_000_000)}`;
		const stalled = await inParallel(500, 50, (index) =>
			openIntakeWith(index % 2 ? 'x-slow: ' : almostWhole),
		);

		const oversized = Buffer.alloc(8_000_000);
		const kinds = [
			{ body: oversized },
			{ body: oversized, headers: { 'transfer-encoding': 'chunked' } },
			{ body: gzipSync(Buffer.alloc(200_000_000)), headers: { 'content-encoding': 'gzip' } },
		];
		const agent = new Agent({ keepAlive: true });
		const flood = inParallel(150, 150, (index) =>
			send(n8n.intakeUrl('in'), { ...kinds[index % 3], agent }),
		);
		for (const url of bothUrls()) expect((await send(url, signed(url))).status).toBe(202);
		for (const { status } of await flood) expect([413, 503]).toContain(status);
		clearInterval(sampler);
		agent.destroy();
		for (const socket of stalled) socket.destroy();

		// Together they brought over 11,000 MB, counted as decompressed.
		expect(peak - before).toBeLessThan(500);
		await Promise.all(bothUrls().map(ran));
	});

if (canMount) {
	test('a full disk gives 503, and recovery needs no restart', async () => {
		const filler = join(storeFolder, 'filler');
		expect(() => writeFileSync(filler, Buffer.alloc(26_000_000))).toThrow(/ENOSPC/);
		// Larger than any space that the store has set aside already.
		const large = () => signed('large', SECRET, 'x'.repeat(2_000_000));
		for (const url of bothUrls()) {
			expect(await send(url, large())).toMatchObject({
				status: 503,
				json: { reason: 'store_unavailable' },
			});
			expect((await send(url, signed('forged', 'guess'))).status).toBe(401);
		}
		rmSync(filler);
		// It was held meanwhile, and may have been stored since.
		expect([200, 202]).toContain((await send(n8n.webhookUrl('in'), large())).status);
		await ran('large');
	});
} else {
	process.stderr.write('Left out: the test of a full disk, which needs root.\n');
}

test('a sender that closes its connections finishes too large an upload and reads its 413, by each way in', async () => {
	const body = Buffer.alloc(30_000_000);
	const [webhook, intake] = bothUrls();
	// A browser's request goes through n8n's router.
	for (const [url, origin] of [[webhook], [intake], [webhook, 'origin: http://localhost\r\n']]) {
		const { port, pathname } = new URL(url);
		const socket = connect(Number(port), '127.0.0.1').on('error', () => {});
		const headers = `host: h\r\n${origin ?? ''}connection: close\r\ncontent-length: ${body.length}`;
		socket.write(`POST ${pathname} HTTP/1.1\r\n${headers}\r\n\r\n`);
		await promisify(socket.write).call(socket, body);
		expect(await text(socket)).toMatch(/^HTTP\/1.1 413 .*body_too_large/s);
	}
});

test('a shutdown finishes the request and the run in hand; without the variable, the package then listens on nothing', async () => {
	recorder.hold();
	expect(await send(n8n.intakeUrl('in'), signed('running'))).toMatchObject({ status: 202 });
	await ran('running');
	const { headers, body } = signed('in-hand');
	const head = {
		...headers,
		'content-length': body.length,
		connection: 'close',
		expect: '100-continue',
	};
	const socket = await openIntakeWith(
		`${Object.entries(head)
			.map((pair) => pair.join(': '))
			.join('\r\n')}\r\n\r\n`,
	);
	await once(socket, 'readable');

	const ended = n8n.main.shutDown();
	await waitFor('n8n to wait for the run', () =>
		/Waiting for \d+ active executions/.test(n8n.log()),
	);
	socket.write(body);
	expect(await text(socket)).toContain('HTTP/1.1 202');
	recorder.release();
	await ended;

	const { env } = n8n.main;
	delete env.SIGNED_WEBHOOK_INTAKE_PORT;
	// For the next test, which would otherwise need a restart of its own.
	env.EXECUTIONS_DATA_SAVE_ON_SUCCESS = 'none';
	await n8n.main.start();
	await ran('in-hand');
	expect(recorder.eventIds().filter((id) => id === 'running')).toHaveLength(1);
	expect(listeningPorts(n8n.main.pid!)).toEqual(
		[env.N8N_PORT, env.N8N_RUNNERS_BROKER_PORT].map(Number).sort(),
	);
});

test("where the instance saves no successful executions, no done event's content is in the store", async () => {
	expect(n8n.main.env.EXECUTIONS_DATA_SAVE_ON_SUCCESS).toBe('none');
	expect((await send(n8n.webhookUrl('in'), signed('private'))).status).toBe(202);
	await ran('private');
	const store = createStore({ engine: 'embedded', directory: storeFolder });
	const inbox = (await store.listInboxes()).find(({ owner }) => owner.workflowId === workflowId)!;
	const done = async () => (await store.list(inbox.name, { states: ['done'], limit: 100 })).events;
	await waitFor('the event to be done', async () =>
		(await done()).some(({ id }) => id === 'private'),
	);
	await waitFor('earlier content to go too', async () =>
		(await done()).every(({ payload }) => payload === null),
	);
	expect((await done()).map(({ id }) => id)).toContain('running');
	await store.close();
});
