import { countText, numberText } from '../base/wording';
import type { Action } from '../manage/selection';
import type { AuditEntry, Change } from '../manage/audit';
import type { ActionCounts } from '../manage/counts';
import { joined } from '../manage/notes';

export const ACTION_WORDS: Record<Action, { verb: string; done: string }> = {
	replay: { verb: 'Replay', done: 'Replayed' },
	markDone: { verb: 'Mark done', done: 'Marked done' },
	erase: { verb: 'Erase', done: 'Erased' },
	delete: { verb: 'Delete', done: 'Deleted' },
};

/** "Erase 2 events and 1 kept request", or "Mark 2 events done". */
export function sentenceOf(
	verb: string,
	{ events, requests }: Pick<ActionCounts, 'events' | 'requests'>,
): string {
	const amounts = [
		(events > 0 || requests === 0) && countText(events, 'event'),
		requests > 0 && countText(requests, 'kept request'),
	];
	const [first, ...rest] = verb.split(' ');
	return [first, amounts.filter(Boolean).join(' and '), ...rest].join(' ');
}

const OTHER_CHANGES: Record<Exclude<Change, Action | 'recheck'>, string> = {
	pause: 'Paused the inbox',
	resume: 'Resumed the inbox',
	catchUp: 'Had the trigger catch up',
	dismissGaps: 'Dismissed its gaps',
	dismissNews: 'Dismissed news of the provider',
	dismissPaths: 'Took the paths of its filters as right',
};

/** What an entry of the audit trail says was done. */
export function changeText({ change, isUnfinished, ...counts }: AuditEntry): string {
	if (isUnfinished)
		return `Began "${ACTION_WORDS[change as Action].verb}", which has not ended. If n8n has restarted since, only a part was changed`;
	if (change === 'recheck')
		return `Rechecked its kept requests, of which ${numberText(counts.requests)} passed`;
	return change in ACTION_WORDS
		? sentenceOf(ACTION_WORDS[change as Action].done, counts)
		: OTHER_CHANGES[change as keyof typeof OTHER_CHANGES];
}

export const RESEND_WITH_ID = "An event's ID is remembered, so a resend is a duplicate.";
export const RESEND_WITHOUT_ID =
	'An event with no ID cannot be told from a new one, so a resend of it runs.';

/** What an action will do to the very events and requests that it has counted. */
export function consequencesOf(
	action: Action,
	{ events, withoutId, requests, copies = 0 }: ActionCounts,
): string {
	const ofResends = joined(
		events > withoutId && RESEND_WITH_ID,
		withoutId > 0 && RESEND_WITHOUT_ID,
	);
	switch (action) {
		case 'replay':
			return 'The workflow runs again, as it is published now. For an event that is done already, its work is done a second time. One that waits for a retry has that attempt now.';
		case 'markDone':
			return `The workflow does not run. ${ofResends}`;
		case 'delete':
			return 'The content is removed for good and the ID is forgotten, so a resend runs as a new event.';
		case 'erase':
			return (
				joined(
					'The content is removed for good.',
					events > 0 &&
						`An event that has not run yet will not run. ${ofResends} n8n's executions keep their own copy.`,
					copies > 0 &&
						`It is also removed from subscribers' inboxes: ${countText(copies, 'copy', 'copies')}.`,
					requests > 0 &&
						'A kept request is not remembered: if its sender sends it again and it passes, it runs, unless the inbox knows its event.',
				) ?? ''
			);
	}
}
