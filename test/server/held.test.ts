import { once } from 'node:events';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

import { HeldRoom } from '../../lib/server/heldRoom';
import { PathFile } from '../../lib/server/pathFile';
import type { Endpoint } from '../../lib/receive/endpoint';
import { flushRefused } from '../../lib/receive/kept/keep';
import { recheckRefused } from '../../lib/receive/kept/recheck';
import { CredentialUnreadable } from '../../lib/secrets/secrets';
import { readSecrets } from '../../lib/secrets/secrets';
import { StoreError, type Store } from '../../lib/store/contract';
import { createStore } from '../../lib/store/open';
import { from, SECRET, testEndpoint } from '../support/endpoint';
import { send } from '../support/n8n/http';
import { slackForm, slackMention } from '../support/n8n/slackApp';
import { waitFor } from '../support/n8n/wait';
import { startRedis } from '../support/servers';
import { temporaryDirectory, temporaryStore } from '../support/stores';
import { json, lines, NOT_FOUND, open, routeOf } from './rig';

const store = temporaryStore();
afterAll(() => store.close());
afterEach(() => jest.restoreAllMocks());

const URL = '/webhook/orders';
const push = (id?: string, secret = SECRET) =>
	from.github(JSON.stringify({ id }), { secret, headers: { 'x-github-delivery': id } });
const quickly = { intervalMs: 5 };

type Options = NonNullable<Parameters<typeof testEndpoint>[2]>;

/** A trigger whose store can be out of reach. */
function trigger(scheme = 'github', options: Options = {}, on: Store = store) {
	const reach = { isAway: false };
	const openStore: Endpoint['openStore'] = async () => {
		if (reach.isAway) throw new StoreError('The store is away', '');
		return on;
	};
	const made = testEndpoint(on, scheme, { clock: () => Date.now(), openStore, ...options });
	return {
		...made,
		reach,
		route: routeOf(made.endpoint),
		ids: async () => (await made.stored()).map((item) => item.json.event.id),
		kept: async () => {
			await flushRefused(made.endpoint);
			return (await on.list(made.endpoint.inbox.name, { states: ['refused'], limit: 9 })).events;
		},
		gaps: () => made.outcomes.flatMap((each) => (each.kind === 'incident' ? each.cause : [])),
	};
}

async function n8n(options: Parameters<typeof open>[0] = {}) {
	const rig = await open({ ...options, holdLimits: { retryMs: 10, ...options.holdLimits } });
	const { holding } = rig.waysIn;
	const emptied = async () => {
		await waitFor('no request to be held', () => holding.size === 0, quickly);
		await holding.retry();
	};
	return { ...rig, holding, emptied };
}

async function starting(options?: Parameters<typeof open>[0]) {
	const rig = await n8n(options);
	rig.host.isReady = false;
	return rig;
}

