import { setImmediate as nextTurn } from 'node:timers/promises';

import type { Caller } from './engine';

export interface Job<Work> {
	readonly work: Work;
	readonly caller: Caller;
	resolve(result: unknown): void;
	reject(error: unknown): void;
}

/** Work that serves several jobs goes on for as long as any of their callers waits. */
export function callerOfAll(jobs: readonly { caller: Caller }[]): Caller {
	return {
		deadline: jobs.reduce((latest, { caller }) => Math.max(latest, caller.deadline), 0),
		get hasGivenUp() {
			return jobs.every(({ caller }) => caller.hasGivenUp);
		},
	};
}

/** A batch waits no longer than this for more jobs. */
const GATHER_MS = 2;

/**
 * Group commit. Jobs that arrive in turns of the event loop that follow each other, or while a batch is
 * being written, make the next batch and share its sync to disk.
 */
export class Batcher<Work> {
	private queue: Job<Work>[] = [];
	private draining = false;

	/** `write` settles the jobs that it takes, and gives back those that must wait for another batch. */
	constructor(private readonly write: (jobs: Job<Work>[]) => Promise<Job<Work>[]>) {}

	submit(work: Work, caller: Caller): Promise<unknown> {
		return new Promise((resolve, reject) => {
			this.queue.push({ work, caller, resolve, reject });
			if (!this.draining) void this.drain();
		});
	}

	private async drain(): Promise<void> {
		this.draining = true;
		while (this.queue.length > 0) {
			await this.gather();
			const jobs = this.queue.filter((job) => !job.caller.hasGivenUp);
			this.queue = [];
			try {
				const postponed = jobs.length > 0 ? await this.write(jobs) : [];
				this.queue = postponed.concat(this.queue);
			} catch (error) {
				for (const job of jobs) job.reject(error);
			}
		}
		this.draining = false;
	}

	/**
	 * Ends with the first turn that brings no job. Node accepts one connection a turn, so requests
	 * on new connections come one by one, and each would otherwise get a sync of its own.
	 */
	private async gather(): Promise<void> {
		const endsAt = performance.now() + GATHER_MS;
		await nextTurn();
		for (let seen = 0; seen < this.queue.length && performance.now() < endsAt;) {
			seen = this.queue.length;
			await nextTurn();
		}
	}
}
