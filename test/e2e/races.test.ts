import {
	answerOf,
	deduplicateEvents,
	ENTRANCES,
	postItemTo,
	SECRET,
	send,
	sharedN8n,
	tgwitness,
} from '../support/n8n';
import type { Receiver } from '../support/n8n';
import { newReceiver, newRecorder } from '../support/n8n/jest/fixtures';
import { sized } from '../support/size';

const n8n = sharedN8n();
const COPIES = 20;
const IDS = Array.from({ length: sized(2, 20) }, (_, index) => `evt_${index + 10}`);
const signed = (id: string) => tgwitness(SECRET, { id });
const times = <T>(length: number, make: (index: number) => T) =>
	Array.from({ length }, (_, index) => make(index));

/** One event after another: with 400 requests in hand, n8n's own router can time out and answer 500. */
async function sendCopiesAtOnce(receiver: Receiver, id: string) {
	return (await Promise.all(times(COPIES, () => receiver.answerTo(signed(id))))).sort();
}

const ONE_ACCEPTED = [...times(COPIES - 1, () => '200 duplicate'), '202 accepted'];

test.each(ENTRANCES)('at the %s, 20 copies of each event run once', async (entrance) => {
	const work = await newRecorder();
	const receiver = await newReceiver({ entrance, nodes: [postItemTo(work.url)] });
	for (const id of IDS) expect(await sendCopiesAtOnce(receiver, id)).toEqual(ONE_ACCEPTED);
	expect(await receiver.idsRun(signed)).toEqual(IDS);
	expect(work.calls).toHaveLength(IDS.length + 1);
});

test('an event sent to both URLs at once runs once', async () => {
	const receiver = await newReceiver();
	const urls = ENTRANCES.map((entrance) => n8n[entrance](receiver.path));
	const replies = await Promise.all(
		times(COPIES, (copy) => send(urls[copy % 2]!, signed('evt_1'))),
	);
	expect(replies.map(answerOf).sort()).toEqual(ONE_ACCEPTED);

	// The intake port wins that race, so here n8n's URL goes first.
	expect(answerOf(await send(urls[0]!, signed('evt_2')))).toBe('202 accepted');
	expect(answerOf(await send(urls[1]!, signed('evt_2')))).toBe('200 duplicate');
	expect(await receiver.idsRun(signed)).toEqual(['evt_1', 'evt_2']);
});

test('with direct delivery and Deduplicate Events, 20 copies of each event do the work once', async () => {
	const work = await newRecorder();
	const receiver = await newReceiver({
		parameters: { delivery: 'direct' },
		nodes: [deduplicateEvents(), postItemTo(work.url)],
	});
	for (const id of IDS) {
		expect(await sendCopiesAtOnce(receiver, id)).toEqual(times(COPIES, () => '202 accepted'));
	}
	const runs = await n8n.finishedSummaries(receiver.workflowId, IDS.length * COPIES);
	expect(runs.map(({ status }) => status)).toEqual(times(IDS.length * COPIES, () => 'success'));
	expect(work.eventIds().sort()).toEqual(IDS);
}, 600_000);
