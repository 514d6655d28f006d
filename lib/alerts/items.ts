import type { InboxInfo } from '../store/contract';
import type { Condition, Finding } from '../health/finding';
import { countText } from '../base/wording';

/** What Webhook Alert Trigger gives. */
export type Alert = {
	/** `noInbox` cannot be left out, since an alert that watches nothing would otherwise look like good news. */
	condition: Condition | 'noInbox';
	status: 'firing' | 'resolved';
	/** Null for a store that is away or full, and for an inbox that went away before the trigger started. */
	inbox: string | null;
	workflowName: string | null;
	count: number;
	message: string;
};

function alertOf(
	info: InboxInfo | undefined,
	{ condition, status, count, message }: Omit<Alert, 'inbox' | 'workflowName'>,
): Alert {
	const { workflowName = null, nodeName } = info?.owner ?? {};
	const subject = info ? `${workflowName} › ${nodeName}: ` : '';
	return {
		condition,
		status,
		inbox: info?.name ?? null,
		workflowName,
		count,
		message: `${status === 'resolved' ? 'Resolved. ' : ''}${subject}${message}`,
	};
}

export function firingAlert(info: InboxInfo | undefined, finding: Finding): Alert {
	return alertOf(info, { ...finding, status: 'firing' });
}

export const WATCHES_NOTHING =
	'This alert watches nothing, because it reaches no inbox. Give it the "Store" that your Signed Webhook Trigger uses, and publish that trigger. For a trigger in another project, choose its credential too.';

/** Says that the alert itself misses inboxes, or no longer does. */
export function noInboxAlert(status: Alert['status'], message: string): Alert {
	return alertOf(undefined, { condition: 'noInbox', status, count: 0, message });
}

export const inboxesText = (count: number): string => countText(count, 'inbox', 'inboxes');

const ENDINGS: Record<Condition, (counts?: InboxInfo['counts']) => string> = {
	notStarted: () => 'The trigger has started, or is no longer published.',
	storeDown: () => 'The store can be used again.',
	gap: () =>
		'The gap was dismissed, or is a day old. Events that were not sent again are still missing.',
	provider: () => 'The trouble at the provider is over, was dismissed, or is a day old.',
	refused: (counts) =>
		counts?.refused
			? `Requests pass again. Still kept: ${countText(counts.refused, 'refused request')}. Forgeries expire by themselves; authentic ones that were late or have no event ID wait for a Recheck.`
			: 'Requests pass again.',
	failed: (counts) =>
		counts?.failed ? `Down to ${countText(counts.failed, 'failed event')}.` : 'No event is failed.',
	filter: () => 'An event has had the path, or it was corrected or dismissed.',
	paused: () => 'The inbox has resumed.',
	backlog: () => 'The backlog has cleared.',
	silence: () => 'Requests are coming again.',
};

/** Why an alert ends: its condition did, its workflow was unpublished, or its inbox is no longer among those watched. */
export type Ending = 'ended' | 'unpublished' | 'gone';

/** What is still known of the alert that ends. */
interface EndedAlert {
	readonly info?: InboxInfo;
	readonly finding?: Finding;
	/** Whether its condition may still hold for another account or cause. */
	readonly isOneOfSeveral: boolean;
}

function endText({ info, finding, isOneOfSeveral }: EndedAlert, condition: Condition): string {
	if (!isOneOfSeveral || condition === 'notStarted' || condition === 'gap')
		return ENDINGS[condition](info?.counts);
	if (finding?.isFew)
		return 'A few refused requests are a day old, or later requests have passed or were refused too. Events that were not sent again are still missing.';
	return finding
		? `This has ended: ${finding.problem}.`
		: `One cause of the alert "${condition}" has ended.`;
}

export function resolvedAlert(ended: EndedAlert, condition: Condition, ending: Ending): Alert {
	const message = {
		ended: endText(ended, condition),
		unpublished: `The alert "${condition}" ends, because the workflow is no longer published.`,
		// A trigger that could not start may have had an inbox only to say so.
		gone:
			condition === 'notStarted'
				? ENDINGS.notStarted()
				: `The alert "${condition}" ends, because its inbox was deleted or is no longer watched.`,
	}[ending];
	return alertOf(ended.info, { condition, status: 'resolved', count: 0, message });
}

/** For Execute step while all is well, so that the rest of the workflow can be built and tried. */
export function sampleAlert(inboxes: readonly InboxInfo[], condition: Condition): Alert {
	const [info] = condition === 'storeDown' ? [] : inboxes;

	return {
		...alertOf(info, { condition, status: 'firing', count: 0, message: '' }),
		message: `This is a test: nothing needs attention. The alert watches ${inboxesText(inboxes.length)}.`,
	};
}
