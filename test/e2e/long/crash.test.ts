import { postItemTo, Receiver, SECRET, startN8n, tgwitness, waitFor } from '../../support/n8n';
import type { N8n } from '../../support/n8n';
import { newRecorder } from '../../support/n8n/jest/fixtures';

const signed = (id: string) => tgwitness(SECRET, { id });

let n8n: N8n;
beforeAll(async () => {
	n8n = await startN8n();
});
afterAll(() => n8n?.stop());

test('events that were running or waiting at SIGKILL run after the restart, and a finished one does not', async () => {
	const work = await newRecorder();
	const receiver = await Receiver.create(n8n, {
		parameters: { settings: { concurrency: 2 } },
		nodes: [postItemTo(work.url)],
	});
	expect(await receiver.answerTo(signed('finished'))).toBe('202 accepted');
	await receiver.executions(1);
	work.hold();
	for (const id of ['running-1', 'running-2', 'waiting-1', 'waiting-2']) {
		expect(await receiver.answerTo(signed(id))).toBe('202 accepted');
	}
	await work.waitForCalls(3);

	await n8n.main.kill();
	const before = work.calls.splice(0).map(({ json }) => json.event);
	expect(before.map(({ id }) => id).sort()).toEqual(['finished', 'running-1', 'running-2']);
	work.release();
	await n8n.main.start();

	await waitFor('four events to run', () => work.calls.filter(({ status }) => status).length >= 4);
	for (const id of ['finished', 'running-1', 'waiting-1']) {
		expect(await receiver.answerTo(signed(id))).toBe('200 duplicate');
	}
	await receiver.executions(7);
	const after = work.calls.map(({ json }) => json.event);
	expect(after.map(({ id, attempt }) => `${id} attempt ${attempt}`).sort()).toEqual([
		'running-1 attempt 2',
		'running-2 attempt 2',
		'waiting-1 attempt 1',
		'waiting-2 attempt 1',
	]);
	const receiptIn = (events: typeof after) => events.find(({ id }) => id === 'running-1').receipt;
	expect(receiptIn(after)).toBe(receiptIn(before));
});
