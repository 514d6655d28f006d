import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { SettingError } from '../../lib/base/errors';
import { LIMITS, MB } from '../../lib/base/limits';
import type { Json } from '../../lib/http/json';
import { whyEventsWait } from '../../lib/manage/notes';
import type { Destination } from '../../lib/receive/endpoint';
import { addedEvent, addEvent, intakeOf, type Addition } from '../../lib/routing/add';
import { isSubWorkflow, projectIdOf } from '../host/project';
import { isInOwnProject, type Access } from '../shared/access';
import { logFor } from '../shared/reporting';
import { runtime } from '../shared/runtime';

/** An inbox that this execution may add to. */
export interface AddTarget {
	readonly destination: Destination;
	/** Why its events do not run now. */
	readonly note: string | null;
}

/** No credential lets a workflow add to another project's inbox, since that would run the other's workflow with this one's data. */
export async function addTargetOf(
	context: IExecuteFunctions,
	{ store, storeId }: Access,
	name: string,
): Promise<AddTarget> {
	if (isSubWorkflow(context))
		throw new SettingError(
			'Add does not work in a sub-workflow, whose project n8n does not vouch for',
			'Return the items to the calling workflow, and add them there.',
		);
	const [info] = await store.listInboxes([name]);
	const isOwn =
		info && info.owner.projectId === projectIdOf(context) && (await isInOwnProject(context, info));
	if (!isOwn)
		throw new SettingError(
			`This project has no inbox named "${name}" on this store`,
			'Pick one from the list. Its Webhook Inbox Trigger must have been published, in this project and with the same "Store".',
		);
	const { history, scheduler } = runtime();
	const target = { ...intakeOf(info), storeId, openStore: async () => store };
	const destination = {
		...target,
		report: history.listenerFor({ ...target, log: logFor(context) }),
		wake: (added: number) => scheduler.noteArrivals(name, storeId, added),
	};
	return { destination, note: whyEventsWait(info) };
}

async function filesOf(context: IExecuteFunctions, index: number): Promise<Addition['files']> {
	const { helpers } = context;
	const files = Object.entries(context.getInputData()[index]?.binary ?? {});
	if (files.length === 0) return undefined;
	// Before any is read, since n8n may hold a file of any size on its disk.
	let bytes = 0;
	for (const [, { id, data }] of files)
		bytes += id
			? (await helpers.getBinaryMetadata(id)).fileSize
			: Buffer.byteLength(data, 'base64');
	if (bytes > LIMITS.defaultBodyMb * MB)
		throw new SettingError(
			`The item's files are larger than ${LIMITS.defaultBodyMb} MB together`,
			'Save them elsewhere and add a link to them, or remove them with an Edit Fields node.',
		);
	const read = files.map(async ([name, { mimeType, fileName }]) => {
		const data = (await helpers.getBinaryDataBuffer(index, name)).toString('base64');
		return [name, { data, mimeType, ...(fileName !== undefined && { fileName }) }] as const;
	});
	return Object.fromEntries(await Promise.all(read));
}

export async function addItem(
	context: IExecuteFunctions,
	target: AddTarget,
	index: number,
): Promise<INodeExecutionData> {
	const { json } = context.getInputData()[index] ?? { json: {} };
	const addition = {
		body: JSON.parse(JSON.stringify(json)) as Json,
		files: await filesOf(context, index),
		id: context.getNodeParameter('eventId', index, ''),
		type: context.getNodeParameter('eventType', index, ''),
	};
	const event = addedEvent(addition, Date.now());
	const outcome = await addEvent(target.destination, event);
	const { id, type, receipt } = event;
	const isNew = outcome === 'accepted';
	return {
		json: {
			inbox: target.destination.inbox.name,
			outcome,
			event: { id, type, ...(isNew && { receipt }) },
			...(isNew && target.note !== null && { note: target.note }),
		},
	};
}
