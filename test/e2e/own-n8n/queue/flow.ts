import { waitFor } from '../../../support/n8n';
import { ChatBot, idsOf, messagesOf, shortestSpan } from '../../../support/n8n/chats';
import { n8n, servers, unpublishAll } from './stack';

describe('flow', () => {
	afterAll(unpublishAll);

	test.concurrent('chats are merged by time, retried in order and limited', async () => {
		await using bot = await ChatBot.publish(n8n, {
			server: servers.postgres,
			settings: {
				...{ groupBy: 'conversation', order: 'occurredAt', batchSize: 3, quietSeconds: 1 },
				...{ rateLimit: 2, maxAttempts: 2, retryDelaySeconds: 2 },
			},
		});
		bot.downstream.failNext();
		const chats = ['ada', 'bo', 'cy'];
		const messages = chats.flatMap((chat) => messagesOf(chat, 4));
		await bot.say(
			...messages.map((message, index) => ({ ...message, atMs: 1.7e12 + index * 1000 })).reverse(),
		);
		expect(await bot.drained()).toMatchObject({ done: 12, failed: 0 });
		for (const chat of chats) {
			const ids = messagesOf(chat, 4).map(({ id }) => id);
			const runs = bot.succeeded().filter(([id]) => id!.startsWith(chat));
			expect(runs).toEqual([ids.slice(0, 3), ids.slice(3)]);
		}
		const starts = await bot.startTimes();
		expect(starts).toHaveLength(7);
		expect(shortestSpan(starts, 3)).toBeGreaterThanOrEqual(1000);
	});

	test.concurrent('failures on a worker pause the inbox, and one event is the try', async () => {
		const settings = { batchSize: 2, concurrency: 1, pauseAfterFailures: 2 };
		await using bot = await ChatBot.publish(n8n, { server: servers.redis, settings });
		bot.downstream.failNext(2);
		await bot.say(...messagesOf('a', 7));
		const calls = await bot.downstream.waitForCalls(4);
		expect(calls.map((call) => idsOf(call).join())).toEqual([
			'a-0,a-1',
			'a-2,a-3',
			'a-4',
			'a-5,a-6',
		]);
		expect(calls[2]!.receivedAt - calls[1]!.receivedAt).toBeGreaterThanOrEqual(10_000);
		expect(await bot.drained()).toMatchObject({ done: 3, failed: 4 });
		const logs = () => [n8n.main, ...n8n.workers].map((each) => each.log()).join();
		await waitFor('the pause in a log', () => logs().includes('has paused its inbox after 2'));
	});
});
