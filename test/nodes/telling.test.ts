import { incidentsOf } from '../../lib/history/incidents';
import { runtime } from '../../nodes/shared/runtime';
import { openStore } from '../../nodes/shared/store';
import { from, SECRET } from '../support/endpoint';
import { credentialOf, host, step } from '../support/host';
import { embeddedStore, hostedTrigger } from '../support/hostedTrigger';
import { waitFor } from '../support/n8n/wait';
import {
	signedWebhookTrigger,
	uniquePath,
	workflow,
	type NodeOptions,
} from '../support/n8n/workflows';

function hosted(options: NodeOptions = {}) {
	const [inboxName, seen] = [uniquePath(), [] as unknown[]];
	const credentials = [credentialOf({ secret: SECRET })];
	const trigger = signedWebhookTrigger(
		{ scheme: 'tgwitness', settings: { inboxName } },
		{ credentials, ...options },
	);
	const work = step('Work', (items) => (seen.push(...items), items));
	const version = (settings = {}) => host(workflow([trigger, work], { settings }), inboxName);
	return { inboxName, seen, version };
}

test.each([
	[{}],
	[{ onError: 'continueRegularOutput', alwaysOutputData: true }],
	[{ onError: 'continueErrorOutput' }],
	[{ continueOnFail: true }],
] as [NodeOptions][])(
	'an execution that exists to tell fails at the trigger, with %j',
	async (options) => {
		const { seen, version } = hosted(options);
		const notice = { message: 'The secret changed', advice: '', told: {} };
		const { result, error } = await version().run([{ json: { notice } }], 'trigger');
		expect([result.status, error?.message, seen]).toEqual(['error', 'The secret changed', []]);
	},
);

test('an Error Workflow that is chosen after publishing is noticed', async () => {
	const { inboxName, seen, version } = hosted();
	const store = await openStore('embedded', () => Promise.reject(new Error('It needs none')));
	async function hasErrorWorkflow() {
		await runtime().history.flush('embedded');
		const [{ marks }] = await store.listInboxes([inboxName]);
		return [marks.noErrorWorkflowAt, marks.errorWorkflowAt].map(Boolean);
	}
	const close = await version().publish();
	expect(await hasErrorWorkflow()).toEqual([true, false]);
	await version({ errorWorkflow: 'another' }).request(
		from.tgwitness('{"event_id":"a"}', { atMs: Date.now() }),
	);
	await waitFor('the run', () => seen.length);
	await close();
	expect(await hasErrorWorkflow()).toEqual([true, true]);
});

test('an event that is given up with no failed execution to show it is a gap', async () => {
	const stuck = Promise.withResolvers<void>();
	const trigger = hostedTrigger({
		credentials: [credentialOf({ secret: SECRET })],
		parameters: { scheme: 'tgwitness' },
		settings: { maxRunMinutes: 0.01 },
		work: () => stuck.promise,
	});
	const close = await trigger.publish();
	await trigger.request(from.tgwitness('{"event_id":"a"}', { atMs: Date.now() }));
	const store = await embeddedStore();
	const info = async () => (await store.listInboxes([trigger.inboxName]))[0];
	await waitFor('it to be given up', async () => (await info()).counts.failed);
	stuck.resolve();
	await close();
	await runtime().history.flush('embedded');
	expect(incidentsOf(await info())).toMatchObject([
		{ condition: 'gap', count: 1, problem: expect.stringContaining('gave up on 1 event') },
	]);
});
