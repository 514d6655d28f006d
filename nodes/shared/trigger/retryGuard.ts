// n8n's own Retry knows nothing of the inbox, which may have run the events again since.
import type { IExecuteFunctions } from 'n8n-workflow';
import { SettingError } from '../../../lib/base/errors';
import { readText } from '../../../lib/base/input';
import { ignoreNodeSettings, onExecutionEnd } from '../../host/execution';
import { queuedNodesOf } from '../../host/executionState';
import { retryOrderOf, runFirstOnRetry, type RetriedEvents } from '../../host/runRecords';
import { credentialReader } from '../credentials';
import { failStep } from '../errors';
import { inboxTargetOf } from './inbox';

/** Retry goes on from the node that failed. If this execution fails, it runs the trigger's step before that. */
export function guardLaterRetry(context: IExecuteFunctions, events: RetriedEvents): void {
	onExecutionEnd(context, 'beforeSaving', ({ status }) => {
		const [next] = queuedNodesOf(context);
		if (status === 'error' && next && next.node.name !== context.getNode().name)
			runFirstOnRetry(context, { signedWebhookRetry: events });
	});
}

/** Whether this step is the one that `guardLaterRetry` has put in. It must then give null, so that n8n records no run. */
export async function guardsRetry(context: IExecuteFunctions): Promise<boolean> {
	const events = retryOrderOf(context).signedWebhookRetry;
	if (!events) return false;
	ignoreNodeSettings(context);
	await requireWorkLeft(context, events).catch((error: unknown) => failStep(context, error));
	guardLaterRetry(context, events);
	return true;
}

/** Throws, and does not just skip the work: a retry that succeeds makes its events done. */
export async function requireWorkLeft(
	context: IExecuteFunctions,
	{ inboxName, keys }: RetriedEvents,
): Promise<void> {
	const engine = readText(context.getNodeParameter('store', 0, 'embedded'));
	const target = inboxTargetOf(context, engine, inboxName, credentialReader(context));
	const store = await target.openStore();
	const events = await Promise.all(keys.map((key) => store.get(inboxName, key)));
	const what = keys.length === 1 ? 'this event' : 'an event of this batch';
	if (events.some((event) => event?.state === 'running'))
		throw new SettingError(
			`The inbox is running ${what} again`,
			'Wait until that run has ended, and retry this one only if it fails.',
		);
	if (events.some((event) => event?.doneAs === 'ran' || event?.doneAs === 'parked'))
		throw new SettingError(
			`Another execution has done ${what} since`,
			'This retry did nothing. To run an event that is still failed, or one that is done a second time, use Replay.',
		);
}
