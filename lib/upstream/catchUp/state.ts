// How far a trigger has read its provider's list, and what it may not fetch. It is a note of the inbox, and so lives
// and dies with the IDs. Times are by n8n's clock. Stores hold these names, so they never change.
import { digestOf } from '../../base/digest';
import { SECOND_MS, type Span } from '../../base/time';
import { typeFilter, type TypeFilter } from '../../event/typeFilter';
import { NOTES } from '../../store/contract';

export const STATE_NOTE = 'catchUp';

export type CatchUpState = {
	/** Stands for the provider, the target and n8n's address. */
	place: string;
	/** Stands for the credential's fields, when the list was last read. */
	account: string | null;
	hookId: string | null;
	/** Whether a listed event has matched a live one. */
	isMatched: boolean;

	/** Nothing older is ever fetched. */
	sinceMs: number;
	startedAtMs: number;
	readUntilMs: number;
	/** The `readUntilMs` before. All is read twice, since a list may lack an event for a while. */
	rereadFromMs: number;
	/** When the last reading began that went back for events which the list has shown late. */
	readFarAtMs?: number;
	/** The oldest first. Only a person can have these fetched. */
	unpublished: Span[];

	/** `patterns` is null where they are too long to keep. */
	types: { choice: string; patterns: string[] | null };
	/** The oldest first. */
	formerTypes: { patterns: string[]; untilMs: number }[];
	/** How long IDs are remembered. */
	keepMs: number;
	/** IDs that were stored until then are forgotten sooner. */
	shorterMemory: { keepMs: number; untilMs: number } | null;
};

export interface Settings {
	readonly place: string;
	readonly patterns: readonly string[];
	readonly keepMs: number;
}

/** A provider's times, and its Date header, have whole seconds. In doubt about a beginning, the event is fetched. */
export const SLACK_MS = 2 * SECOND_MS;
const LONGEST_PATTERNS_BYTES = NOTES.bytesEach / 3;
const MOST_SPANS = 20;
const MOST_BYTES = NOTES.bytesEach - 500;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

function typesOf(patterns: readonly string[]): CatchUpState['types'] {
	const choice = digestOf(patterns.toSorted());
	return { choice, patterns: bytesOf(patterns) > LONGEST_PATTERNS_BYTES ? null : [...patterns] };
}

export function newState({ place, patterns, keepMs }: Settings, nowMs: number): CatchUpState {
	return {
		...{ place, account: null, hookId: null, isMatched: false },
		...{ sinceMs: nowMs, startedAtMs: nowMs, readUntilMs: nowMs, rereadFromMs: nowMs },
		...{ unpublished: [], types: typesOf(patterns), formerTypes: [], keepMs, shorterMemory: null },
	};
}

/** Whether the list has not been read since the trigger last started. */
export const isBehind = (state: CatchUpState): boolean => state.readUntilMs < state.startedAtMs;

/** Gives up all that is older. Where some of that was known to be unread, the next reading tells of it. */
export function beginningAt(state: CatchUpState, nowMs: number): CatchUpState {
	const readUntilMs = isBehind(state) ? state.readUntilMs : nowMs;
	return { ...state, sinceMs: nowMs, readUntilMs, formerTypes: [] };
}

export function withSettings(
	before: CatchUpState,
	settings: Settings,
	nowMs: number,
): CatchUpState {
	if (before.place !== settings.place) return newState(settings, nowMs);
	const { keepMs } = settings;
	const types = typesOf(settings.patterns);
	const state = { ...before, types, keepMs };
	if (keepMs > before.keepMs) {
		const shortestMs = Math.min(before.keepMs, before.shorterMemory?.keepMs ?? Infinity);
		state.shorterMemory = { keepMs: shortestMs, untilMs: nowMs };
	}
	if (types.choice === before.types.choice) return state;
	const { patterns } = before.types;
	if (patterns === null) return beginningAt(state, nowMs);
	return withinNote({
		...state,
		formerTypes: [...state.formerTypes, { patterns, untilMs: nowMs }],
	});
}

export function withUnpublished(state: CatchUpState, span: Span): CatchUpState {
	const spans = [...state.unpublished, span];
	if (spans.length > MOST_SPANS) {
		const [first, second] = spans as [Span, Span];
		spans.splice(0, 2, { fromMs: first.fromMs, untilMs: second.untilMs });
	}
	return withinNote({ ...state, unpublished: spans });
}

function withinNote(state: CatchUpState): CatchUpState {
	const [oldest, ...formerTypes] = state.formerTypes;
	if (!oldest || bytesOf(state) <= MOST_BYTES) return state;
	return withinNote({ ...state, formerTypes, sinceMs: Math.max(state.sinceMs, oldest.untilMs) });
}

/** An event that is older than this may have run, and its ID have been forgotten since. */
export function rememberedFromMs({ keepMs, shorterMemory }: CatchUpState, nowMs: number): number {
	const former = shorterMemory && Math.min(shorterMemory.untilMs, nowMs - shorterMemory.keepMs);
	// A hundredth is left for the time between the check and the write.
	return Math.max(nowMs - keepMs * 0.99, former ?? 0);
}

export function wasUnpublished({ unpublished }: CatchUpState, atMs: number): boolean {
	return unpublished.some(({ fromMs, untilMs }) => atMs > fromMs && atMs < untilMs - SLACK_MS);
}

/** What Event Types took at that time, where that is not what it takes now. */
export function formerFilterAt({ formerTypes }: CatchUpState, atMs: number): TypeFilter {
	return typeFilter(formerTypes.find(({ untilMs }) => atMs < untilMs - SLACK_MS)?.patterns ?? []);
}
