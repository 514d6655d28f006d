// Losses that leave no failed execution and few refusals behind. No option is set.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { MB } from '../../../lib/base/limits';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { createStore } from '../../../lib/store/open';
import { from } from '../../support/endpoint';
import { inviteMember, send, startN8n, startRecorder, waitFor, type N8n } from '../../support/n8n';
import { webhookAlertTrigger } from '../../support/n8n/alerts';
import { MovableClock } from '../../support/n8n/clock';
import { SECRET } from '../../support/n8n/receiver';
import { Scene } from '../../support/n8n/scene';
import { plainTrigger } from '../../support/n8n/told';
import * as build from '../../support/n8n/workflows';
import { startPostgres, startRedis } from '../../support/servers';

const running: { stop(): Promise<unknown> }[] = [];
async function started<Thing extends (typeof running)[0]>(starting: Promise<Thing>) {
	running.unshift(await starting);
	return await starting;
}
afterEach(async () => {
	for (const thing of running.splice(0)) await thing.stop();
});

const WITHIN = { timeoutMs: 120_000 };

const github = (id: string, secret = SECRET, body = `{"id":"${id}"}`) =>
	from.github(body, { secret, headers: { 'x-github-delivery': id } });

test('single refusals, a quiet night and requests that a kill took along are told', async () => {
	const [n8n, recorder] = await Promise.all([started(startN8n()), started(startRecorder())]);
	const clock = new MovableClock(`${n8n.address.dataFolder}-clock`);
	// Takes effect at the next start.
	Object.assign(n8n.main.env, clock.env);
	const triggerFor = async (parameters = {}) => {
		const trigger = await plainTrigger(n8n, recorder, { scheme: 'github', ...parameters });
		await trigger.chooseErrorWorkflow();
		await n8n.publish(trigger.id);
		const post = async (request: object) =>
			(await send(n8n.webhookUrl(trigger.path), request)).status;
		const hears = (words: RegExp) =>
			waitFor(`${words}`, () => trigger.heard().some((each) => words.test(each)), WITHIN);
		return { ...trigger, post, hears };
	};
	const [changed, large, unsigned, scanned] = [
		...[await triggerFor(), await triggerFor(), await triggerFor(), await triggerFor()],
	];
	// The one option is the quickest way to have a request held.
	const full = await triggerFor({ settings: { maxPending: 1, holdSeconds: 3600 } });
	const all = [changed, large, unsigned, scanned, full];

	expect([
		await changed.post(github('a', 'a new secret')),
		await large.post(github('b', SECRET, 'x'.repeat(30 * MB))),
		await large.post(github('c')),
		await unsigned.post({ headers: { 'x-github-event': 'push' }, body: '{}' }),
		await scanned.post({ body: '{}' }),
		await full.post(github('d')),
		await full.post(github('e')),
	]).toEqual([401, 413, 202, 401, 401, 202, 503]);
	await full.hears(/the inbox is full/);
	// A look to notice the held request, and the history's next write.
	await sleep(10 * SECOND_MS);

	await n8n.main.restart();
	await full.hears(/n8n stopped while it held requests/);
	expect([changed, large, unsigned, scanned].flatMap(({ heard }) => heard())).toEqual([]);

	await n8n.main.kill();
	await clock.skip(HOUR_MS + MINUTE_MS);
	await n8n.main.start();
	await changed.hears(/1 request refused .*the secret probably changed/);
	await large.hears(/1 request refused .*too large/);
	await unsigned.hears(/1 request refused .*a provider's headers/);
	await scanned.hears(/was not listening .*may have missed events/);
	expect(scanned.heard().join()).not.toMatch(/refused/);

	await Promise.all(all.map(({ hears }) => hears(/was not listening/)));
	const before = all.map(({ heard }) => heard());
	await n8n.main.restart('SIGTERM');
	await sleep(35 * SECOND_MS);
	expect(all.map(({ heard }) => heard())).toEqual(before);
}, 600_000);

test('a steady sender that falls quiet is told of', async () => {
	const [n8n, recorder] = await Promise.all([started(startN8n()), started(startRecorder())]);
	const trigger = await plainTrigger(n8n, recorder, { scheme: 'github' });
	await trigger.chooseErrorWorkflow();
	await n8n.publish(trigger.id);

	// A clock that jumps looks like a sleeping machine, so the past is written into the history.
	const directory = join(n8n.address.dataFolder, 'signed-webhook');
	const store = createStore({ engine: 'embedded', directory });
	const [{ name: inboxName }] = await store.listInboxes();
	const receivedAt = Date.now() - (Date.now() % HOUR_MS) - 4 * HOUR_MS;
	const counts = Array.from({ length: 10 * 24 }, (_, hours) => ({
		hourMs: receivedAt - hours * HOUR_MS,
		name: 'accepted',
		count: 1,
	}));
	await store.record([{ inboxName, counts, requests: [], marks: { receivedAt } }]);
	await store.close();
	await trigger.untilHeard(1);
	expect(trigger.heard()).toEqual([expect.stringMatching(/No event has come since .*Redeliver/)]);
}, 300_000);

test('a Store Down alert comes again where a crash cut its run short, and only then', async () => {
	const [n8n, recorder, redis] = await Promise.all([
		started(startN8n()),
		started(startRecorder()),
		startRedis(),
	]);
	const credentials = [await n8n.createCredential(redis.credentialType, redis.credential)];
	const options = { storeDownSeconds: 0 };
	const alert = webhookAlertTrigger({ store: 'redis', options }, { credentials });
	const id = await n8n.deploy(build.workflow([alert, build.postItemTo(recorder.url)]));
	recorder.hold();
	await redis.stop();
	await recorder.waitForCalls(1, WITHIN.timeoutMs);
	await n8n.main.kill();
	recorder.release();
	await n8n.main.start();
	await recorder.waitForCalls(2, WITHIN.timeoutMs);
	await waitFor('its success', async () =>
		(await n8n.executions(id)).some(({ status }) => status === 'success'),
	);
	await n8n.main.restart();
	await sleep(45 * SECOND_MS);
	expect(recorder.calls.map(({ json }) => json.condition)).toEqual(['storeDown', 'storeDown']);
}, 600_000);

describe('on one n8n', () => {
	let n8n: N8n;
	beforeAll(async () => void (n8n = await startN8n()), 300_000);
	afterAll(() => n8n?.stop());

	test('a run that times out is told, though n8n runs no Error Workflow for it', async () => {
		const told = await started(startRecorder());
		const onError = build.nodeBuilder('n8n-nodes-base.errorTrigger', 'Error Trigger')();
		const errorWorkflow = await n8n.deploy(build.workflow([onError, build.postItemTo(told.url)]));
		await using scene = await Scene.publish(n8n, {
			workflowSettings: { executionTimeout: 3, errorWorkflow },
		});
		scene.work.hold();
		await scene.deliver('slow');
		await told.waitForCalls(1, 45_000);
		expect(told.calls.map(({ json }) => json.execution.error.message)).toEqual([
			expect.stringMatching(/gave up on 1 event/),
		]);
	}, 300_000);

	test("an alert that names another's credential neither sees nor takes that one's trouble", async () => {
		const trigger = await plainTrigger(n8n, await started(startRecorder()));
		await trigger.chooseErrorWorkflow();
		await n8n.publish(trigger.id);
		const member = await inviteMember(n8n);
		const credentials = [trigger.credential];
		const spy = webhookAlertTrigger({ conditions: ['refused'] }, { credentials });
		const spyId = await member.deploy(build.workflow([spy, build.noOp()]));
		await trigger.send('another secret', ['a', 'b', 'c']);
		await waitFor('its owner to be told', () => trigger.heard().length > 0, WITHIN);
		const { staticData } = await member.rest('GET', `/workflows/${spyId}`);
		expect(JSON.stringify(staticData)).not.toMatch(/refused/);
		expect(await member.executions(spyId)).toEqual([]);
	}, 300_000);
});

test('what a new webhook processor held while it started runs, with no further request', async () => {
	const [redis, postgres, recorder] = await Promise.all([
		started(startRedis()),
		started(startPostgres()),
		started(startRecorder()),
	]);
	const queue = { redis: redis.config, postgres: postgres.config, webhookProcessors: 1 };
	const n8n = await started(startN8n({ queue }));
	const [processor] = n8n.webhookProcessors;
	await processor.kill();
	await using scene = await Scene.publish(n8n, { server: redis, parameters: { scheme: 'github' } });
	const otherPath = build.uniquePath();
	const stock = build.nodeBuilder('n8n-nodes-base.webhook', 'Webhook');
	const other = stock({ path: otherPath, httpMethod: 'POST' }, { webhookId: otherPath });
	const otherId = await n8n.deploy(build.workflow([other, build.postItemTo(recorder.url)]));

	const starting = processor.start();
	const statusAt = (path: string) =>
		waitFor(
			'its port to open',
			() => send(`${processor.url}/webhook/${path}`, github('a')).catch(() => null),
			{ ...WITHIN, intervalMs: 5 },
		).then(({ status }) => status);
	expect(await Promise.all([statusAt(otherPath), statusAt(scene.path)])).toEqual([503, 503]);
	await starting;
	await scene.work.waitForCalls(1, 60_000);

	// The same after a republish, which the processor learns of only by the router's 404.
	await n8n.unpublish(scene.workflowId);
	let last = 0;
	await waitFor('a 503', async () => {
		const reply = await send(`${processor.url}/webhook/${scene.path}`, github(`b${++last}`));
		return reply.status === 503;
	});
	await n8n.publish(scene.workflowId);
	await waitFor('its run', () => scene.work.eventIds().includes(`b${last}`), WITHIN);
	expect([recorder.calls, await n8n.executions(otherId)]).toEqual([[], []]);
	expect(scene.work.eventIds().filter((id) => id === 'a')).toEqual(['a']);
}, 600_000);
