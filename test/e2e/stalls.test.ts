// An acknowledged event runs, or is kept as failed, or waits for a reason that the user is told.
import { setTimeout as sleep } from 'node:timers/promises';

import type { IWorkflowSettings } from 'n8n-workflow';

import { sharedN8n, waitFor } from '../support/n8n';
import { countStates, idsOf, Scene } from '../support/n8n/scene';
import { serverEngines, startServer, type Server, type ServerEngine } from '../support/servers';
import { sized } from '../support/size';

const n8n = sharedN8n();
const ENGINES = serverEngines('stalls in n8n');
const LONGER_THAN_A_CREDENTIAL_IS_CACHED_MS = 36_000;

const servers = {} as Record<ServerEngine, Server<any>>;
beforeAll(async () => {
	for (const engine of ENGINES) servers[engine] = await startServer[engine]();
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

/** Presses Execute step, sends an event, and gives the reply and the error that the editor shows. */
async function executeStep(scene: Scene): Promise<{ answer: string; error?: string }> {
	await n8n.listenOnTestUrl(scene.workflowId);
	const answer = await scene.answerTo('test', n8n.testUrl(scene.path));
	const [{ error }] = await n8n.finishedExecutions(scene.workflowId, 1);
	return { answer, error: error?.message };
}

const withWrongPassword = ({ credentialType, credential }: Server<any>) =>
	n8n.createCredential(credentialType, { ...credential, password: 'not-the-password' });

// n8n tries a trigger five times before it gives up, so these go side by side.
describe('a trigger that cannot work', () => {
	test.concurrent.each(ENGINES)('says that the password for %s is wrong', async (engine) => {
		const server = servers[engine];
		const storeCredential = await withWrongPassword(server);
		await using scene = await Scene.save(n8n, { server, storeCredential });
		expect(await executeStep(scene)).toEqual({
			answer: '503 store_unavailable',
			error: expect.stringMatching(/password/i),
		});
		await expect(n8n.publish(scene.workflowId)).rejects.toThrow(/password/i);
	});

	test.concurrent('says that its secret is empty', async () => {
		await using scene = await Scene.save(n8n, { secret: '' });
		expect(await executeStep(scene)).toEqual({
			answer: expect.stringMatching(/^503/),
			error: expect.stringMatching(/secret/i),
		});
		await expect(n8n.publish(scene.workflowId)).rejects.toThrow(/secret/i);
	});

	test.concurrent.each([
		['a number is out of range', { settings: { retentionDays: 9999 } }, /Remember IDs For/],
		[
			'Inbox Name depends on the request',
			{ settings: { inboxName: '={{ $json.headers.host }}' } },
			/"Inbox Name" cannot be an expression/,
		],
		[
			'the workflow is set to Engine 2.0',
			{ workflowSettings: { engineType: 'v2' } as IWorkflowSettings },
			/Engine 2\.0/,
		],
	])('is not published, and acknowledges nothing, where %s', async (_, plan, reason) => {
		await using scene = await Scene.save(n8n, plan);
		await expect(n8n.publish(scene.workflowId)).rejects.toThrow(reason);
		expect(await scene.answerTo('event')).toMatch(/^503/);
	});
});

describe('publishing still works', () => {
	test("for Notion's set-up, which has no secret yet", async () => {
		await using scene = await Scene.save(n8n, { secret: '', parameters: { scheme: 'notion' } });
		await expect(n8n.publish(scene.workflowId)).resolves.toBeUndefined();
	});

	test.each(ENGINES)('for direct delivery that needs no store, with %s locked', async (engine) => {
		const server = servers[engine];
		const storeCredential = await withWrongPassword(server);
		const parameters = { delivery: 'direct' };
		await using scene = await Scene.publish(n8n, { server, storeCredential, parameters });
		await scene.deliver('direct');
		await scene.work.waitForCalls(1);
		expect(scene.idsWorkedOn()).toEqual(['direct']);
	});
});

describe('in the middle of a run', () => {
	test.concurrent.each(ENGINES)('the credential for %s can be replaced', async (engine) => {
		const server = servers[engine];
		await using scene = await Scene.publish(n8n, { server, settings: { order: 'occurredAt' } });
		const release = scene.hold(['first']);
		await scene.deliver('first');
		await scene.work.waitForCalls(1);

		const former = scene.storeCredential;
		const storeCredential = await n8n.createCredential(server.credentialType, server.credential);
		await scene.republish({ storeCredential });
		await n8n.deleteCredential(former);
		await scene.deliver('second');
		await sleep(LONGER_THAN_A_CREDENTIAL_IS_CACHED_MS);
		release();

		expect(await scene.settled(2)).toMatchObject(Array(2).fill({ state: 'done', attempts: 1 }));
		expect(scene.work.eventIds()).toEqual(['first', 'second']);
		expect(scene.logged()).toBe('');
	});

	test.concurrent('Max Run Time ends the wait, and the event is not run again', async () => {
		const settings = { maxRunMinutes: 0.2, concurrency: 1, maxAttempts: 3, retryDelaySeconds: 0 };
		await using scene = await Scene.publish(n8n, { settings });
		const release = scene.hold(['slow']);
		await scene.deliver('slow', 'well');
		const expected = [
			{ state: 'failed', attempts: 1, error: expect.stringMatching(/^Outcome unknown/) },
			{ state: 'done' },
		];
		expect(await scene.settled(2)).toMatchObject(expected);
		expect(scene.logged()).toMatch(/gave up on an event.*Outcome unknown/);

		release();
		const executions = await n8n.finishedExecutions(scene.workflowId, 3);
		expect(executions.flatMap(({ error }) => error?.message ?? [])).toEqual([
			expect.stringContaining('gave up on 1 event'),
		]);
		expect(await scene.settled(2)).toMatchObject(expected);
		expect(scene.idsWorkedOn()).toEqual(['slow', 'well']);
	});
});

describe('the log names the events that are left behind', () => {
	const settings = { holdSeconds: 3600 };

	test('by another Inbox Name', async () => {
		await using scene = await Scene.publish(n8n, { settings });
		await scene.deliver('one', 'two');
		await scene.republish({ settings: { inboxName: `${scene.path}-new` } });
		await scene.untilLogged(/left behind/);
		expect(scene.logged()).toContain(`"${scene.path}" (2 waiting, 0 failed)`);
	});

	test.each(ENGINES)('by a move from %s to another store', async (engine) => {
		await using scene = await Scene.publish(n8n, { server: servers[engine], settings });
		await scene.deliver('one');
		await scene.republish({ server: undefined, storeCredential: undefined });
		await scene.untilLogged(/now uses another store/);
		expect(scene.logged()).toContain(`"${scene.path}" (1 waiting, 0 failed)`);
	});
});

const BACKLOG = sized(3, 62);

test.each(ENGINES)(`a backlog of ${BACKLOG} events of 4.5 MB drains on %s`, async (engine) => {
	const server = servers[engine];
	await using large = await Scene.publish(n8n, {
		server,
		settings: { holdSeconds: 3600 },
		workflowSettings: { saveDataSuccessExecution: 'none' },
	});
	await using other = await Scene.publish(n8n, { server, storeCredential: large.storeCredential });
	const ids = idsOf('large', BACKLOG);
	const text = 'x'.repeat(4.5 * 1024 * 1024);
	for (const id of ids) {
		const body = JSON.stringify({ event_id: id, text });
		expect(await large.answerTo(id, n8n.intakeUrl(large.path), body)).toBe('202 accepted');
	}

	await large.republish({ settings: { concurrency: 100 } });
	let sent = 0;
	const isDrained = async () => {
		await other.deliver(`small-${sent++}`);
		expect(large.logged()).not.toMatch(/cannot use its inbox/);
		return large.work.calls.length >= ids.length;
	};
	await waitFor('the backlog to drain', isDrained, { timeoutMs: 240_000, intervalMs: 2000 });
	expect(countStates(await large.settled(BACKLOG))).toEqual({ done: BACKLOG });
	expect(large.idsWorkedOn()).toEqual(ids);
});
