import type { INodeExecutionData, ITriggerFunctions } from 'n8n-workflow';
import { databaseOf } from './database';
import { emitToEnd } from './emit';
import { isFalseSuccess, resultOfRun } from './runResult';
import { snapshotOf } from './workflowSnapshot';

/** Starts an execution, and gives its error or null. In queue mode n8n may never say how it ended. */
export async function runToEnd(
	context: ITriggerFunctions,
	data: INodeExecutionData[][],
): Promise<string | null> {
	// Engine 2.0 refuses a trigger that waits for the end of its execution.
	if (snapshotOf(context).engineType === 'v2') {
		context.emit(data);
		return null;
	}
	const ended = await emitToEnd(context, data);
	if (isFalseSuccess(ended)) return "n8n's queue has lost its run.";
	const result = resultOfRun(ended, true);
	return result.end === 'succeeded' ? null : (result.error ?? result.end);
}

/** As it starts, n8n marks the executions that it was running as crashed. It keeps those whatever the workflow saves. */
export async function hasCrashedSince(
	context: ITriggerFunctions,
	sinceMs: number,
): Promise<boolean> {
	const rows = await databaseOf(context)?.find<{ createdAt: Date }>('ExecutionEntity', {
		where: { workflowId: context.getWorkflow().id, status: 'crashed' },
		select: { id: true, createdAt: true },
		order: { id: 'DESC' },
		take: 1,
	});
	return rows?.some(({ createdAt }) => createdAt.getTime() >= sinceMs) ?? false;
}
