import { waitFor } from '../../support/n8n/wait';
import type { Subject } from '../support/engines';
import * as samples from '../support/samples';

const { done, eventOf, failed, HOUR, INBOX, inboxOn, keyOf, leaseOf, retry, ROOMY } = samples;
const { termsOf, timePasses } = samples;

const START = { executionId: '41', leaseMs: HOUR, ratePeriodMs: 0 };
const LAPSED = { ...retry(), interruptions: 1, onlyIf: 'lapsed' } as const;

export function leaseTests(fresh: () => Subject) {
	test('events are taken once, in order of arrival, up to the size of a run', async () => {
		const inbox = inboxOn(fresh().store);
		await inbox.add('c', 'a');
		await inbox.add('b');
		expect(await inbox.take({ size: 2 })).toEqual(['c', 'a']);
		expect(await inbox.take()).toEqual(['b']);
		expect(await inbox.take()).toEqual([]);
	});

	test('a take says when the next may have something to do', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		const take = () => store.take(INBOX, termsOf({ size: 1 }));
		await inbox.add('a', 'b');
		expect(await take()).toMatchObject({ dueInMs: 0, isEmpty: false, isTry: false, lapsed: [] });
		expect(await take()).toMatchObject({ dueInMs: expect.closeTo(HOUR, -5), isEmpty: true });
		await inbox.settle('a', retry(HOUR / 2));
		expect(await take()).toMatchObject({ dueInMs: expect.closeTo(HOUR / 2, -5), isEmpty: false });
		await inbox.settle('b', done());
		await store.delete(INBOX.name, [keyOf('a')]);
		expect(await take()).toMatchObject({ events: [], dueInMs: null, isEmpty: true });
	});

	test('done deletes the content and keeps the rest', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.finish(done(), 'a');
		expect(await inbox.get('a')).toEqual({
			doneAs: 'ran',
			failedAtMs: null,
			key: keyOf('a'),
			receipt: expect.stringMatching(/^[\w-]{36}$/),
			id: 'a',
			type: 'paid',
			state: 'done',
			receivedAtMs: expect.closeTo(Date.now(), -5),
			retryAtMs: null,
			...{ attempts: 1, failures: 0, interruptions: 0, tries: 0, replays: 0 },
			error: null,
			executionId: '7',
			bytes: 0,
			payload: null,
		});
		expect(await store.renew(INBOX.name, leaseOf('a'), HOUR)).toBe('settled');
		expect(await inbox.settle('a', failed())).toBe('settled');
		expect(await inbox.count()).toMatchObject({ done: 1, failed: 0, bytes: 0 });
	});

	test('a run that begins records its execution, and can no longer be given back as not begun', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.add('a');
		await inbox.take();
		expect(await store.begin(INBOX.name, leaseOf('a', 'another'), START)).toBe(false);
		expect(await store.begin(INBOX.name, leaseOf('a'), START)).toBe(true);
		expect(await store.begin(INBOX.name, leaseOf('a'), START)).toBe(true);
		expect(await inbox.settle('a', { ...retry(), onlyIf: 'not_begun' })).toBe('lost');
		expect(await store.renew(INBOX.name, leaseOf('a'), HOUR)).toBe('held');
		expect(await inbox.settle('a', { ...failed(), executionId: undefined })).toBe('held');
		expect(await inbox.get('a')).toMatchObject({ state: 'failed', executionId: '41' });
	});

	test('a run that was given back cannot begin', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.add('a');
		await inbox.take();
		expect(await inbox.settle('a', { ...retry(), onlyIf: 'not_begun' })).toBe('held');
		expect(await store.begin(INBOX.name, leaseOf('a'), START)).toBe(false);
	});

	test('a lapsed lease is reported, and holds up the inbox until it is dealt with', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.add('a', 'b');
		const startedAt = Date.now();
		await inbox.take({ size: 1 });
		await store.begin(INBOX.name, leaseOf('a'), { ...START, leaseMs: 100 });
		const report = await waitFor('the lease to lapse', async () => {
			const taken = await store.take(INBOX, termsOf({ token: 'second', holdMs: HOUR }));
			return taken.lapsed.length > 0 && taken;
		});
		expect(Date.now() - startedAt).toBeGreaterThanOrEqual(100);
		const events = [{ id: 'a', attempts: 1, executionId: '41', payload: null }];
		expect(report).toMatchObject({ lapsed: [{ token: 'first', events }], dueInMs: 0 });
		expect(await inbox.take({ token: 'second' })).toEqual([]);

		expect(await inbox.settle('a', LAPSED)).toBe('held');
		expect(await inbox.take({ token: 'second' })).toEqual(['a', 'b']);
		expect(await store.begin(INBOX.name, leaseOf('a'), START)).toBe(false);
		expect(await store.renew(INBOX.name, leaseOf('a'), HOUR)).toBe('lost');
		expect(await inbox.settle('a', done())).toBe('lost');
		expect(await inbox.get('a')).toMatchObject({ state: 'running', attempts: 2, interruptions: 1 });
	});

	test('a lease that was renewed in time is not settled as lapsed', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.add('a');
		await inbox.take({ leaseMs: 0 });
		await store.renew(INBOX.name, leaseOf('a'), HOUR);
		expect(await inbox.settle('a', LAPSED)).toBe('lost');
		expect(await inbox.get('a')).toMatchObject({ state: 'running', interruptions: 0 });
	});

	test('a slow holder renews or settles until its event is taken again, but does not begin', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.add('a', 'b');
		await inbox.take({ leaseMs: 0 });
		await inbox.settle(['a', 'b'], LAPSED);
		expect(await inbox.count()).toMatchObject({ pending: 2, running: 0 });
		expect(await store.begin(INBOX.name, leaseOf('a'), START)).toBe(false);
		expect(await store.renew(INBOX.name, leaseOf('a'), HOUR)).toBe('held');
		expect(await inbox.settle('b', done())).toBe('held');
		expect(await inbox.take({ token: 'third' })).toEqual([]);
		expect(await inbox.count()).toMatchObject({ pending: 0, running: 1, done: 1 });
	});

	test('a take whose reply was lost gives the same run again, with no further attempt', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		const events = ['3', '2', '1'].map((orderKey) => eventOf(`e${orderKey}`, { orderKey }));
		await store.add(INBOX, events, ROOMY);
		const terms = { size: 2, order: 'orderKey' } as const;
		expect(await inbox.take({ ...terms, leaseMs: 0 })).toEqual(['e1', 'e2']);
		expect(await inbox.take({ ...terms, isRepeat: true })).toEqual(['e1', 'e2']);
		expect(await inbox.get('e1')).toMatchObject({ attempts: 1 });
		expect(await inbox.take({ token: 'never-arrived', isRepeat: true })).toEqual(['e3']);
	});

	test('an event in back-off waits, then has its old turn', async () => {
		const inbox = inboxOn(fresh().store);
		await inbox.finish(retry(HOUR), 'much later');
		await inbox.finish(retry(50), 'soon');
		await inbox.add('new');
		await timePasses(50);
		expect(await inbox.take()).toEqual(['soon', 'new']);
		expect(await inbox.get('much later')).toMatchObject({
			state: 'pending',
			error: 'It broke',
			retryAtMs: expect.closeTo(Date.now() + HOUR, -5),
		});
	});

	test('by order key: the lowest as bytes, then by arrival, one at a time', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		const sorted = ['', '1', '10', '9', 'a', 'a0', 'z'.repeat(300)];
		const events = sorted.map((orderKey) => eventOf(orderKey, { orderKey })).reverse();
		await store.add(INBOX, [...events, eventOf('tie', { orderKey: '9' })], ROOMY);
		const terms = { order: 'orderKey', size: 1, blockedBy: ['running'] } as const;
		for (const id of sorted.toSpliced(4, 0, 'tie')) {
			expect(await inbox.take(terms)).toEqual([id]);
			expect(await inbox.take(terms)).toEqual([]);
			await inbox.settle(id, done());
		}
	});

	test('once one event has waited out the hold, an earlier one that just came goes first', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		const terms = { order: 'orderKey', size: 1 } as const;
		await store.add(INBOX, [eventOf('receipt', { orderKey: '2' })], ROOMY);
		expect(await inbox.take({ ...terms, holdMs: HOUR })).toEqual([]);
		await timePasses(200);
		await store.add(INBOX, [eventOf('message', { orderKey: '1' })], ROOMY);
		expect(await inbox.take({ ...terms, holdMs: 200 })).toEqual(['message']);
	});

	test('a run is bounded by bytes, and an event that is too large alone goes only where allowed', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		const sizes = { a: 40, b: 40, c: 40, large: 500, d: 40 };
		const events = Object.entries(sizes).map(([id, size]) =>
			eventOf(id, { payload: 'é'.repeat(size / 2 - 1) }),
		);
		await store.add(INBOX, events, ROOMY);
		const small = { maxBytes: 100, allowsLarger: false, waitMs: 0 };
		expect(await inbox.take(small)).toEqual(['a', 'b']);
		expect(await inbox.take(small)).toEqual(['c']);
		expect(await inbox.take(small)).toEqual(['d']);
		expect(await inbox.take(small)).toEqual([]);
		await inbox.add('e');
		expect(await inbox.take({ ...small, allowsLarger: true })).toEqual(['large']);
	});

	test('an event that was interrupted twice runs alone, and keeps its turn where order counts', async () => {
		const inbox = inboxOn(fresh().store);
		await inbox.add('before', 'suspect', 'after');
		await inbox.take();
		await inbox.settle('suspect', { ...retry(), interruptions: 2 });
		await inbox.settle(['before', 'after'], retry());
		expect(await inbox.take({ waitMs: HOUR, quietMs: HOUR })).toEqual(['before']);
		await inbox.settle('before', done());
		expect(await inbox.take({ allowsSuspect: false, blockedBy: ['running'] })).toEqual([]);
		await timePasses(2);
		expect(await inbox.take({ allowsSuspect: false })).toEqual(['after']);
		await inbox.add('new');
		expect(await inbox.take()).toEqual(['suspect']);
	});
}
