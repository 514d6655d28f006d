import { digestOf } from '../base/digest';
import { DAY_MS, HOUR_MS } from '../base/time';
import { LARGEST_HOOK_BYTES, MOST_ENTRIES, NOTES, REQUEST_KINDS, StoreError } from './contract';
import type {
	Claim,
	EventFilter,
	HistoryAddition,
	HookChange,
	Inbox,
	InboxOwner,
	NewEvent,
	Note,
	WatchedValue,
} from './contract';
import type { ClaimRef, Input, NewRow, OwnedInbox, OwnedRef } from './engine';
import { doneAsOf, stateOf } from './decoding';
import { PHASES } from './phases';
import type { Phase } from './phases';

const LONGEST_MS = 36_500 * DAY_MS;
const LARGEST_COUNT = 2 ** 31 - 1;
/** Fourteen digits, which is what Lua's JSON keeps of a number. */
const LARGEST_NUMBER = 1e14 - 1;
/** The start of a long text is enough to pass over most records. */
const SEARCHED_CHARACTERS = 40;
const SEARCHED_TEXTS = 5;

function whole(value: number, most = LARGEST_NUMBER): number {
	if (Number.isNaN(value)) throw new RangeError('A time or a count is not a number');
	return Math.min(Math.max(Math.ceil(value), 0), most);
}

export const wholeMs = (ms: number): number => whole(ms, LONGEST_MS);
export const wholeCount = (count: number): number => whole(count, LARGEST_COUNT);
export const wholeBytes = (bytes: number): number => whole(bytes);
export const hourOf = (ms: number): number => Math.floor(whole(ms) / HOUR_MS);

export const isEventKey = (key: string): boolean => /^[0-9a-f]{32}$/.test(key);

export const inboxDigest = (name: string): string => digestOf([name]);

export const ownerDigest = (owner: Pick<InboxOwner, 'workflowId' | 'nodeId'>): string =>
	digestOf([owner.workflowId, owner.nodeId]);

export function encodeClaim({ key, owner }: Claim): ClaimRef {
	return { key: digestOf(key), owner: digestOf([owner]) };
}

// A trigger names its inbox in every call, and each name costs three hashes.
const encodedInboxes = new WeakMap<Inbox, OwnedInbox>();

export function encodeInbox(inbox: Inbox): OwnedInbox {
	const known = encodedInboxes.get(inbox);
	if (known) return known;
	const { workflowId, nodeId, workflowName, nodeName, credentialId, projectId } = inbox.owner;
	const encoded = {
		inbox: inboxDigest(inbox.name),
		owner: ownerDigest(inbox.owner),

		details: JSON.stringify({
			name: inbox.name,
			owner: { workflowId, nodeId, workflowName, nodeName, credentialId, projectId },
			settings: inbox.settings,
		}),
	};
	encodedInboxes.set(inbox, encoded);
	return encoded;
}

export function ownedRef(inbox: Inbox): OwnedRef {
	const encoded = encodeInbox(inbox);
	return { inbox: encoded.inbox, owner: encoded.owner };
}

export function encodeNote(inbox: Inbox | string, { name, value, replaces }: Note): Input<'note'> {
	const encoded = JSON.stringify(value);
	if (!/^[\w:.-]{1,100}$/.test(name) || Buffer.byteLength(encoded) > NOTES.bytesEach)
		throw new RangeError("A note's name or size is not in the store's format");
	return {
		...(typeof inbox === 'string' ? { inbox: inboxDigest(inbox) } : encodeInbox(inbox)),
		name,
		value: encoded,
		replaces: JSON.stringify(replaces),
	};
}

export function encodeHookRange(prefix: string): Input<'hooks'> {
	if (!/^[\w:.-]*$/.test(prefix)) throw new RangeError("A hook's key is not in the store's format");
	// As bytes, "~" comes after every character that a key may have.
	return { from: prefix, before: `${prefix}~` };
}

export function encodeHookChange(
	key: string,
	{ text, replaces }: HookChange,
): Input<'replaceHook'> {
	const value = JSON.stringify(text);
	if (!/^[\w:.-]{1,200}$/.test(key) || Buffer.byteLength(value) > LARGEST_HOOK_BYTES)
		throw new RangeError("A hook's key or size is not in the store's format");
	return { key, value, replaces: JSON.stringify(replaces) };
}

