// These run in order on one n8n, since each restart also brings the settings that the next test needs.
import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { startN8n, TRIGGER, waitFor, type N8n } from '../../support/n8n';
import { guardedReceiver, type Guarded } from '../../support/n8n/once';
import { countStates, idsOf, Scene } from '../../support/n8n/scene';
import { startRedis, type RedisServer } from '../../support/servers';

let n8n: N8n;
let redis: RedisServer;

beforeAll(async () => {
	redis = await startRedis();
	n8n = await startN8n({ intake: true, env: { N8N_CONCURRENCY_PRODUCTION_LIMIT: '2' } });
});
afterAll(() => Promise.all([n8n?.stop(), redis?.stop()]));

const untilExecutions = (scene: Scene, count: number) =>
	waitFor(`${count} executions`, async () => {
		const executions = await n8n.executions(scene.workflowId);
		return executions.length >= count && executions;
	});

describe("under n8n's own limit of two executions at a time", () => {
	test('each event runs once, though n8n resumes its queued executions after SIGTERM', async () => {
		await using scene = await Scene.publish(n8n);
		const ids = idsOf('slow', 8);
		const release = scene.hold(ids);
		await scene.deliver(...ids);
		await scene.work.waitForCalls(2);
		await untilExecutions(scene, 5);

		const shutDown = n8n.main.shutDown();
		await waitFor('n8n to wait', () => /Waiting for \d+ active executions/.test(n8n.log()));
		release(ids.slice(0, 2));
		await shutDown;
		await n8n.main.start();
		// Two resumed executions go on with their events. The third stays queued until its lease has lapsed.
		await waitFor('a lease to lapse', async () => {
			const isLogged = /the run was cut short/.test(scene.logged());
			return isLogged || (await n8n.executions(scene.workflowId)).length > 8;
		});
		release();

		expect(countStates(await scene.settled(8))).toEqual({ done: 8 });
		const executions = await n8n.finishedExecutions(scene.workflowId, 9);
		expect(scene.idsWorkedOn()).toEqual(ids);
		const idle = executions.filter((execution) => execution.items(TRIGGER).length === 0);
		expect(idle).toHaveLength(executions.length - 8);
	});
});

describe('after a crash', () => {
	let crashed: Scene;
	let lockedOut: Scene;
	let guarded: Guarded;

	beforeAll(async () => {
		crashed = await Scene.publish(n8n);
		lockedOut = await Scene.publish(n8n, { server: redis });
		const release = crashed.hold(['cut-short']);
		await crashed.deliver('cut-short');
		await crashed.work.waitForCalls(1);
		guarded = await guardedReceiver(n8n);
		await guarded.beginWork('killed');
		const password = 'not-the-password';
		await n8n.updateCredential(lockedOut.storeCredential, { ...redis.credential, password });

		await n8n.main.kill();
		release();
		n8n.main.env.N8N_CONCURRENCY_PRODUCTION_LIMIT = undefined;
		n8n.main.env.SIGNED_WEBHOOK_MAX_RUNS = '3';
		await n8n.main.start();
	});
	afterAll(() =>
		Promise.all([crashed, lockedOut, guarded].map((scene) => scene?.[Symbol.asyncDispose]())),
	);

	test('a trigger whose store password was wrong at the start comes back once it is mended', async () => {
		await lockedOut.untilLogged(/cannot use its inbox, and keeps trying.*password/i);
		expect(await lockedOut.answerTo('early')).toBe('503 store_unavailable');

		await n8n.updateCredential(lockedOut.storeCredential, redis.credential);
		await lockedOut.deliverOnceServed('early');
		expect(await lockedOut.settled(1)).toMatchObject([{ state: 'done' }]);
	});

	test("n8n's own Retry of the crashed execution does nothing, since the inbox has run it again", async () => {
		expect(await crashed.settled(1)).toMatchObject([{ state: 'done', attempts: 2 }]);
		const [first] = await n8n.executions(crashed.workflowId);
		expect(first.status).toBe('crashed');

		await n8n.rest('POST', `/executions/${first.id}/retry`, {});
		const [, , retry] = await n8n.finishedExecutions(crashed.workflowId, 3);
		expect(retry).toMatchObject({ mode: 'retry', status: 'error' });
		expect(retry.error?.message).toMatch(/Another execution has done this event/);
		expect(crashed.work.calls.map(({ json }) => json.event.attempt)).toEqual([1, 2]);
	});

	test('the key that Once held is free for the retry', async () => {
		await guarded.expectRetryWorks('killed');
	});
});

test('SIGNED_WEBHOOK_MAX_RUNS caps all inboxes together, and a quiet one takes the next free slot', async () => {
	await using busy = await Scene.publish(n8n);
	await using quiet = await Scene.publish(n8n);
	const ids = idsOf('busy', 8);
	const [release, releaseQuiet] = [busy.hold(ids), quiet.hold(['quiet'])];
	await busy.deliver(...ids);
	await busy.work.waitForCalls(3);
	await quiet.deliver('quiet');
	expect(await n8n.executions(quiet.workflowId)).toEqual([]);

	release(ids.slice(0, 1));
	await quiet.work.waitForCalls(1);
	expect(await n8n.executions(busy.workflowId)).toHaveLength(3);
	release();
	releaseQuiet();
	expect(countStates(await busy.settled(8))).toEqual({ done: 8 });
});

test('when the package is replaced events still run, and when it is removed none is taken', async () => {
	await using scene = await Scene.publish(n8n);
	const folder = join(n8n.address.dataFolder, 'nodes/node_modules/n8n-nodes-signed-webhook');
	const urls = [n8n.webhookUrl(scene.path), n8n.intakeUrl(scene.path)];

	renameSync(folder, `${folder}-former`);
	cpSync(`${folder}-former`, folder, { recursive: true });
	await scene.untilLogged(/The package was updated.*Restart n8n/);
	for (const [index, url] of urls.entries())
		expect(await scene.answerTo(`updated-${index}`, url)).toBe('202 accepted');
	expect(countStates(await scene.settled(2))).toEqual({ done: 2 });

	rmSync(folder, { recursive: true });
	await scene.untilLogged(/The package was uninstalled.*Restart n8n/);
	for (const url of urls) expect(await scene.answerTo('removed', url)).toMatch(/^503/);
});
