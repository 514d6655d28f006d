import { readAlertSettings } from '../../lib/alerts/settings';
import { Teller } from '../../lib/alerts/teller';
import type { TellingMemory } from '../../lib/alerts/tellings';
import { AlertWatch } from '../../lib/alerts/watch';
import { History } from '../../lib/history/history';
import type { Incident, Outcome } from '../../lib/history/outcome';
import { StoreError, type Store } from '../../lib/store/contract';
import { useEngine } from '../store/support/engines';
import { HOUR, INBOX, inboxOn } from '../store/support/samples';

const [SECOND, MINUTE, DAY] = [1000, 60_000, 24 * HOUR];

const subject = useEngine('embedded');
let world: ReturnType<typeof newWorld>;
let stopping: AbortController;
let store: Store;

const newWorld = () => ({
	...{
		nowMs: Date.now(),
		saved: {} as TellingMemory,
		told: [] as string[],
		alerts: [] as string[],
	},
	...{ isAway: false, n8nSaves: true, alertFails: false, opened: 0, calls: [] as string[] },
});
const clock = () => world.nowMs;

beforeEach(async () => {
	[world, stopping] = [newWorld(), new AbortController()];
	({ store } = subject());
	await store.own(INBOX, { publishedForMs: HOUR, adopt: 'never' });
});
afterEach(() => stopping.abort());

/** The real store, which notes each call and can be out of reach. */
const reached = (): Store =>
	new Proxy(store, {
		get: (real: any, name: string) =>
			real[name] &&
			(async (...values: unknown[]) => {
				world.calls.push(name);
				if (world.isAway) throw new StoreError('It does not answer', 'Start it.');
				return await real[name](...values);
			}),
	});

/** One process with one published trigger. It starts from what the last failed execution saved. */
function started({ storeId = 'redis', isShared = false, hasStarted = true } = {}) {
	const history = new History(clock, AbortSignal.abort());
	const flushHistory = (id: string) => history.flush(id);
	const teller = new Teller({ clock, signal: stopping.signal, isShared, flushHistory });
	const openStore = async () => (world.opened++, reached());
	const target = { inbox: INBOX, storeId, openStore, needsStore: hasStarted };
	const record = history.listenerFor({ ...target, log() {} });
	const watches: AlertWatch[] = [];
	async function fail(message: string, memory: TellingMemory) {
		if (!world.n8nSaves) return false;
		world.saved = structuredClone(memory);
		world.told.push(message);
		return true;
	}
	const publish = () =>
		teller.watch('id', { target, hasStarted, zone: 'utc', record, fail }, world.saved);
	publish();
	const report = (outcome: Outcome) => (record(outcome), teller.hear('id', outcome));
	const facts = () => ({ receivedAtMs: ++world.nowMs, address: null });
	const refusal = (more: object): Outcome => ({
		...{ ...facts(), kind: 'refused', status: 401, reason: 'signature_mismatch' },
		...{ cause: '', advice: '', ...more },
	});
	return {
		...{ teller, publish, report, record, refusal },
		passes: (account?: string) =>
			report({
				...facts(),
				kind: 'accepted',
				status: 202,
				eventId: null,
				eventType: null,
				account,
			}),
		refuses(count: number, more = {}) {
			for (let index = 0; index < count; index++) report(refusal(more));
		},
		alertTakes(conditions: string[], options = {}, inbox = '') {
			const watch = new AlertWatch(
				readAlertSettings({ inbox, conditions, options }, 'utc'),
				{},
				{
					open: async () => ({ store: reached(), reachableInboxes: () => reached().listInboxes() }),
					isSetUpFor: () => true,
					hasCrashedSince: async () => false,
					async run(alerts) {
						world.alerts.push(...alerts.map(({ condition, status }) => `${condition} ${status}`));
						return world.alertFails ? 'The chat is down' : null;
					},
					...{ log() {}, clock },
				},
			);
			watches.push(watch);
			teller.alerters.add(watch);
		},
		/** Lets time pass, with a look at each step. Gives the messages of the new failed executions. */
		async wait(ms: number, stepMs = 10 * SECOND) {
			const { length } = world.told;
			for (let left = ms; left > 0; left -= stepMs) {
				world.nowMs += stepMs;
				await history.flush(storeId);
				for (const watch of watches) await watch.look();
				await teller.look();
				await new Promise(setImmediate);
			}
			return world.told.slice(length);
		},
	};
}

