// Webhook Inbox's Add: events that come from a workflow, and not from a sender.
import { randomUUID } from 'node:crypto';
import { digestOf } from '../base/digest';
import { SettingError } from '../base/errors';
import { readText } from '../base/input';
import { isoTime } from '../base/time';
import type { Envelope } from '../event/envelope';
import { keyForId, orderKeyOf } from '../event/identity';
import { shortened } from '../event/labels';
import type { Json } from '../http/json';
import type { Destination } from '../receive/endpoint';
import { ingest, type Fate, type InboxEvent } from '../receive/ingest';
import type { InboxInfo } from '../store/contract';
import { newReceipt } from '../store/receipt';
import { readIntake } from './intake';

/** `id` and `type` are as the node's fields give them. */
export interface Addition {
	readonly body: Json;
	readonly files?: Envelope['files'];
	readonly id: unknown;
	readonly type: unknown;
}

/** Throws a `SettingError` for an inbox that takes no added events. */
export function intakeOf({
	name,
	owner,
	settings,
}: InboxInfo): Pick<Destination, 'inbox' | 'settings' | 'mayBeSource'> {
	if (settings?.intake)
		return {
			inbox: { name, owner, settings },
			settings: readIntake(settings.intake),
			mayBeSource: true,
		};
	throw new SettingError(
		`The inbox of "${owner.workflowName}" takes only events whose signature its trigger has verified`,
		'Choose the inbox of a Webhook Inbox Trigger.',
	);
}

function readLabel(value: unknown, label: string): string | null {
	if (value === null || value === undefined || ['string', 'number'].includes(typeof value))
		return readText(value) || null;
	throw new SettingError(
		`"${label}" is not text or a number`,
		'Choose a single field of the item, or leave it empty.',
	);
}

export function addedEvent(addition: Addition, nowMs: number): InboxEvent {
	const id = readLabel(addition.id, 'Event ID');
	const key = id === null ? digestOf(['added', randomUUID()]) : keyForId(id);
	return {
		key,
		receipt: newReceipt(key),
		id: shortened(id),
		type: shortened(readLabel(addition.type, 'Event Type')),
		orderKey: orderKeyOf(nowMs, null),
		envelope: {
			...{ headers: {}, params: {}, query: {}, url: '', scheme: '' },
			...{ occurredAt: null, signedAt: null, secret: null },
			body: addition.body,
			...(addition.files && { files: addition.files }),
			receivedAt: isoTime(nowMs),
			origin: 'added',
		},
	};
}

/** Resolves once the event is stored. Rejects where the inbox is full, or its store is away. */
export async function addEvent(destination: Destination, event: InboxEvent): Promise<Fate> {
	const origin = { receivedAtMs: Date.now(), status: 202, address: null };
	const ingested = await ingest(destination, [event], { origin: () => origin });
	if (ingested.ok) return ingested.value[0] ?? 'accepted';
	throw new SettingError(`The inbox is full: ${ingested.detail}`, ingested.advice ?? '');
}
