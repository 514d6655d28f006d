import { LRUCache } from 'lru-cache';
import { DAY_MS, MINUTE_MS, type Clock } from '../../base/time';
import { countText } from '../../base/wording';
import { warning, type Report } from '../../history/outcome';
import type { Words } from '../words';
import type { Reading } from './reading';
import * as words from './words';

const FAILED = 'catch_up';
/** How long a fault that may pass can hold up a reading before a person is told. */
const PATIENCE_MS = 30 * MINUTE_MS;

/** Decides what a person hears of a trigger's catching up. */
export class News {
	/** Of the events that it has told cannot be read. */
	readonly toldIds = new LRUCache<string, true>({ maxSize: 10_000, sizeCalculation: () => 1 });
	private readonly toldAtMs = new Map<string, number>();
	private failingSinceMs: number | undefined;
	/** Events that did not arrive. They wait for the hook's check, which may find the cause. */
	private unexplained: { words: Words; fromMs: number } | undefined;
	private explainedAtMs = -Infinity;

	constructor(
		private readonly report: Report,
		private readonly clock: Clock,
	) {}

	get isFailing(): boolean {
		return this.failingSinceMs !== undefined;
	}

	/** For a refusal or a repair, which are told by themselves. */
	noteCause(atMs: number): void {
		this.explainedAtMs = Math.max(this.explainedAtMs, atMs);
	}

	noteProgress(): void {
		this.failingSinceMs = undefined;
	}

	/** Gives the gaps that the reading has left. */
	afterReading(reading: Reading): Words[] {
		const { fetched, overdue, foundFromMs: fromMs, awaitsMatch, terms } = reading;
		const gaps = reading.gaps();
		for (const gap of gaps) if (!awaitsMatch || this.isNewsToday(gap.cause)) this.report(gap);
		for (const id of reading.losses.unreadableIds) this.toldIds.set(id, true);
		this.noteProgress();
		if (this.toldAtMs.delete(FAILED)) this.report({ kind: 'incident_ended', cause: FAILED });
		if (fetched > 0)
			this.report(
				warning('fetched', `has fetched ${countText(fetched, 'event')} that it had missed.`),
			);
		if (overdue.sinceStart > 0)
			this.unexplained ??= {
				words: words.didNotArrive(terms.provider, overdue.sinceStart, terms.url),
				fromMs,
			};
		return gaps;
	}

	afterCheck(): void {
		const { unexplained } = this;
		const cause = 'did_not_arrive';
		this.unexplained = undefined;
		if (!unexplained || this.explainedAtMs > unexplained.fromMs || !this.isNewsToday(cause)) return;
		this.report({
			kind: 'incident',
			condition: 'provider',
			isOneOff: true,
			cause,
			...unexplained.words,
		});
	}

	/** `isRefusal` says that it will fail again until a person acts. */
	afterFailure(told: Words, isRefusal: boolean): void {
		this.failingSinceMs ??= this.clock();
		if (!isRefusal && this.clock() - this.failingSinceMs < PATIENCE_MS)
			this.report(warning(FAILED, `warns: ${told.problem}. ${told.advice}`));
		else if (this.isNewsToday(FAILED))
			this.report({ kind: 'incident', condition: 'provider', cause: FAILED, ...told });
	}

	private isNewsToday(cause: string): boolean {
		if (this.clock() - (this.toldAtMs.get(cause) ?? 0) < DAY_MS) return false;
		this.toldAtMs.set(cause, this.clock());
		return true;
	}
}
