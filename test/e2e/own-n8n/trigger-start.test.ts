import { rmSync } from 'node:fs';
import { join } from 'node:path';

import { keyForId } from '../../../lib/event/identity';
import { createStore } from '../../../lib/store/open';
import {
	nodeBuilder,
	Receiver,
	SECRET,
	signedWebhookTrigger,
	startN8n,
	tgwitness,
	uniquePath,
	waitFor,
	workflow,
	send,
	answerOf,
	type N8n,
} from '../../support/n8n';

const signed = (id: string) => tgwitness(SECRET, { id });

let n8n: N8n;
beforeAll(async () => {
	// With n8n's own expression engine, which a trigger must ask for an isolate.
	n8n = await startN8n({ asItComes: true });
});
afterAll(() => n8n?.stop());

const storeFolder = () => join(n8n.address.dataFolder, 'signed-webhook');

/** Read from the file, so that looking starts no execution and sends no request. */
async function storedEvent(inboxName: string, id: string) {
	const store = createStore({ engine: 'embedded', directory: storeFolder() });
	return await store.get(inboxName, keyForId(id)).finally(() => store.close());
}

const doneEvent = (inboxName: string, id: string) =>
	waitFor(`${id} to be done`, async () => {
		const event = await storedEvent(inboxName, id);
		return event?.state === 'done' && event;
	});

const logOf = (workflowId: string, log = n8n.log()) =>
	log
		.split('\n')
		.filter((line) => line.includes(`(${workflowId})`))
		.join('\n');

async function savedTrigger(secret: string, settings: object, name?: string) {
	const path = uniquePath();
	const credential = await n8n.createCredential('signedWebhookApi', { secret });
	const trigger = signedWebhookTrigger(
		{ path, scheme: 'tgwitness', settings },
		{ credentials: [credential] },
	);
	const id = await n8n.createWorkflow(workflow([trigger], { name }));
	const answerTo = async (eventId: string) =>
		answerOf(await send(n8n.webhookUrl(path), signed(eventId)));
	return { id, credential, answerTo };
}

let unstarted: Awaited<ReturnType<typeof savedTrigger>>;
let named: typeof unstarted;

describe('what n8n changes without restarting a trigger', () => {
	test.concurrent(
		'a new name reaches the fast path, and leaves the inbox where it is',
		async () => {
			const settings = {
				inboxName: '={{ $workflow.name }}',
				allowedIps: '={{ $workflow.name === "Closed" ? "203.0.113.7" : "127.0.0.1" }}',
			};
			named = await savedTrigger(SECRET, settings, 'Open');
			await n8n.publish(named.id);
			expect(await named.answerTo('first')).toBe('202 accepted');

			await n8n.rest('PATCH', `/workflows/${named.id}`, { name: 'Closed' });
			await waitFor(
				'a refusal',
				async () => (await named.answerTo('first')) === '403 ip_not_allowed',
			);
			await n8n.rest('PATCH', `/workflows/${named.id}`, { name: 'Open again' });
			await waitFor('a pass', async () => (await named.answerTo('second')) === '202 accepted');
			await doneEvent('Open', 'second');
			expect(logOf(named.id)).not.toMatch(/cannot read its workflow's settings/);
		},
	);

	test.concurrent(
		'content goes once the workflow saves no successes, with no further event',
		async () => {
			const trigger = await savedTrigger(SECRET, { inboxName: 'private' });
			await n8n.publish(trigger.id);
			await trigger.answerTo('kept');
			expect((await doneEvent('private', 'kept')).payload).not.toBeNull();

			const settings = { saveDataSuccessExecution: 'none' };
			await n8n.rest('PATCH', `/workflows/${trigger.id}`, { settings });
			await waitFor(
				'the content to go',
				async () => (await storedEvent('private', 'kept'))?.payload === null,
			);
			await trigger.answerTo('later');
			expect((await doneEvent('private', 'later')).payload).toBeNull();
		},
	);

	test.concurrent(
		'a secret that is corrected after publishing failed has nothing acknowledged',
		async () => {
			unstarted = await savedTrigger('', {});
			await expect(n8n.publish(unstarted.id)).rejects.toThrow(/secret/i);
			await n8n.updateCredential(unstarted.credential, { secret: SECRET });
			await waitFor('the corrected secret to be read', async () => {
				expect(await unstarted.answerTo('early')).toBe('503 not_configured');
				return /refused a request.*has not started/.test(logOf(unstarted.id));
			});
		},
	);

	test.concurrent(
		'a run in a Wait node is recorded as taken over, with its execution',
		async () => {
			const wait = nodeBuilder('n8n-nodes-base.wait', 'Wait', 1.1)({ amount: 1, unit: 'days' });
			const parameters = { settings: { inboxName: 'parking' } };
			const receiver = await Receiver.create(n8n, { parameters, nodes: [wait] });
			await receiver.answerTo(signed('parked'));
			const { doneAs, executionId } = await doneEvent('parking', 'parked');
			expect(doneAs).toBe('parked');
			expect(await n8n.execution(executionId!)).toMatchObject({ status: 'waiting' });
		},
	);
});

describe('after a restart with an empty store', () => {
	let earlierLog: string;
	const logSince = (workflowId: string) => logOf(workflowId, n8n.log().slice(earlierLog.length));

	beforeAll(async () => {
		await n8n.main.kill();
		earlierLog = n8n.log();
		rmSync(storeFolder(), { recursive: true });
		await n8n.main.start();
	});

	test('the loss is told, and a renamed workflow still has the inbox that it was published with', async () => {
		await waitFor('word of the loss', () =>
			/no longer has this trigger's inbox/.test(logSince(named.id)),
		);
		expect(await named.answerTo('third')).toBe('202 accepted');
		await doneEvent('Open', 'third');
	});

	test('a trigger whose publishing failed still acknowledges nothing, until it is published again', async () => {
		expect(await unstarted.answerTo('late')).toBe('503 not_configured');
		await waitFor('word of it', () =>
			/warns: The trigger has not started/.test(logSince(unstarted.id)),
		);
		await n8n.publish(unstarted.id);
		expect(await unstarted.answerTo('mended')).toBe('202 accepted');
		await waitFor('a run', async () =>
			(await n8n.executions(unstarted.id)).some(({ status }) => status === 'success'),
		);
	});
});