describe('a request that comes while n8n starts', () => {
	test("on a webhook processor is stored with no further request, and no other workflow's is run", async () => {
		const asked: string[] = [];
		const isOurs = async ({ segments: [path] }) => (asked.push(path), path === 'orders');
		const { host, answer, register, stock, holding } = await starting({ fastPath: { isOurs } });
		const { route, ids } = trigger();
		register('orders', undefined, route);
		stock('another');
		for (const url of ['/webhook/another', URL])
			expect(await answer(url, push('a'))).toMatch(/^503/);
		host.isReady = true;
		await waitFor('it to be stored', () => holding.size === 1, quickly);
		expect([await ids(), host.routed, asked]).toEqual([['a'], 1, ['another', 'orders']]);
	});

	test('counts as held for its own trigger, for as long as its store is away', async () => {
		const { waysIn, host, answer, holding, emptied } = await starting();
		const { route, reach } = trigger();
		reach.isAway = true;
		await answer(URL, push('a'));
		host.isReady = true;
		waysIn.publish(route);
		await holding.retry();
		expect([holding.has('ours', 'orders'), holding.has('ours', 'other')]).toEqual([true, false]);
		reach.isAway = false;
		await emptied();
		expect(holding.has('ours', 'orders')).toBe(false);
	});

	test("is stored once its trigger opens, and the sender's retry is a duplicate", async () => {
		const { waysIn, host, answer, emptied } = await starting();
		const { route, ids, outcomes } = trigger();
		const zipped = push('zipped');
		const headers = { ...zipped.headers, 'content-encoding': 'gzip' };
		expect(await answer(URL, push('first'))).toBe('503 not_served');
		await answer(URL, { headers, body: gzipSync(zipped.body) });
		host.isReady = true;
		waysIn.publish(route);
		await emptied();
		expect(await ids()).toEqual(['first', 'zipped']);
		expect(outcomes[0]).toMatchObject({
			kind: 'accepted',
			status: 503,
			recoveredAtMs: expect.any(Number),
		});
		expect([await answer(URL, push('first')), host.routed]).toEqual(['200 duplicate', 0]);
	});

	test('is held though its sender hung up before n8n had time to read it', async () => {
		const { waysIn, port, holding, emptied } = await starting();
		const { route, ids } = trigger();
		const { headers, body } = push('impatient');
		const lines = Object.entries({ ...headers, host: 'h', 'content-length': body.length });
		const head = lines.map((pair) => pair.join(': ')).join('\r\n');
		connect(port, '127.0.0.1').resume().end(`POST ${URL} HTTP/1.1\r\n${head}\r\n\r\n${body}`);
		await waitFor('it to be held', () => holding.size, quickly);
		waysIn.publish(route);
		await emptied();
		expect(await ids()).toEqual(['impatient']);
	});

	test('is as fresh as it was when it came', async () => {
		const { waysIn, answer, emptied } = await starting();
		const { route, ids } = trigger('tgwitness');
		await answer(URL, from.tgwitness('{"event_id":"fresh"}', { atMs: Date.now() }));
		await answer(URL, from.tgwitness('{"event_id":"stale"}', { atMs: Date.now() - 600_000 }));
		jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 600_000);
		waysIn.publish(route);
		await emptied();
		expect(await ids()).toEqual(['fresh']);
	});

	test('is verified like any other, and kept if the secret is wrong', async () => {
		const { waysIn, answer, emptied } = await starting();
		const { route, ids, kept, gaps } = trigger('github', { settings: { keepRefused: true } });
		const walled = trigger('github', { settings: { allowedIps: '203.0.113.7' } });
		await answer(URL, push('forged', 'a guess'));
		await answer('/webhook/walled', push('outsider'));
		waysIn.publish(route);
		waysIn.publish(routeOf(walled.endpoint, 'walled'));
		await emptied();
		expect([await ids(), await walled.ids(), gaps()]).toEqual([[], [], []]);
		expect(await kept()).toHaveLength(1);
	});

	test("is let go if it is another workflow's, a Direct one, of Direct Types, or a handshake", async () => {
		const { waysIn, host, answer, stock, emptied } = await starting();
		const [direct, later] = [trigger(), trigger()];
		const slack = trigger('slack', { settings: { directTypes: '/*' } });
		await answer('/webhook/direct', push('direct'));
		await answer('/webhook/stock', push('stock'));
		await answer(URL, slackForm({ command: '/deploy' }, SECRET));
		await answer(URL, slackForm({ ssl_check: '1' }, SECRET));
		await answer(URL, slackMention('Ev1', SECRET));
		host.isReady = true;
		stock('stock');
		expect(await answer('/webhook/stock')).toBe('200 stock');
		waysIn.publish({ ...routeOf(direct.endpoint, 'direct'), answer: undefined, inbox: undefined });
		waysIn.publish(routeOf(later.endpoint, 'stock'));
		waysIn.publish({ ...slack.route, answer: undefined });
		await emptied();
		expect([await direct.ids(), await later.ids(), await slack.ids()]).toEqual([[], [], ['Ev1']]);
		expect([await slack.kept(), slack.gaps(), host.routed]).toEqual([[], [], 1]);
	});

	test('waits for as long as n8n has not given the path to the trigger', async () => {
		const { waysIn, holding, answer, emptied } = await starting();
		const { route, ids } = trigger();
		const registered: { url?: string } = {};
		await answer(URL, push('early'));
		waysIn.publish({ ...route, url: () => registered.url });
		await holding.retry();
		expect(await ids()).toEqual([]);
		registered.url = route.url();
		await emptied();
		expect(await ids()).toEqual(['early']);
	});

	test('is handed over on a webhook processor when the router next shows the trigger', async () => {
		const { host, answer, register, emptied } = await starting();
		const { route, ids } = trigger();
		await answer(URL, push('early'));
		host.isReady = true;
		register('orders', undefined, route);
		await answer(URL);
		await emptied();
		expect(await ids()).toEqual(['early']);
	});

	test('is held at the intake port too, as is one that meets a republish there', async () => {
		const { waysIn, emptied } = await n8n({ intake: { port: 0, host: '127.0.0.1' } });
		const { http } = waysIn.intake!;
		if (!http.listening) await once(http, 'listening');
		const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/intake/id/north`;
		const { endpoint, stored } = trigger();
		for (const id of ['start', 'republish']) {
			expect((await send(url, push(id))).status).toBe(503);
			const close = waysIn.publish(routeOf(endpoint, 'id/:shop'));
			await emptied();
			await close();
		}
		expect(
			(await stored()).map(({ json }) => [json.event.id, json.params, json.webhookUrl]),
		).toEqual([
			['start', { shop: 'north' }, url],
			['republish', { shop: 'north' }, url],
		]);
	});

	test("at a path of the last start gets no 404, and strangers' paths do not push it out", async () => {
		const file = join(temporaryDirectory(), 'paths.json');
		const { route, ids, gaps } = trigger();
		(await n8n({ pathFile: new PathFile(file, 1) })).waysIn.publish(route);
		await waitFor('the file', () => new PathFile(file).read().length, quickly);

		const { waysIn, host, holding, answer } = await starting({
			pathFile: new PathFile(file),
			holdLimits: { requests: 4 },
		});
		for (const path of 'abcd') await answer(`/webhook/${path}`, push('stranger'));
		for (const id of ['one', 'two']) await answer(URL, push(id));
		for (const path of 'efgh') await answer(`/webhook/${path}`, push('stranger'));
		host.isReady = true;
		expect(await answer(URL, push('three'))).toBe('503 not_served');
		expect(await answer('/webhook/a')).toBe(NOT_FOUND);
		waysIn.publish(route);
		await waitFor("only a stranger's to be left", () => holding.size === 1, quickly);
		expect([await ids(), gaps()]).toEqual([['one', 'two', 'three'], []]);
	});
});

test.each([
	['chatwoot', 500, '5'],
	['qstash', 503, undefined],
])(
	'%s is told to try again in its own way before its trigger has started',
	async (id, ...expected) => {
		const file = join(temporaryDirectory(), 'paths.json');
		const replyOf = async ({ port }: { port: number }) => {
			const { status, headers } = await send(`http://127.0.0.1:${port}${URL}`, { body: '{}' });
			return [status, headers['retry-after']];
		};
		const running = await n8n({ pathFile: new PathFile(file, 1) });
		await running.waysIn.publish(trigger(id).route)();
		expect(await replyOf(running)).toEqual(expected);
		await waitFor('the file', () => new PathFile(file).read().length, quickly);
		expect(await replyOf(await starting({ pathFile: new PathFile(file) }))).toEqual(expected);
	},
);

