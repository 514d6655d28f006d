// A trigger with no option set, whose faults can reach a person only as failed executions.
import type { INode } from 'n8n-workflow';
import type { N8nClient } from './client';
import { send } from './http';
import { SECRET } from './receiver';
import type { Recorder } from './recorder';
import { tgwitness } from './senders';
import { waitFor } from './wait';
import * as build from './workflows';

const errorTrigger = build.nodeBuilder('n8n-nodes-base.errorTrigger', 'Error Trigger');

export async function plainTrigger(
	n8n: N8nClient,
	recorder: Recorder,
	parameters: object = {},
	{ credentials = [], ...fields }: build.NodeOptions = {},
) {
	const path = build.uniquePath();
	const credential = await n8n.createCredential('signedWebhookApi', { secret: SECRET });
	const trigger: INode = build.signedWebhookTrigger(
		{ path, scheme: 'tgwitness', ...parameters },
		{ credentials: [credential, ...credentials], ...fields },
	);
	const work = build.postItemTo(`${recorder.url}/${path}/work`);
	const id = await n8n.createWorkflow(build.workflow([trigger, work]));
	const callsTo = (kind: string) =>
		recorder.calls.filter(({ url }) => url === `/${path}/${kind}`).map(({ json }) => json);
	/** The messages that the Error Workflow has got. */
	const heard = (): string[] =>
		callsTo('error').map(({ execution, trigger }) => (execution ?? trigger).error.message);
	return {
		...{ id, path, credential, heard },
		idsRun: () =>
			callsTo('work')
				.map(({ event }) => event?.id)
				.sort(),
		/** Changes only the workflow's settings, so n8n does not start the trigger anew. */
		async chooseErrorWorkflow() {
			const notify = build.postItemTo(`${recorder.url}/${path}/error`);
			const errorWorkflow = await n8n.deploy(build.workflow([errorTrigger(), notify]));
			await n8n.updateWorkflow(
				id,
				build.workflow([trigger, work], { settings: { errorWorkflow } }),
			);
		},
		async send(secret: string, ids: readonly string[], url = n8n.webhookUrl(path)) {
			const statuses = new Set<number>();
			for (const each of ids)
				statuses.add((await send(url, tgwitness(secret, { id: each }))).status);
			return [...statuses];
		},
		untilHeard: (count: number) =>
			waitFor(`${count} runs of the Error Workflow`, () => heard().length >= count, {
				timeoutMs: 60_000,
			}),
		/** The errors of the workflow's failed executions. */
		async failures() {
			const failed = (await n8n.executions(id)).filter(({ status }) => status === 'error');
			return await Promise.all(
				failed.map(async (each) => (await n8n.execution(each.id)).error?.message),
			);
		},
	};
}
