import { MB } from '../base/limits';
import { fail, ok, type Result } from '../base/result';
import { DAY_MS } from '../base/time';
import { encodeEnvelope, type Envelope } from '../event/envelope';
import { UNCHANGED, watchedValueOf } from '../event/filters/changes';
import { withGroup } from '../event/group';
import { additions, feedOf } from '../feed/feed';
import type { Received } from '../history/outcome';
import { stepOf } from '../history/story';
import type { EventView } from '../http/paths';
import { StoreError, type AddResult, type NewEvent } from '../store/contract';
import type { Destination } from './endpoint';
import { keepIgnored } from './kept/keep';
import { whyLeftOut } from './leftOut';
import type { Refusal } from './refusal';
import { isSource, NO_SUBSCRIBER, noSubscriberIncident } from './subscribers';
import { TimedStore } from './timedStore';

/** For an inbox that does not say how long it remembers IDs. */
const USUAL_MEMORY_MS = 7 * DAY_MS;

/** The source's own trigger keeps a feed within bounds, by detaching whoever holds it up. */
const FEED_LIMITS = { maxPending: Infinity, maxBytes: Infinity };

/** An event on its way into an inbox, wherever it came from. */
export interface InboxEvent extends Omit<NewEvent, 'group' | 'payload' | 'watched'> {
	readonly envelope: Envelope;
	/** What `whyLeftOut` said, where the caller has asked it already. Otherwise `ingest` does. */
	readonly leftOut?: string | null;
}

/** What became of an event. Only an `accepted` one will run. */
export type Fate = Received['kind'];

/** What the history says of how events came. */
export type Origin = Omit<Received, 'kind' | 'eventId' | 'eventType'>;

interface IngestTerms {
	/** It gets each event's fate, since the status of a sender's reply depends on them. */
	origin(fates: readonly Fate[]): Origin;
	/** Whether an event that the inbox has as failed becomes pending again. Otherwise it is a duplicate. */
	readonly rerunsFailed?: boolean;
	/** Given where the inbox has all the wanted events already. Nothing is then kept or reported. */
	readonly ifAllKnown?: Refusal;
	/** Set where later events may be in the inbox already, so that these must not become the last of their "Change Key". */
	readonly isDelayed?: boolean;
	/** Set where the events are kept as ignored already. Those that are still ignored are not kept or reported again. */
	readonly areKept?: boolean;
	/** Set where the caller has used the store too, under the same deadline. */
	readonly timedStore?: TimedStore;
}

/**
 * The one way into an inbox. Stores the wanted events, all or none, and wakes the scheduler. Keeps the others
 * as ignored, passes all on to subscribers, and reports and gives each one's fate. Throws a `StoreError` while the store cannot be used.
 */
export async function ingest(
	destination: Destination,
	events: readonly InboxEvent[],
	terms: IngestTerms,
): Promise<Result<Fate[], Refusal>> {
	const { settings, report } = destination;
	const { timedStore = new TimedStore(destination) } = terms;
	const recordOf = (event: InboxEvent): NewEvent => toRecord(event, settings);

	const sorted = destination.inbox.settings?.isSubscribersOnly
		? await storeForSubscribers(destination, timedStore, events, terms)
		: await storeForAll(destination, timedStore, events, terms);
	if (!sorted.ok) return sorted;
	const { stored, causes } = sorted.value;
	const fates = events.map((event) => stored.get(event) ?? 'ignored');

	const origin = terms.origin(fates);
	const outcomeOf = (
		{ key, id, type, envelope: { account } }: InboxEvent,
		kind: Fate,
	): Received => ({
		kind,
		eventId: id,
		eventType: type,
		...origin,
		...(account && { account }),
		...(origin.recoveredAtMs !== undefined && { eventKey: key }),
		...(kind === 'duplicate' && { copyOf: key }),
	});
	for (const [event, fate] of stored) report(outcomeOf(event, fate));

	const ignored = events
		.filter((event) => !stored.has(event) && !terms.areKept)
		.map((event) => ({
			event,
			outcome: { ...outcomeOf(event, 'ignored'), cause: causes.get(event) ?? undefined },
		}));
	const ignoredOutcomes =
		ignored.length > 0 && settings.keepContentMs > 0
			? await keepIgnored(
					destination,
					timedStore,
					ignored.map(({ event, outcome }) => ({ event: recordOf(event), outcome })),
				)
			: ignored.map(({ outcome }) => outcome);
	for (const outcome of ignoredOutcomes) report(outcome);
	return ok(fates);
}

