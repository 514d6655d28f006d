import { hasSubscribers } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, ServerResponse, type RequestListener, type Server } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

import fc from 'fast-check';

import { FastPath, type FastPathOptions } from '../../lib/intake/fastPath';
import type { FastRoute } from '../../lib/intake/knownPaths';
import { openFastPath } from '../../lib/intake/process';
import { textReply } from '../../lib/request/request';
import { send } from '../support/n8n/http';
import { freePort } from '../support/n8n/ports';
import { waitFor } from '../support/n8n/wait';
import { temporaryDirectory } from '../support/stores';

// What is true of a real n8n is in test/e2e/own-n8n/fast-path.test.ts. This stand-in is for timing and faults.

const servers: Server[] = [];
let lines: string[] = [];
const logger = { info: () => {}, warn: (line: string) => lines.push(line) };

afterEach(() => {
	for (const server of servers.splice(0)) server.close().closeAllConnections();
	lines = [];
});

const expressResponse = Object.assign(Object.create(ServerResponse.prototype), {
	json(this: ServerResponse, body: unknown) {
		this.end(JSON.stringify(body));
	},
});

function routeTo(path: string, name = 'ahead'): FastRoute {
	return {
		path,
		methods: ['POST'],
		url: () => `https://n8n.example.com/webhook/${path}`,
		answer: async ({ stream, configuredUrl }) => {
			await text(stream);
			return textReply(202, path.includes(':') ? configuredUrl! : name);
		},
	};
}

async function open(options: Partial<FastPathOptions> = {}, env?: NodeJS.ProcessEnv) {
	const port = await freePort();
	const settings = { port, webhookPrefix: '/webhook/', healthPath: '/healthz', proxyHops: 0 };
	const fastPath = env
		? openFastPath({ SIGNED_WEBHOOK_FAST_PATH: 'true', N8N_PORT: `${port}`, ...env }, logger)!
		: new FastPath({ ...settings, logger, ...options });
	const host = {
		...{ isReady: true, prefix: '/webhook/', health: '/healthz', routed: 0 },
		webhooks: new Map<string, RequestListener>(),
	};
	const router: RequestListener = (request, response) => {
		Object.setPrototypeOf(response, expressResponse);
		const url = request.url!;
		if (url === `${host.health}/readiness`)
			return response.writeHead(host.isReady ? 200 : 503).end();
		if (!host.isReady) return response.end('starting up');
		if (!url.startsWith(host.prefix)) return response.end('editor');
		if (request.method === 'OPTIONS') return response.writeHead(204).end();
		host.routed++;
		const webhook = host.webhooks.get(url.slice(host.prefix.length));
		if (webhook) return webhook(request, response);
		response.statusCode = 404;
		(response as any).json({ code: 404 });
	};
	const server = createServer(router).listen(port, '127.0.0.1');
	servers.push(server);
	await once(server, 'listening');
	const answer = async (path: string, request = {}) => {
		const reply = await send(`http://127.0.0.1:${port}${path}`, request);
		return `${reply.status} ${reply.json?.reason ?? reply.text}`;
	};
	/** As on a webhook processor, where only the router knows of a trigger. */
	const register = (path: string, before = async () => {}) =>
		host.webhooks.set(path, async (request, response) => {
			await before();
			fastPath.vouch(request, path, routeTo(path));
			response.writeHead(202).end('router');
		});
	return { fastPath, host, server, router, port, answer, register };
}

const publish = (fastPath: FastPath, route: FastRoute) => fastPath.publish(route, route);
const NOT_FOUND = '404 {"code":404}';

test('until n8n is ready, every production webhook gives 503 and all else passes', async () => {
	const { host, answer } = await open();
	host.isReady = false;
	for (const path of ['/webhook/any', '/WEBHOOK/any?x=1'])
		expect(await answer(path)).toBe('503 not_served');
	for (const path of ['/', '/webhook-test/any', '/rest/webhook/any'])
		expect(await answer(path)).toBe('200 starting up');
	host.isReady = true;
	expect(await answer('/webhook/any')).toBe(NOT_FOUND);
	expect(hasSubscribers('http.server.request.start')).toBe(false);
});

