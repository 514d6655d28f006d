import { MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { settles } from '../stall';
import type { Scene } from './striker';
import { keyOf, keysOf, mustRun } from './tally';

/** Longer than any wait of the product's that goes by real time: a lease, or a run that n8n never begins. */
const STALL_MS = 150 * SECOND_MS;
/** A trigger looks for what is due every five seconds, and for what to tell every ten. */
const LOOKS_WITHIN_MS = 6 * SECOND_MS;
/** After a refusal, for a follow-up, and for the hourly check and sweep. Together they bound how late an event may run. */
const SKIPS_MINUTES = [6, 60, 11, 60, 60];

/** Waits with no traffic and no fault, and puts the clock forward whenever nothing else happens. */
export class Settler {
	private unrun: string[] = [];
	private readonly counted = { github: 0, stripe: 0 };

	constructor(private readonly scene: Scene) {}

	/** Whether it came to pass that all has run, both hooks are there, and `isAlsoMet` holds. */
	settle(isAlsoMet = async () => true): Promise<boolean> {
		const { emitters, runLog, clock, note } = this.scene;
		const all = Object.values(emitters);
		let [skips, runs, activeAt] = [0, 0, performance.now()];
		return settles(async () => {
			const isIdle = await this.isIdle();
			this.readRuns();
			const isWhole = this.unrun.length === 0 && all.every(({ hook }) => hook);
			if (isIdle && isWhole && (await isAlsoMet())) return { isSettled: true, progress: 0 };

			if (!isIdle || runLog.size > runs) [runs, activeAt] = [runLog.size, performance.now()];
			const quietMs = performance.now() - Math.max(activeAt, ...all.map((each) => each.calledAt));
			const minutes = SKIPS_MINUTES[skips];
			// Held requests go by real time, and a list is read only an hour back.
			if (minutes && quietMs > LOOKS_WITHIN_MS && emitters.github.withheld.size === 0) {
				note(`Skips ${minutes} minutes, with ${this.unrun.length} runs to come`);
				await clock.skip(minutes * MINUTE_MS);
				[skips, activeAt] = [skips + 1, performance.now()];
			}
			return { isSettled: false, progress: runs + skips };
		}, STALL_MS);
	}

	/** Whether it came to pass that all has run which must have been held. */
	heldHaveRun(): Promise<boolean> {
		const { emitters, runLog } = this.scene;
		return settles(async () => {
			this.readRuns();
			return { isSettled: emitters.github.withheld.size === 0, progress: runLog.size };
		}, STALL_MS);
	}

	/** Also lets GitHub's log show what has run from memory. */
	readRuns(): void {
		const { emitters, runLog } = this.scene;
		runLog.readOn();
		for (const { name, emitted } of Object.values(emitters)) {
			this.unrun.push(...emitted.slice(this.counted[name]).filter(mustRun).flatMap(keysOf));
			this.counted[name] = emitted.length;
		}
		this.unrun = this.unrun.filter((key) => !runLog.has(key));
		for (const id of emitters.github.withheld.keys())
			if (runLog.has(keyOf({ workflow: 'github', id }))) emitters.github.list(id);
	}

	private async isIdle(): Promise<boolean> {
		const { site, emitters } = this.scene;
		for (const { inspector } of site.workflows.values()) {
			const { pending, running } = await inspector.counts();
			if (pending + running > 0) return false;
		}
		return Object.values(emitters).every(({ underWay }) => underWay === 0);
	}
}
