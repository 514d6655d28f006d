import { from, SECRET } from '../support/endpoint';
import { credentialOf, deleteCredential, host, step } from '../support/host';
import { waitFor } from '../support/n8n/wait';
import { signedWebhookTrigger, webhookInbox, workflow } from '../support/n8n/workflows';

const credential = credentialOf({ secret: SECRET });

async function ask(parameters: object, own = credential) {
	const node = webhookInbox(
		{ inbox: { __rl: true, mode: 'name', value: 'orders' }, ...parameters },
		{ credentials: [own] },
	);
	const settings = { timezone: 'Asia/Bangkok' };
	const { output, error } = await host(workflow([step('Start'), node], { settings })).run([
		{ json: {} },
	]);
	return error?.message ?? output(node.name).map((item) => item.json);
}
const idsOf = async (parameters: object) =>
	((await ask(parameters)) as any[]).map((row) => row.event.id);

beforeAll(async () => {
	const trigger = signedWebhookTrigger(
		{ scheme: 'tgwitness', keepContentDays: 0, settings: { inboxName: 'orders' } },
		{ credentials: [credential] },
	);
	const work = step('Work', (items: any[]) =>
		items[0].json.event.id === 'good' ? items : Promise.reject(new Error('Out of stock')),
	);
	const { request, publish } = host(workflow([trigger, work], { name: 'Shop' }));
	const post = (id: string, type: string) =>
		request(from.tgwitness(JSON.stringify({ event_id: id, type }), { atMs: Date.now() }));
	const close = await publish();
	await post('good', 'order.paid');
	await post('bad', 'order.placed');
	await post('worse', 'refund');
	await waitFor('the runs', async () => {
		const [{ done, failed }] = (await ask({ operation: 'count' })) as any[];
		return done + failed === 3;
	});
	await close();
	await post('waiting', 'refund');
}, 60_000);

test('List Inboxes names the workflow and the node', async () => {
	expect(await ask({ operation: 'listInboxes' })).toMatchObject([
		{ inbox: 'orders', workflowName: 'Shop', nodeName: 'Signed Webhook Trigger', published: false },
	]);
});

test("Get Many filters by state, type and time, in the workflow's time zone", async () => {
	expect(await idsOf({})).toEqual(['good', 'bad', 'worse', 'waiting']);
	expect(await idsOf({ limit: 1, filters: { state: 'failed' } })).toEqual(['bad']);
	expect(await idsOf({ returnAll: true, filters: { type: 'Order.*' } })).toEqual(['good', 'bad']);
	const inAnHourInUtc = new Date(Date.now() + 3_600_000).toISOString().slice(0, 19);
	expect(await idsOf({ filters: { receivedBefore: inAnHourInUtc } })).toEqual([]);
	expect(await idsOf({ filters: { receivedBefore: `${inAnHourInUtc}Z` } })).toHaveLength(4);
	expect(await idsOf({ filters: { receivedAfter: '={{ $now.plus({ hours: 1 }) }}' } })).toEqual([]);
	expect(await ask({ filters: { receivedAfter: '01/02/2027' } })).toMatch(/Received After/);
});

test('Get finds an event by its ID or its receipt', async () => {
	const [failed] = (await ask({ operation: 'get', event: 'bad' })) as any[];
	expect(failed).toMatchObject({
		state: 'failed',
		error: 'Work: Out of stock',
		attempts: 1,
		executionId: expect.any(String),
		body: { event_id: 'bad' },
	});
	expect(await ask({ operation: 'get', event: ` ${failed.event.receipt} ` })).toEqual([failed]);
	expect(await ask({ operation: 'get', event: 'absent' })).toMatch(/holds no event "absent"/);
});

test('another credential, or the name of one that n8n will not open, reaches nothing unless the operator opens all inboxes', async () => {
	const stranger = credentialOf({ secret: SECRET });
	expect(await ask({}, stranger)).toMatch(/No inbox named/);
	process.env.SIGNED_WEBHOOK_OPEN_INBOXES = 'TRUE';
	const opened = await ask({}, stranger).finally(
		() => delete process.env.SIGNED_WEBHOOK_OPEN_INBOXES,
	);
	expect(opened).toHaveLength(4);
	deleteCredential(stranger);
	expect(await ask({}, stranger)).toMatch(/cannot be read/);
});

test('Replay and Delete change only what they should', async () => {
	expect(await ask({ operation: 'replay', event: 'good' })).toEqual([
		{ inbox: 'orders', replayed: 0, note: expect.stringMatching(/no longer kept/) },
	]);
	expect(await ask({ operation: 'replay', event: 'waiting' })).toEqual([
		{ inbox: 'orders', replayed: 0, note: expect.stringMatching(/waiting or running already/) },
	]);
	expect(await ask({ operation: 'replay', event: 'bad' })).toEqual([
		{ inbox: 'orders', replayed: 1, note: expect.stringMatching(/not published/) },
	]);
	expect(await ask({ operation: 'delete', target: 'allFailed' })).toEqual([
		{ inbox: 'orders', deleted: 1 },
	]);
	expect(await ask({ operation: 'delete', event: 'waiting' })).toEqual([
		{ inbox: 'orders', deleted: 1 },
	]);
	expect(await ask({ operation: 'count' })).toMatchObject([
		{
			inbox: 'orders',
			pending: 1,
			running: 0,
			done: 1,
			failed: 0,
			oldestPendingSeconds: expect.any(Number),
		},
	]);
});
