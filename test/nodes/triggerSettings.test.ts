import { Logger } from '@n8n/backend-common';
import { Container } from '@n8n/di';

import { from, SECRET } from '../support/endpoint';
import { credentialOf, host, step } from '../support/host';
import { waitFor } from '../support/n8n/wait';
import { signedWebhookTrigger, workflow } from '../support/n8n/workflows';

const signed = (id: string, text = '') =>
	from.tgwitness(JSON.stringify({ event_id: id, text }), { atMs: Date.now() });

let log: string[];
beforeEach(() => {
	log = [];
	jest.spyOn(Container.get(Logger), 'warn').mockImplementation((line) => void log.push(line));
});
const logged = (pattern: RegExp) =>
	waitFor(`${pattern} in the log`, () => log.find((line) => pattern.test(line)), {
		timeoutMs: 10_000,
	});

const credential = credentialOf({ secret: SECRET });

function hosted(
	settings: object,
	{ id = undefined as string | undefined, fails = false, workflowSettings = {} } = {},
) {
	const seen: any[] = [];
	const parameters = { path: 'in', scheme: 'tgwitness', settings };
	const trigger = {
		...signedWebhookTrigger(parameters, { credentials: [credential] }),
		id: 'node',
	};
	const work = step('Work', (items) => {
		seen.push(...items);
		if (fails) throw new Error('Out of stock');
		return items;
	});
	return { ...host({ ...workflow([trigger, work]), settings: workflowSettings }, id), seen };
}

test.each([
	[{ retentionDays: 9999 }, /Remember IDs For.*from 0.00001 to 3650/],
	[{ concurrency: 0 }, /Concurrency/],
	[{ holdSeconds: 1e6 }, /Hold/],
	[{ maxRunMinutes: 'soon' }, /Max Run Time/],
])(
	'what publishing refuses in %j, a request is not acknowledged for',
	async (settings, message) => {
		const { request, publish } = hosted(settings);
		expect((await request(signed('a'))).reply.status).toBe(503);
		await logged(message);
		await expect(publish()).rejects.toThrow(message);
	},
);

test('Engine 2.0, which would never run a stored event, is refused with the reason', async () => {
	const { request, publish } = hosted({}, { workflowSettings: { engineType: 'v2' } });
	expect((await request(signed('a'))).reply.status).toBe(503);
	await expect(publish()).rejects.toThrow(/Engine 2\.0/);
});

test('an expression that is the same for every request names an inbox', async () => {
	const { request, publish, seen } = hosted({ inboxName: '=costs in $ of {{ $workflow.id }}' });
	const close = await publish();
	await request(signed('a'));
	await waitFor('the run', () => seen.length);
	await close();
	expect(log).toEqual([]);
});

test('the log names the inbox that a new name, or a slip in one, leaves behind', async () => {
	const before = hosted({ inboxName: 'payments' }, { id: 'renamed' });
	for (const id of 'ab') await before.request(signed(id));
	for (const [inboxName, id] of [
		['orders', 'renamed'],
		['paymnets', 'heir'],
	]) {
		const close = await hosted({ inboxName }, { id }).publish();
		await logged(new RegExp(`"${inboxName}".*left behind in "payments" \\(2 waiting, 0 failed\\)`));
		await close();
	}
});

test('failed events count towards the bound on bytes, beyond which the sender gets 503', async () => {
	const { request, publish } = hosted({ maxStoredMb: 0.25, maxPending: 3 }, { fails: true });
	const close = await publish();
	const post = async (id: string) =>
		(await request(signed(id, 'x'.repeat(100_000)))).reply.json.reason;
	expect([await post('a'), await post('b')]).toEqual(['accepted', 'accepted']);
	await logged(/keeps an event as failed/);
	expect([await post('c'), await post('a')]).toEqual(['inbox_full', 'duplicate']);
	await logged(/Max Stored \(MB\)/);
	await close();
});
