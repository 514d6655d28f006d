import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/base/time';
import { subscriptionFor } from '../../lib/upstream/eventTypes';
import { PROBE_HEADER } from '../../lib/http/probe';
import { answerProbe, probe } from '../../lib/upstream/probe';
import { noteArrival } from '../../lib/upstream/reach';
import { looksPrivate } from '../../lib/upstream/urls';
import type { Fake } from './fakes/frame';
import { fakeGitHub } from './fakes/github';
import { fakeGitLab } from './fakes/gitlab';
import { fakePayPal } from './fakes/paypal';
import { fakeStripe } from './fakes/stripe';
import { fakeTelegram } from './fakes/telegram';
import { fakeWooCommerce } from './fakes/woocommerce';
import {
	BASE_URL,
	COPY_URL,
	NEIGHBOUR,
	REMOVED_MS,
	worldOf,
	type Trigger,
	type World,
} from './rig';

/** The seconds between the calls that it makes in this time. */
async function waitsOf({ served }: World, trigger: Trigger, forMs: number): Promise<number[]> {
	const waits: number[] = [];
	for (let passedMs = 0, sinceMs = 0; passedMs < forMs; passedMs += 10 * SECOND_MS) {
		const calls = served.requests.length;
		await trigger.wait(10 * SECOND_MS);
		sinceMs += 10 * SECOND_MS;
		if (served.requests.length === calls) continue;
		waits.push(sinceMs / SECOND_MS);
		sinceMs = 0;
	}
	return waits;
}

describe('when the provider is away', () => {
	it('tries again with growing waits, tells after two minutes, and takes that back', async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger();
		world.served.interfere(() => ({ status: 503 }));
		expect(await trigger.publish()).toMatchObject({ isRefusal: false });
		expect([await waitsOf(world, trigger, MINUTE_MS), trigger.trouble()]).toEqual([[10, 30], null]);
		expect((await waitsOf(world, trigger, 4 * HOUR_MS)).slice(1)).toEqual([
			270, 810, 2430, 3600, 3600, 3600,
		]);
		expect(trigger.trouble()).toMatch(/cannot be set up: GitHub answered 503/);

		world.served.interfere();
		await trigger.wait(HOUR_MS);
		expect([await trigger.answersTo(), trigger.trouble()]).toEqual([[200], null]);
	});

	it('waits for as long as a 429 asks', async () => {
		const world = await worldOf(fakeStripe());
		const trigger = world.trigger();
		world.served.interfere(() => ({ status: 429, headers: { 'retry-after': '120' } }));
		await trigger.publish();
		expect(await waitsOf(world, trigger, 5 * MINUTE_MS)).toEqual([120, 120]);
	});

	it('gives up on a call that hangs, goes on verifying, and tells only after three hours', async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger();
		await trigger.publish();
		world.timeoutMs = 20;
		world.served.interfere(() => 'hang');
		await trigger.wait(HOUR_MS);
		await trigger.wait(2 * HOUR_MS);
		expect([await trigger.answersTo(), trigger.trouble()]).toEqual([[200], null]);
		await trigger.wait(HOUR_MS);
		expect(trigger.trouble()).toMatch(/cannot be checked: GitHub did not answer in time/);
	});

	it('removes the second hook, where a call that had no reply lands after its repeat', async () => {
		const world = await worldOf(fakeGitLab());
		const trigger = world.trigger();
		world.served.interfere(({ method }) => (method === 'POST' ? { status: 504 } : undefined));
		await trigger.publish();
		const [late] = world.served.writes();
		world.served.interfere();
		await trigger.wait(10 * SECOND_MS);
		await world.fake.answer(late);
		expect(await trigger.ownHooks()).toHaveLength(2);
		await trigger.wait(MINUTE_MS);
		expect([await trigger.answersTo(), trigger.trouble()]).toEqual([[200], null]);
	});

	it.each([
		['a page of HTML', { status: 200 }],
		['a redirect', { status: 301, headers: { location: 'http://127.0.0.1:1/' } }],
	])('takes %s for no list of hooks', async (_, reply) => {
		const world = await worldOf(fakeGitHub());
		world.served.interfere(() => reply);
		expect(await world.trigger().publish()).toMatchObject({ isRefusal: true });
		expect(world.served.requests.map(({ method }) => method)).toEqual(['GET']);
	});
});

