// Starting an execution from a trigger, and hearing what became of it.
import type {
	IExecuteResponsePromiseData,
	INodeExecutionData,
	IRun,
	ITriggerFunctions,
	NodeOperationError,
} from 'n8n-workflow';
import { messageOf } from '../../lib/base/errors';
import { MINUTE_MS } from '../../lib/base/time';
import { within } from '../../lib/base/within';

export interface Emitted {
	/** What the execution first gives to `sendResponse`. Never settles if it gives nothing. */
	readonly answer: Promise<unknown>;
	/** See `runResult.ts` for what it can mean. */
	readonly done: Promise<IRun | undefined>;
}

/** In queue mode no worker may be running. */
const FAILS_WITHIN_MS = 5 * MINUTE_MS;

export function emitRun(context: ITriggerFunctions, items: INodeExecutionData[]): Emitted {
	const answer = context.helpers.createDeferredPromise<IExecuteResponsePromiseData>();
	const done = context.helpers.createDeferredPromise<IRun>();
	context.emit([items], answer, done);
	return { answer: answer.promise, done: done.promise };
}

/** For a run that gives no answer. See `runResult.ts` for what its end can mean. */
export function emitToEnd(
	context: ITriggerFunctions,
	input: INodeExecutionData[][],
): Emitted['done'] {
	const done = context.helpers.createDeferredPromise<IRun>();
	context.emit(input, undefined, done);
	return done.promise;
}

/** n8n saves an execution as cancelled, not as failed, if its error has the word in the other spelling. */
export function asFailureText(message: string): string {
	return message.replaceAll('canceled', 'cancelled');
}

/**
 * Starts an execution whose first step will throw `error` on seeing `input`. False where it is worth trying again.
 * `saveFailedExecution` is only the fallback, since it misses an Error Workflow chosen after the trigger started.
 */
export async function emitFailure(
	context: ITriggerFunctions,
	input: INodeExecutionData[][],
	error: NodeOperationError,
	isFirstTry: boolean,
): Promise<boolean> {
	try {
		const run = await within(FAILS_WITHIN_MS, emitToEnd(context, input), () => {
			throw new Error('No end');
		});
		const isOurs = (thrown?: { description?: string | null }): boolean =>
			thrown?.description === error.description;
		if (isOurs(run?.data.resultData.error)) return true;
		// The step threw ours, so n8n's error is that it could not save the execution.
		if (isOurs(run?.data.resultData.runData[context.getNode().name]?.[0]?.error)) return false;
		// n8n refused to start the workflow, as it does where that may not use a credential.
		context.saveFailedExecution?.(error);
		return true;
	} catch (refusal) {
		const cause = messageOf(refusal);
		if (/Published version not found/.test(cause)) return true;
		// Engine 2.0 refuses every such run. Any other refusal may be a passing fault of n8n's database.
		const isFinal = /Engine 2\.0/.test(cause);
		if (isFirstTry || isFinal) context.saveFailedExecution?.(error);
		return isFinal;
	}
}
