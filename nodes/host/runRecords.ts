// What our nodes keep in a run's metadata. Unlike the execution's context, the editor carries that from one
// "Execute step" to the next.
import type { IExecuteFunctions, ITaskData, ITaskMetadata } from 'n8n-workflow';
import type { RetryKeys, RunRecord } from '../../lib/deduplicate/ledger';
import { executionOf } from './internals';

export interface RetriedEvents {
	readonly inboxName: string;
	readonly keys: readonly string[];
}

/** Saved executions hold these names, so they never change. */
interface RetryOrder {
	deduplicateEventsRetry?: RetryKeys;
	signedWebhookRetry?: RetriedEvents;
}

type Metadata = ITaskMetadata & RetryOrder & { deduplicateEvents?: RunRecord };

export function saveRecord(context: IExecuteFunctions, record: RunRecord): void {
	const metadata: Metadata = { deduplicateEvents: record };
	context.setMetadata(metadata);
}

/** Undefined for a run of any other type of node. */
export function recordOf(task: ITaskData | undefined): RunRecord | undefined {
	return (task?.metadata as Metadata | undefined)?.deduplicateEvents;
}

/** n8n's Retry goes on with the nodes that a failed execution had left to run. This puts the node ahead of them. */
export function runFirstOnRetry(context: IExecuteFunctions, order: RetryOrder): void {
	const metadata: Metadata = order;
	executionOf(context).runExecutionData.executionData?.nodeExecutionStack.unshift({
		node: context.getNode(),
		// A node needs an item to run. It is in the second input, since a node that was turned off since passes on its first.
		data: { main: [[], [{ json: {} }]] },
		source: null,
		metadata,
	});
}

/** Empty unless this run of the node is the one that `runFirstOnRetry` asked for. */
export function retryOrderOf(context: IExecuteFunctions): RetryOrder {
	return (context.getExecuteData().metadata as Metadata | undefined) ?? {};
}