describe('secrets', () => {
	it('answers 503, not 401, from before the provider chooses a secret until that is stored', async () => {
		const world = await worldOf(fakeStripe());
		const trigger = world.trigger();
		await trigger.publish();
		const [{ key: former }] = await world.fake.receivers(world.fake.types[0]);
		await world.fake.deleteHook((await trigger.ownHooks())[0].id);
		const during: number[] = [];
		world.served.interfere(async ({ method }) => {
			if (method === 'POST')
				during.push(await trigger.statusFor({ secret: 'new' }), await trigger.statusFor(former));
			return undefined;
		});
		await trigger.wait(HOUR_MS);
		expect([during, await trigger.statusFor({ secret: 'new' })]).toEqual([[503, 200], 401]);
	});

	it('stores nothing in clear, and hides the secret in what the provider says', async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger();
		world.served.interfere(({ method, text }) =>
			method === 'POST' ? { status: 400, json: { message: `Bad\n${text}` } } : undefined,
		);
		const problem = await trigger.publish();
		const { secret } = JSON.parse(world.served.writes()[0].text).config;
		expect(secret).toMatch(/^[\da-f]{64}$/);
		expect(problem?.text).toMatch(/answered 400: "Bad \{.*"secret":"…"/);
		const stored = (await world.store.listHooks('')).map(({ text }) => text + atob(text));
		expect(stored.join() + JSON.stringify(trigger.outcomes)).not.toContain(secret);
		expect(stored.join()).not.toContain(trigger.url());
	});

	it("does not take one trigger's record for another's", async () => {
		const world = await worldOf(fakeGitHub(), await (await worldOf(fakeGitHub())).backUp());
		const known = (await world.store.listHooks('')).map(({ key }) => key);
		const [one, other] = [world.trigger(), world.trigger({ path: 'other' })];
		await one.publish();
		await other.publish();
		const [first, second] = (await world.store.listHooks('')).filter(
			({ key }) => !known.includes(key),
		);
		await world.store.replaceHook(second.key, { text: first.text, replaces: second.text });
		expect(await one.records.readAll()).toHaveLength(1);
	});

	it('stops renewing a secret when two new ones have not ended the 401s', async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger();
		await trigger.publish();
		for (let hour = 0; hour < 4; hour++) {
			world.fake.account.emit('issues', world.nowMs + 30 * MINUTE_MS, 401);
			await trigger.wait(HOUR_MS);
		}
		expect(world.served.writes()).toHaveLength(3);
		expect(trigger.trouble()).toMatch(/its requests get 401/);
	});

	it('follows the adopted credential, and keeps its secret when the editor attaches another', async () => {
		const world = await worldOf(fakeGitHub());
		const manual = await world.fake.addHook(`${BASE_URL}/in`, 'issues');
		const trigger = world.trigger({ manual });
		await trigger.publish();
		world.fake.account.hooks[0].secret = 'rotated by hand';
		trigger.settings.manual = { secret: 'rotated by hand' };
		expect([await trigger.answersTo(), await trigger.statusFor(manual)]).toEqual([[200], 401]);
		await trigger.wait(HOUR_MS);
		await trigger.publish({
			manual: { secret: 'of another trigger' },
			manualId: 'other',
			types: ['push'],
		});
		expect(await trigger.answersTo('push')).toEqual([200]);
		expect(world.fake.account.hooks).toMatchObject([{ secret: 'rotated by hand' }]);
	});

	it('stops taking the manual secret once it has a hook of its own, which would double each event', async () => {
		const world = await worldOf(fakeGitHub());
		const manual = await world.fake.addHook('https://alias.example.com/webhook/in', 'issues');
		const trigger = world.trigger({ manual });
		world.served.interfere(({ method }) => (method === 'POST' ? { status: 500 } : undefined));
		await trigger.publish();
		expect(await trigger.statusFor(manual)).toBe(200);
		world.served.interfere();
		await trigger.wait(MINUTE_MS);
		expect([await trigger.answersTo(), await trigger.statusFor(manual)]).toEqual([[200], 401]);
	});
});

