import type { Alert } from '../../lib/alerts/items';
import { savedForm, type AlertMemory } from '../../lib/alerts/tracker';
import { readAlertSettings } from '../../lib/alerts/settings';
import { AlertWatch } from '../../lib/alerts/watch';
import { StoreError, type Store } from '../../lib/store/contract';
import { useEngine } from '../store/support/engines';
import { keepFrom } from '../store/support/room';
import { failed, HOUR, INBOX, inboxOn, keyOf, timePasses } from '../store/support/samples';

const [SECOND, MINUTE] = [1000, 60_000];
const CONDITIONS = ['refused', 'failed', 'paused', 'backlog', 'storeDown'];
const subject = useEngine('embedded');

let store: Store;
let world: ReturnType<typeof newWorld>;

const newWorld = () => ({
	...{ nowMs: Date.now(), saved: {} as AlertMemory, alerts: [] as Alert[], logged: [] as string[] },
	...{
		isAway: false,
		runFails: false,
		runHangs: false,
		opened: 0,
		backlogMs: null as number | null,
	},
	failedAtMs: 0,
	crashedAtMs: 0,
	lostReach: null as string | null,
});
const publish = (publishedForMs: number) => store.own(INBOX, { publishedForMs, adopt: 'never' });

beforeEach(async () => {
	({ store } = subject());
	world = newWorld();
	await publish(HOUR);
});

/** Starts a watch from what was last saved. Gives the function that lets time pass, looks, and gives the new alerts in short. */
function started(options = {}, conditions = CONDITIONS) {
	const memory = structuredClone(world.saved);
	const settings = readAlertSettings({ inbox: '', conditions, options }, 'utc');
	async function reachableInboxes() {
		if (world.isAway) throw new StoreError('It does not answer', 'Wait.');
		const inboxes = await store.listInboxes();
		return inboxes.map((info) => ({
			...info,
			oldestPendingAgeMs: world.backlogMs,
			lastFailedAtMs: world.failedAtMs,
		}));
	}
	const watch = new AlertWatch(settings, memory, {
		open: async () => (
			world.opened++,
			{ store, reachableInboxes, lostReach: async () => world.lostReach }
		),
		isSetUpFor: () => true,
		hasCrashedSince: async (sinceMs) => world.crashedAtMs >= sinceMs,
		async run(alerts) {
			world.saved = savedForm(memory);
			world.alerts.push(...alerts);
			if (world.runHangs) await new Promise(() => {});
			return world.runFails ? 'The chat is down' : null;
		},
		log: (outcome) => outcome.kind === 'warning' && world.logged.push(outcome.message),
		clock: () => world.nowMs,
	});
	return async (afterMs = 10 * SECOND) => {
		const { length } = world.alerts;
		world.nowMs += afterMs;
		await watch.look();
		await timePasses();
		return world.alerts
			.slice(length)
			.map((each) => `${each.condition} ${each.status}`)
			.join(', ');
	};
}

async function fails(id: string) {
	await inboxOn(store).finish(failed(), id);
	world.failedAtMs = ++world.nowMs;
}

test('an alert that the store is down comes again after a restart only if its run crashed', async () => {
	world.isAway = true;
	const afterRestart = async () => {
		const look = started();
		return [await look(), await look(), await look(), await look()].join('');
	};
	expect([await afterRestart(), await afterRestart()]).toEqual(['storeDown firing', '']);
	world.crashedAtMs = world.saved.store.atMs;
	expect([await afterRestart(), await afterRestart()]).toEqual(['storeDown firing', '']);
});

test('an alert fires once and resolves once, whenever the watch is started anew', async () => {
	await fails('a');
	expect([await started()(), await started()()]).toEqual(['failed firing', '']);
	await store.delete(INBOX.name, [keyOf('a')]);
	expect([await started()(), await started()()]).toEqual(['failed resolved', '']);
	expect(world.alerts[1]).toEqual({
		...{
			condition: 'failed',
			status: 'resolved',
			inbox: 'orders',
			workflowName: 'Orders',
			count: 0,
		},
		message: 'Resolved. Orders › Trigger: No event is failed.',
	});
});

