import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

import { NodeHelpers, type INodeType } from 'n8n-workflow';

import { HOUR_MS, MINUTE_MS } from '../../lib/base/time';
import { OWN_CREDENTIAL } from '../../lib/upstream/provider';
import { PROVIDERS } from '../../lib/upstream/providers';
import * as host from '../support/host';
import { hostedTrigger, until, type Plan } from '../support/hostedTrigger';
import { TRIGGER } from '../support/n8n/workflows';
import { startRedis } from '../support/servers';
import type { HostedFake } from '../upstream/fakes/account';
import { serve } from '../upstream/fakes/frame';
import { fakeGitHub } from '../upstream/fakes/github';
import { fakeResend } from '../upstream/fakes/resend';
import { fakeShopify } from '../upstream/fakes/shopify';
import { fakeStripe } from '../upstream/fakes/stripe';
import { fakeTelegram } from '../upstream/fakes/telegram';

type Hosted = ReturnType<typeof hostedTrigger>;

const realNow = Date.now;
let aheadMs = 0;
/** The trigger that n8n's own address leads to. */
let behindUrl: Hosted | undefined;
const cleanUps: (() => Promise<unknown>)[] = [];

const front = createServer(async (request, response) => {
	const sent = { headers: request.headers as Record<string, string>, body: await buffer(request) };
	if (!behindUrl) return void response.writeHead(404).end();
	const { reply } = await behindUrl.request(sent);
	response.writeHead(reply.status).end(reply.text);
});

beforeAll(async () => {
	await once(front.listen(0, '127.0.0.1'), 'listening');
	host.address.url = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;
	Date.now = () => realNow() + aheadMs;
});

