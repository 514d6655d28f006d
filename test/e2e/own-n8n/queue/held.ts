import { setTimeout as sleep } from 'node:timers/promises';

import { Client } from 'pg';

import { answersOf, repeatsAfterAllRan, sendThrough } from '../../../support/n8n/onceSender';
import { Scene } from '../../../support/n8n/scene';
import { n8n, servers } from './stack';

/** Longer than a processor trusts the router, waits for it, and keeps a secret. */
const LOCKED_MS = 12_000;

/** Unlike SQLite's, these locks stop n8n's router and the reading of credentials. */
async function lockDatabase(): Promise<void> {
	const { host, port, user, password, database } = servers.postgres.config;
	const client = new Client({ host, port, user, password, database });
	await client.connect();
	await client.query('BEGIN; LOCK TABLE workflow_entity, credentials_entity');
	await sleep(LOCKED_MS);
	await client.end();
}

test("a webhook processor loses no request to a republish, or to n8n's database being locked", async () => {
	const [processor] = n8n.webhookProcessors;
	await using scene = await Scene.publish(n8n, {
		server: servers.redis,
		parameters: { scheme: 'github' },
	});
	const republished = await sendThrough(processor, scene.path, async () => {
		await n8n.unpublish(scene.workflowId);
		await sleep(5000);
		await n8n.publish(scene.workflowId);
	});
	const locked = await sendThrough(processor, scene.path, lockDatabase);

	for (const deliveries of [republished, locked]) {
		const failures = answersOf(deliveries).filter((answer) => answer !== '202 accepted');
		expect(new Set(failures.map((answer) => answer.slice(0, 3)))).toEqual(new Set(['503']));
		expect(await repeatsAfterAllRan(processor, scene.work, deliveries)).toEqual([]);
	}
});
