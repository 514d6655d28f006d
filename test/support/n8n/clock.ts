import { renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Three times as long as clockAhead.js takes to notice. */
const SPREADS_WITHIN_MS = 300;

/** The clock of each n8n that starts with `env`. It runs as usual, and can be put forward. */
export class MovableClock {
	aheadMs = 0;
	/** Resolves once n8n has the same time. The providers wait for it, since their requests and replies carry the time. */
	agreed: Promise<void> = Promise.resolve();

	constructor(private readonly file: string) {
		this.write();
	}

	get env() {
		return {
			NODE_OPTIONS: `--require ${require.resolve('./clockAhead.js')}`,
			TEST_CLOCK_AHEAD_FILE: this.file,
		};
	}

	/** For a script whose providers and senders live in its own process. */
	alsoForThisProcess(): this {
		const realNow = Date.now;
		Date.now = () => realNow() + this.aheadMs;
		return this;
	}

	/** Only while no run is under way, whose lease would end. */
	skip(ms: number): Promise<void> {
		this.aheadMs += Math.round(ms);
		this.write();
		return (this.agreed = sleep(SPREADS_WITHIN_MS));
	}

	private write(): void {
		writeFileSync(`${this.file}.next`, String(this.aheadMs));
		renameSync(`${this.file}.next`, this.file);
	}
}
