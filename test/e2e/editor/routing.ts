import * as harness from '../../support/n8n';
import { editor } from './page';

const n8n = harness.sharedN8n();

test('Webhook Inbox Trigger needs no field filled in, and its Source lists the published trigger', async () => {
	const inboxName = harness.uniquePath();
	const source = await harness.Receiver.create(n8n, {
		parameters: { delivery: 'subscribersOnly', settings: { inboxName } },
	});
	const id = await n8n.createWorkflow(harness.workflow([harness.webhookInboxTrigger()]));
	await editor.openWorkflow(id);
	await editor.openNode(harness.INBOX_TRIGGER);
	expect(await editor.labels()).toEqual(
		expect.arrayContaining(['Store', 'Source', 'Event to Test With']),
	);
	expect(await editor.parameters.locator('[data-test-id="parameter-issues"]').count()).toBe(0);
	await editor.parameters.locator('[data-test-id="rlc-input"]').click();
	await editor.page.getByTestId('rlc-search').fill(inboxName);
	await editor.page.getByTestId('rlc-item').filter({ hasText: inboxName }).click();
	await editor.closeNode();
	const chosen = await harness.waitFor('the source to be saved', async () => {
		const [trigger] = (await n8n.rest('GET', `/workflows/${id}`)).nodes;
		return trigger.parameters.source?.value;
	});
	expect(chosen).toBe(inboxName);
	await n8n.unpublish(source.workflowId);
});

test('a subscriber that is added from the node panel lists its sources with no credential', async () => {
	const inboxName = harness.uniquePath();
	const source = await harness.Receiver.create(n8n, { parameters: { settings: { inboxName } } });
	await editor.startWorkflow();
	await (await editor.search('subscribe', 'Webhook Inbox')).click();
	await editor.page.getByText('On new Webhook Inbox event').click();
	// Until then n8n does not say which project the list is for.
	await harness.waitFor('the workflow to be saved', () =>
		n8n.rest('GET', `/workflows/${editor.workflowId}`).catch(() => false),
	);
	await editor.parameters.getByTestId('rlc-input').click();
	const entry = editor.page.getByTestId('rlc-item').first();
	const error = editor.page.getByTestId('rlc-error-container');
	await entry.or(error).waitFor();
	expect(await error.allInnerTexts()).toEqual([]);
	await editor.page.getByTestId('rlc-search').fill(inboxName);
	await editor.page.getByTestId('rlc-item').filter({ hasText: inboxName }).click();
	await editor.closeNode();
	await n8n.unpublish(source.workflowId);
});