describe('where in doubt', () => {
	it('makes no call until n8n has let the workflow use the credential', async () => {
		const world = await worldOf(fakeStripe());
		world.isPermitted = false;
		const trigger = world.trigger();
		await trigger.publish();
		await trigger.unpublish();
		await trigger.wait(REMOVED_MS);
		expect(world.served.requests).toEqual([]);
	});

	it('only tells while Repair Webhook is off, until a user publishes', async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger({ mayRepair: false });
		await trigger.publish();
		await world.fake.disableHook!((await trigger.ownHooks())[0].id);
		await trigger.wait(HOUR_MS);
		expect(trigger.trouble()).toMatch(/was disabled, and "Repair Webhook" is off/);
		await world.fake.deleteHook((await trigger.ownHooks())[0].id);
		await trigger.restart();
		expect(trigger.trouble()).toMatch(/was deleted, and "Repair Webhook" is off/);
		expect(world.served.writes()).toHaveLength(1);
		await trigger.publish();
		expect([await trigger.answersTo(), trigger.trouble()]).toEqual([[200], null]);
	});

	it('tells at once of a hook that it cannot repair', async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger();
		await trigger.publish();
		await world.fake.deleteHook((await trigger.ownHooks())[0].id);
		world.served.interfere(({ method }) => (method === 'POST' ? { status: 403 } : undefined));
		await trigger.wait(HOUR_MS);
		expect(trigger.trouble()).toMatch(/was deleted, and cannot be repaired: GitHub answered 403/);
	});

	it('leaves a hook that was given another URL, also after unpublishing', async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger();
		await trigger.publish();
		world.fake.account.hooks[0].url = NEIGHBOUR;
		await trigger.wait(HOUR_MS);
		expect(trigger.trouble()).toMatch(/has been given another URL/);
		await trigger.publish();
		expect(await trigger.answersTo()).toEqual([200]);
		await trigger.unpublish();
		await trigger.wait(REMOVED_MS);
		expect(await world.fake.hooks()).toMatchObject([{ url: NEIGHBOUR }]);
	});

	it("tells of a second hook with its URL, and of a failure in the provider's log", async () => {
		const world = await worldOf(fakeGitLab());
		const trigger = world.trigger();
		await trigger.publish();
		world.fake.account.emit(world.fake.types[0], world.nowMs + MINUTE_MS, 502);
		await world.fake.addHook(`${trigger.url()}/`, world.fake.types[0]);
		await trigger.wait(HOUR_MS);
		await trigger.wait(HOUR_MS);
		expect(trigger.trouble()).toMatch(/More than one webhook/);
		expect(trigger.news()).toEqual([expect.stringMatching(/got the status 502/)]);
		expect(world.served.writes()).toHaveLength(1);
	});

	it('adds to a hook made by hand only what Event Types names', async () => {
		const world = await worldOf(fakeGitHub());
		const manual = await world.fake.addHook(`${BASE_URL}/in`, 'issues');
		await world.trigger({ manual, types: [] }).publish();
		const wildcard = await world.fake.addHook(`${BASE_URL}/wildcard`, 'issues');
		await world.trigger({ manual: wildcard, path: 'wildcard', types: ['issue*'] }).publish();
		expect(world.served.writes()).toEqual([]);

		const other = await world.fake.addHook(`${BASE_URL}/other`, 'issues');
		await world.trigger({ manual: other, path: 'other', types: ['push'] }).publish();
		expect(world.fake.account.hooks[2]).toMatchObject({ types: ['issues', 'push'], ...other });
	});

	it('leaves the hook to whatever has taken its URL, and hands it to a trigger that replaces its own', async () => {
		const world = await worldOf(fakeStripe());
		const [first, second] = [world.trigger(), world.trigger()];
		await first.publish();
		await first.unpublish();
		world.isReachable = false;
		expect(await second.publish()).toBeNull();
		await first.wait(REMOVED_MS);
		expect([await second.answersTo(), world.served.writes().length]).toEqual([[200], 1]);

		await first.publish({ path: 'elsewhere' });
		expect([await first.answersTo(), await second.answersTo()]).toEqual([[200], [200]]);
		await second.unpublish();
		await second.wait(REMOVED_MS);
		expect(await world.fake.hooks()).toMatchObject([{ url: first.url() }]);
	});

	it("knows a restored copy without its store, and one that has production's Public URL", async () => {
		const world = await worldOf(fakeGitHub());
		const empty = await world.backUp();
		const trigger = world.trigger({ publicUrl: 'https://hooks.example.com/in' });
		await trigger.publish();
		const where = { workflowId: trigger.workflowId, baseUrl: COPY_URL };
		const bare = world.trigger({}, { ...where, store: empty, publishedBaseUrl: BASE_URL });
		await bare.restart();
		expect(bare.trouble()).toMatch(/restored copy/);

		world.isReachable = false;
		const copy = world.trigger(trigger.settings, { ...where, store: await world.backUp() });
		await copy.publish({ types: ['push'] });
		await copy.unpublish();
		await copy.wait(REMOVED_MS);
		expect([await trigger.answersTo(), world.served.writes().length]).toEqual([[200], 1]);
	});

	describe("with production's address", () => {
		async function restored({ hasStore = true, sharesStore = false } = {}) {
			const world = await worldOf(fakeGitHub());
			const empty = await world.backUp();
			const production = world.trigger();
			await production.publish();
			const store = sharesStore ? world.store : hasStore ? await world.backUp() : empty;
			const { workflowId } = production;
			const copy = world.trigger({}, { workflowId, store, publishedBaseUrl: BASE_URL });
			return { world, production, copy, calls: world.served.requests.length };
		}

		it.each([true, false])(
			'makes no call, whatever is done there (store: %s)',
			async (hasStore) => {
				const { world, production, copy, calls } = await restored({ hasStore });
				await copy.restart();
				expect(copy.trouble()).toMatch(/^Another n8n answers at the URL/);
				expect((await copy.publish({ types: ['push'] }))?.text).toMatch(/restored copy/);

				// Production is away for a while.
				world.isReachable = false;
				await copy.wait(HOUR_MS);
				await copy.restart();
				expect(copy.trouble()).toMatch(/restored copy/);
				await copy.unpublish();
				await copy.wait(REMOVED_MS);
				expect(world.served.requests).toHaveLength(calls);
				world.isReachable = true;
				await production.wait(HOUR_MS);
				expect([production.trouble(), await production.answersTo()]).toEqual([null, [200]]);
			},
		);

		it('does not move the hook to another path', async () => {
			const { world, copy, calls } = await restored();
			await copy.publish({ path: 'other' });
			expect(world.served.requests).toHaveLength(calls);
		});

		it('does not remove the hook, even with the same store', async () => {
			const { production, copy } = await restored({ sharesStore: true });
			await copy.unpublish();
			await copy.wait(REMOVED_MS);
			expect(await production.ownHooks()).toHaveLength(1);
		});

		it.each(['its probe', "the provider's request"])('takes over after %s', async (proof) => {
			const { world, copy } = await restored();
			await copy.restart();
			world.leadsTo.set(copy.url(), copy.records.prober);
			world.isReachable = proof === 'its probe';
			const readRecord = async () => (await copy.records.read()).own!;
			const listener = { scheme: world.fake.provider.scheme, records: copy.records, readRecord };
			const [{ headers }] = world.fake.account.emit('issues');
			if (!world.isReachable) await noteArrival(listener, { ...headers, host: 'n8n.example.com' });
			await copy.wait(MINUTE_MS);
			expect([copy.trouble(), await copy.answersTo()]).toEqual([null, [200]]);
		});

		it('is not what another process with the same store is taken for', async () => {
			const { copy } = await restored({ sharesStore: true });
			expect(await copy.restart()).toBeNull();
		});

		it('answers no question of a stranger, or for another trigger', async () => {
			const { production, world } = await restored();
			const { prober } = production.records;
			const askedBy = (asker: typeof prober) =>
				probe(
					asker,
					async ({ headers }) => {
						const reply = await answerProbe(prober, headers[PROBE_HEADER]);
						return { status: 200, headers: {}, text: String(reply?.body ?? headers[PROBE_HEADER]) };
					},
					production.url(),
				);
			expect(await askedBy(prober)).toBe('this_n8n');
			expect(await askedBy({ ...prober, sealingKey: Buffer.from('other') })).toBe('nobody');
			expect(await askedBy(world.trigger().records.prober)).toBe('nobody');
			for (const question of ['', '.', 'a.b', `a.${'é'.repeat(64)}`])
				expect(await answerProbe(prober, question)).toBeNull();
		});
	});

	it("does not carry out production's pending removal in a copy that shares its store", async () => {
		const world = await worldOf(fakeGitHub());
		const trigger = world.trigger();
		await trigger.publish();
		await trigger.unpublish();
		await world.trigger({}, { workflowId: trigger.workflowId, baseUrl: COPY_URL }).wait(DAY_MS);
		expect(await trigger.ownHooks()).toHaveLength(1);
	});
});