test("answers for a published trigger's own path and method only", async () => {
	const { fastPath, answer } = await open();
	publish(fastPath, routeTo('orders'));
	publish(fastPath, routeTo('id/:shop'));
	for (const path of ['/webhook/orders', '/webhook/orders/?a=1', '/webhook/%6Frders'])
		expect(await answer(path)).toBe('202 ahead');
	expect(await answer('/webhook/id/north')).toBe('202 https://n8n.example.com/webhook/id/north');
	for (const path of ['/webhook/Orders', '/webhook//orders', '/webhook/orders/x', '/webhook/id/%'])
		expect(await answer(path)).toBe(NOT_FOUND);
	expect(await answer('/webhook/orders', { method: 'PUT' })).toBe(NOT_FOUND);
});

test('any other target reaches the router', async () => {
	const { fastPath, answer } = await open();
	publish(fastPath, routeTo('orders'));
	const parts = fc.constantFrom('/', '/webhook/', '%', '%2F', '%00', ':', '?', 'x', '__proto__');
	await fc.assert(
		fc.asyncProperty(fc.array(parts, { maxLength: 6 }), async (target) => {
			expect([NOT_FOUND, '200 editor']).toContain(await answer(`/webhook/${target.join('')}`));
		}),
		{ seed: 1, numRuns: 50 },
	);
	expect(lines).toEqual([]);
});

test("leaves a path that n8n gave to another workflow, a browser's request, and one that it trips over", async () => {
	const { fastPath, host, answer } = await open();
	for (const path of ['taken', 'browser', 'faulty'])
		host.webhooks.set(path, (_request, response) => response.end('router'));
	publish(fastPath, { ...routeTo('taken'), url: () => undefined });
	publish(fastPath, routeTo('browser'));
	publish(fastPath, { ...routeTo('faulty'), url: () => JSON.parse('{') });
	expect(await answer('/webhook/taken')).toBe('200 router');
	expect(await answer('/webhook/browser', { headers: { origin: 'null' } })).toBe('200 router');
	expect(await answer('/webhook/faulty')).toBe('200 router');
	expect(lines).toEqual([expect.stringContaining('left a request to n8n')]);
});

test('a closed path gives 503 for a while and then 404, unless another workflow takes it', async () => {
	const { fastPath, host, answer } = await open({ times: { graceMs: 500 } });
	await answer('/');
	await publish(fastPath, routeTo('moved'))();
	await fastPath.publish({ path: 'direct', methods: ['POST'] })();
	host.webhooks.set('moved', (_request, response) => {
		response.statusCode = 404;
		(response as any).json({ order: null });
	});
	expect(await answer('/webhook/direct')).toBe('503 not_served');
	expect(await answer('/webhook/moved')).toBe('404 {"order":null}');
	await waitFor('the 404', async () => (await answer('/webhook/direct')) === NOT_FOUND);
});

test('a request through the router vouches for its path, until the router no longer has it', async () => {
	const times = { vouchMs: 600, renewAfterMs: 300 };
	const { host, answer, register } = await open({ times });
	register('orders');
	expect(await answer('/webhook/orders')).toBe('202 router');
	expect(await answer('/webhook/orders')).toBe('202 ahead');
	await waitFor('a renewal', async () => (await answer('/webhook/orders')) === '202 router');
	expect(await answer('/webhook/orders')).toBe('202 ahead');
	host.webhooks.clear();
	const next = () => answer('/webhook/orders').then((reply) => reply !== '202 ahead' && reply);
	expect(await waitFor('the end', next)).toBe('503 not_served');
	expect(await answer('/webhook/orders')).toBe('503 not_served');
});