describe('a request that gets 503 from a running n8n is stored when the cause has passed', () => {
	test('a republish', async () => {
		const { waysIn, holding, answer, emptied } = await n8n();
		const { route, ids } = trigger();
		await waysIn.publish(route)();
		expect(await answer(URL, push('between'))).toBe('503 not_served');
		await holding.retry();
		expect(await ids()).toEqual([]);
		waysIn.publish(route);
		await emptied();
		expect(await ids()).toEqual(['between']);
	});

	test('a full inbox, whose refusal is counted once', async () => {
		const { waysIn, holding, answer, emptied } = await n8n();
		const { route, ids, endpoint, outcomes } = trigger('github', { settings: { maxPending: 1 } });
		waysIn.publish(route);
		await answer(URL, push('first'));
		expect(await answer(URL, push('second'))).toBe('503 inbox_full');
		await holding.retry();
		const { events } = await store.list(endpoint.inbox.name, { limit: 1 });
		await store.delete(endpoint.inbox.name, [events[0].key]);
		await emptied();
		expect(await ids()).toEqual(['second']);
		expect(outcomes.map(({ kind }) => kind)).toEqual(['accepted', 'refused', 'accepted']);
	});

	test('a secret that n8n could not read', async () => {
		const { waysIn, answer, emptied } = await n8n();
		let isLocked = true;
		const secrets = async () => {
			if (isLocked) throw new CredentialUnreadable('Locked', '');
			return readSecrets({ secret: SECRET });
		};
		const { route, ids, kept } = trigger('github', { secrets, settings: { keepRefused: true } });
		waysIn.publish(route);
		expect(await answer(URL, push('locked'))).toBe('503 not_configured');
		isLocked = false;
		await emptied();
		expect([await ids(), await kept()]).toEqual([['locked'], []]);
	});

	test.each([
		['fails', (response: any) => json(response, 500, { code: 0, message: 'SQLITE_BUSY' })],
		['hangs', () => {}],
	])("a webhook processor's router that %s", async (_name, fault) => {
		const times = { validMs: 0, renewAfterMs: 0, waitMs: 20, stuckMs: 50 };
		const { host, answer, register, emptied } = await n8n({ fastPath: { times } });
		const { route, ids } = trigger();
		register('orders', undefined, route);
		await answer(URL);
		host.webhooks.set('orders', { handle: (_request, response) => fault(response) });
		for (const id of ['one', 'two']) expect(await answer(URL, push(id))).toBe('503 not_served');
		await emptied();
		expect(await ids()).toEqual(['one', 'two']);
	});
});