describe('a provider with one hook', () => {
	it('refuses a second trigger, names the URL, and changes hands only when a user asks', async () => {
		const world = await worldOf(fakeTelegram());
		const [first, second] = [
			world.trigger({ mayReplace: true }),
			world.trigger({ path: 'second' }),
		];
		await first.publish();
		const text = expect.stringContaining(`sends these events to ${first.url()}`);
		expect(await second.publish()).toMatchObject({ isRefusal: true, text });
		await second.unpublish();
		await second.wait(REMOVED_MS);
		expect(await first.answersTo()).toEqual([200]);

		await second.publish({ mayReplace: true });
		await first.wait(HOUR_MS);
		await first.restart();
		expect(first.trouble()).toContain(second.url());
		await first.unpublish();
		await first.wait(REMOVED_MS);
		expect([await second.answersTo(), world.served.writes().length]).toEqual([[200], 2]);
	});

	it('lets an n8n that has moved take the hook, once Replace Webhook has been turned on there', async () => {
		const world = await worldOf(fakeTelegram());
		const trigger = world.trigger({ mayReplace: true });
		await trigger.publish();
		const moved = world.trigger(trigger.settings, {
			workflowId: trigger.workflowId,
			baseUrl: COPY_URL,
		});
		expect((await moved.publish())?.text).toMatch(/restored or moved from/);
		await moved.publish({ mayReplace: false });
		expect(await moved.publish({ mayReplace: true })).toBeNull();
		expect(await moved.answersTo()).toEqual([200]);
	});
});

