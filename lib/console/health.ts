import { CONDITIONS } from '../health/finding';
import { readChoice, readList } from '../base/input';
import { incidentsOf } from '../history/incidents';
import type { VisibleInbox } from './openInbox';
import type { PageQuery } from './query';
import { reply, type ConsoleReply } from './replies';
import type { ConsoleContext } from './context';
import { readStoreStatus } from './status';

interface Reason {
	readonly condition: string;
	readonly inbox: string | null;
	readonly workflowName: string | null;
	readonly count: number;
	readonly message: string;
}

const OF_NO_INBOX = { inbox: null, workflowName: null, count: 0 };

/** A monitor that watches nothing, or a misspelt inbox, must not look well. */
const NO_INBOX: Reason = {
	condition: 'noInbox',
	...OF_NO_INBOX,
	message:
		'No inbox is watched. Check the console\'s "Store", project and credential, and any "inbox" in this address.',
};

/** By its own name, or else by its workflow's, which the console shows. A workflow may have left inboxes behind. */
function named(all: VisibleInbox[], wanted: string): VisibleInbox[] {
	const exact = all.filter(({ name }) => name === wanted);
	if (exact.length > 0) return exact;
	const ofWorkflow = all.filter(({ owner }) => owner.workflowName.trim() === wanted);
	const inUse = ofWorkflow.filter((info) => info.published || incidentsOf(info).length > 0);
	return inUse.length > 0 ? inUse : ofWorkflow;
}

function notPublished({ name: inbox, owner: { workflowName } }: VisibleInbox): Reason {
	const message = 'Its trigger is not running, so it takes no events. Publish its workflow.';
	return { condition: 'notPublished', inbox, workflowName, count: 0, message };
}

/** For an uptime monitor. A store that is down always counts, since nothing else can then be known. */
export async function healthReply(
	context: ConsoleContext,
	query: PageQuery,
): Promise<ConsoleReply> {
	const chosen = readList(query.conditions).map((each) =>
		readChoice(each, 'conditions', CONDITIONS),
	);
	const wanted = query.inbox?.trim();
	const { inboxes, storesDown, whyNoInboxes, lostReach } = await readStoreStatus(context, (all) =>
		wanted === undefined ? all : named(all, wanted),
	);
	const reasons: Reason[] = inboxes.flatMap(({ name: inbox, owner: { workflowName }, findings }) =>
		findings
			// One forgery must not keep a monitor red for a day.
			.filter(({ isFew }) => !isFew)
			.filter(({ condition }) => chosen.length === 0 || chosen.includes(condition))
			.map(({ condition, count, message }) => ({ condition, inbox, workflowName, count, message })),
	);
	// Whoever names an inbox expects it to take events. Among all, one that is not published is retired.
	if (wanted !== undefined)
		reasons.push(...inboxes.filter(({ published }) => !published).map(notPublished));
	const [storeDown] = storesDown;
	if (storeDown)
		reasons.unshift({ condition: 'storeDown', ...OF_NO_INBOX, message: storeDown.message });
	else if (inboxes.length === 0)
		reasons.push(
			whyNoInboxes ? { ...NO_INBOX, message: `No inbox is watched. ${whyNoInboxes}` } : NO_INBOX,
		);
	else if (lostReach && wanted === undefined) reasons.push({ ...NO_INBOX, message: lostReach });
	const isWell = reasons.length === 0;
	const body = { status: isWell ? 'ok' : 'failing', inboxes: inboxes.length, reasons };
	return reply(isWell ? 200 : 503, 'application/json; charset=utf-8', JSON.stringify(body));
}
