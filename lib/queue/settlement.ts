import type { Outcome } from '../history/outcome';
import { stepOf } from '../history/story';
import type { EventKey, Fate, RunCounts, Settlement, Step } from '../store/contract';
import { HOUR_MS } from '../base/time';
import type { Policy } from './policy';

// What follows a run, for each way in which it can end. Nothing else decides this.
//
// An event has four counts, whose names stores and queued executions hold:
// - `attempts`: its runs that began, however they ended. The item shows this one.
// - `failures`: those that failed, were stopped or were given up. "Max Attempts" bounds these.
// - `interruptions`: those that a crash cut short. They have a bound of their own.
// - `tries`: failed tries that were not counted as failures. A try is a run that an inbox starts while
//   "Pause After Failures" has paused it, to see whether the workflow works again.

const MOST_INTERRUPTIONS = 5;
/** Beyond these, a failed try counts as a failure, so that one bad event cannot keep an inbox paused. */
const FREE_TRIES = 3;
const LONGEST_BACK_OFF_MS = HOUR_MS;
const LONGEST_ERROR = 2000;

const INTERRUPTED_TOO_OFTEN = `The run was cut short ${MOST_INTERRUPTIONS + 1} times. This event may be what makes n8n stop.`;

/** One run, as plain JSON. It travels with the run's items, so that its execution can begin and settle it in any process. */
export interface Ticket {
	readonly inboxName: string;
	readonly token: string;
	readonly events: readonly (RunCounts & { readonly key: EventKey })[];
	readonly isTry: boolean;
	readonly policy: Policy;
}

export interface RunResult {
	/**
	 * `failed_for_good` is by Give Up: the event is at fault, so it does not count towards a pause.
	 * `stopped` is by hand. `interrupted` is through no fault of the workflow. `given_up` is our own
	 * verdict, where running again could do harm or cannot help. `never_started` did no work.
	 */
	readonly end:
		| 'succeeded'
		| 'failed'
		| 'failed_for_good'
		| 'stopped'
		| 'interrupted'
		| 'given_up'
		| 'never_started';
	readonly error?: string;
	readonly executionId?: string;
	/** Set where a run never started for a cause that is known not to be its events, such as a store that is away. */
	readonly isBlameless?: true;
	/** Set where a failed run was cancelled, for which n8n runs no Error Workflow. */
	readonly isTimedOut?: true;
	/** Set where a run has succeeded only as far as a Wait node. n8n resumes it later, and does not say how it ends. */
	readonly isParked?: true;
}

export function settlementOf(ticket: Ticket, result: RunResult): Settlement {
	const { end, error, executionId } = result;
	const { policy, isTry } = ticket;
	// One wait for all, so that a batch's events come due together and keep their order.
	const delayMs = backOffMs(policy, Math.max(0, ...ticket.events.map((event) => event.failures)));
	const fates = ticket.events.map((event) => fateOf(event, result, ticket, delayMs));
	const isGivenUp = end === 'interrupted' && fates.some((fate) => fate.state === 'failed');
	const countsFailure = end === 'failed' && policy.pauseAfterFailures > 0;
	return {
		fates,
		error: isGivenUp ? INTERRUPTED_TOO_OFTEN : (error?.slice(0, LONGEST_ERROR) ?? null),
		executionId,
		ratePeriodMs: policy.ratePeriodMs,
		// Each failure beyond the threshold lengthens the wait for the next try. Runs that were under way as the pause began must not.
		...(countsFailure && { failuresInARowUpTo: isTry ? Infinity : policy.pauseAfterFailures }),
		...(end === 'succeeded' && { failuresInARowUpTo: 0 }),
	};
}

/** For its events' stories. A run that never started is no attempt. */
export function stepAfter(result: RunResult, atMs: number): Step | undefined {
	const { end, isParked, executionId = null, error } = result;
	if (end === 'never_started') return undefined;
	return stepOf({
		atMs,
		kind: end === 'succeeded' && isParked ? 'parked' : end,
		executionId,
		error,
	});
}

function fateOf(
	event: Ticket['events'][number],
	{ end, isParked }: RunResult,
	{ policy, isTry }: Ticket,
	delayMs: number,
): Fate {
	const { attempts, failures, interruptions, tries } = event;
	const failed = { ...event, state: 'failed' } as const;
	const pending = { ...event, state: 'pending', delayMs: 0 } as const;
	switch (end) {
		case 'succeeded':
			return {
				...event,
				state: 'done',
				as: isParked ? 'parked' : 'ran',
				keepMs: policy.keepDoneMs,
				keepContentMs: policy.keepContentMs,
			};
		case 'never_started':
			return { ...pending, attempts: attempts - 1 };
		case 'interrupted':
			return {
				...(interruptions < MOST_INTERRUPTIONS ? pending : failed),
				interruptions: interruptions + 1,
			};
		case 'failed_for_good':
		case 'stopped':
		case 'given_up':
			return { ...failed, failures: failures + 1 };
		case 'failed':
			if (isTry && tries < FREE_TRIES) return { ...pending, tries: tries + 1 };
			return failures + 1 < policy.maxAttempts
				? { ...pending, failures: failures + 1, delayMs }
				: { ...failed, failures: failures + 1 };
	}
}

function backOffMs({ retryDelayMs }: Policy, earlierFailures: number): number {
	const longest = Math.max(LONGEST_BACK_OFF_MS, retryDelayMs);
	const delayMs = Math.min(retryDelayMs * 2 ** earlierFailures, longest);
	return Math.round(delayMs * (1 + Math.random() / 4));
}

/** What to report once a settlement is made. */
export function outcomesOf(ticket: Ticket, result: RunResult, settlement: Settlement): Outcome[] {
	const { end, executionId } = result;
	const factsOf = (state: Fate['state']): { events: number; executionId?: string } => ({
		events: settlement.fates.filter((fate) => fate.state === state).length,
		executionId,
	});
	const cause = settlement.error ?? '';
	const outcomes: (Outcome & { events: number })[] = [
		{ kind: 'settled', as: 'done', ...factsOf('done') },
		end === 'given_up' || end === 'interrupted' || result.isTimedOut
			? { kind: 'given_up', cause, ...factsOf('failed') }
			: { kind: 'settled', as: 'failed', ...factsOf('failed') },
		end === 'never_started'
			? { kind: 'not_started', cause, ...factsOf('pending') }
			: {
					kind: 'settled',
					as: end === 'failed' ? 'retried' : 'interrupted',
					...factsOf('pending'),
				},
	];
	const hasResumed = ticket.isTry && end === 'succeeded';
	return [
		...outcomes.filter(({ events }) => events > 0),
		...(hasResumed ? [{ kind: 'resumed' } as const] : []),
	];
}
