import { reportLeftBehind } from '../../lib/inbox/leftBehind';
import type { Trigger } from '../../lib/inbox/trigger';
import type { Pulse } from '../../lib/store/contract';
import type { StartMemory } from './startMemory';

export class InboxCare {
	isMoving = false;
	createdAtMs: number | undefined;

	constructor(
		private readonly trigger: Trigger,
		private readonly past: { isByUser: boolean; former: StartMemory['inbox']; before?: Trigger },
	) {}

	start(): void {
		reportLeftBehind(this.trigger, this.past.before).catch(() => {});
	}

	async stop(): Promise<void> {}

	async look(): Promise<void> {}

	noteKeeping(): void {}

	onPulse(pulse: Extract<Pulse, { status: 'owned' }>): void {
		this.createdAtMs = pulse.createdAtMs;
	}
}
