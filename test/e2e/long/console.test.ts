import type { Browser } from 'playwright-core';

import { builtInConsole } from '../../support/console/builtIn';
import * as harness from '../../support/n8n';
import { launchBrowser, signedInPage } from '../../support/n8n/browser';
import { Editor } from '../../support/n8n/editor';

let n8n: harness.N8n;
let browser: Browser;
let workflowId: string;

beforeAll(async () => {
	const env = {
		N8N_DISABLE_PRODUCTION_MAIN_PROCESS: 'true',
		N8N_CROSS_ORIGIN_OPENER_POLICY: 'same-origin',
	};
	[n8n, browser] = await Promise.all([harness.startN8n({ editor: true, env }), launchBrowser()]);
	workflowId = await n8n.deploy(
		harness.workflow([harness.webhookInboxTrigger()], { name: 'Jobs' }),
	);
}, 600_000);

afterAll(() => Promise.all([browser?.close(), n8n?.stop()]));

async function openTrigger(): Promise<Editor> {
	const editor = new Editor(await signedInPage(browser, n8n.address));
	await editor.openWorkflow(workflowId);
	await editor.openNode(harness.INBOX_TRIGGER);
	return editor;
}

test("a main process that takes no webhooks serves the console, and the link holds under n8n's stricter policy", async () => {
	const { page, parameters } = await openTrigger();
	const link = parameters.getByRole('link', { name: /in the console/ });
	const [tab] = await Promise.all([page.waitForEvent('popup'), link.click()]);
	await tab.waitForURL(/inbox=embedded/);
	await tab.getByRole('heading', { name: 'Jobs' }).waitFor();
	await page.context().close();
}, 300_000);

test('while n8n restarts nobody is called signed out, and the session outlasts it', async () => {
	const { ask } = await builtInConsole(n8n);
	await n8n.main.shutDown();
	const started = n8n.main.start();
	const statuses = new Set<number>();
	await harness.waitFor('the console', async () => {
		const reply = await ask().catch(() => null);
		if (reply) statuses.add(reply.status);
		return reply?.text.includes('Jobs');
	});
	await started;
	expect([...statuses].filter((status) => status !== 503)).toEqual([200]);
}, 300_000);

test('with the fast path off, the trigger says what to do', async () => {
	n8n.main.env.SIGNED_WEBHOOK_FAST_PATH = 'false';
	await n8n.main.restart('SIGTERM');
	const { page, parameters } = await openTrigger();
	await parameters.getByText(/The console is off. Remove SIGNED_WEBHOOK_FAST_PATH/).waitFor();
	const link = parameters.getByRole('link', { name: 'Webhook Console node' });
	const [tab] = await Promise.all([page.waitForEvent('popup'), link.click()]);
	expect(await tab.locator('h1:visible').textContent()).toBe('Monitoring');
	await page.context().close();
}, 300_000);
