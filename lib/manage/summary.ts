import type { CountName, InboxMarks } from '../history/entries';
import type { HourlyCount, InboxInfo, Store } from '../store/contract';
import { DAY_MS } from '../base/time';

export type Pause = 'by_hand' | 'by_failures' | null;

export interface InboxSummary extends InboxInfo {
	readonly marks: InboxMarks;
	readonly pause: Pause;
	/** This hour's counts and those of the 24 hours before it, in no order. */
	readonly hourly: readonly HourlyCount[];
	/** The sums of `hourly`. */
	readonly lastDay: Readonly<Record<'accepted' | 'duplicate' | 'ignored' | 'refused', number>>;
}

export function pauseOf({ pausedByHand, failuresInARow, settings }: InboxInfo): Pause {
	if (pausedByHand) return 'by_hand';
	const threshold = settings?.pauseAfterFailures ?? 0;
	return threshold > 0 && failuresInARow >= threshold ? 'by_failures' : null;
}

/** `refused` sums the refusals of every reason. */
export function totalOf(
	hourly: readonly Omit<HourlyCount, 'hourMs'>[],
	wanted: CountName | 'refused',
): number {
	return hourly
		.filter(({ name }) => name === wanted || name.startsWith(`${wanted}:`))
		.reduce((sum, { count }) => sum + count, 0);
}

/** Adds the last day's counts to these inboxes, in one call to the store. */
export async function summarise(
	store: Store,
	inboxes: readonly InboxInfo[],
	nowMs = Date.now(),
): Promise<InboxSummary[]> {
	const names = inboxes.map(({ name }) => name);
	const counts = names.length > 0 ? await store.hourlyCounts(names, nowMs - DAY_MS) : [];
	return inboxes.map((inbox, index) => {
		const hourly = counts[index] ?? [];
		const lastDay = {
			accepted: totalOf(hourly, 'accepted'),
			duplicate: totalOf(hourly, 'duplicate'),
			ignored: totalOf(hourly, 'ignored'),
			refused: totalOf(hourly, 'refused'),
		};
		return { ...inbox, pause: pauseOf(inbox), hourly, lastDay };
	});
}
