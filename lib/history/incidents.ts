import { hasSameOwner } from '../base/inboxId';
import { defaultInboxName } from '../event/identity';
import type { Inbox, InboxInfo, Store } from '../store/contract';
import { DAY_MS, type Span } from '../base/time';
import type { Incident } from './outcome';

/** The incidents of one cause, as an inbox's note. Stores hold these names, so they never change. */
export type IncidentNote = {
	condition: Incident['condition'];
	cause: string;
	problem: string;
	advice: string;
	count: number;
	firstAtMs: number;
	lastAtMs: number;
	isOneOff?: true;
	/** Of a gap, the oldest first. Its words name only the last. */
	spans?: Span[];
};

/** Nothing shows when missing events have been sent again, so a gap ends by time, or when it is dismissed. */
const INCIDENT_LASTS_MS = DAY_MS;

const PREFIX = 'incident:';
/** Keeps a note within the store's bound on its size. */
const LONGEST_TEXT = 900;
const MOST_WRITES = 3;
const MOST_SPANS = 10;

export const isCurrent = (note: IncidentNote, nowMs: number): boolean =>
	nowMs - note.lastAtMs < INCIDENT_LASTS_MS;

/** Whether it tells of something that has happened, rather than of a state that its trigger can end. */
export const isOneOff = (note: IncidentNote): boolean =>
	note.condition === 'gap' || note.isOneOff === true;

export function noteOf(incident: Incident, nowMs: number): IncidentNote {
	const { condition, cause, count = 0, isOneOff, span } = incident;
	const problem = incident.problem.slice(0, LONGEST_TEXT);
	const advice = incident.advice.slice(0, LONGEST_TEXT);
	const times = { firstAtMs: nowMs, lastAtMs: nowMs };
	const spans = span && { spans: [{ fromMs: span.fromMs, untilMs: span.untilMs }] };
	return {
		condition,
		cause,
		problem,
		advice,
		count,
		...times,
		...(isOneOff && { isOneOff }),
		...spans,
	};
}

/** Leaves out an earlier one that a later one covers, and joins the oldest where there are too many. */
function joined(earlier: readonly Span[], later: readonly Span[]): Span[] {
	const isCovered = ({ fromMs, untilMs }: Span): boolean =>
		later.some((span) => span.fromMs <= fromMs && untilMs <= span.untilMs);
	const all = [...earlier.filter((span) => !isCovered(span)), ...later];
	if (all.length <= MOST_SPANS) return all;
	const oldest = all.splice(0, all.length - MOST_SPANS + 1);
	const fromMs = Math.min(...oldest.map((span) => span.fromMs));
	return [{ fromMs, untilMs: Math.max(...oldest.map((span) => span.untilMs)) }, ...all];
}

/** Keeps the later one's words. The counts and times of gaps add up; any other incident is one state, reported again. */
export function merged(
	earlier: IncidentNote | null | undefined,
	later: IncidentNote,
): IncidentNote {
	if (earlier?.condition !== later.condition || !isCurrent(earlier, later.firstAtMs)) return later;
	const count = later.count + (later.condition === 'gap' ? earlier.count : 0);
	const spans = later.spans && { spans: joined(earlier.spans ?? [], later.spans) };
	return { ...later, count, firstAtMs: earlier.firstAtMs, ...spans };
}

/** Also those that are no longer current. */
export function incidentsOf({ notes }: InboxInfo): IncidentNote[] {
	return Object.entries(notes).flatMap(([name, note]) =>
		name.startsWith(PREFIX) ? [note as IncidentNote] : [],
	);
}

/** Where a trigger's notes can be: in the inbox that it asks for or, if it cannot have that, in one under its default name. */
export function inboxNamesFor({ name, owner }: Inbox): [wanted: string, fallback: string] {
	return [name, defaultInboxName(owner.workflowId, owner.nodeId)];
}

async function ownInboxes(store: Store, inbox: Inbox): Promise<InboxInfo[]> {
	return (await store.listInboxes(inboxNamesFor(inbox))).filter((info) =>
		hasSameOwner(info, inbox),
	);
}

/** A trigger that owns no inbox, as one that could not start, gets an empty one to hold the note. */
export async function writeIncident(store: Store, inbox: Inbox, note: IncidentNote): Promise<void> {
	const [wanted, fallback] = inboxNamesFor(inbox);
	const name = PREFIX + note.cause;
	for (let write = 1; write <= MOST_WRITES; write++) {
		const own = await ownInboxes(store, inbox);
		const home = own.find((info) => info.name === wanted) ?? own[0];
		const before = (home?.notes[name] ?? null) as IncidentNote | null;
		// The last write has no condition: it is better to lose another process's count than this incident.
		const condition = write < MOST_WRITES && { replaces: before };
		const change = { name, value: merged(before, note), ...condition };
		const result = await store.setNote(
			home?.name ?? { name: fallback, owner: inbox.owner },
			change,
		);
		if (result !== 'changed') return;
	}
}

export async function endIncident(store: Store, inbox: Inbox, cause: string): Promise<void> {
	const name = PREFIX + cause;
	for (const info of await ownInboxes(store, inbox)) {
		if (!(name in info.notes)) continue;
		await store.setNote(info.name, { name, value: null });
		const isEmpty = Object.values(info.counts).every((count) => count === 0);
		const heldOnlyThisNote = isEmpty && !info.settings && Object.keys(info.notes).length === 1;
		if (heldOnlyThisNote) await store.deleteInbox(info.name, 1);
	}
}
