import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { inParallel } from '../support/inParallel';
import {
	send,
	sharedN8n,
	startRecorder,
	uniquePath,
	waitFor,
	type Credential,
	type Recorder,
	type Workflow,
} from '../support/n8n';
import { serviceWithNoItems } from '../support/n8n/recipes';
import { PROJECT_FOLDER } from '../support/n8n/package';
import { rolchat, tgwitness, unifyport, withHeaders } from '../support/n8n/senders';
import { github, rolchatAccepts, SECRET, shopify, stripe, unsigned } from '../support/signers';

const n8n = sharedN8n();
const FOLDER = join(PROJECT_FOLDER, 'examples');
const read = (name: string) => readFileSync(join(FOLDER, `${name}.json`), 'utf8');
const NAMES = readdirSync(FOLDER).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);

const imported = new Set<string>();
const published: string[] = [];
let credential: Credential;
let outside: Recorder;

beforeAll(async () => {
	credential = await n8n.createCredential('signedWebhookApi', { secret: SECRET });
});
beforeEach(async () => {
	outside = await startRecorder();
});
afterEach(async () => {
	for (const id of published.splice(0)) await n8n.unpublish(id);
	await outside.stop();
});

/** Imports the file as it is, then does what its notes ask: a credential, and URLs of one's own. */
async function setUp(
	name: string,
	adjust: (first: any, nodes: any[]) => unknown = () => {},
	origin = outside.url,
) {
	const id = await n8n.createWorkflow(JSON.parse(read(name)));
	imported.add(name);
	const example: Workflow = JSON.parse(read(name).replace(/https:\/\/\w+\.example\.com/g, origin));
	const path = uniquePath();
	for (const node of example.nodes) {
		if (node.parameters.path) {
			node.parameters.path = path;
			// The editor adds this on import.
			node.webhookId = path;
		}
		if (
			/\.(signedWebhookTrigger|webhookSignature|webhookInbox|webhookAlertTrigger)$/.test(node.type)
		) {
			node.credentials = { [credential.type]: { id: credential.id, name: credential.name } };
		}
	}
	adjust(example.nodes[0]!.parameters, example.nodes);
	await n8n.updateWorkflow(id, example);
	await n8n.publish(id);
	published.push(id);
	return { id, triggerId: example.nodes[0]!.id, path, url: n8n.webhookUrl(path) };
}

const INVOICE = {
	id: 'evt_1',
	type: 'invoice.paid',
	data: { object: { id: 'in_1', amount_paid: 5 } },
};

test('RolChat gets a signed answer to a ping, and to nothing else', async () => {
	const { id, url } = await setUp('rolchat-reply');
	for (const text of ['hello', 'ping']) {
		const event = { id: text, type: 'message.created', data: { conversation_id: 'c1', text } };
		await send(url, rolchat(SECRET, { id: text, body: JSON.stringify(event) }));
	}
	await n8n.finishedExecutions(id, 2);
	expect(outside.calls).toMatchObject([
		{
			headers: { 'x-rolchat-event-id': 'reply-ping' },
			json: { data: { conversation_id: 'c1', text: 'pong สวัสดี 👋' } },
		},
	]);
	expect(rolchatAccepts(outside.calls[0]!.headers, outside.calls[0]!.text)).toBe(true);
});

test('a TgWitness event gives an alert', async () => {
	const { url } = await setUp('tgwitness-alert');
	const event = { event_id: 'e1', type: 'message.deleted', workspace: 'Sales', synthetic: true };
	await send(url, tgwitness(SECRET, { id: 'e1', body: JSON.stringify(event) }));
	const [alert] = await outside.waitForCalls(1);
	expect(alert!.json).toEqual({ text: '[Test] TgWitness: message.deleted in Sales' });
});

test('a TgWitness alert leaves out what the event lacks', async () => {
	const { url } = await setUp('tgwitness-alert');
	await send(url, tgwitness(SECRET, { id: 'e1', body: '{"event_id":"e1"}' }));
	const [alert] = await outside.waitForCalls(1);
	expect(alert!.json).toEqual({ text: 'TgWitness: an event' });
});

test('UnifyPort events are applied in the order in which they occurred, by provider', async () => {
	const { url } = await setUp('unifyport-in-order');
	const deliver = (id: string, provider: string, second: number) => {
		const event = { id, type: 'message', provider, occurred_at: `2026-01-01T00:00:0${second}Z` };
		return send(url, unifyport(SECRET, { id, body: JSON.stringify(event) }));
	};
	await deliver('a', 'line', 3);
	await Promise.all([deliver('b', 'telegram', 2), deliver('c', 'whatsapp', 1)]);
	const calls = await outside.waitForCalls(3);
	expect(calls.map((call) => `${call.url} ${call.json.id}`)).toEqual([
		'/whatsapp c',
		'/telegram b',
		'/other a',
	]);
});

test('a Stripe payment is recorded on a retry, under the same key', async () => {
	const { url } = await setUp('stripe-retries', ({ settings }) => (settings.retryDelaySeconds = 1));
	outside.failNext();
	const other = await send(url, stripe({ id: 'evt_0', type: 'customer.created' }));
	expect(other.json.reason).toBe('ignored');
	await send(url, stripe(INVOICE));
	const call = { headers: { 'idempotency-key': 'evt_1' }, json: { invoice: 'in_1', amount: 5 } };
	expect(await outside.waitForCalls(2)).toMatchObject([call, call]);
});