test('the end of refusals waits until the kept requests have been recovered, and counts what is left', async () => {
	const look = started();
	const ids = ['a', 'b', 'c'];
	const atMs = world.nowMs;
	const entry = {
		receivedAt: new Date(atMs).toISOString(),
		reason: 'signature_mismatch',
		status: 401,
		address: null,
	};
	const record = (marks: Record<string, number>, count = 0) =>
		store.record([
			{
				inboxName: INBOX.name,
				counts: [],
				marks,
				requests: Array(count).fill({ kind: 'refused', atMs, entry }),
			},
		]);
	await keepFrom(store, INBOX, 'sender', ids, 10);
	await record({ refusedAt: atMs, nonStrayRefusedAt: atMs }, 3);
	expect(await look(MINUTE)).toBe('refused firing');

	await record({ passedAt: world.nowMs });
	for (const id of ['a', 'b']) {
		await store.delete(INBOX.name, [keyOf(id)]);
		expect(await look()).toBe('');
	}
	expect(await look()).toBe('refused resolved');
	expect(world.alerts[1].message).toContain('Still kept: 1 refused request.');
});

test('what is saved names no inbox', async () => {
	await fails('a');
	await started()();
	expect(Object.values(world.saved)).toHaveLength(1);
	expect(JSON.stringify(world.saved)).not.toMatch(/orders|workflow|count/i);
});

test('more failures fire again, at most hourly, and an old one does not', async () => {
	const [look, quiet] = [started(), started({ repeatMinutes: 0 })];
	await fails('a');
	expect([await look(), await quiet()]).toEqual(['failed firing', 'failed firing']);
	await fails('b');
	expect([await look(58 * MINUTE), await look(2 * MINUTE)]).toEqual(['', 'failed firing']);
	expect(world.alerts.at(-1)?.count).toBe(2);
	expect([await look(9 * HOUR), await quiet()]).toEqual(['', '']);
});

test("a short outage gives nothing, and a long one leaves the inboxes' alerts as they are", async () => {
	await fails('a');
	const look = started();
	await look();
	const seen = [];
	for (const isAway of [true, true, false, true, true, true, true, false]) {
		world.isAway = isAway;
		seen.push(await look());
	}
	expect(seen).toEqual(['', '', '', '', '', 'storeDown firing', '', 'storeDown resolved']);
});

test('a republish ends no alert, but staying unpublished does, and says so', async () => {
	await store.setPaused(INBOX.name, true);
	const look = started();
	expect(await look()).toBe('paused firing');
	await publish(0);
	expect([await look(), await look(4 * MINUTE)]).toEqual(['', '']);
	await publish(HOUR);
	expect(await look()).toBe('');
	await publish(0);
	expect([await look(4 * MINUTE), await look(5 * MINUTE)]).toEqual(['', 'paused resolved']);
	expect(world.alerts.at(-1)?.message).toContain('no longer published');
});

test('deleting an inbox ends its alerts, by name', async () => {
	await fails('a');
	const look = started();
	await look();
	await publish(0);
	await store.deleteInbox(INBOX.name, 10);
	expect([await look(), await look()]).toEqual(['failed resolved', '']);
	expect(world.alerts[1]).toMatchObject({
		inbox: 'orders',
		message: expect.stringMatching(/deleted/),
	});
	expect(world.logged).toEqual([expect.stringContaining('watches no inbox')]);
});

test('a backlog has to last, and ends only well below its threshold', async () => {
	const look = started();
	const seen = [];
	for (const minutes of [99, 0, 16, 16, 16, 14, 16, 8, 7]) {
		world.backlogMs = minutes * MINUTE;
		seen.push(await look());
	}
	expect(seen).toEqual(['', '', '', '', 'backlog firing', '', '', '', 'backlog resolved']);
});

test('a condition that is no longer chosen is forgotten, with no item', async () => {
	await fails('a');
	await started()();
	expect(await started({}, ['paused'])()).toBe('');
});

