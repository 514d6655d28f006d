import type { IExecuteFunctions } from 'n8n-workflow';
import { explain } from '../../../lib/base/errors';
import { readText } from '../../../lib/base/input';
import { SECOND_MS } from '../../../lib/base/time';
import type { Incident } from '../../../lib/history/outcome';
import { beginRun, followOwnRun } from '../../../lib/queue/execution';
import type { Beginning, LeaseContext } from '../../../lib/queue/lease';
import type { Ticket } from '../../../lib/queue/settlement';
import type { Store } from '../../../lib/store/contract';
import { isCheckedNode } from '../../host/checkedNode';
import { followToEnd, followUnsaved } from '../../host/runResult';
import { savesExecutions } from '../../host/workflowSettings';
import { credentialReader } from '../credentials';
import { reportFor } from '../reporting';
import { runtime } from '../runtime';
import { inboxTargetOf } from './inbox';
import type { FirstStep } from './startRun';

const TAKEN_OVER =
	'This execution did nothing, because n8n began it so late that its events had been given to another run.';
const REPUBLISHED =
	'This execution did nothing, because the workflow was published anew as it began.';

const UNSAVED_FAILURE: Incident = {
	...{ kind: 'incident', condition: 'gap', isOneOff: true, cause: 'unsaved_failure' },
	problem: 'A run failed, and n8n could not save its execution',
	advice: "Look for failed events in the console, and check n8n's disk and database.",
};

/**
 * Checks that the run's events are still its own, and tells the scheduler that it has begun. Gives why the
 * execution must do no work, or null. Throws where the store does not say.
 */
export async function beginExecution(
	context: IExecuteFunctions,
	ticket: Ticket,
): Promise<string | null> {
	const beginning: Beginning = {
		executionId: context.getExecutionId(),
		timeoutMs: Math.max(context.getWorkflowSettings?.().executionTimeout ?? 0, 0) * SECOND_MS,
		savesSuccesses: savesExecutions('successes', context.getWorkflowSettings?.()),
	};
	const answer = async (facts: Partial<FirstStep>): Promise<void> => {
		const body: FirstStep = { ...beginning, ...facts };
		await context.sendResponse({ body: { ...body }, headers: {}, statusCode: 200 });
	};
	// An empty run that begins is taken as proof that the trigger may use its credentials.
	if (ticket.events.length === 0 && !isCheckedNode(context)) {
		await answer({ declined: REPUBLISHED });
		return REPUBLISHED;
	}
	const lease = leaseContextOf(context, ticket);
	const isOurs = await beginRun(lease, ticket, beginning.executionId).catch(
		async (error: unknown) => {
			await answer({ declined: `The execution cannot reach the store. ${explain(error)}` });
			throw error;
		},
	);
	if (!isOurs) {
		await answer({ declined: TAKEN_OVER });
		return TAKEN_OVER;
	}
	if (ticket.events.length > 0) followUnsaved(context, () => lease.report(UNSAVED_FAILURE));
	// Without n8n's hook the scheduler alone follows the run, within its bounds.
	const followsItself =
		ticket.events.length > 0 &&
		!runtime().scheduler.follows(ticket.token) &&
		followToEnd(context, (ended) => followOwnRun(lease, ticket, beginning, ended));
	await answer({ followsItself });
	return null;
}

function leaseContextOf(context: IExecuteFunctions, { inboxName }: Ticket): LeaseContext {
	const { scheduler, signal } = runtime();
	const engine = readText(context.getNodeParameter('store', 0, 'embedded'));
	const target = inboxTargetOf(context, engine, inboxName, credentialReader(context));
	// Opened once, since a credential cannot always be read after its execution has ended.
	let opened: Store | undefined;
	const openStore = async (): Promise<Store> => (opened ??= await target.openStore());
	return {
		withStore: async (operation) => await operation(await openStore()),
		report: reportFor(context, { ...target, openStore }),
		clock: () => performance.now(),
		timing: scheduler.timing,
		signal,
	};
}