it('keeps a hook for each topic, and mends only the one that has gone', async () => {
	const world = await worldOf(fakeWooCommerce());
	const trigger = world.trigger({ types: ['order.created', 'product.*', '!product.deleted'] });
	await trigger.publish();
	const { hooks } = world.fake.account;
	const topics = () => hooks.flatMap(({ types }) => types).sort();
	const before = topics();
	expect(before).toEqual(expect.arrayContaining(['order.created', 'product.updated']));
	expect(before).not.toContain('product.deleted');
	await world.fake.deleteHook(hooks[1].id);
	await trigger.wait(HOUR_MS);
	expect([topics(), world.served.writes().length]).toEqual([before, before.length + 1]);
	expect(new Set(hooks.map(({ secret }) => secret)).size).toBe(1);
	await trigger.publish({ types: ['order.created'] });
	expect(topics()).toEqual(['order.created']);
});

it("takes as proof only a request in the provider's form that came by its URL", async () => {
	const world = await worldOf(fakeGitHub());
	const trigger = world.trigger();
	await world.fake.addHook(trigger.url(), 'issues');
	world.isReachable = false;
	await trigger.publish();
	const readRecord = async () => (await trigger.records.read()).own!;
	const listener = { scheme: world.fake.provider.scheme, records: trigger.records, readRecord };
	const [{ headers }] = world.fake.account.emit('issues');
	await noteArrival(listener, { host: 'n8n.example.com' });
	await noteArrival(listener, { ...headers, host: 'localhost:5678' });
	await trigger.wait(0);
	expect(await trigger.answersTo()).toEqual([503]);
	await noteArrival(listener, {
		...headers,
		host: 'n8n:5678',
		'x-forwarded-host': 'n8n.example.com',
	});
	await trigger.wait(0);
	expect(await trigger.answersTo()).toEqual([200]);
	expect(trigger.news()).toEqual([expect.stringMatching(/did not know, and has been given a new/)]);
});

