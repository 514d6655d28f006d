import { setImmediate as nextTurn } from 'node:timers/promises';

import { Batcher } from '../../lib/store/batcher';

const CALLER = { deadline: Infinity, hasGivenUp: false };

/** Gives the batches that come of one job in each of ten turns, which take `turnMs` each. */
async function batchesOf(turnMs: number): Promise<number[][]> {
	let nowMs = 0;
	jest.spyOn(performance, 'now').mockImplementation(() => nowMs);
	const batches: number[][] = [];
	const batcher = new Batcher<number>(async (jobs) => {
		batches.push(jobs.map(({ work }) => work));
		for (const job of jobs) job.resolve(null);
		return [];
	});
	const results = [];
	for (let turn = 0; turn < 10; turn++) {
		const ended = nextTurn();
		results.push(batcher.submit(turn, CALLER));
		nowMs += turnMs;
		await ended;
	}
	await Promise.all(results);
	return batches;
}

afterEach(() => jest.restoreAllMocks());

test('jobs that come one in each turn, as from new connections, share a batch', async () => {
	expect(await batchesOf(0)).toEqual([[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]);
});

test('a stream of jobs that does not pause is written all the same, in order', async () => {
	const batches = await batchesOf(1);
	expect(batches.flat()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
	expect(Math.max(...batches.map(({ length }) => length))).toBeLessThanOrEqual(3);
});
