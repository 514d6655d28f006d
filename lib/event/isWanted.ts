import type { EventView } from '../http/paths';
import type { Content } from '../http/reading';
import type { Scheme } from '../schemes/scheme';
import type { ReceivedEvent } from './read';
import type { TypeFilter } from './typeFilter';

/** Whether "Event Types" takes an event. One whose type may stand in a part of the body that cannot be read is taken. */
export function isWanted(
	{ scheme, settings }: { scheme: Scheme; settings: { acceptsType: TypeFilter } },
	content: Content,
	{ view, type, subtype }: ReceivedEvent,
): boolean {
	if (settings.acceptsType(type, subtype)) return true;
	if (content.isCharsetInDoubt && !areAscii([type, subtype])) return true;
	if (!content.unread || !readsTypeFromBody(scheme, view)) return false;
	if (content.unread === 'some') return type === null;
	// The scheme has split the text into events, and so could read it.
	if (typeof content.value === 'string' && typeof view.body !== 'string') return false;
	// The content type is not signed, so the bytes decide. Otherwise whoever captured a form could send it again as text, and have it run.
	const body = content.fromBytes?.value;
	if (typeof body !== 'object' || Array.isArray(body)) return true;
	const viewOfBytes = { ...view, body };
	const types = [scheme.event.type?.(viewOfBytes), scheme.event.subtype?.(viewOfBytes)] as const;
	if (!types[0] || !areAscii(types)) return true;
	return settings.acceptsType(types[0], types[1]);
}

/** With no certain character set, only ASCII is certain. */
const areAscii = (types: readonly unknown[]): boolean => !/[^ -~]/.test(types.join(''));

/** Found by watching whether the scheme touches the body. */
function readsTypeFromBody({ event }: Scheme, view: EventView): boolean {
	let isRead = false;
	const notice = (): undefined => void (isRead = true);
	const watched = {
		...view,
		body: new Proxy({}, { get: notice, getOwnPropertyDescriptor: notice }),
	};
	event.type?.(watched);
	event.subtype?.(watched);
	return isRead;
}