test('three quick WhatsApp messages get one answer, and a receipt none', async () => {
	const { id, path } = await setUp('whatsapp-merged-reply');
	const deliver = (event: object) => {
		const value = { metadata: { phone_number_id: '77' }, ...event };
		const entry = [{ id: '1', changes: [{ field: 'messages', value }] }];
		// Meta signs as GitHub does.
		return send(n8n.intakeUrl(path), github({ object: 'whatsapp_business_account', entry }));
	};
	const say = (from: string, body: string, second: number) => {
		const timestamp = `179000000${second}`;
		return deliver({ messages: [{ id: body, from, timestamp, type: 'text', text: { body } }] });
	};
	const receipt = (status: string) =>
		deliver({ statuses: [{ id: 'answer', status, recipient_id: '111' }] });
	await say('111', 'my "order"', 2);
	await Promise.all([say('111', 'Hi', 1), receipt('sent'), say('111', 'is late', 3)]);
	await receipt('read');
	await say('222', 'Hello', 1);
	await deliver({
		messages: [{ id: 'picture', from: '222', timestamp: '1790000002', type: 'image' }],
	});
	const runs = await n8n.finishedExecutions(id, 2);
	expect(runs.map(({ status }) => status)).toEqual(['success', 'success']);
	const events = runs.flatMap((run) => run.items('WhatsApp Events').map(({ json }) => json.event));
	expect(events.map(({ subtype }) => subtype)).toEqual(Array(5).fill('message'));
	expect(
		outside.calls.map(({ url, json }) => `${url} ${json.to} ${json.text.body}`).sort(),
	).toEqual([
		'/77/messages 111 You wrote: Hi / my "order" / is late',
		'/77/messages 222 You wrote: Hello / (no text)',
	]);
});

test('250 orders reach the API in three calls', async () => {
	const { path } = await setUp('orders-in-batches');
	await inParallel(250, 25, (id) => {
		const ids = { 'x-shopify-event-id': `e${id}`, 'x-shopify-webhook-id': `w${id}` };
		return send(n8n.intakeUrl(path), withHeaders(shopify({ id, total_price: '9.50' }), ids));
	});
	const batches = (await outside.waitForCalls(3)).map(({ json }) => json.orders);
	expect(batches.map(({ length }) => length)).toEqual([100, 100, 50]);
	expect(new Set(batches.flat().map(({ id }) => id)).size).toBe(250);
	expect(batches.flat()).toContainEqual({ id: '7', total: '9.50', key: expect.any(String) });
});

test('a claim lets a retry in after a failure, and none after a success', async () => {
	const { url } = await setUp('claim-work-complete');
	outside.failNext();
	const statuses = [];
	for (let copy = 0; copy < 3; copy++) statuses.push((await send(url, shopify({ id: 1 }))).status);
	expect(statuses).toEqual([500, 200, 200]);
	expect(outside.calls).toMatchObject([
		{ status: 500, json: { id: 1 } },
		{ status: 200, json: { id: 1 } },
	]);
});

test('a claim is completed when the work gives no item', async () => {
	await using service = await serviceWithNoItems();
	const { url } = await setUp('claim-work-complete', undefined, service.url);
	const statuses = [];
	for (let copy = 0; copy < 2; copy++) statuses.push((await send(url, shopify({ id: 1 }))).status);
	expect([statuses, service.calls()]).toEqual([[200, 200], 1]);
});

test('a failed event gives an alert, and runs again on replay, which ends the alert', async () => {
	const payments = await setUp('stripe-retries', ({ settings }) => (settings.maxAttempts = 1));
	const callsTo = (path: string) => outside.calls.filter((call) => call.url === path);
	outside.failNext();
	await send(payments.url, stripe(INVOICE));
	const watcher = await setUp('failed-events-alert', (parameters, nodes) => {
		// The other examples' inboxes have the same credential.
		parameters.inbox = { __rl: true, mode: 'name', value: `${payments.id}:${payments.triggerId}` };
		nodes.find(({ name }) => name === 'Replay Failed Events').parameters.inbox = parameters.inbox;
	});

	const alert = await waitFor('an alert', () => callsTo('/your-incoming-webhook')[0]);
	expect(alert.json.text).toMatch(/: 1 event failed.* use Replay/);

	const replay = await n8n.runManually(watcher.id, 'Replay by Hand');
	expect(replay.items('Replay Failed Events')[0]!.json.replayed).toBe(1);
	const end = await waitFor('the end of the alert', () => callsTo('/your-incoming-webhook')[1]);
	expect(end.json.text).toMatch(/^Resolved/);
	await waitFor('the payment', () => callsTo('/payments')[1]?.status);
	expect(callsTo('/payments').map(({ status }) => status)).toEqual([500, 200]);
});

test('Verify after a Webhook node lets only a signed request work', async () => {
	const { url } = await setUp('verify-after-webhook');
	expect((await send(url, unsigned({ ref: 'forged' }))).status).toBe(401);
	expect((await send(url, github({ ref: 'main' }))).status).toBe(200);
	expect(outside.calls).toMatchObject([{ json: { type: 'push', payload: { ref: 'main' } } }]);
});

test('every example was run above', () => {
	expect([...imported].sort()).toEqual(NAMES.sort());
});

test.each(NAMES)('%s has notes, and no credential, code or real address', (name) => {
	const { nodes }: Workflow = JSON.parse(read(name));
	const types = nodes.map(({ type }) => type);
	expect(types).toContain('n8n-nodes-base.stickyNote');
	expect(types).not.toContain('n8n-nodes-base.code');
	expect(nodes.filter((node) => node.credentials)).toEqual([]);
	expect(read(name)).not.toMatch(/https?:\/\/(?!\w+\.example\.com\/)/);
});
