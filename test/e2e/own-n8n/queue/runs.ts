import { setTimeout as sleep } from 'node:timers/promises';

import type { INode } from 'n8n-workflow';

import * as harness from '../../../support/n8n';
import type { Recorder } from '../../../support/n8n';
import { expectWorkDoneOnce } from '../../../support/n8n/once';
import { countStates, idsOf, Scene } from '../../../support/n8n/scene';
import { tgwitness } from '../../../support/n8n/senders';
import type { ServerEngine } from '../../../support/servers';
import { sized } from '../../../support/size';
import { n8n, servers, unpublishAll } from './stack';

const { answerOf, deduplicateEvents, postItemTo, Receiver, SECRET, send, waitFor } = harness;

const IDS = Array.from({ length: sized(3, 20) }, (_, index) => `evt_${10 + index}`);
const COPIES = 4;
const REQUESTS = IDS.length * COPIES;
const WORKER_CONCURRENCY = 10;
const LONGER_THAN_A_LEASE_MS = 40_000;
const ENGINES = ['redis', 'postgres'] as const;

describe('runs', () => {
	let recorder: Recorder;

	afterAll(unpublishAll);
	beforeEach(async () => (recorder = await harness.startRecorder()));
	afterEach(() => recorder.stop());

	const allLogs = () => n8n.log() + n8n.workers[0].log();

	const credentialFor = (store: ServerEngine) =>
		n8n.createCredential(servers[store].credentialType, servers[store].credential);

	/** Sends each event's copies at once, half to each webhook processor, and counts the answers. */
	async function race(path: string): Promise<Record<string, number>> {
		const answers: Record<string, number> = {};
		for (const id of IDS) {
			const copies = Array.from({ length: COPIES }, (_, copy) =>
				send(`${n8n.webhookProcessors[copy % 2].url}/webhook/${path}`, tgwitness(SECRET, { id })),
			);
			for (const answer of (await Promise.all(copies)).map(answerOf))
				answers[answer] = (answers[answer] ?? 0) + 1;
		}
		return answers;
	}

	async function receiving(store: ServerEngine, delivery: string, ...filters: INode[]) {
		return await Receiver.create(n8n, {
			parameters: { store, delivery },
			storeCredential: await credentialFor(store),
			nodes: [...filters, postItemTo(recorder.url)],
		});
	}

	test.each(ENGINES)('the inbox on %s runs racing copies once', async (store) => {
		const receiver = await receiving(store, 'inbox');
		expect(await race(receiver.path)).toEqual({
			'202 accepted': IDS.length,
			'200 duplicate': REQUESTS - IDS.length,
		});
		expect(await receiver.idsRun((id) => tgwitness(SECRET, { id }))).toEqual(IDS);
		expect(recorder.eventIds().sort()).toEqual([...IDS, 'the-last-event']);
		await n8n.unpublish(receiver.workflowId);
	});

	test.each(ENGINES)('direct delivery and Deduplicate Events on %s work once', async (store) => {
		const filter = deduplicateEvents({ store }, { credentials: [await credentialFor(store)] });
		const receiver = await receiving(store, 'direct', filter);
		expect(await race(receiver.path)).toEqual({ '202 accepted': REQUESTS });
		const executions = await n8n.finishedSummaries(receiver.workflowId, REQUESTS);
		expect(executions.map(({ status }) => status)).toEqual(Array(REQUESTS).fill('success'));
		expect(recorder.eventIds().sort()).toEqual(IDS);
		await n8n.unpublish(receiver.workflowId);
	});

	test.each(ENGINES)(
		'Once on %s lets twelve copies try in turn, until one succeeds',
		async (store) => {
			const origins = n8n.webhookProcessors.map(({ url }) => url);
			await expectWorkDoneOnce(n8n, { server: servers[store], origins });
		},
	);

	test('the embedded store refuses at publishing and on requests, and says what to use', async () => {
		const path = harness.uniquePath();
		const credentials = [await n8n.createCredential('signedWebhookApi', { secret: SECRET })];
		const trigger = harness.signedWebhookTrigger({ path, scheme: 'tgwitness' }, { credentials });
		const id = await n8n.createWorkflow(harness.workflow([trigger]));
		await expect(n8n.publish(id)).rejects.toThrow(/queue mode.*Redis or PostgreSQL/s);

		const [processor] = n8n.webhookProcessors;
		const reply = await send(`${processor.url}/webhook/${path}`, tgwitness(SECRET, { id: 'a' }));
		expect(answerOf(reply)).toBe('503 not_configured');
		await waitFor('the advice in the log', () => /Redis or PostgreSQL/.test(processor.log()));
		// One execution may have failed by now, to say that the trigger has not started.
		const executions = await n8n.finishedExecutions(id, 0);
		expect(executions.flatMap((run) => run.items(harness.TRIGGER))).toEqual([]);
		await n8n.unpublish(id);
	});

	test("an event is done once n8n's own Retry has finished it on a worker", async () => {
		const workflowSettings = { saveDataSuccessExecution: 'none' } as const;
		await using scene = await Scene.publish(n8n, { server: servers.postgres, workflowSettings });
		scene.work.failNext();
		await scene.deliver('by-hand');
		const [{ executionId }] = await scene.settled(1);
		await n8n.rest('POST', `/executions/${executionId}/retry`, {});
		await waitFor(
			'the event to be done',
			async () => (await scene.settled(1))[0].state === 'done',
			{ intervalMs: 1500 },
		);
		expect(scene.work.calls.map(({ status }) => status)).toEqual([500, 200]);
	});

	test('a run that lacks its Reply Field is saved as failed by the worker, and the sender gets 200', async () => {
		const receiver = await Receiver.create(n8n, {
			parameters: { delivery: 'direct', respond: 'lastNode', replyFormat: 'text', store: 'redis' },
			storeCredential: await credentialFor('redis'),
			nodes: [harness.noOp()],
		});
		expect(await receiver.answerTo(tgwitness(SECRET, { id: 'e' }))).toBe('200');
		expect(await receiver.executions(1)).toMatchObject([{ status: 'error' }]);
		await n8n.unpublish(receiver.workflowId);
	});

	describe('a run of which n8n does not say how it ended', () => {
		test.concurrent('fails when it times out, and frees its place', async () => {
			const workflowSettings = { executionTimeout: 3 };
			await using scene = await Scene.publish(n8n, { server: servers.redis, workflowSettings });
			const slow = idsOf('slow', 5);
			scene.hold(slow);
			await scene.deliver(...slow);
			await n8n.finishedSummaries(scene.workflowId, 5);
			// On a busy machine a healthy run can take three seconds too.
			await scene.republish({ workflowSettings: { executionTimeout: 60 } });
			await scene.deliver(...idsOf('well', 3));

			expect(await scene.settled(8)).toMatchObject([
				...Array(5).fill({
					state: 'failed',
					attempts: 1,
					error: expect.stringMatching(/timed out/),
				}),
				...Array(3).fill({ state: 'done' }),
			]);
			// One that tells of the time-outs may have come too.
			const executions = await n8n.executions(scene.workflowId);
			expect(executions.filter(({ status }) => status !== 'error')).toHaveLength(8);
			expect(scene.logged(allLogs())).toMatch(/gave up on an event, now kept as failed.*timed out/);
		});

		test.concurrent.each(ENGINES)('is tried again after a time-out, on %s', async (engine) => {
			await using scene = await Scene.publish(n8n, {
				server: servers[engine],
				settings: { maxAttempts: 2, retryDelaySeconds: 0 },
				workflowSettings: { executionTimeout: 3 },
			});
			scene.hold(['slow']);
			await scene.deliver('slow');
			expect(await scene.settled(1)).toMatchObject([{ state: 'failed', attempts: 2 }]);
			// With one place, this runs only once the main process has let go of both runs.
			await scene.republish({ settings: { concurrency: 1 }, workflowSettings: {} });
			await scene.deliver('well');
			await scene.settled(2);
			expect(scene.logged(allLogs())).not.toMatch(/lost its lease/);
		});

		test.concurrent('is kept as failed when it is stopped by hand', async () => {
			const settings = { concurrency: 1, maxAttempts: 3, retryDelaySeconds: 0 };
			await using scene = await Scene.publish(n8n, { server: servers.postgres, settings });
			scene.hold(['stopped']);
			await scene.deliver('stopped', 'well');
			await scene.work.waitForCalls(1);
			const [{ id }] = await n8n.executions(scene.workflowId);
			await n8n.stopExecution(id);

			expect(await scene.settled(2)).toMatchObject([
				{ state: 'failed', executionId: id, error: expect.stringMatching(/manually/) },
				{ state: 'done' },
			]);
			expect(scene.idsWorkedOn()).toEqual(['stopped', 'well']);
		});
	});

	// n8n confuses its jobs from here until the main process restarts.
	test("after n8n's own Redis is flushed, runs on a worker finish and queued ones are queued again", async () => {
		const server = servers.postgres;
		await using busy = await Scene.publish(n8n, { server, settings: { concurrency: 20 } });
		// This also shortens the wait for a run to begin.
		await using queued = await Scene.publish(n8n, { server, settings: { maxRunMinutes: 0.3 } });
		const [onWorker, inQueue] = [idsOf('busy', WORKER_CONCURRENCY), idsOf('queued', 5)];
		const release = busy.hold(onWorker);
		// After each flush n8n numbers its jobs from 1, and mistakes the end of a new one for an earlier one's.
		const flush = () => servers.redis.command('FLUSHALL');

		await flush();
		await busy.deliver(...onWorker);
		await busy.work.waitForCalls(WORKER_CONCURRENCY);
		await flush();
		await queued.deliver(...inQueue);
		const jobsWaiting = () => servers.redis.command<number>('LLEN', 'bull:jobs:wait');
		await waitFor('five jobs in the queue', async () => (await jobsWaiting()) >= 5);
		await flush();
		release(onWorker.slice(5));
		await busy.deliver('later');

		expect(countStates(await queued.settled(5))).toEqual({ done: 5 });
		expect(queued.idsWorkedOn()).toEqual(inQueue);
		expect(queued.logged()).toMatch(/No execution began within \d+ seconds.*lost the job/);
		release(onWorker.slice(0, 5), 500);
		expect(countStates(await busy.settled(11))).toEqual({ failed: 5, done: 6 });
		expect(busy.idsWorkedOn()).toEqual([...onWorker, 'later']);
	});

	test('a run on a worker is not started again when the main process is killed', async () => {
		await using scene = await Scene.publish(n8n, { server: servers.redis });
		const release = scene.hold(['long']);
		await scene.deliver('long');
		await scene.work.waitForCalls(1);

		// For the tests that follow, which would otherwise need a restart of their own.
		n8n.main.env.OFFLOAD_MANUAL_EXECUTIONS_TO_WORKERS = 'true';
		await Promise.all([n8n.main.restart('SIGKILL'), sleep(LONGER_THAN_A_LEASE_MS)]);
		// A lapsed run would go before this one.
		await scene.deliverOnceServed('next');
		await waitFor('the next event to run', () => scene.idsWorkedOn().includes('next'));
		release();

		expect(await scene.settled(2)).toMatchObject(Array(2).fill({ state: 'done', attempts: 1 }));
		expect(scene.idsWorkedOn()).toEqual(['long', 'next']);
	});
});
