// Sends requests from a process of its own, so that its work and its waits are not the receiver's.
import { randomUUID } from 'node:crypto';
import { Agent } from 'node:http';

import { from, SECRET } from '../../test/support/endpoint';
import { send } from '../../test/support/n8n';
import { eventBody } from './load';

export interface Load {
	url: string;
	atATime: number;
	forMs?: number;
}

export interface LoadResult {
	/** How long each request took to get its 202. */
	acknowledgedMs: number[];
}

let isEnded = false;

async function run(load: Load): Promise<LoadResult> {
	const { url, atATime, forMs = Infinity } = load;
	const agent = new Agent({ keepAlive: true });
	const result: LoadResult = { acknowledgedMs: [] };
	const endsAt = performance.now() + forMs;
	const work = async () => {
		while (performance.now() < endsAt && !isEnded) {
			const signing = { secret: SECRET, atMs: Date.now() };
			const request = from.tgwitness(eventBody(randomUUID()), signing);
			const sentAt = performance.now();
			const { status, text } = await send(url, { ...request, agent });
			if (status !== 202) throw new Error(`${url} gave ${status}: ${text}`);
			result.acknowledgedMs.push(performance.now() - sentAt);
		}
	};
	await Promise.all(Array.from({ length: atATime }, work));
	agent.destroy();
	return result;
}

process.on('message', (message: Load | 'end') => {
	isEnded = message === 'end';
	if (message === 'end') return;
	void run(message)
		.catch((error: Error) => ({ error: error.message }))
		.then((result) => process.send?.(result));
});
process.on('disconnect', () => process.exit());
process.send?.('ready');