interface Sorted {
	readonly stored: Map<InboxEvent, Fate>;
	/** Why each of the others is ignored. */
	readonly causes: Map<InboxEvent, string | null>;
}

async function storeForAll(
	destination: Destination,
	timedStore: TimedStore,
	events: readonly InboxEvent[],
	terms: IngestTerms,
): Promise<Result<Sorted, Refusal>> {
	const causes = new Map(events.map((event) => [event, causeOf(destination, event)]));
	const wanted = events.filter((event) => causes.get(event) === null);
	const records = wanted.map((event) => ({
		...toRecord(event, destination.settings),
		watched: watchedIn(destination, event, terms),
	}));
	// Subscribers got an ignored event when it came, and later ones have no claim to it.
	const forFeed = terms.areKept ? [] : events;
	// Two writes at once share a sync. But if the inbox is full, a retry with no ID would reach subscribers again.
	const isAtOnce = forFeed.every(({ id }) => id !== null);
	const [added] = await Promise.all([
		add(destination, timedStore, records, terms),
		isAtOnce && addToFeed(destination, timedStore, forFeed),
	]);
	// Also where the inbox had them all: the request that brought them may have failed at this step.
	const isTaken = added.ok || added === terms.ifAllKnown;
	if (isTaken && !isAtOnce) await addToFeed(destination, timedStore, forFeed);
	if (!added.ok) return added;
	const stored = new Map<InboxEvent, Fate>();
	for (const [index, event] of wanted.entries()) {
		const fate = added.value[index];
		if (fate === 'accepted' || fate === 'duplicate') stored.set(event, fate);
		else causes.set(event, UNCHANGED);
	}
	return ok({ stored, causes });
}

async function storeForSubscribers(
	destination: Destination,
	timedStore: TimedStore,
	events: readonly InboxEvent[],
	{ ifAllKnown, areKept }: IngestTerms,
): Promise<Result<Sorted, Refusal>> {
	const fates = await addToFeed(destination, timedStore, events);
	if (!fates) {
		if (events.length > 0 && !areKept)
			destination.report(noSubscriberIncident(destination, events.length));
		return ok({
			stored: new Map(),
			causes: new Map(events.map((event) => [event, NO_SUBSCRIBER])),
		});
	}
	if (ifAllKnown && !fates.includes('accepted')) return ifAllKnown;
	const stored = new Map(events.map((event, index) => [event, fates[index] ?? 'accepted']));
	return ok({ stored, causes: new Map() });
}

/** Gives each event's fate in the feed. Null where there is no event, or no subscriber. */
async function addToFeed(
	destination: Destination,
	timedStore: TimedStore,
	events: readonly InboxEvent[],
): Promise<Fate[] | null> {
	if (events.length === 0 || !(await isSource(destination, timedStore))) return null;
	const feed = feedOf(destination.inbox);
	const records = events.map((event) => ({
		...toRecord(event, { groupOf: null }),
		former: undefined,
	}));
	const { store, deadline } = await timedStore.open(records);
	const result = await store.add(feed, records, FEED_LIMITS, deadline);
	if (result.status !== 'added')
		throw new StoreError(
			`The store takes no more events for the subscribers (${result.status})`,
			'Publish them, or use Delete Inbox on those that are no longer needed.',
		);
	additions.emit(feed.name);
	return result.results.map((each) => (each === 'stored' ? 'accepted' : 'duplicate'));
}