test.each([
	['waits for its first request', 60_000, 2],
	['does not wait long for a router that is stuck', 20, 6],
])('a burst after a quiet spell %s', async (_name, renewalMs, routed) => {
	const clock = jest.spyOn(performance, 'now');
	const { host, server, answer, register } = await open({ times: { renewalMs } });
	register('orders');
	await answer('/webhook/orders');
	clock.mockReturnValue(performance.now() + 60_000);
	let arrived = 0;
	server.on('request', () => arrived++);
	register('orders', async () => {
		await waitFor('the burst', () => arrived === 5 && host.routed === routed, { intervalMs: 5 });
	});
	const burst = await Promise.all(Array.from({ length: 5 }, () => answer('/webhook/orders')));
	clock.mockRestore();
	expect(burst.filter((reply) => reply === '202 ahead')).toHaveLength(6 - routed);
});

test('a request that was in the router when its trigger closed vouches for nothing', async () => {
	const { fastPath, host, answer, register } = await open();
	const close = fastPath.publish({ path: 'orders', methods: ['POST'] });
	register('orders', close);
	expect(await answer('/webhook/orders')).toBe('202 router');
	host.webhooks.clear();
	expect(await answer('/webhook/orders')).toBe('503 not_served');
});

test('a body that stalls is cut off', async () => {
	const { fastPath, port } = await open({ limits: { requestMs: 200 } });
	publish(fastPath, routeTo('orders'));
	const socket = connect(port, '127.0.0.1');
	socket.write('POST /webhook/orders HTTP/1.1\r\nhost: h\r\ncontent-length: 9\r\n\r\nhalf');
	expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
});

describe('says why it stays off, and leaves every request to n8n', () => {
	const saysOff = (why: string) =>
		expect(lines).toEqual([expect.stringMatching(`stays off, because .*${why}`)]);

	test('where webhooks are not under the prefix', async () => {
		const { fastPath, host, answer } = await open();
		host.prefix = '/elsewhere/';
		publish(fastPath, routeTo('orders'));
		expect(await answer('/webhook/orders')).toBe('200 editor');
		saysOff('200 for OPTIONS');
	});

	test('where the server has several listeners', async () => {
		const { server, router, answer } = await open();
		server.on('request', () => {});
		expect(await answer('/webhook/orders')).toBe(NOT_FOUND);
		expect(server.listeners('request')[0]).toBe(router);
		saysOff('one router');
	});

	test('where n8n is on another port', async () => {
		const port = await freePort();
		const { server, router, answer, register } = await open({ port });
		register('orders');
		expect(await answer('/webhook/orders')).toBe('202 router');
		expect(await answer('/webhook/orders')).toBe('202 router');
		expect(server.listeners('request')).toEqual([router]);
		saysOff(`port ${port}`);
	});
});

test("reads n8n's settings as n8n does", async () => {
	const file = join(temporaryDirectory(), 'prefix');
	writeFileSync(file, 'api/hooks\n');
	const env = { SIGNED_WEBHOOK_FAST_PATH: ' "True"', N8N_ENDPOINT_HEALTH: "'up'" };
	const { host, answer } = await open({}, { ...env, N8N_ENDPOINT_WEBHOOK_FILE: file });
	Object.assign(host, { isReady: false, prefix: '/api/hooks/', health: '/up' });
	expect(await answer('/api/hooks/orders')).toBe('503 not_served');
	expect(await answer('/webhook/orders')).toBe('200 starting up');
});

test('is off unless asked for, and says so of a value that means neither', () => {
	for (const value of [undefined, '', 'false', '0'])
		expect(openFastPath({ SIGNED_WEBHOOK_FAST_PATH: value }, logger)).toBeNull();
	expect(lines).toEqual([]);
	expect(openFastPath({ SIGNED_WEBHOOK_FAST_PATH: 'ture' }, logger)).toBeNull();
	expect(lines).toEqual([expect.stringContaining('"SIGNED_WEBHOOK_FAST_PATH" cannot be "ture"')]);
});