function encodeWatched(eventKey: string, watched: WatchedValue): NewRow['watched'] {
	return {
		key: digestOf(['key', watched.rule, ...watched.key]),
		value: digestOf([watched.rule, ...watched.key, watched.value]),
		unchangedKey: digestOf(['unchanged', watched.rule, eventKey]),
		at: whole(watched.atMs),
		mayBeLate: watched.mayBeLate,
		keepMs: Math.max(wholeMs(watched.keepMs), 1),
	};
}

export function encodeEvent(event: NewEvent): NewRow {
	const { key, former, watched, orderKey, group } = event;
	if (
		!isEventKey(key) ||
		former?.keys.every(isEventKey) === false ||
		!/^[0-9a-z]{0,300}$/.test(orderKey)
	)
		throw new RangeError("An event's key or order key is not in the store's format");
	const payload = JSON.stringify(event.payload);
	return {
		key,
		receipt: JSON.stringify(event.receipt),
		id: JSON.stringify(event.id),
		type: JSON.stringify(event.type),
		orderKey,
		group: group === null ? '' : digestOf([group]),
		payload,
		bytes: Buffer.byteLength(payload),
		...(former && { former: { keys: [...former.keys], since: Math.floor(former.sinceMs) } }),
		...(watched && { watched: encodeWatched(key, watched) }),
	};
}

export function encodeFilter(inboxName: string, filter: EventFilter): Input<'list'> {
	if (filter.cursor !== undefined && !/^\d{1,14}$/.test(filter.cursor))
		throw new StoreError(
			'The cursor is not one that the store gave',
			'Use the cursor of the previous page, or none for the first page.',
		);
	const { states = ['pending', 'running', 'done', 'failed'] } = filter;
	const isWanted = (phase: Phase): boolean => {
		const as = doneAsOf(phase);
		return (
			states.includes(stateOf(phase)) && (as === null || (filter.doneAs?.includes(as) ?? true))
		);
	};
	return {
		inbox: inboxDigest(inboxName),
		phases: PHASES.filter(isWanted),
		from: whole(filter.receivedFromMs ?? 0),
		before: whole(filter.receivedBeforeMs ?? Infinity),
		search: (filter.mayContain ?? [])
			.map(encodeSearch)
			.filter(({ length }) => length > 0)
			.slice(0, SEARCHED_TEXTS),
		newestFirst: filter.newestFirst ?? false,
		withContent: !filter.withoutContent,
		after: Number(filter.cursor ?? 0),
		limit: Math.max(wholeCount(filter.limit), 1),
	};
}

/**
 * Uses the longest part that JSON leaves as it is, and in which a letter has at most two forms. An accent may be
 * stored apart from its letter, and U+FFFD may stand for half a character.
 */
function encodeSearch(text: string): string[] {
	const parts: string[][] = [[]];
	for (const character of text.normalize()) {
		const forms = new Set([character, character.toLowerCase(), character.toUpperCase()]);
		const isPlain =
			!/["\\/\p{Cc}\p{Cs}\p{M}σςΣ\ufffd]/u.test(character) &&
			character.normalize('NFD') === character &&
			[...forms].every((form) => Buffer.byteLength(form) === Buffer.byteLength(character)) &&
			[...forms].every((form) => [...form].length === 1);
		if (isPlain) parts.at(-1)?.push([...forms].join(''));
		else parts.push([]);
	}
	const longest = parts.reduce((best, part) => (part.length > best.length ? part : best));
	return longest.slice(0, SEARCHED_CHARACTERS);
}

export function encodeHistory(addition: HistoryAddition): Input<'record'>['inboxes'][number] {
	const names = [...addition.counts.map(({ name }) => name), ...Object.keys(addition.marks)];
	if (!names.every((name) => /^[a-z_:]+$/i.test(name)))
		throw new RangeError("A count's or a mark's name is not in the store's format");
	return {
		inbox: inboxDigest(addition.inboxName),
		owner: addition.owner ? ownerDigest(addition.owner) : '',
		counts: addition.counts.map(({ hourMs, name, count }) => ({
			hour: hourOf(hourMs),
			name,
			count: whole(count),
		})),
		requests: REQUEST_KINDS.flatMap((wanted) =>
			addition.requests
				.filter(({ kind }) => kind === wanted)
				.slice(-MOST_ENTRIES[wanted])
				.map(({ kind, atMs, entry }) => ({ kind, at: whole(atMs), entry: JSON.stringify(entry) })),
		),
		marks: Object.entries(addition.marks).map(([name, value]) => ({ name, value: whole(value) })),
	};
}
