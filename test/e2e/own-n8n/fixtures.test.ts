// What each released format stored and saved must open and run in this version.
import { copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { DEDUPLICATE, send, startN8n, tgwitness, type N8n } from '../../support/n8n';
import {
	startPostgres,
	startRedis,
	type PostgresServer,
	type RedisServer,
} from '../../support/servers';

const FIXTURES = join(__dirname, '../../fixtures');

describe.each(readdirSync(FIXTURES))('%s', (format) => {
	const read = (name: string) => readFileSync(join(FIXTURES, format, name), 'utf8');
	const credentials = JSON.parse(read('credentials.json'));
	const workflows = new Map<string, string>();
	let n8n: N8n;
	let redis: RedisServer;
	let postgres: PostgresServer;

	beforeAll(async () => {
		const prepare = (dataFolder: string) => {
			mkdirSync(join(dataFolder, 'signed-webhook'));
			copyFileSync(
				join(FIXTURES, format, 'events.sqlite'),
				join(dataFolder, 'signed-webhook/events.sqlite'),
			);
		};
		[n8n, redis, postgres] = await Promise.all([
			startN8n({ prepare }),
			startRedis(),
			startPostgres(),
		]);
		for (const words of JSON.parse(read('redis.json'))) await redis.command(...words);
		await postgres.query(read('postgres.sql'));

		let saved = read('workflows.json');
		for (const { id, name, type, data } of credentials) {
			const server = [redis, postgres].find((each) => each.credentialType === type)?.credential;
			const address = server && { port: server.port, password: server.password };
			saved = saved.replaceAll(
				id,
				(await n8n.createCredential(type, { ...data, ...address }, name)).id,
			);
		}
		for (const workflow of JSON.parse(saved))
			workflows.set(workflow.name, await n8n.createWorkflow(workflow));
	});
	afterAll(() => Promise.all([n8n.stop(), redis.stop(), postgres.stop()]));

	test.each(['embedded', 'redis', 'postgres'])(
		'on %s, what was pending runs, what failed replays, and what was seen stays seen',
		async (store) => {
			const id = workflows.get(`Receive on ${store}`)!;
			await n8n.publish(id);
			const [pending] = await n8n.finishedExecutions(id, 1);
			expect(pending.items('Work')).toMatchObject([
				{
					json: { body: { text: 'สวัสดี 🙂' }, event: { id: 'pending', attempt: 2 } },
					binary: { data: {} },
				},
			]);

			// Format 1 kept nothing of an event that was done, and its errors name no node.
			const isFirstFormat = format === 'format-1';
			if (!isFirstFormat) {
				const list = await n8n.runManually(workflows.get(`List on ${store}`)!);
				expect(list.items('Done')).toMatchObject([
					{ json: { body: { text: 'สวัสดี 🙂' }, event: { id: 'done', group: 'order done' } } },
				]);
			}

			const replay = await n8n.runManually(workflows.get(`Replay on ${store}`)!);
			const error = isFirstFormat ? 'Out of stock' : 'Stop and Error: Out of stock';
			expect(replay.items('Failed')).toMatchObject([{ json: { error, attempts: 1 } }]);
			const [, replayed] = await n8n.finishedExecutions(id, 2);
			expect(replayed.items('Work')).toMatchObject([
				{ json: { event: { id: 'failed', attempt: 2 } } },
			]);

			const post = async (eventId: string) => {
				const body = JSON.stringify({ event_id: eventId, order: 'order done' });
				const request = tgwitness(credentials[0].data.previousSecret, { id: eventId, body });
				return (await send(n8n.webhookUrl(store), request)).json.reason;
			};
			expect([await post('done'), await post('same order')]).toEqual(['duplicate', 'accepted']);
			const [, , repeated] = await n8n.finishedExecutions(id, 3);
			expect(repeated.items(DEDUPLICATE, 1)).toHaveLength(1);
		},
	);
});
