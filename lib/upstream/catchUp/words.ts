// What a person reads about catching up.
import { DAY_MS, type Span } from '../../base/time';
import { countText, durationText, spanText, utcText } from '../../base/wording';
import type { Incident } from '../../history/outcome';
import { whereToResend } from '../../schemes/resending';
import { isFault } from '../api/errors';
import type { Feed } from '../feed';
import type { Provider } from '../provider';
import { failure, nameOf, type Subject, type Words } from '../words';

/** A provider that has a list. */
export type Lister = Provider & { readonly feed: Feed };

const compare = (provider: Provider): string =>
	`Compare your records of that time with those at ${nameOf(provider)}.`;

function gap(cause: string, span: Span, problem: string, advice: string, count = 0): Incident {
	return {
		kind: 'incident',
		condition: 'gap',
		isOneOff: true,
		cause,
		span,
		problem,
		advice,
		count,
	};
}

export function unpublished(provider: Lister, span: Span): Incident {
	return gap(
		'unpublished',
		span,
		`The workflow was not published ${spanText(span)}, and the events of that time have not been fetched`,
		provider.feed.lists === 'events'
			? `If they should run, use Catch Up in the Webhook Inbox node, with "Since" on ${utcText(span.fromMs)}.`
			: `${nameOf(provider)} lists only what a webhook tried to send, so Catch Up in the Webhook Inbox node finds them only if the webhook stayed, as one made by hand does. ${compare(provider)}`,
	);
}

export function beyondList(provider: Lister, span: Span): Incident {
	const days = countText(Math.round(provider.feed.keepsMs / DAY_MS), 'day');
	return gap(
		'beyond_list',
		span,
		`Events ${spanText(span)} may be missing, since the list at ${nameOf(provider)} is only sure to go back ${days}`,
		`Later ones are fetched. ${compare(provider)}`,
	);
}

export function beyondMemory(provider: Lister, span: Span): Incident {
	return gap(
		'beyond_memory',
		span,
		`Events ${spanText(span)} may be missing, and are not fetched, since the trigger can no longer tell which of them have run or were wanted`,
		`Later ones are fetched. ${whereToResend(provider.scheme)} "Remember IDs For (Days)" says how far back it can tell.`,
	);
}

export function notAttempted(provider: Lister, span: Span): Incident {
	return gap(
		'not_attempted',
		span,
		`Events ${spanText(span)} may be missing: the webhook at ${nameOf(provider)} was not in order for some of that time, and what it did not try to send cannot be fetched`,
		compare(provider),
	);
}

export function droppedAfterFailures(provider: Lister, span: Span): Incident {
	return gap(
		'dropped_after_failures',
		span,
		`Events ${spanText(span)} may be missing: ${nameOf(provider)} pauses a webhook that keeps failing, and lists nothing that it leaves out meanwhile`,
		`Those that it lists have been fetched. ${compare(provider)}`,
	);
}

export function unreadable(provider: Lister, span: Span, count: number): Incident {
	return gap(
		'unreadable_events',
		span,
		`${countText(count, 'event')} ${spanText(span)} did not arrive and cannot be fetched, as too large or not listed in full`,
		`${whereToResend(provider.scheme)} For a large one, raise "Max Body Size (MB)" first.`,
		count,
	);
}

export function unmatched(provider: Lister, span: Span): Incident {
	return gap(
		'unmatched',
		span,
		`${nameOf(provider)} lists events ${spanText(span)} that did not arrive. They are fetched only once an event has arrived that it lists too, which shows that the list is this webhook's`,
		`Cause an event at ${nameOf(provider)}, or resend one. ${whereToResend(provider.scheme)}`,
	);
}

export function didNotArrive(provider: Lister, count: number, url: string): Words {
	return {
		problem: `${countText(count, 'event')} from ${nameOf(provider)} did not arrive while the trigger was listening, and had to be fetched`,
		advice: `They run late. Check the way to ${new URL(url).origin}: a proxy, a firewall or a certificate may be at fault.`,
	};
}

export function cannotFetch(
	subject: Subject & { readonly provider: Lister },
	url: string,
	error: unknown,
	readUntilMs: number,
): Words {
	const { problem, advice } = failure(error, subject, url);
	const { rights } = subject.provider.feed;
	const lacksRight = isFault(error, 'missing_right') || isFault(error, 'not_found');
	return {
		problem: `Events that the trigger may have missed since ${utcText(readUntilMs)} cannot be fetched yet: ${problem}`,
		advice: lacksRight ? rights : advice,
	};
}

export function notBefore(state: { sinceMs: number; keepMs: number }, fromMs: number): string {
	const why =
		fromMs > state.sinceMs
			? `IDs are remembered for ${durationText(state.keepMs)} at most, so older events might run twice`
			: 'the trigger was first published with these settings then';
	return `Nothing from before ${utcText(fromMs)} was fetched, because ${why}.`;
}

export function reachOfList(provider: Lister): string {
	const { lists, keepsMs } = provider.feed;
	const what = lists === 'attempts' ? 'only what the present webhook tried to send' : 'its events';
	return `${nameOf(provider)} lists ${what}, for ${countText(Math.round(keepsMs / DAY_MS), 'day')}.`;
}
