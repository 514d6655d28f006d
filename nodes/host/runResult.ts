import type { IExecuteFunctions, IRun } from 'n8n-workflow';
import { messageOf } from '../../lib/base/errors';
import { SECOND_MS } from '../../lib/base/time';
import { textAt, valueAt } from '../../lib/http/paths';
import type { RunResult } from '../../lib/queue/settlement';
import { onExecutionEnd } from './execution';
import { executionOf } from './internals';

// How a run ended, from the several ways in which n8n says so.

/** All that n8n reports when the worker that ran an execution died. */
const WORKER_DIED = /failed to be processed too many times/;
/** n8n's timer for a time-out may fire a moment before the time that it stands for. */
const TIMER_SLACK_MS = SECOND_MS / 2;

/**
 * A run that ends with an error of this description gets no further attempt. n8n hands a sub-workflow's
 * error to its caller with its description, and with no class or context.
 */
export const GAVE_UP = 'Give Up allows no further attempt.';

/** The node that failed, what it said, and what the service that it called answered. */
function errorOf({ status, data: { resultData } }: IRun): string {
	const { error, lastNodeExecuted } = resultData;
	if (!error) return `The execution ended as "${status}"`;
	const node = textAt(error, ['node', 'name']) ?? lastNodeExecuted;
	const httpCode = textAt(error, ['httpCode']);
	const details = [
		httpCode && `HTTP ${httpCode}`,
		error.description !== error.message && error.description,
	]
		.filter(Boolean)
		.join(': ');
	return `${node ? `${node}: ` : ''}${error.message}${details ? ` (${details})` : ''}`;
}

/**
 * Once its Redis has lost the queue, n8n numbers jobs from 1 again. When a new job ends, n8n calls the
 * earlier execution with that job's number a success, though it is still running or has never begun.
 */
export function isFalseSuccess(run: IRun | undefined): boolean {
	return run?.status === 'success' && !run.stoppedAt;
}

/** The first step waits for a store that is away, which can use up all of a short time-out. */
function timedOut(error: string, hasBegun: boolean): RunResult {
	return hasBegun
		? { end: 'failed', error, isTimedOut: true }
		: { end: 'never_started', error, isBlameless: true };
}

export function resultOfRun(run: IRun | undefined, hasBegun: boolean): RunResult {
	if (!run) {
		return { end: 'never_started', error: "See the error in the workflow's latest execution." };
	}
	const { error: failure, lastNodeExecuted } = run.data.resultData;
	if (!failure && run.status === 'success') return { end: 'succeeded' };
	if (!failure && run.status === 'waiting') return { end: 'succeeded', isParked: true };
	const error = errorOf(run);
	if (failure?.description === GAVE_UP) return { end: 'failed_for_good', error };
	if (run.status === 'crashed' || WORKER_DIED.test(error)) return { end: 'interrupted', error };
	if (run.status === 'canceled')
		return /manually/.test(error) ? { end: 'stopped', error } : timedOut(error, hasBegun);
	return { end: hasBegun || lastNodeExecuted ? 'failed' : 'never_started', error };
}

export function resultOfRejection(cause: unknown, hasBegun: boolean): RunResult {
	const error = messageOf(cause);
	const reason = valueAt(cause, ['reason']);
	if (reason === 'manual') return { end: 'stopped', error };
	if (reason === 'timeout') return timedOut(error, hasBegun);
	return { end: hasBegun || reason === 'shutdown' ? 'interrupted' : 'never_started', error };
}

/**
 * Where n8n cannot save an execution that has ended, it ends it again with its database's error. Work that
 * is done would then count as failed, and be done again by a retry or a replay. A failure may then show nowhere.
 */
export function followUnsaved(context: IExecuteFunctions, onFailure: () => void): void {
	let hasSucceeded: boolean | undefined;
	onExecutionEnd(context, 'beforeSaving', ({ status, data: { resultData } }) => {
		if (hasSucceeded === undefined) hasSucceeded = status === 'success' && !resultData.error;
		else if (hasSucceeded) delete resultData.error;
		else if (status !== 'canceled') onFailure();
	});
}

/** Calls `follow` with the end of the execution that this step is in. False, with no call, where n8n does not tell it. */
export function followToEnd(
	context: IExecuteFunctions,
	follow: (ended: Promise<RunResult>) => Promise<void>,
): boolean {
	const { executionTimeoutTimestamp = Infinity } = executionOf(context).additionalData;
	let end: (result: RunResult) => void;
	const ended = new Promise<RunResult>((resolve) => (end = resolve));
	const isTold = onExecutionEnd(context, 'afterSaving', async (run) => {
		// A cancelled run does not say here why it was.
		if (run.status !== 'canceled') end(resultOfRun(run, true));
		else if (Date.now() + TIMER_SLACK_MS >= executionTimeoutTimestamp)
			end(timedOut('The execution was cancelled because it timed out', true));
		else end({ end: 'stopped', error: 'The execution was cancelled manually' });
		// A worker that is shutting down waits for this.
		await followed;
	});
	const followed: Promise<void> | undefined = isTold ? follow(ended) : undefined;
	return isTold;
}
