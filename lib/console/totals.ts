// The store forgets old hours, and a counter must neither shrink nor skip. So their sums are carried in a note of the inbox.
import { DAY_MS } from '../base/time';
import type { HourlyCount, InboxInfo, Store } from '../store/contract';

/** Stores hold these names, so they never change. */
const NOTE = 'totals';
type Carried = { untilMs: number; counts: Record<string, number> };

export type Total = Pick<HourlyCount, 'name' | 'count'>;

/** An hour's counts can still grow for so long, where a process could not write them at once. */
const OPEN_MS = DAY_MS;

const midnightBefore = (atMs: number): number => atMs - (atMs % DAY_MS);

function plus(counts: Carried['counts'], hours: readonly HourlyCount[]): Carried['counts'] {
	const sums = { ...counts };
	for (const { name, count } of hours) sums[name] = (sums[name] ?? 0) + count;
	return sums;
}

/** For each inbox, its counts since the midnight before they were first asked for. The same in every process. */
export async function totalsOf(
	store: Store,
	inboxes: readonly InboxInfo[],
	nowMs: number,
): Promise<Total[][]> {
	const noted = inboxes.map(({ notes }) => (notes[NOTE] ?? null) as Carried | null);
	const carried = noted.map((each) => each ?? { untilMs: midnightBefore(nowMs), counts: {} });
	const names = inboxes.map(({ name }) => name);
	const hourly = await store.hourlyCounts(names, Math.min(...carried.map((each) => each.untilMs)));
	const totals: Total[][] = [];
	for (const [index, before] of carried.entries()) {
		const hours = (hourly[index] ?? []).filter(({ hourMs }) => hourMs >= before.untilMs);
		const untilMs = Math.max(before.untilMs, midnightBefore(nowMs - OPEN_MS));
		if (untilMs !== noted[index]?.untilMs) {
			const closed = hours.filter(({ hourMs }) => hourMs < untilMs);
			const value = { untilMs, counts: plus(before.counts, closed) };
			// The sums are right without it, and the next scrape tries again.
			await store
				.setNote(names[index] as string, { name: NOTE, value, replaces: noted[index] })
				.catch(() => {});
		}
		totals.push(
			Object.entries(plus(before.counts, hours)).map(([name, count]) => ({ name, count })),
		);
	}
	return totals;
}