afterEach(async () => {
	for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

afterAll(() => {
	Date.now = realNow;
	front.close().closeAllConnections();
});

const node = () => host.loader.nodeTypes.signedWebhookTrigger.type as INodeType;

/** Lets time pass, and does the removals that are then due. */
async function later(ms: number): Promise<void> {
	aheadMs += ms;
	const { lookForRemovals } = await import('../../nodes/SignedWebhookTrigger/setup/removals');
	// The first may be one that had begun before.
	await lookForRemovals();
	await lookForRemovals();
}

/** The operator's override stays set, so that a later removal cannot go to the provider's real address. */
async function providerOf(fake: HostedFake) {
	const served = await serve(fake);
	Object.assign(process.env, served.env);
	cleanUps.push(served.close, () => later(HOUR_MS));
	const { type, data } = fake.credential;
	const credential = host.credentialOf(
		{ ...data, ...(type === 'telegramApi' && { baseUrl: served.origin }) },
		type,
	);
	const target = { __rl: true, mode: 'name', value: fake.target };

	function trigger({ parameters, settings, ...plan }: Plan = {}) {
		const hosted = hostedTrigger({
			credentials: [credential],
			parameters: { scheme: fake.provider.scheme.id, setup: 'automatic', target, ...parameters },
			settings: { eventTypes: fake.types[0], ...settings },
			...plan,
		});
		let close: (() => Promise<void>) | undefined;
		const stop = async () => {
			await close?.();
			close = undefined;
		};
		const unpublish = async () => {
			if (behindUrl === hosted) behindUrl = undefined;
			await Promise.all([stop(), hosted.deregister()]);
		};
		cleanUps.push(unpublish);
		return {
			...{ ...hosted, stop, unpublish },
			async publish(mode: Parameters<Hosted['publish']>[0] = 'activate') {
				behindUrl = hosted;
				close = await hosted.publish(mode);
			},
			/** Lets an event happen, and gives the status of each of its deliveries. */
			async deliver(): Promise<number[]> {
				const sent = fake.account.emit(fake.types[0], Date.now());
				const replies = await Promise.all(sent.map((each) => hosted.request(each as never)));
				return replies.map(({ reply }) => reply.status);
			},
		};
	}
	return { served, credential, trigger, hooks: fake.account.hooks };
}

function filesIn(folder: string): string {
	return readdirSync(folder, { recursive: true, withFileTypes: true })
		.filter((entry) => entry.isFile())
		.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
		.join();
}

it.each([
	['we choose', fakeGitHub],
	['the provider shows once', fakeStripe],
	['lies in the API credential', fakeShopify],
])(
	'runs the events of a hook whose secret %s, and leaves that nowhere in clear',
	async (_, make) => {
		const fake = make();
		const provider = await providerOf(fake);
		const trigger = provider.trigger();
		await trigger.publish();
		expect(provider.hooks).toMatchObject([{ url: `${host.address.url}/webhook/${trigger.path}` }]);
		expect((await trigger.deliver())[0]).toBeLessThan(300);
		await until(() => trigger.events.length === 1);
		await trigger.logged(/looks like a private address/);

		const [{ key }] = await fake.receivers(fake.types[0]);
		const tokens = Object.entries(fake.credential.data).filter(
			([name, value]) => /token|key/i.test(name) && value,
		);
		const seen =
			filesIn(process.env.N8N_USER_FOLDER!) +
			JSON.stringify([host.staticData.get(trigger.id), trigger.events, trigger.log()]);
		for (const secret of [key.secret, ...tokens.map(([, value]) => value)])
			expect(seen).not.toContain(secret);

		await trigger.unpublish();
		await later(9 * MINUTE_MS);
		expect(provider.hooks).toHaveLength(1);
		await later(MINUTE_MS);
		expect(provider.hooks).toEqual([]);
	},
);

it('makes no call for a workflow that n8n refuses to start', async () => {
	const provider = await providerOf(fakeStripe());
	const trigger = provider.trigger();
	host.barred.add(trigger.id);
	await expect(trigger.publish()).rejects.toThrow(
		/its credential is not used. Check that the credential is yours/,
	);
	await trigger.unpublish();
	await later(HOUR_MS);
	const restarted = provider.trigger();
	host.barred.add(restarted.id);
	await restarted.publish('init');
	await restarted.look();
	await restarted.told('provider', /its credential is not used/);
	expect(provider.served.requests).toEqual([]);
});

it('refuses to publish over a wrong token, unless that would stop a hook that works', async () => {
	const fake = fakeGitHub();
	const provider = await providerOf(fake);
	const trigger = provider.trigger();
	host.changeCredential(provider.credential, fake.wrongCredential.data);
	await expect(trigger.publish()).rejects.toThrow(
		/GitHub answered 401. It does not accept the credential's token/,
	);
	host.changeCredential(provider.credential, fake.credential.data);
	await trigger.publish();

	await trigger.unpublish();
	host.changeCredential(provider.credential, fake.wrongCredential.data);
	await trigger.publish('update');
	await trigger.told('provider', /GitHub answered 401/);
	expect(await trigger.deliver()).toEqual([202]);
});

it.each([
	[{ target: { __rl: true, mode: 'list', value: '' } }, /is empty. Choose one from the list/],
	[{ path: 'shops/:shop' }, /one account at one URL/],
])('refuses to publish with %j', async (parameters, error) => {
	const provider = await providerOf(fakeGitHub());
	await expect(provider.trigger({ parameters }).publish()).rejects.toThrow(error);
	expect(provider.served.requests).toEqual([]);
});

it('repairs a hook at a start and within the hour, and tells', async () => {
	const provider = await providerOf(fakeGitHub());
	const trigger = provider.trigger();
	await trigger.publish();
	await trigger.stop();
	provider.hooks[0].enabled = false;
	await trigger.publish('init');
	await trigger.look();
	await trigger.told('provider', /was disabled, and has been enabled again/);

	provider.hooks.length = 0;
	aheadMs += HOUR_MS;
	await until(async () => (await trigger.look(), provider.hooks.length === 1));
	await trigger.told('provider', /was deleted, and has been made again/);
	expect(await trigger.deliver()).toEqual([202]);
});

it('goes from By Hand to Automatic and back, and neither changes nor removes the hook', async () => {
	const fake = fakeGitHub();
	const provider = await providerOf(fake);
	const path = 'by-hand';
	const secret = host.credentialOf(
		await fake.addHook(`${host.address.url}/webhook/${path}`, 'issues'),
	);
	const credentials = [provider.credential, secret];
	const trigger = provider.trigger({ credentials, parameters: { path } });
	expect(await trigger.deliver()).toEqual([202]);
	await trigger.publish();
	await until(() => trigger.events.length === 1);
	await trigger.unpublish();

	const manual = provider.trigger({
		id: trigger.id,
		credentials,
		parameters: { path, setup: 'manual' },
	});
	await manual.publish('update');
	await later(HOUR_MS);
	expect([await manual.deliver(), provider.served.writes()]).toEqual([[202], []]);
});

it('leaves its own hook to a trigger that is now set up by hand at that URL', async () => {
	const provider = await providerOf(fakeStripe());
	const trigger = provider.trigger();
	await trigger.publish();
	await trigger.unpublish();
	const credentials = [host.credentialOf({ secret: provider.hooks[0].secret })];
	const parameters = { path: trigger.path, setup: 'manual' };
	const manual = provider.trigger({ id: trigger.id, credentials, parameters });
	await manual.publish('update');
	await later(HOUR_MS);
	expect(await manual.deliver()).toEqual([202]);
});

it('gives a hook with its URL a new secret while publishing, once its own probe has come back', async () => {
	const fake = fakeGitHub();
	const provider = await providerOf(fake);
	const trigger = provider.trigger();
	const former = await fake.addHook(`${host.address.url}/webhook/${trigger.path}`, 'issues');
	await trigger.publish();
	expect(provider.hooks[0].secret).not.toBe(former.secret);
	// For up to a second, a process may still have the record from before, and then holds the request.
	await until(async () => {
		const [status] = await trigger.deliver();
		expect([202, 503]).toContain(status);
		return status === 202;
	});
});

it("takes n8n's own restart of a trigger in a restored copy for no publishing", async () => {
	const provider = await providerOf(fakeGitHub());
	const trigger = provider.trigger();
	await trigger.publish();
	await trigger.stop();
	const production = host.address.url;
	host.address.url = `${production}/copy`;
	cleanUps.push(async () => (host.address.url = production));
	await trigger.publish('update');
	await trigger.told('provider', /restored copy/);
	expect([await trigger.deliver(), provider.served.writes().length]).toEqual([[202], 1]);

	await trigger.unpublish();
	await trigger.publish('update');
	expect(provider.hooks).toHaveLength(2);
	await trigger.unpublish();
	await later(HOUR_MS);
	expect(provider.hooks).toMatchObject([{ url: `${production}/webhook/${trigger.path}` }]);
});

it("takes a test's end for no unpublishing", async () => {
	const provider = await providerOf(fakeTelegram());
	const trigger = provider.trigger();
	await trigger.publish();
	await trigger.callHook('delete', 'internal', true);
	provider.hooks.length = 0;
	aheadMs += HOUR_MS;
	await until(async () => (await trigger.look(), provider.hooks.length === 1));

	await expect(provider.trigger().publish()).rejects.toThrow(
		`/webhook/${trigger.path}. Use another bot`,
	);
});

it("removes the hook of a former provider with that one's credential", async () => {
	const [former, present] = [await providerOf(fakeStripe()), await providerOf(fakeGitHub())];
	const trigger = former.trigger();
	await trigger.publish();
	await trigger.unpublish();
	await present.trigger({ id: trigger.id }).publish('update');
	expect([former.hooks.length, present.hooks.length]).toEqual([0, 1]);
});

it('takes the secret along to another store', async () => {
	const redis = await startRedis();
	cleanUps.push(redis.stop);
	const provider = await providerOf(fakeStripe());
	const trigger = provider.trigger();
	await trigger.publish();
	await trigger.unpublish();
	const credentials = [
		provider.credential,
		host.credentialOf(redis.credential, redis.credentialType),
	];
	const moved = provider.trigger({
		id: trigger.id,
		credentials,
		parameters: { path: trigger.path, store: 'redis' },
	});
	await moved.publish('update');
	expect([await moved.deliver(), provider.served.writes().length]).toEqual([[202], 1]);
});

it('tests its own credential at the provider that the token belongs to, and sends it to no other', async () => {
	const fake = fakeResend();
	const provider = await providerOf(fake);
	const test = (data: object) =>
		node().methods!.credentialTest!.signedWebhookProviderApiTest.call(
			{} as never,
			{ data } as never,
		);
	expect(await test(fake.credential.data)).toMatchObject({ status: 'OK' });
	expect((await test(fake.wrongCredential.data)).message).toMatch(
		/not accept the credential's token/,
	);
	expect((await test({ token: 'of-a-gitea' })).message).toMatch(/enter the server's address/);

	process.env.SIGNED_WEBHOOK_API_URL_PADDLE = provider.served.origin;
	const calls = provider.served.requests.length;
	const mistaken = provider.trigger({ parameters: { scheme: 'paddle' } });
	await expect(mistaken.publish()).rejects.toThrow(/does not look like one for Paddle/);
	expect(provider.served.requests).toHaveLength(calls);
});

it('shows each provider its own credential, and a trigger that is set up by hand only its secret', () => {
	const { description } = node();
	const shown = (saved: object) => {
		const own = { name: TRIGGER, typeVersion: 1 } as never;
		const values = NodeHelpers.getNodeParameters(
			description.properties,
			{ ...saved },
			true,
			false,
			own,
			description,
		)!;
		return description
			.credentials!.filter((each) => NodeHelpers.displayParameter(values, each, own, description))
			.map(({ name, required }) => `${name}${required ? '' : '?'}`);
	};
	for (const { scheme, credentials } of PROVIDERS) {
		const automatic = { scheme: scheme.id, setup: 'automatic' };
		expect(shown({ scheme: scheme.id })).toEqual(['signedWebhookApi?']);
		expect(shown(automatic)).toEqual([credentials[0].type, 'signedWebhookApi?']);
		for (const { type, isFor } of credentials) {
			expect(shown({ ...automatic, apiCredential: type })).toEqual([type, 'signedWebhookApi?']);
			if (type === OWN_CREDENTIAL) expect(isFor).toBeDefined();
		}
	}
	expect(shown({ scheme: 'zoom', setup: 'automatic' })).toEqual(['signedWebhookApi?']);
});

it("asks the provider for a subscriber's types too, as no repair, and keeps them at a restart", async () => {
	const fake = fakeGitHub();
	const provider = await providerOf(fake);
	const source = provider.trigger({ parameters: { delivery: 'subscribersOnly' } });
	await source.publish();
	const settings = { eventTypes: `${fake.types[1]}, !release` };
	cleanUps.push(await hostedTrigger({ source: source.inboxName, settings }).publish());
	const types = () => provider.hooks.flatMap((hook) => hook.types).sort();
	const both = fake.types.slice(0, 2).sort();
	await until(async () => (await source.look(), types().length === 2));
	expect(types()).toEqual(both);
	expect(source.log()).not.toMatch(/repair/i);

	await source.stop();
	await source.publish('update');
	expect(types()).toEqual(both);
});
