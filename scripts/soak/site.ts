// One n8n with a workflow of each kind, and a calendar that n8n, the provider and the senders share.
import { join } from 'node:path';

import { createStore } from '../../lib/store/open';
import { builtInConsole } from '../../test/support/console/builtIn';
import { SECRET } from '../../test/support/endpoint';
import * as harness from '../../test/support/n8n';
import { webhookAlertTrigger } from '../../test/support/n8n/alerts';
import { automaticTrigger } from '../../test/support/n8n/automatic';
import { MovableClock } from '../../test/support/n8n/clock';
import { once } from '../../test/support/n8n/once';
import { savings } from '../../test/support/n8n/savings';
import { Workspace } from '../../test/support/n8n/workspace';
import { serve } from '../../test/upstream/fakes/frame';
import { fakeStripe } from '../../test/upstream/fakes/stripe';

const { inboxNamed, noOp, workflow } = harness;

export const SUBSCRIBERS = ['books', 'mail'];

export type Site = Awaited<ReturnType<typeof openSite>>;

export async function openSite() {
	const workspace = new Workspace();
	const clock = new MovableClock(join(workspace.folder, 'clock')).alsoForThisProcess();
	const memoryFile = join(workspace.folder, 'memory');

	const stripe = fakeStripe();
	const served = await serve(stripe);
	const n8n = await harness.startN8n({
		env: {
			...savings(),
			...served.env,
			...clock.env,
			NODE_OPTIONS: `--expose-gc ${clock.env.NODE_OPTIONS} --require ${join(__dirname, 'probe.js')}`,
			TEST_MEMORY_FILE: memoryFile,
			// The owner stays signed in through the whole calendar.
			N8N_USER_MANAGEMENT_JWT_DURATION_HOURS: '100000',
		},
	});
	const directory = join(n8n.address.dataFolder, 'signed-webhook');
	const workflowIds = await publishAll(n8n, stripe);
	const store = createStore({ engine: 'embedded', directory });
	const console = await builtInConsole(n8n);

	return {
		...{ n8n, stripe, store, console, directory, memoryFile, workflowIds, clock },
		async [Symbol.asyncDispose]() {
			await store.close();
			await Promise.all([n8n.stop(), served.close()]);
			await workspace.remove();
		},
	};
}

async function publishAll(n8n: harness.N8n, stripe: ReturnType<typeof fakeStripe>) {
	const credentials = [await n8n.createCredential('signedWebhookApi', { secret: SECRET })];
	const trigger = (path: string, settings = {}, parameters = {}) =>
		harness.signedWebhookTrigger(
			{ path, scheme: 'tgwitness', ...parameters, settings: { inboxName: path, ...settings } },
			{ credentials },
		);
	const deploy = (...nodes: ReturnType<typeof noOp>[]) => n8n.deploy(workflow(nodes));

	const api = await n8n.createCredential(stripe.credential.type, stripe.credential.data);
	const settings = { inboxName: 'payments' };
	const payments = await deploy(
		automaticTrigger(stripe, { settings }, { credentials: [api] }),
		noOp(),
	);
	for (const inboxName of SUBSCRIBERS) {
		const parameters = { source: inboxNamed('payments'), settings: { inboxName } };
		await deploy(harness.webhookInboxTrigger(parameters), noOp());
	}
	const bulk = await deploy(trigger('bulk', { batchSize: 100, eventTypes: 'wanted' }), noOp());
	await deploy(trigger('failing'), harness.stopAndError({ errorMessage: 'The work failed' }));
	await deploy(trigger('direct', {}, { delivery: 'direct' }), once(), noOp());
	await deploy(webhookAlertTrigger(), noOp());
	const markDone = { inbox: inboxNamed('failing'), operation: 'markDone', target: 'allFailed' };
	const settle = await n8n.createWorkflow(
		workflow([harness.manualTrigger(), harness.webhookInbox(markDone)]),
	);
	return { republished: [payments, bulk], settle };
}
