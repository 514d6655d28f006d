import { MINUTE_MS, type Clock } from '../base/time';
import type { EventKey } from '../store/contract';
import type { RunResult, Ticket } from './settlement';

const LONGEST_WAIT_MS = MINUTE_MS;
/** A database that comes and goes can let a probe through between two refusals, but hardly this often in a row. */
const MOST_REFUSALS = 5;

/** A refused run leads from `ready` to `refused`, and a probe from there through `probing` to one of the two. */
export type StartState = 'ready' | 'refused' | 'probing';

/**
 * When n8n refuses to start a run, the fault is n8n's or the event's. So the inbox waits, and then starts a
 * probe: a run with no events. While that is refused too, all events keep their turns. An event that is
 * refused again and again while each probe starts is the cause, and is kept as failed so that the others can run.
 */
export class StartGuard {
	private current: StartState = 'ready';
	private probeAt = -Infinity;
	/** One for the run, and one for each probe that was refused since. */
	private refusals = 0;
	private refusedEvents: EventKey[] = [];
	/** How often in a row n8n has refused each, though it started the very next probe. */
	private readonly blame = new Map<EventKey, number>();

	constructor(
		private readonly clock: Clock,
		private readonly firstWaitMs: number,
	) {}

	get state(): StartState {
		return this.current;
	}

	/** In the past while it is `ready`. */
	get nextStartAt(): number {
		return this.probeAt;
	}

	/** Takes note of a run's end, and gives the result to record. */
	judge({ events }: Ticket, result: RunResult): RunResult {
		const keys = result.isBlameless ? [] : events.map(({ key }) => key);
		const isRefused = result.end === 'never_started';
		const isBlamed = keys.some((key) => (this.blame.get(key) ?? 0) + 1 >= MOST_REFUSALS);
		if (!isRefused || isBlamed) for (const key of keys) this.blame.delete(key);
		if (!isRefused) return result;
		if (isBlamed) {
			const error = `n8n starts the workflow, but refused ${MOST_REFUSALS} times for this event: ${result.error}`;
			return { ...result, end: 'given_up', error };
		}
		this.refusedEvents.push(...keys);
		if (this.current === 'ready') this.noteRefusal();
		return result;
	}

	beginProbe(): void {
		this.current = 'probing';
	}

	endProbe(hasStarted: boolean): void {
		if (!hasStarted) return this.noteRefusal();
		// Where a probe was refused too, the fault was n8n's, and says nothing against the events.
		if (this.refusals > 1) this.blame.clear();
		else for (const key of this.refusedEvents) this.blame.set(key, (this.blame.get(key) ?? 0) + 1);
		this.refusedEvents = [];
		this.refusals = 0;
		this.current = 'ready';
	}

	private noteRefusal(): void {
		const waitMs = Math.min(this.firstWaitMs * 2 ** this.refusals, LONGEST_WAIT_MS);
		this.refusals++;
		this.probeAt = this.clock() + waitMs;
		this.current = 'refused';
	}
}
