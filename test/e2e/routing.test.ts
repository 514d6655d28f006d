import { MB } from '../../lib/base/limits';
import * as harness from '../support/n8n';
import { Routing } from '../support/n8n/routing';
import { oneOfThreeFails } from './routing/oneFails';

const { inboxNamed, INBOX_TRIGGER, webhookInbox, webhookInboxTrigger, workflow } = harness;
const n8n = harness.sharedN8n();

test('of three subscribers one fails and catches up alone, and a fourth joins', async () => {
	await oneOfThreeFails(n8n, { parameters: { delivery: 'subscribersOnly' } });
}, 300_000);

test("Execute step gives a stored event, and another user's workflow can neither read, subscribe nor add", async () => {
	await using routing = await Routing.publish(n8n);
	await routing.subscribe('own');
	await routing.source.deliver('a');
	await routing.done('own', 1);
	const subscriber = workflow([
		webhookInboxTrigger({ source: inboxNamed(routing.source.path) }),
		harness.noOp(),
	]);
	const step = await n8n.runManually(await n8n.createWorkflow(subscriber), INBOX_TRIGGER);
	expect(step.items('No Operation')).toMatchObject([
		{ json: { event: { id: 'a' }, executionMode: 'test' } },
	]);

	const member = await harness.inviteMember(n8n);
	const refusal = /This project has no inbox named/;
	const id = await member.createWorkflow(subscriber);
	expect((await member.runManually(id, INBOX_TRIGGER)).error?.message).toMatch(refusal);
	await expect(member.publish(id)).rejects.toThrow(refusal);
	await member.unpublish(id);
	const add = webhookInbox({ operation: 'add', inbox: inboxNamed(routing.inboxOf('own')) });
	const adding = await member.createWorkflow(workflow([harness.manualTrigger(), add]));
	expect((await member.runManually(adding)).error?.message).toMatch(refusal);
});

test("Add takes an item's files along, and refuses ones that are too large", async () => {
	const inboxName = harness.uniquePath();
	const extract = harness.nodeBuilder('n8n-nodes-base.extractFromFile', 'Extract');
	const convert = harness.nodeBuilder('n8n-nodes-base.convertToFile', 'Convert', 1.1);
	const queue = await n8n.deploy(
		workflow([webhookInboxTrigger({ settings: { inboxName } }), extract({ operation: 'text' })]),
	);
	async function addFile(expression: string) {
		const steps = [
			harness.manualTrigger(),
			harness.setJson(`={{ { text: ${expression} } }}`),
			convert({ operation: 'toText', sourceProperty: 'text', options: { fileName: 'note.txt' } }),
			webhookInbox({ operation: 'add', inbox: inboxNamed(inboxName) }),
		];
		return await n8n.runManually(await n8n.createWorkflow(workflow(steps)));
	}

	expect((await addFile(`'x'.repeat(${5 * MB + 1})`)).error?.message).toMatch(/larger than 5 MB/);
	expect((await addFile(`'Zoë'`)).error).toBeUndefined();
	const [run] = await n8n.finishedExecutions(queue, 1);
	expect(run.items(INBOX_TRIGGER)).toMatchObject([
		{ binary: { data: { fileName: 'note.txt', mimeType: 'text/plain' } } },
	]);
	expect(run.items('Extract')).toMatchObject([{ json: { data: 'Zoë' } }]);
	await n8n.unpublish(queue);
});