describe('through a frozen store, which carries out the writes that were given up on', () => {
	test('each event is stored once, and a retry with the same nonce is acknowledged', async () => {
		const redis = await startRedis();
		const frozen = createStore(redis.config);
		try {
			const { waysIn, answer, emptied } = await n8n({ holdLimits: { retryMs: 60_000 } });
			const [github, rolchat] = [trigger('github', {}, frozen), trigger('rolchat', {}, frozen)];
			waysIn.publish(github.route);
			waysIn.publish(routeOf(rolchat.endpoint, 'nonce'));
			const chat = (id: string) => from.rolchat(JSON.stringify({ id }), { atMs: Date.now() });
			await Promise.all([answer(URL, push('before')), answer('/webhook/nonce', chat('before'))]);

			redis.freeze();
			const [soon, late] = [chat('soon'), chat('late')];
			const answers = await Promise.all([
				...[push('with-id'), push()].map((each) => answer(URL, each)),
				...[soon, late].map((each) => answer('/webhook/nonce', each)),
			]);
			redis.thaw();
			expect(new Set(answers)).toEqual(new Set(['503 store_unavailable']));
			await waitFor('the late write', async () => (await github.ids().catch(() => [])).length > 1);
			expect(await answer('/webhook/nonce', soon)).toMatch(/^20[02]/);
			await waysIn.holding.retry();
			await emptied();

			expect(await answer('/webhook/nonce', late)).toBe('200 duplicate');
			expect(await answer('/webhook/nonce', late)).toBe('409 nonce_reused');
			expect((await github.ids()).sort()).toEqual(['before', null, 'with-id']);
			expect(await rolchat.ids()).toEqual(['before', 'soon', 'late']);
			expect(github.outcomes.filter(({ kind }) => kind === 'accepted')).toHaveLength(3);
		} finally {
			await frozen.close();
			await redis.stop();
		}
	}, 60_000);
});

test('a nonce that was acknowledged before a restart cannot be used again by way of holding', async () => {
	const { waysIn, answer, emptied } = await starting();
	const { route, ids, outcome } = trigger('rolchat');
	const headers = { 'x-rolchat-nonce': 'once' };
	const chat = (id: string) => from.rolchat(JSON.stringify({ id }), { atMs: Date.now(), headers });
	await outcome(chat('first'));
	await answer(URL, chat('second'));
	waysIn.publish(route);
	await emptied();
	expect(await ids()).toEqual(['first']);
});