function causeOf(destination: Destination, { leftOut, type, envelope }: InboxEvent): string | null {
	if (leftOut !== undefined) return leftOut;
	const hasWantedType = destination.settings.acceptsType(type, envelope.subtype);
	return whyLeftOut(destination, envelope as unknown as EventView, hasWantedType);
}

function watchedIn(
	{ inbox, settings: { filters } }: Destination,
	event: InboxEvent,
	{ isDelayed = false }: IngestTerms,
): NewEvent['watched'] {
	if (!filters.changes) return undefined;
	const keepMs = inbox.settings?.keepDoneMs ?? USUAL_MEMORY_MS;
	return watchedValueOf(filters.changes, event, { keepMs, isDelayed });
}

function toRecord(
	event: InboxEvent,
	{ groupOf }: Pick<Destination['settings'], 'groupOf'>,
): NewEvent {
	const { key, former, receipt, id, type, orderKey } = event;
	const envelope = withGroup(event.envelope, groupOf);
	const group = envelope.group ?? null;
	return { key, former, receipt, id, type, orderKey, group, payload: encodeEnvelope(envelope) };
}

/** Gives each event's fate. It is `ignored` for one that has not changed. */
async function add(
	destination: Destination,
	timedStore: TimedStore,
	records: readonly NewEvent[],
	{ ifAllKnown, rerunsFailed, origin }: IngestTerms,
): Promise<Result<Fate[], Refusal>> {
	if (records.length === 0) return ok([]);
	const { inbox, settings, report } = destination;
	const { store, deadline } = await timedStore.open(records);
	const result = await store.add(inbox, records, settings, deadline);
	if (result.status !== 'added') return whyNotAdded(destination, result.status);
	if (result.evicted > 0) report({ kind: 'evicted', records: result.evicted });

	const { results } = result;
	const known = records.filter((_, index) => results[index] === 'duplicate');
	if (ifAllKnown && known.length === records.length) return ifAllKnown;
	const rerun = new Set(
		rerunsFailed && known.length > 0
			? await rerunFailed(destination, timedStore, known, origin(['accepted']))
			: [],
	);
	const fates = records.map(({ key }, index): Fate => {
		if (results[index] === 'unchanged') return 'ignored';
		// Of two events with one key, only the first counts as run again.
		return results[index] === 'stored' || rerun.delete(key) ? 'accepted' : 'duplicate';
	});
	const count = fates.filter((fate) => fate === 'accepted').length;
	if (count > 0) destination.wake(count);
	return ok(fates);
}

/** Makes those of the events that have failed pending again, and gives their keys. */
async function rerunFailed(
	{ inbox }: Destination,
	timedStore: TimedStore,
	records: readonly NewEvent[],
	{ receivedAtMs: atMs, address }: Origin,
): Promise<string[]> {
	const { store, deadline } = await timedStore.open(records);
	const keys = records.map(({ key }) => key);
	const step = stepOf({ atMs, kind: 'resent', address });
	return await store.replay(inbox.name, keys, ['failed'], step, deadline);
}

function whyNotAdded(
	{ inbox, settings }: Destination,
	status: Exclude<AddResult['status'], 'added'>,
): Refusal {
	switch (status) {
		case 'not_owner':
			throw new StoreError(
				`The inbox "${inbox.name}" belongs to another trigger`,
				'Choose another "Inbox Name", or unpublish its owner and publish this workflow again.',
			);
		case 'full':
			return fail(
				'inbox_full',
				`${settings.maxPending} events are waiting already`,
				'Find out why they do not run, or raise "Max Pending Events".',
			);
		case 'no_room':
			return fail(
				'inbox_full',
				`Pending and failed events, and the IDs of done ones, leave no room for this one within ${Number((settings.maxBytes / MB).toPrecision(4))} MB`,
				'Replay or delete the failed events, or raise "Max Stored (MB)".',
			);
	}
}