const CHANGED = [expect.stringMatching(/requests refused since .*: the secret probably changed/)];
const incident = (condition: Incident['condition']): Incident => ({
	...{ kind: 'incident', condition, cause: 'some_cause' },
	...{ problem: `A ${condition}`, advice: 'Mend it.' },
});

describe('a changed secret', () => {
	test('is three mismatches and then no pass for 20 seconds', async () => {
		const { refuses, passes, wait } = started();
		refuses(2);
		expect(await wait(MINUTE)).toEqual([]);
		refuses(1);
		expect(await wait(10 * SECOND)).toEqual([]);
		passes();
		expect(await wait(MINUTE)).toEqual([]);
		refuses(3);
		expect([await wait(10 * SECOND), await wait(10 * SECOND)]).toEqual([[], CHANGED]);
	});

	test('is told once, not again after a restart, and again after a day', async () => {
		const first = started();
		first.refuses(3);
		expect(await first.wait(MINUTE)).toEqual(CHANGED);
		const second = started();
		second.refuses(50);
		expect(await second.wait(23 * HOUR, HOUR)).toEqual([]);
		expect(await second.wait(2 * HOUR, HOUR)).toEqual(CHANGED);
	});

	test('is told after a flood of forgeries that passes have ended, and its end is not', async () => {
		const { refuses, passes, wait } = started();
		refuses(3000);
		expect(await wait(MINUTE)).toEqual(CHANGED);
		passes();
		refuses(3);
		expect(await wait(30 * SECOND)).toEqual(CHANGED);
		passes();
		expect(await wait(5 * MINUTE)).toEqual([]);
	});

	test('is not a flood that a pass ends within 20 seconds', async () => {
		const { refuses, passes, wait } = started();
		await wait(10 * MINUTE);
		refuses(3000);
		await wait(10 * SECOND);
		passes();
		await wait(MINUTE);
		expect(world.told).toEqual([]);
	});

	test('that a stranger feigns again and again is told three times, and then hourly', async () => {
		const { refuses, passes, wait } = started();
		for (let minute = 0; minute < 150; minute += 5) {
			passes();
			refuses(3);
			await wait(5 * MINUTE, MINUTE);
		}
		expect(world.told).toHaveLength(3 + 2);
	});

	test('is told for each account by itself, and what is saved names none', async () => {
		const { refuses, passes, wait } = started();
		for (const account of ['ann', 'bob']) {
			refuses(3, { account });
			passes('another');
			expect(await wait(MINUTE)).toEqual([expect.stringContaining(`the account "${account}"`)]);
		}
		expect(JSON.stringify(world.saved)).not.toMatch(/ann|bob/);
	});

	test('that another process has seen is told in queue mode', async () => {
		const { record, refusal, wait } = started({ isShared: true });
		await wait(MINUTE);
		for (let count = 0; count < 3; count++) record(refusal({}));
		expect(await wait(20 * SECOND)).toEqual(CHANGED);
	});
});

