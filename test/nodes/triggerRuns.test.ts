import { StoreError } from '../../lib/store/contract';
import { DAY_MS } from '../../lib/base/time';
import { resultOfRejection } from '../../nodes/host/runResult';
import { embeddedStore, hostedTrigger } from '../support/hostedTrigger';

test('an event runs, with no attempt used, however often its first step cannot reach the store', async () => {
	const store = await embeddedStore();
	const { begin } = store;
	let outages = 3;
	// Each outage is over by the time that an empty run asks whether n8n starts the workflow.
	store.begin = (inboxName, lease, start) =>
		lease.keys.length > 0 && outages-- > 0
			? Promise.reject(new StoreError('The server refuses connections', '', 'settings'))
			: begin(inboxName, lease, start);
	const trigger = hostedTrigger();
	const close = await trigger.publish();
	await trigger.answerTo('a');
	expect(await trigger.eventIn('done', 'a')).toMatchObject({ attempts: 1, failures: 0 });
	expect([outages < 0, trigger.ids()]).toEqual([true, ['a']]);
	store.begin = begin;
	await close();
});

test("a workflow's time-out is the event's failure only once the first step has reached the store", () => {
	const timeout = Object.assign(new Error('It timed out'), { reason: 'timeout' });
	expect(resultOfRejection(timeout, true)).toMatchObject({ end: 'failed', isTimedOut: true });
	expect(resultOfRejection(timeout, false)).toMatchObject({
		end: 'never_started',
		isBlameless: true,
	});
});

test('a run that n8n parks is recorded as taken over, with its execution', async () => {
	let executionId;
	const trigger = hostedTrigger({
		async work(id, context) {
			if (id !== 'parked') return;
			executionId = context.getExecutionId();
			await context.putExecutionToWait(new Date(Date.now() + DAY_MS));
		},
	});
	const close = await trigger.publish();
	for (const id of ['parked', 'whole']) await trigger.answerTo(id);
	expect(await trigger.eventIn('done', 'parked')).toMatchObject({ doneAs: 'parked', executionId });
	expect(await trigger.eventIn('done', 'whole')).toMatchObject({ doneAs: 'ran' });
	await close();
});

test('a failed event is still there a year later', async () => {
	const trigger = hostedTrigger({ work: () => Promise.reject(new Error('Out of stock')) });
	const close = await trigger.publish();
	await trigger.answerTo('a');
	const { key } = await trigger.eventIn('failed', 'a');
	await close();
	const store = await embeddedStore();
	// The embedded store goes by this process's clock.
	const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 365 * DAY_MS);
	await store.sweep(1000);
	const event = await store.get(trigger.inboxName, key);
	clock.mockRestore();
	expect(event).toMatchObject({ state: 'failed', payload: expect.anything() });
});
