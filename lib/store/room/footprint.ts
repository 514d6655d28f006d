import { DONE_PHASES } from '../engine';
import type { InboxRow, Phase } from '../engine';

/** What records really take in one engine, which is their weight, and the bounds on that. All in bytes. */
export interface Footprint {
	/** What a byte of content takes, at most. */
	readonly perByte: number;
	/** What a kept request takes beside its content, at most: its row, its indexes, and a page half used. */
	readonly perRequest: number;
	/** What keeping a done event's content takes beside that, at most. Never more than the content does. */
	readonly perKeptContent: number;
	/** For the kept content of all inboxes that have `isContentBounded`. */
	readonly keptRoom: number;
	/** For all refused requests. It leaves part of the stated bound to the next, and to the engine's own log. */
	readonly refusedRoom: number;
	/** For all lists of refused requests in the history. */
	readonly refusedHistoryRoom: number;
}

/** What a line of history takes beside its text. */
export const PER_HISTORY_ENTRY = 150;

export const sumOf = (numbers: readonly number[]): number =>
	numbers.reduce((sum, each) => sum + each, 0);

function tallyOf(
	{ tallies }: InboxRow,
	phases: readonly Phase[],
): { count: number; bytes: number } {
	const wanted = tallies.filter(({ phase }) => phases.includes(phase));
	return {
		count: sumOf(wanted.map(({ count }) => count)),
		bytes: sumOf(wanted.map(({ bytes }) => bytes)),
	};
}

export function requestsWeight(footprint: Footprint, count: number, bytes: number): number {
	return count * footprint.perRequest + bytes * footprint.perByte;
}

/** `count` may include events that have no content left. */
export function contentWeight(footprint: Footprint, count: number, bytes: number): number {
	return Math.min(count * footprint.perKeptContent, bytes) + bytes * footprint.perByte;
}

export function refusedWeightOf(footprint: Footprint, inbox: InboxRow): number {
	const { count, bytes } = tallyOf(inbox, ['refused']);
	return requestsWeight(footprint, count, bytes);
}

export function keptWeightOf(footprint: Footprint, inbox: InboxRow): number {
	const [done, ignored] = [tallyOf(inbox, DONE_PHASES), tallyOf(inbox, ['ignored'])];
	return (
		contentWeight(footprint, done.count, done.bytes) +
		requestsWeight(footprint, ignored.count, ignored.bytes)
	);
}