describe('a run that fails', () => {
	beforeEach(() => store.setPaused(INBOX.name, true));

	test('is repeated five times, with growing waits, and logged', async () => {
		const look = started();
		world.runFails = true;
		const seen = [await look(), await look(29 * SECOND), await look(SECOND), await look(MINUTE)];
		expect(seen).toEqual(['paused firing', '', 'paused firing', '']);
		for (let day = 0; day < 9; day++) await look(24 * HOUR);
		expect(world.alerts).toHaveLength(6);
		expect(world.logged.at(-1)).toMatch(/does not try again: The chat is down/);
	});

	test('is not repeated once one has succeeded, nor after its alert has ended', async () => {
		const look = started();
		world.runFails = true;
		await look();
		await store.setPaused(INBOX.name, false);
		expect(await look()).toBe('paused resolved');
		world.runFails = false;
		expect([await look(HOUR), await look(HOUR)]).toEqual(['paused resolved', '']);
	});
});

describe('a run whose end n8n never tells', () => {
	beforeEach(async () => {
		await store.setPaused(INBOX.name, true);
		world.runHangs = true;
	});

	test('is given up after five minutes, and its alert comes again', async () => {
		const look = started();
		const seen = [await look(), await look(4 * MINUTE), await look(MINUTE), await look(MINUTE)];
		expect(seen).toEqual(['paused firing', '', '', 'paused firing']);
	});

	test('because n8n crashed, comes again after the restart', async () => {
		expect(await started()()).toBe('paused firing');
		world.runHangs = false;
		const look = started();
		expect([await look(), await look(MINUTE), await look(HOUR)]).toEqual(['', 'paused firing', '']);
		const later = started();
		expect([await later(), await later(HOUR)]).toEqual(['', '']);
	});
});

test('an alert that reaches no inbox says so, once, and says when it does', async () => {
	await publish(0);
	await store.deleteInbox(INBOX.name, 10);
	const look = started();
	expect([await look(), await look(MINUTE), await look(HOUR)]).toEqual(['', 'noInbox firing', '']);
	expect(world.alerts[0].message).toMatch(/watches nothing/);
	await publish(HOUR);
	expect(await look()).toBe('noInbox resolved');
});

test('an alert that misses inboxes says so, once, and goes on watching the rest', async () => {
	world.lostReach = 'Some are missed.';
	const look = started();
	expect([await look(), await look(MINUTE)]).toEqual(['', 'noInbox firing']);
	await fails('a');
	expect(await started()()).toBe('failed firing');
	world.lostReach = null;
	expect(await started()()).toBe('noInbox resolved');
	expect([world.alerts[0].message, world.alerts[2].message]).toEqual([
		'Some are missed.',
		'Resolved. This alert now watches 1 inbox.',
	]);
});

test('a backlog fires again each day, and an inbox that is watched is marked so', async () => {
	const look = started();
	world.backlogMs = HOUR;
	const seen = [await look(), await look(MINUTE), await look(23 * HOUR), await look(HOUR)];
	expect(seen).toEqual(['', 'backlog firing', '', 'backlog firing']);
	expect((await store.listInboxes())[0].marks.watchedUntil).toBeGreaterThan(world.nowMs);
});

test('an idle watch reads its credential once a minute', async () => {
	const look = started();
	for (let count = 0; count < 18; count++) await look();
	expect([world.opened, world.alerts]).toEqual([3, []]);
});

test.each([
	[{ conditions: [] }, /"Conditions" is empty/],
	[{ conditions: ['broken'] }, /"Conditions" cannot be "broken"/],
	[{ options: { silenceHours: 2 } }, /does nothing without the condition Silence/],
	[{ options: { refusedInARow: 0 } }, /"Refused in a Row" cannot be 0/],
])('%j is refused', (raw, message) => {
	const settings = { inbox: '', conditions: ['failed'], options: {}, ...raw };
	expect(() => readAlertSettings(settings, 'utc')).toThrow(message);
});
