import { LRUCache } from 'lru-cache';
import type { FunctionsBase } from 'n8n-workflow';
import { MINUTE_MS } from '../../lib/base/time';
import { countText } from '../../lib/base/wording';
import type { HistoryTarget } from '../../lib/history/history';
import { logLineOf } from '../../lib/history/logLines';
import type { Incident, Report } from '../../lib/history/outcome';
import { hasErrorWorkflow } from '../host/workflowSettings';
import { runtime } from './runtime';
import { triggerIdOf } from './triggerId';

type Context = Pick<FunctionsBase, 'getWorkflow' | 'getNode' | 'logger'> &
	Partial<Pick<FunctionsBase, 'getWorkflowSettings'>>;

/** Spares most requests and runs a write that says nothing new. */
const hadErrorWorkflow = new LRUCache<string, boolean>({ max: 10_000, ttl: 10 * MINUTE_MS });

/** Why a trigger has not started, by its ID. A request found that out, and the next one at n8n's router tells a person. */
export const untoldStartFailures = new LRUCache<string, Incident>({
	max: 1000,
	ttl: 10 * MINUTE_MS,
});

const VANISHED: Incident = {
	kind: 'incident',
	condition: 'gap',
	cause: 'vanished',
	problem: 'The store has lost this inbox, with the events that waited there and all IDs',
	advice:
		"Have the sender send again what has not run. Check whether the store's file or keys were deleted or evicted, or its credential now leads elsewhere.",
};

/** Other failed events have an execution that failed, which n8n shows. */
function givenUp(count: number): Incident {
	return {
		...{ kind: 'incident', condition: 'gap', isOneOff: true, cause: 'given_up', count },
		problem: `The trigger gave up on ${countText(count, 'event')}, whose work may not have been done`,
		advice:
			'Find them among the failed events in the console, where each says why. Then use Replay or Mark Done.',
	};
}

/** Records whether a failed execution would reach anyone, for the console to show. */
export function noteErrorWorkflow(context: Context, record: Report): void {
	const isSet = hasErrorWorkflow(context);
	const id = triggerIdOf(context);
	if (hadErrorWorkflow.get(id) === isSet) return;
	hadErrorWorkflow.set(id, isSet);
	record({ kind: 'error_workflow', isSet });
}

/** Writes what needs attention to n8n's log, under the trigger's name. */
export function logFor(context: Context): Report {
	const workflow = context.getWorkflow();
	const node = context.getNode();
	const { logger } = context;
	const who = `Signed Webhook: node "${node.name}" in workflow "${workflow.name}" (${workflow.id})`;
	return (outcome) => {
		const line = logLineOf(outcome);
		if (!line) return;
		const topic = `${workflow.id} ${node.id} ${line.topic}`;
		runtime().log.note(topic, `${who} ${line.message}`, (text) => logger.warn(text));
	};
}

/** The stream of a trigger's outcomes, with all its listeners. */
export function reportFor(context: Context, target: Omit<HistoryTarget, 'log'>): Report {
	const { history, teller } = runtime();
	const log = logFor(context);
	const record = history.listenerFor({ ...target, log });
	const id = triggerIdOf(context);
	const isPublication = 'emit' in context;
	// Not from `trigger()`'s context, which shows the workflow's settings as they were at its start.
	if (!isPublication) noteErrorWorkflow(context, record);
	const pass: Report = (told) => {
		record(told);
		// The teller would keep this until the trigger closes, and so repeat it after the trigger has started.
		if (!isPublication && told.kind === 'incident' && told.condition === 'notStarted')
			untoldStartFailures.set(id, told);
		else teller.hear(id, told);
	};
	return (outcome) => {
		log(outcome);
		pass(outcome.kind === 'vanished' ? VANISHED : outcome);
		if (outcome.kind === 'given_up') pass(givenUp(outcome.events));
	};
}
