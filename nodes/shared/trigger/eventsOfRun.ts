import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { SettingError } from '../../../lib/base/errors';
import { textAt } from '../../../lib/http/paths';
import { ignoreNodeSettings, wholeInputOf } from '../../host/execution';
import { failStep } from '../errors';
import { withStoredFiles } from '../files';
import { outputHint } from '../hints';
import { beginExecution } from './firstStep';
import { noticeIn } from './notice';
import { guardLaterRetry, requireWorkLeft } from './retryGuard';
import { takeTicket } from './startRun';
import { failToTell, forgetEndedFaults } from './telling';

/** n8n refuses a longer value in an execution's own data. */
const LONGEST_TAG = 255;

/** The items that a trigger's own step passes on. Null where the execution must do no work. Throws where it exists to fail. */
export async function eventsOfRun(
	context: IExecuteFunctions,
): Promise<INodeExecutionData[] | null> {
	const notice = noticeIn(context.getInputData());
	if (notice?.told) failToTell(context, notice);
	if (notice) failStep(context, new SettingError(notice.message, notice.advice));

	// Under "Execute Once" all but the first event would otherwise be done without a run.
	const { ticket, items: input = context.getInputData() } = takeTicket(wholeInputOf(context)) ?? {};
	// A retry by hand is the user's own run, which holds no lease.
	if (ticket && context.getMode() === 'trigger') {
		try {
			const declined = await beginExecution(context, ticket);
			if (declined !== null) return skipRun(context, declined);
			forgetEndedFaults(context);
		} catch (error) {
			failStep(context, error);
		}
	}
	if (ticket && input.length === 0)
		return skipRun(
			context,
			'This empty execution only showed that n8n starts the workflow, with its credentials.',
		);
	if (ticket) {
		const events = { inboxName: ticket.inboxName, keys: ticket.events.map(({ key }) => key) };
		// The retry of an execution that a crash cut short begins here.
		if (context.getMode() === 'retry')
			await requireWorkLeft(context, events).catch((error: unknown) => failStep(context, error));
		guardLaterRetry(context, events);
	}

	const items: INodeExecutionData[] = [];
	for (const [item, data] of input.entries()) {
		items.push({ ...(await withStoredFiles(context, data)), pairedItem: { item } });
	}
	tagExecution(context, items);
	return items;
}

function skipRun(context: IExecuteFunctions, reason: string): null {
	context.customData?.set('skipped', reason);
	context.addExecutionHints(outputHint('info', reason));
	// "Always Output Data" would run the workflow with an empty item.
	ignoreNodeSettings(context);
	return null;
}

/** So that n8n's own list of executions can be filtered by an event's ID or type. */
function tagExecution(context: IExecuteFunctions, items: readonly INodeExecutionData[]): void {
	for (const [tag, field] of [
		['eventId', 'id'],
		['eventType', 'type'],
	] as const) {
		const values = new Set(items.flatMap(({ json }) => textAt(json, ['event', field]) ?? []));
		// PostgreSQL, as n8n's own database, cannot hold every character that a sender may use.
		const text = [...values]
			.join(' ')
			.slice(0, LONGEST_TAG)
			.replace(/[\p{Cc}\p{Cs}]/gu, ' ');
		if (text !== '') context.customData?.set(tag, text);
	}
}