it.each([
	[
		['Issues > opened', 'issues.closed', 'push', 'ping'],
		['issues', 'push'],
	],
	[['!push'], ['*']],
	[['pull_request*', 'push'], ['*']],
	[
		['issues push', 'issues', 'push'],
		['issues', 'push'],
	],
])('subscribes to what %j needs', async (patterns, names) => {
	const { fake, served } = await worldOf(fakeGitHub());
	const api = served.apiFor(fake.credential);
	expect((await subscriptionFor(fake.provider, api, patterns)).names).toEqual(names);
});

it('names a mistyped type, whether its list or the provider turns that down', async () => {
	const publish = async (fake: Fake) =>
		(await worldOf(fake)).trigger({ types: ['mesage'] }).publish();
	expect(await publish(fakeGitLab())).toMatchObject({
		isRefusal: true,
		text: expect.stringMatching(/"mesage" is not a type/),
	});
	expect((await publish(fakeTelegram()))?.text).toMatch(
		/did not take these event types: mesage\. Check their spelling/,
	);
});

it('refuses a target that leaves its path', async () => {
	const world = await worldOf(fakeTelegram());
	const calls = world.served.requests.length;
	const api = world.served.apiFor(world.fake.credential);
	await expect(api.call('GET', '/repos/../../user/keys')).rejects.toThrow(
		'nothing under such a name',
	);
	expect(world.served.requests).toHaveLength(calls);
});

it('knows a private address by its spelling', () => {
	const hosts = [
		'localhost:5678',
		'n8n',
		'192.168.1.4',
		'[::1]',
		'n8n.local',
		'203.0.113.7',
		'n8n.example.com',
	];
	expect(hosts.filter((host) => !looksPrivate(`http://${host}/webhook/in`))).toEqual(
		hosts.slice(-2),
	);
});

it('signs in again for both of two calls that an expired token fails at once', async () => {
	const { fake, served } = await worldOf(fakePayPal());
	const signIns = new Map();
	const list = () => fake.provider.list(served.apiFor(fake.credential, { signIns }), '');
	await list();
	let refusals = 0;
	served.interfere(({ path }) =>
		!path.endsWith('/token') && ++refusals <= 2 ? { status: 401 } : undefined,
	);
	expect(await Promise.all([list(), list()])).toEqual([[], []]);
});
