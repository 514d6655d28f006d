import { keyForId } from '../../lib/event/identity';
import { happeningOf } from '../../lib/history/story';
import { followOwnRun } from '../../lib/queue/execution';
import { RetryWatch } from '../../lib/queue/retriesByHand';
import type { RunResult } from '../../lib/queue/settlement';
import type { RetryByHand } from '../../lib/queue/trigger';
import type { Store } from '../../lib/store/contract';
import { createStore } from '../../lib/store/open';
import { eventOf, ROOMY, timePasses } from '../store/support/samples';
import { newInbox } from '../support/endpoint';
import { serverEngines, startServer, type Server } from '../support/servers';
import { temporaryStore } from '../support/stores';
import { QUICK, Rig, until } from './rig';

const SUCCEEDED = { end: 'succeeded' } as const;
const succeed = () => 'succeeded' as const;

describe.each(['embedded' as const, ...serverEngines('the scheduler')])('on %s', (engine) => {
	let server: Server | undefined;
	let store: Store;
	let rig: Rig;

	beforeAll(async () => {
		const started = engine === 'embedded' ? undefined : await startServer[engine]();
		server = started;
		store = started ? createStore(started.config) : temporaryStore();
	}, 120_000);
	afterAll(async () => {
		await store.close();
		await server?.stop();
	});
	beforeEach(() => (rig = new Rig(store)));
	afterEach(() => rig.stop());

	describe("n8n's own Retry", () => {
		/** An event whose run has failed, and what n8n says of retries. */
		async function failedOnce() {
			const n8n = { retries: [] as RetryByHand[], asked: 0 };
			const retriesByHand = async () => (n8n.asked++, n8n.retries);
			await rig.publish({
				retriesByHand,
				ending: (count) => (count === 1 ? 'failed' : 'succeeded'),
			});
			await rig.add('a');
			const { key, receipt } = await rig.eventIn('failed');
			const watch = new RetryWatch({
				...{
					inbox: rig.inbox,
					policy: { ...rig.runs[0].ticket.policy, keepContentMs: 60_000 },
					retriesByHand,
				},
				...{ openStore: async () => store, report() {} },
			} as any);
			return {
				...{ n8n, look: () => watch.look() },
				retry: (state: RetryByHand['state']) =>
					void (n8n.retries = [{ executionId: '77', state, receipts: [receipt] }]),
				async replay() {
					await store.replay(rig.inbox.name, [key], ['failed', 'done']);
					rig.scheduler.wake(rig.inbox.name);
				},
			};
		}

		test.each(['ran', 'parked'] as const)(
			'makes the event done once it has %s, and a replay after that runs',
			async (state) => {
				const { retry, look, replay } = await failedOnce();
				retry('running');
				await look();
				await rig.eventIn('failed');
				retry(state);
				await look();
				expect(await rig.eventIn('done')).toMatchObject({
					doneAs: state,
					executionId: '77',
					error: null,
				});
				await replay();
				await rig.ran(2);
			},
		);

		test('keeps the next attempt from doing the work again', async () => {
			const { retry, replay } = await failedOnce();
			retry('ran');
			await replay();
			expect(await rig.eventIn('done')).toMatchObject({ attempts: 1, executionId: '77' });
			expect(rig.runs).toHaveLength(1);
		});

		test('holds the next attempt back only until it has failed', async () => {
			const { n8n, retry, replay } = await failedOnce();
			retry('running');
			await replay();
			await until(() => n8n.asked > 1);
			expect(rig.runs).toHaveLength(1);
			n8n.retries = [];
			expect(await rig.eventIn('done')).toMatchObject({ attempts: 2, executionId: '2' });
		});

		test("stops no attempt where n8n's database is away, and the log says so", async () => {
			const retriesByHand = () => Promise.reject(new Error('Away'));
			await rig.publish({
				retriesByHand,
				settings: { maxAttempts: 2, retryDelaySeconds: 0 },
				ending: () => 'failed',
			});
			await rig.add('a');
			await rig.ran(2);
			await rig.logged(/cannot see whether n8n's own Retry.*Away/);
		});
	});

	/** Starts the next runs, and crashes under them. */
	async function crashUnder(runs: number, publish: () => Promise<unknown> = () => rig.publish()) {
		const count = rig.runs.length + runs;
		await publish();
		await rig.ran(count);
		rig.restart();
	}

	test('runs no more than its concurrency at once, and forgets the content of what is done', async () => {
		await rig.addAll('abc');
		await rig.publish({ settings: { concurrency: 2 } });
		await rig.ran(2);
		expect(await rig.counts()).toMatchObject({ pending: 1, running: 2 });
		expect(await rig.eventIn('running')).toMatchObject({ executionId: expect.any(String) });

		rig.runs.find(({ id }) => id === 'a')!.end(SUCCEEDED);
		expect(await rig.eventIn('done')).toMatchObject({ payload: null, attempts: 1 });
		await rig.ran(3);
		expect([rig.ids().sort(), await rig.add('a')]).toEqual([['a', 'b', 'c'], ['duplicate']]);
	});

	test("finds another process's event by polling in queue mode, and at a heartbeat otherwise", async () => {
		const timing = { ...QUICK, heartbeatMs: 50, pollMs: 3_600_000 };
		for (const [id, options] of Object.entries({ a: { isShared: true }, b: { timing } })) {
			rig.restart(options);
			await rig.publish({ ending: succeed });
			await timePasses(30);
			await rig.add(id, { isSilent: true });
			await rig.eventIn('done', id);
		}
		expect(rig.ids()).toEqual(['a', 'b']);
	});

	test('retries a failed run with back-off, then keeps it for a replay', async () => {
		await rig.add('a');
		const times: number[] = [];
		await rig.publish({
			settings: { maxAttempts: 3, retryDelaySeconds: 0.05 },
			ending: (count) => (times.push(performance.now()) && count <= 3 ? 'failed' : 'succeeded'),
		});
		expect(await rig.eventIn('failed')).toMatchObject({
			attempts: 3,
			error: 'Broken',
			executionId: '3',
		});
		expect(times[2] - times[1]).toBeGreaterThanOrEqual(99);
		await rig.logged(/keeps an event as failed \(execution 3\)/);

		await store.replay(rig.inbox.name, [keyForId('a')], ['failed']);
		rig.scheduler.wake(rig.inbox.name);
		expect((await rig.eventIn('done')).story?.steps.map(happeningOf)).toMatchObject([
			...['1', '2', '3'].map((executionId) => ({ kind: 'failed', executionId })),
			{ kind: 'succeeded', executionId: '4', atMs: expect.closeTo(Date.now(), -6) },
		]);
		expect(rig.runs.map((run) => run.attempt)).toEqual([1, 2, 3, 4]);
	});

	test.each([
		['stopped', { attempts: 1, failures: 1 }],
		['interrupted', { attempts: 6, failures: 0, error: expect.stringContaining('cut short') }],
	] as const)('keeps an event as failed whose runs are %s', async (end, record) => {
		await rig.add('a');
		await rig.publish({ settings: { maxAttempts: 3, retryDelaySeconds: 0 }, ending: () => end });
		expect(await rig.eventIn('failed')).toMatchObject(record);
	});

	test('while n8n starts nothing, events keep their order and use no attempt', async () => {
		await rig.addAll('abc');
		const works = () => rig.probes > 3;
		await rig.publish({
			settings: { concurrency: 1 },
			ending: () => (works() ? 'succeeded' : 'never_started'),
			startsProbe: works,
		});
		await rig.eventIn('done', 'c');
		expect(rig.runs.map(({ id, attempt }) => id + attempt)).toEqual(['a1', 'a1', 'b1', 'c1']);
		expect(rig.log()).toMatch(/does not start the workflow: Broken/);
	});

	test('an event that n8n alone never starts is kept as failed, and those behind it run', async () => {
		await rig.addAll(['poison', 'a', 'b']);
		await rig.publish({
			settings: { concurrency: 1 },
			ending: (_count, { id }) => (id === 'poison' ? 'never_started' : 'succeeded'),
		});
		await rig.eventIn('done', 'b');
		expect((await rig.eventIn('failed', 'poison')).error).toMatch(/refused 5 times.*Broken/);
		expect(rig.ids()).toEqual([...Array(5).fill('poison'), 'a', 'b']);
	});

	test("an event is not blamed where n8n's database comes and goes, so that probes begin in between", async () => {
		await rig.add('a');
		await rig.publish({ ending: () => (rig.probes < 4 ? 'never_started' : 'succeeded') });
		expect(await rig.eventIn('done')).toMatchObject({ attempts: 1 });
	});

	test('an event whose content cannot be read is kept as failed, and the rest of its batch runs', async () => {
		await store.add(rig.inbox, [eventOf('bare', { key: keyForId('bare'), payload: null })], ROOMY);
		await rig.add('a');
		await rig.publish({ settings: { batchSize: 5 }, ending: succeed });
		expect((await rig.eventIn('failed', 'bare')).error).toMatch(/no longer in the store/);
		await rig.eventIn('done');
		expect(rig.ids()).toEqual(['a']);
	});

	test('runs again what a dead process held, but gives up on what kills it each time, and says so', async () => {
		await rig.add('poison');
		for (let death = 0; death < 6; death++) await crashUnder(1);
		await rig.add('a');
		await rig.publish({ ending: succeed });
		expect(await rig.eventIn('failed', 'poison')).toMatchObject({
			interruptions: 6,
			executionId: '6',
		});
		expect((await rig.eventIn('failed', 'poison')).story?.steps.map(happeningOf)).toMatchObject(
			[...'123456'].map((executionId) => ({ kind: 'interrupted', executionId })),
		);
		await rig.eventIn('done');
		expect(rig.ids()).toEqual([...Array(6).fill('poison'), 'a']);
		await rig.logged(/gave up on an event.*cut short 6 times/);
	});

	test('runs events that were cut short twice apart from each other', async () => {
		await rig.addAll('ab');
		await crashUnder(2);
		await crashUnder(2);
		await rig.publish();
		await rig.ran(5);
		await rig.add('fresh');
		await rig.ran(6);
		expect(rig.runs[5].id).toBe('fresh');
		rig.runs[4].end(SUCCEEDED);
		await rig.ran(7);
		expect(rig.runs[6]).toMatchObject({ attempt: 3 });
	});

	test('two ordered inboxes keep their order through two crashes', async () => {
		const inboxes = [rig.inbox, newInbox()];
		const publish = (ending?: typeof succeed) =>
			Promise.all(
				inboxes.map((inbox) => rig.publish({ inbox, settings: { order: 'occurredAt' }, ending })),
			);
		for (const inbox of inboxes) await rig.addAll('1234', inbox);
		await crashUnder(2, publish);
		await crashUnder(2, publish);
		await publish(succeed);
		for (const inbox of inboxes) {
			await rig.eventIn('done', '4', inbox);
			const own = rig.runs.filter((run) => run.inbox === inbox.name);
			expect(own.map(({ id }) => id).join('')).toBe('111234');
		}
	});

	test('renews the lease of a long run, also after its trigger is published again', async () => {
		const renew = jest.fn(store.renew);
		await rig.add('a');
		const withdraw = await rig.publish({ openStore: async () => ({ ...store, renew }) });
		await rig.ran(1);
		await withdraw();
		await rig.publish();
		renew.mockClear();
		await until(() => renew.mock.calls.length > 4);

		rig.runs[0].end(SUCCEEDED);
		expect(await rig.eventIn('done')).toMatchObject({ attempts: 1, interruptions: 0 });
	});

	test('a run settles through the published credential when its own no longer works', async () => {
		const unusable = createStore({ engine: 'embedded', directory: __filename });
		let current = store;
		const revocable = new Proxy(store, { get: (_store, name) => current[name as keyof Store] });
		await rig.addAll('ab');
		const settings = { concurrency: 1 };
		const withdraw = await rig.publish({
			settings,
			storeId: 'old',
			openStore: async () => revocable,
		});
		await rig.ran(1);
		await withdraw();
		current = unusable;
		await rig.publish({ settings, storeId: 'new', ending: succeed });
		rig.runs[0].end(SUCCEEDED);
		await rig.eventIn('done', 'b');
		expect(rig.ids()).toEqual(['a', 'b']);
	});

	test('a run that n8n never speaks of again is kept as failed, and is not started again', async () => {
		rig.restart({ timing: { ...QUICK, slowMs: 100 } });
		await rig.addAll('ab');
		await rig.publish({ settings: { concurrency: 1, maxAttempts: 3, maxRunMinutes: 0.01 } });
		expect((await rig.eventIn('failed')).error).toMatch(/^Outcome unknown/);
		await rig.ran(2);
		expect(rig.ids()).toEqual(['a', 'b']);
		expect(rig.log()).toMatch(
			/for a run to end \(execution 1\)[^]*gave up on an event.*Outcome unknown/,
		);
	});

	test("a workflow's short time-out leaves n8n the time to report a dead worker, and still bounds the wait", async () => {
		let now = 0;
		const renew = jest.fn(store.renew);
		rig.restart({ clock: () => now, timing: { ...QUICK, queueMs: 60_000 } });
		await rig.add('a');
		await rig.publish({ isQueued: true, openStore: async () => ({ ...store, renew }) });
		const [first] = await rig.ran(1);
		await first.begin(20_000);
		const renewed = (from = renew.mock.calls.length) =>
			until(() => renew.mock.calls.length >= from + 2);
		await renewed();
		// The worker dies just before the time-out. Its job's lock lasts a minute, and two checks follow.
		now += 20_000 + 60_000 + 2 * 30_000;
		await Promise.race([renewed(), rig.eventIn('failed')]);
		expect(await rig.counts()).toMatchObject({ running: 1, failed: 0 });

		now += 60_000;
		expect((await rig.eventIn('failed')).error).toMatch(/^Outcome unknown.* 3.333 minutes/);
	});

	test("a run that n8n's queue does not begin is queued again, and the late execution does no work", async () => {
		rig.restart({ timing: { ...QUICK, queueMs: 200 } });
		await rig.add('a');
		await rig.publish({ isQueued: true });
		await rig.ran(2);
		expect(await rig.runs[0].begin()).toBe(false);
		const run = await until(async () => {
			const latest = rig.runs.at(-1)!;
			return (await latest.begin()) && latest;
		});
		run.end(SUCCEEDED);
		expect(await rig.eventIn('done')).toMatchObject({ attempts: 1, interruptions: 0 });
		expect(rig.log()).toMatch(/No execution began within/);
	});

	test("the wait for n8n's queue grows while no run begins, and shrinks once one begins promptly", async () => {
		let now = 0;
		rig.restart({ clock: () => now, timing: { ...QUICK, queueMs: 1000 } });
		await rig.addAll('ab');
		await rig.publish({ isQueued: true, settings: { concurrency: 1 } });
		await rig.ran(1);
		now += 1000;
		const [, second] = await rig.ran(2);
		expect(await second.begin()).toBe(true);
		second.end(SUCCEEDED);
		await rig.ran(3);
		now += 1000;
		await rig.ran(4);
		expect(rig.ids()).toEqual(['a', 'a', 'b', 'b']);
	});

	test('a run on a worker keeps its own lease when the scheduler dies, and records its own end', async () => {
		const worker = new AbortController();
		const ended = Promise.withResolvers<RunResult>();
		await rig.addAll('ab');
		await rig.publish({ settings: { concurrency: 1 } });
		const [{ ticket }] = await rig.ran(1);
		const timing = { ...QUICK, leaseMs: 3000 };
		rig.restart({ isShared: true });
		const renew = jest.fn(store.renew);
		const context = { ...rig.leaseContext(worker.signal), timing };
		context.withStore = (operation) => operation({ ...store, renew });
		await store.renew(
			rig.inbox.name,
			{ token: ticket.token, keys: [keyForId('a')] },
			timing.leaseMs,
		);
		const seen = followOwnRun(context, ticket, { executionId: '1', timeoutMs: 0 }, ended.promise);
		await rig.publish({ settings: { concurrency: 1 }, ending: succeed });
		await until(() => renew.mock.calls.length >= 4);
		expect(rig.ids()).toEqual(['a']);

		ended.resolve({ end: 'failed', error: 'It timed out' });
		await seen;
		expect(await rig.eventIn('failed')).toMatchObject({ attempts: 1, executionId: '1' });
		await rig.eventIn('done', 'b');
	});

	test('frees the slot of a run that its execution has settled, though n8n says nothing', async () => {
		await rig.addAll('ab');
		await rig.publish({ settings: { concurrency: 1 } });
		const [{ ticket }] = await rig.ran(1);
		const ended = Promise.resolve<RunResult>({ end: 'failed', error: 'It timed out' });
		await followOwnRun(rig.leaseContext(), ticket, { executionId: '1', timeoutMs: 0 }, ended);
		await rig.ran(2);
		expect(rig.log()).not.toMatch(/lost its lease/);
	});

	test('says when its inbox vanishes and a lease is lost with it, and goes on', async () => {
		rig.restart({ timing: { ...QUICK, heartbeatMs: 50 } });
		await rig.add('a');
		await rig.publish({ ending: (count) => (count > 1 ? 'succeeded' : undefined) });
		await rig.ran(1);
		await until(async () => {
			await store.own(rig.inbox, { publishedForMs: 0, adopt: 'never' });
			return (await store.deleteInbox(rig.inbox.name, 100)) === 'deleted';
		});
		await rig.logged(/no longer has its inbox/);
		await rig.logged(/lost its lease on an event \(execution 1\)/);
		await rig.add('b');
		await rig.eventIn('done', 'b');
	});

	test('runs in order of occurrence, then of ID, one at a time, after the hold', async () => {
		for (const [id, occurredAtMs] of [
			['late', 3000],
			['10', 2000],
			['9', 2000],
			['early', 1999.5],
		] as const)
			await rig.add(id, { occurredAtMs });
		await rig.publish({ settings: { order: 'occurredAt', holdSeconds: 0.1, concurrency: 5 } });
		await rig.ran(1);
		await rig.add('overtakes', { occurredAtMs: 1 });
		for (let count = 1; count <= 5; count++) {
			await rig.ran(count);
			expect(rig.runs).toHaveLength(count);
			rig.runs[count - 1].end(SUCCEEDED);
		}
		expect(rig.ids()).toEqual(['early', 'overtakes', '9', '10', 'late']);
	});

	test('pauses after failures, spares each event three tries, and resumes by itself', async () => {
		await rig.addAll('abcd');
		const settings = { concurrency: 1, pauseAfterFailures: 2 };
		await rig.publish({ settings, ending: (count) => (count <= 7 ? 'failed' : 'succeeded') });
		await rig.eventIn('done', 'd');
		expect(rig.ids().join('')).toBe('abccccdd');
		expect(await rig.counts()).toMatchObject({ failed: 3, done: 1 });
		await rig.logged(/paused its inbox after 2 failed runs[^]*resumed its inbox/);
	});

	test('adopts an inbox only when told to, from an owner that is not published', async () => {
		const withdraw = await rig.publish({ settings: { holdSeconds: 3600 } });
		await rig.add('a');
		const heir = { inbox: newInbox({}, rig.inbox.name) };
		await expect(rig.publish(heir)).rejects.toThrow(/another trigger/);
		await withdraw();
		await expect(rig.publish({ ...heir, mayAdopt: false })).rejects.toThrow(/another trigger/);
		const stranger = { inbox: newInbox({}, rig.inbox.name), rightTo: async () => null };
		await expect(rig.publish(stranger)).rejects.toThrow(/another trigger/);

		await rig.publish({ ...heir, ending: succeed });
		await rig.eventIn('done');
	});

	test('adopts by a credential only once n8n has begun an execution of the workflow', async () => {
		await rig.add('a');
		const heir = { inbox: newInbox({}, rig.inbox.name) };
		await expect(rig.publish({ ...heir, startsProbe: () => false })).rejects.toThrow(
			/only once n8n has started/,
		);
		const [{ owner }] = await store.listInboxes([rig.inbox.name]);
		expect([owner, rig.ids()]).toEqual([rig.inbox.owner, []]);

		await rig.publish({ ...heir, ending: succeed });
		await rig.eventIn('done');
		expect(rig.probes).toBe(2);
	});

	test("adopts its own project's inbox with no execution, and marks when", async () => {
		await rig.add('a');
		const from = Date.now();
		const inbox = newInbox({}, rig.inbox.name);
		await rig.publish({ inbox, rightTo: async () => 'project', ending: succeed });
		await rig.eventIn('done');
		const [{ marks }] = await store.listInboxes([inbox.name]);
		expect([rig.probes, marks.claimedAt! >= from]).toEqual([0, true]);
	});

	test('a workflow with the same IDs in another project has the inbox only if it was moved there', async () => {
		const inProject = (projectId: string) => ({
			...rig.inbox,
			owner: { ...rig.inbox.owner, projectId },
		});
		const infoNow = async () => (await store.listInboxes([rig.inbox.name]))[0];
		rig.restart({ timing: { ...QUICK, heartbeatMs: 50 } });
		const withdrawFirst = await rig.publish({ inbox: inProject('first') });
		await withdrawFirst();
		await rig.add('a', { inbox: inProject('second') });
		const before = await infoNow();

		// As at a boot, where a trigger stays published and claims again at each heartbeat.
		const rightTo = jest.fn(async () => 'credential' as const);
		const impostor = rig.triggerFor({
			inbox: inProject('second'),
			rightTo,
			startsProbe: () => false,
		});
		const withdrawImpostor = await rig.scheduler.publish(impostor, () => false);
		await until(() => rightTo.mock.calls.length > 2);
		await withdrawImpostor();
		expect([rig.probes, rig.ids()]).toEqual([1, []]);
		expect(await infoNow()).toMatchObject({
			published: false,
			owner: { projectId: 'first' },
			marks: before.marks,
		});

		await rig.publish({
			inbox: inProject('second'),
			rightTo: async () => 'project',
			ending: succeed,
		});
		await rig.eventIn('done');
		expect((await infoNow()).owner.projectId).toBe('second');
	});

	test("with direct delivery it drains what is left, and is published even if the name is another's", async () => {
		await rig.add('a');
		await rig.publish({
			inbox: newInbox({}, rig.inbox.name),
			isInboxOptional: true,
			mayAdopt: false,
		});
		await rig.publish({ isInboxOptional: true, ending: succeed });
		await rig.eventIn('done');
		expect([rig.ids(), rig.log()]).toEqual([['a'], '']);
	});

	test('starts during an outage, and settles a run that ended in one, without repeating it', async () => {
		// A file where its folder should be stands for an embedded store that is away.
		const unusable = createStore({ engine: 'embedded', directory: __filename });
		let current = store;
		rig.store = new Proxy(store, { get: (_store, name) => current[name as keyof Store] });
		const goAway = async () => (server ? server.kill() : (current = unusable));
		const comeBack = async () => (server ? server.start() : (current = store));
		await rig.add('a');
		await goAway();
		await rig.publish();
		await comeBack();
		await rig.ran(1);

		await goAway();
		rig.outcomes.length = 0;
		await rig.logged(/cannot use its inbox/);
		rig.runs[0].end(SUCCEEDED);
		await timePasses(QUICK.leaseMs);
		await comeBack();
		expect(await rig.eventIn('done')).toMatchObject({ attempts: 1 });
		expect(rig.runs).toHaveLength(1);
	}, 60_000);
});