describe('refusals that are too few to show a changed secret', () => {
	const TOO_LARGE = { reason: 'body_too_large', status: 413 };
	const UNSIGNED = { reason: 'missing_header', code: 'like_a_sender' };
	const STEP = 10 * MINUTE;
	const publishFor = (settings: object) =>
		store.own({ ...INBOX, settings } as typeof INBOX, { publishedForMs: HOUR, adopt: 'never' });

	test.each([
		['a mismatch', {}, /^1 request refused since .*no request has passed since.*forger/],
		['a late one', { reason: 'stale_timestamp' }, /too far from this server's clock/],
		['a large one', TOO_LARGE, /too large.*send them again/],
		['an unsigned one of a real sender', UNSIGNED, /"Provider"/],
	])('%s is told after an hour, and once', async (_, refusal, words) => {
		const { refuses, wait } = started();
		refuses(1, refusal);
		expect(await wait(50 * MINUTE, STEP)).toEqual([]);
		expect(await wait(20 * MINUTE, STEP)).toEqual([expect.stringMatching(words)]);
		expect(await started().wait(3 * DAY, HOUR)).toEqual([]);
	});

	test('a pass ends them, but for one that is too large, however many strays follow', async () => {
		const { refuses, passes, wait } = started();
		for (const refusal of [{}, UNSIGNED, TOO_LARGE]) refuses(1, refusal);
		passes();
		for (let turn = 0; turn < 3; turn++) {
			refuses(50, { reason: 'missing_header' });
			await wait(MINUTE, MINUTE);
		}
		expect(await wait(2 * HOUR, STEP)).toEqual([
			expect.stringMatching(/^1 request refused since [^.]*: they are too large\. If/),
		]);
	});

	test('strays and copies are not among them', async () => {
		const { refuses, wait } = started();
		for (const reason of ['missing_header', 'replayed', 'ip_not_allowed', 'not_served'])
			refuses(1, { reason });
		refuses(1, { ...TOO_LARGE, isStray: true });
		expect(await wait(2 * HOUR, STEP)).toEqual([]);
	});

	test('are left to a trigger that catches up', async () => {
		await publishFor({ catchesUp: true });
		const { refuses, wait } = started();
		for (const refusal of [{}, UNSIGNED, TOO_LARGE]) refuses(1, refusal);
		expect(await wait(2 * HOUR, STEP)).toEqual([]);
	});

	test.each([false, true])('give a stranger one telling a day (alert: %s)', async (hasAlert) => {
		const { alertTakes, refuses, passes, wait } = started();
		if (hasAlert) alertTakes(['refused']);
		for (let turn = 0; turn < 24; turn++) {
			passes();
			refuses(1, [{}, UNSIGNED, { reason: 'stale_timestamp' }][turn % 3]);
			await wait(90 * MINUTE, 45 * MINUTE);
			passes();
			await wait(30 * MINUTE, 15 * MINUTE);
		}
		const firing = world.alerts.filter((alert) => alert === 'refused firing');
		expect([...world.told, ...firing]).toHaveLength(2);
	});
});

test('mismatches among passes are told once a day', async () => {
	const { refuses, passes, wait } = started();
	for (let turn = 0; turn < 2 * 25; turn++) {
		for (let count = 0; count < 3; count++) {
			refuses(1);
			passes();
		}
		await wait(30 * MINUTE, 15 * MINUTE);
	}
	expect(world.told).toEqual(Array(2).fill(expect.stringContaining('while others passed')));
});

test('strays and repeats are never told', async () => {
	const { refuses, wait } = started();
	for (const reason of ['missing_header', 'malformed_header', 'method_not_allowed', 'replayed'])
		refuses(30, { reason });
	refuses(30, { reason: 'ip_not_allowed', isStray: true });
	expect(await wait(2 * MINUTE)).toEqual([]);
});

test('a full inbox is told at its first refusal, though the next request passes', async () => {
	const { refuses, passes, wait } = started();
	refuses(1, {
		reason: 'inbox_full',
		status: 503,
		cause: '5 events are waiting',
		advice: 'Raise it.',
	});
	passes();
	expect(await wait(5 * MINUTE)).toEqual([
		expect.stringMatching(/the inbox is full\. 5 events are waiting\. Raise it/),
	]);
});

test('a backlog is told with no request to prompt a look', async () => {
	await inboxOn(store).add('a');
	const aged = async (names?: readonly string[]) =>
		(await listInboxes(names)).map((info) => ({ ...info, oldestPendingAgeMs: 16 * MINUTE }));
	const { listInboxes } = store;
	const spy = jest.spyOn(store, 'listInboxes').mockImplementation(aged);
	const told = await started()
		.wait(10 * MINUTE)
		.finally(() => spy.mockRestore());
	expect(told).toEqual([expect.stringMatching(/^1 event waiting, the oldest for 16 minutes/)]);
});

describe('a store that is away', () => {
	const DOWN = [
		expect.stringMatching(/The store cannot be used since .*It does not answer\. Start it/),
	];

	test('is told once, with the requests that it refused, and not when it is brief', async () => {
		const { refuses, passes, report, wait } = started();
		await wait(MINUTE);
		world.isAway = true;
		report({ kind: 'store_failed', cause: '' });
		expect(await wait(20 * SECOND)).toEqual([]);
		refuses(5, { reason: 'store_unavailable', status: 503, cause: 'It does not answer' });
		expect(await wait(5 * MINUTE)).toEqual(DOWN);
		expect(await started().wait(MINUTE)).toEqual([]);
		world.isAway = false;
		expect(await wait(MINUTE)).toEqual([]);
		passes();
		expect(await wait(5 * MINUTE)).toEqual([]);
	});

	test("is told once more when it is back, if it shares n8n's disk", async () => {
		const { wait } = started({ storeId: 'embedded' });
		world.isAway = true;
		expect(await wait(MINUTE)).toEqual(DOWN);
		world.isAway = false;
		expect(await wait(10 * MINUTE)).toEqual([
			expect.stringMatching(/^This fault has ended.*It does not answer/),
		]);
	});

	test('does not keep a gap from being told, or from reaching the store later', async () => {
		const { report, wait } = started({ hasStarted: false });
		world.isAway = true;
		report(incident('gap'));
		expect(await wait(MINUTE)).toEqual([expect.stringMatching(/^A gap\. Mend it/)]);
		world.isAway = false;
		expect(await wait(2 * DAY, 6 * HOUR)).toEqual([]);
		expect(world.calls).toContain('setNote');
	});
});

describe('a trigger that could not start', () => {
	test("is told once for n8n's five tries, and not again after a restart", async () => {
		const { publish, report, wait } = started({ hasStarted: false });
		for (const seconds of [1, 2, 4, 8, 60]) {
			publish();
			report(incident('notStarted'));
			await wait(seconds * SECOND, Math.min(seconds, 10) * SECOND);
		}
		const next = started({ hasStarted: false });
		next.report(incident('notStarted'));
		await next.wait(5 * MINUTE);
		expect(world.told).toEqual([expect.stringMatching(/^A notStarted\. Mend it/)]);
	});

	test('stays in the store for as long as it holds, and goes with the next start', async () => {
		const notes = async () => Object.keys((await store.listInboxes())[0]!.notes);
		const failing = started({ hasStarted: false });
		failing.report(incident('notStarted'));
		expect(await failing.wait(49 * HOUR, HOUR)).toHaveLength(3);
		expect(await notes()).toHaveLength(1);
		await started().wait(20 * SECOND);
		expect(await notes()).toEqual([]);
	});
});

describe('trouble at the provider', () => {
	const TOLD = [expect.stringMatching(/^A provider\. Mend it/)];
	const notes = async () => Object.keys((await store.listInboxes())[0]!.notes);

	test('is told once, again after a day, and leaves the store when it ends', async () => {
		const { report, wait } = started();
		report(incident('provider'));
		expect(await wait(MINUTE)).toEqual(TOLD);
		report(incident('provider'));
		expect([await wait(23 * HOUR, HOUR), await wait(2 * HOUR, HOUR)]).toEqual([[], TOLD]);
		report({ kind: 'incident_ended', cause: 'some_cause' });
		expect([await wait(MINUTE), await notes()]).toEqual([[], []]);
	});

	test('that is one-off is told each time, outlasts its trigger, and ends after a day', async () => {
		const { teller, report, wait } = started();
		for (let time = 0; time < 2; time++) {
			report({ ...incident('provider'), isOneOff: true });
			expect(await wait(5 * MINUTE)).toEqual(TOLD);
			world.nowMs++;
		}
		teller.unwatch('id', () => true);
		await wait(MINUTE);
		const next = started();
		expect([await next.wait(HOUR, MINUTE), await notes()]).toEqual([[], [expect.any(String)]]);
		expect([await next.wait(DAY, HOUR), await notes()]).toEqual([[], []]);
	});

	test('that recurs without end reaches an alert three times, and then hourly', async () => {
		const { alertTakes, report, wait } = started();
		alertTakes(['provider']);
		for (let minute = 0; minute < 90; minute += 5) {
			report({ ...incident('provider'), isOneOff: true });
			await wait(5 * MINUTE, MINUTE);
		}
		expect([world.told, world.alerts]).toEqual([[], Array(3 + 1).fill('provider firing')]);
	});
});

test('what n8n could not save is tried again, also after its fault has ended', async () => {
	const { refuses, passes, wait } = started();
	world.n8nSaves = false;
	refuses(3);
	await wait(MINUTE);
	passes();
	world.n8nSaves = true;
	expect(await wait(10 * MINUTE)).toEqual(CHANGED);
});

describe('with an alert trigger', () => {
	test.each([
		['takes the condition', ['refused'], {}, '', ['refused firing'], []],
		['has a higher threshold', ['refused'], { refusedInARow: 50 }, '', [], []],
		['takes other conditions', ['failed'], {}, '', [], CHANGED],
		['watches another inbox', ['refused'], {}, 'other', ['noInbox firing'], CHANGED],
	])('that %s', async (_, conditions, options, inbox, alerts, told) => {
		const { alertTakes, refuses, wait } = started();
		alertTakes(conditions, options, inbox);
		refuses(3);
		expect([await wait(2 * MINUTE), world.alerts]).toEqual([told, alerts]);
	});

	test('whose run fails, the execution fails after all', async () => {
		const { alertTakes, refuses, wait } = started();
		alertTakes(['refused']);
		world.alertFails = true;
		refuses(3);
		expect(await wait(MINUTE)).toEqual(CHANGED);
	});

	test.each([[[]], [['silence']]])(
		'that was saved with the former default and %j, the new conditions go there too',
		async (more) => {
			const { alertTakes, report, wait } = started({ hasStarted: false });
			alertTakes(['backlog', 'failed', 'paused', 'refused', 'storeDown', ...more]);
			report(incident('notStarted'));
			report({ ...incident('provider'), cause: 'hook' });
			report({ ...incident('gap'), cause: 'another' });
			expect([await wait(2 * MINUTE), world.alerts.sort()]).toEqual([
				[],
				['gap firing', 'notStarted firing', 'provider firing'],
			]);
		},
	);

	test('a store that is away goes there, and a gap that it cannot read does not', async () => {
		const { alertTakes, report, wait } = started();
		alertTakes(['storeDown', 'gap']);
		world.isAway = true;
		report(incident('gap'));
		expect([await wait(2 * MINUTE), world.alerts]).toEqual([
			[expect.stringMatching(/^A gap[^\n]*$/)],
			['storeDown firing'],
		]);
	});
});

test('an idle process reads each store once a minute, and its credential every ten', async () => {
	const { refuses, wait } = started();
	refuses(5, { reason: 'missing_header' });
	await wait(MINUTE);
	[world.calls, world.opened] = [[], 0];
	await wait(10 * MINUTE);
	expect([world.calls, world.opened]).toEqual([Array(10).fill('listInboxes'), 1]);
});

test('a request tells of a trigger that n8n never called, once a day', () => {
	const { teller } = started();
	const tell = (id: string, saved = {}) =>
		teller.tellUnwatched(
			id,
			{ inbox: INBOX, storeId: '', zone: 'utc', incident: incident('notStarted') },
			saved,
		);
	const first = tell('never called');
	expect(first?.message).toMatch(/^A notStarted/);
	expect([tell('never called'), tell('in another process', first?.memory), tell('id')]).toEqual([
		null,
		null,
		null,
	]);
	world.nowMs += DAY;
	expect(tell('never called')).not.toBeNull();
});