test('an event with no ID, from a sender that may retry, is kept and runs only on a recheck by hand', async () => {
	const { waysIn, answer, emptied } = await starting();
	const { route, ids, kept, endpoint } = trigger('tgwitness');
	await answer(URL, from.tgwitness('{}', { atMs: Date.now() }));
	waysIn.publish(route);
	await emptied();
	const [record] = await kept();
	expect([await recheckRefused(endpoint, record, false), await ids()]).toEqual([
		'needs_person',
		[],
	]);
	expect([await recheckRefused(endpoint, record, true), await ids()]).toEqual(['taken', [null]]);
});

describe('what is dropped is a gap', () => {
	test('past the bound on requests, where the path that has most gives way', async () => {
		const { waysIn, answer, emptied } = await n8n({ holdLimits: { requests: 3 } });
		const [busy, quiet] = [trigger(), trigger()];
		waysIn.publish(busy.route);
		waysIn.publish(routeOf(quiet.endpoint, 'quiet'));
		busy.reach.isAway = quiet.reach.isAway = true;
		for (const id of 'abc') await answer(URL, push(id));
		await answer('/webhook/quiet', push('q'));
		busy.reach.isAway = quiet.reach.isAway = false;
		await emptied();
		expect([(await busy.ids()).sort(), busy.gaps()]).toEqual([['a', 'b'], ['held_full']]);
		expect([await quiet.ids(), quiet.gaps()]).toEqual([['q'], []]);
	});

	test('past the bound on time, but never a forgery', async () => {
		const { waysIn, answer, emptied } = await n8n({ holdLimits: { holdMs: 50 } });
		const { route, gaps } = trigger();
		await waysIn.publish(route)();
		for (const secret of [SECRET, 'a guess']) await answer(URL, push('late', secret));
		await emptied();
		expect(gaps()).toEqual(['held_expired']);
	});

	test('forgeries give way to verified requests, and alert nobody', async () => {
		const { waysIn, answer, emptied } = await n8n({ holdLimits: { requests: 2 } });
		const { route, ids, gaps } = trigger();
		await waysIn.publish(route)();
		for (const id of 'abc') await answer(URL, push(id, 'a guess'));
		for (const id of 'de') await answer(URL, push(id));
		waysIn.publish(route);
		await emptied();
		expect([await ids(), gaps()]).toEqual([['d', 'e'], []]);
	});

	test.each([
		['is told where the real sender was among them', SECRET, ['held_unverified']],
		['is only logged where all that stayed were forged', 'a guess', []],
	])('a drop before verifying %s', async (_name, secret, expected) => {
		const { waysIn, answer, emptied } = await starting({ holdLimits: { requests: 1 } });
		const { route, gaps } = trigger();
		for (const id of 'ab') await answer(URL, push(id, secret));
		waysIn.publish(route);
		await emptied();
		expect([gaps(), lines]).toEqual([expected, [expect.stringContaining('no room')]]);
	});

	test('past the bound on bytes, the path with most bytes gives way, and invented paths count as one', () => {
		const room = new HeldRoom<{ bytes: number }>({ requests: 5000, bytes: 1000 });
		const real = Array.from({ length: 50 }, () => ({ bytes: 1 }));
		for (const entry of real) room.put(entry, 'unknownPath', 'real');
		for (let index = 0; index < 2000; index++) room.put({ bytes: 1 }, 'unknownPath', `${index}`);
		expect([room.size, real.every((entry) => room.rankOf(entry))]).toEqual([1000, true]);
	});
});

test('while n8n shuts down, a closed trigger goes on storing, and tells of what it still holds', async () => {
	const { waysIn, answer } = await n8n();
	const [well, stuck] = [trigger(), trigger()];
	const closes = [waysIn.publish(well.route), waysIn.publish(routeOf(stuck.endpoint, 'stuck'))];
	stuck.reach.isAway = true;
	await answer('/webhook/stuck', push('stuck'));
	void waysIn.stop();
	await Promise.all(closes.map((close) => close()));
	expect(await answer(URL, push('last'))).toBe('202 accepted');
	expect([well.gaps(), stuck.gaps()]).toEqual([[], ['held_stopped']]);
	stuck.reach.isAway = false;
	await waysIn.holding.retry();
});
