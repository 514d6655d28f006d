import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { messageOf } from '../../errors';
import { isQueueMode } from '../../n8nSettings';
import { Batcher } from '../batcher';
import type { Job } from '../batcher';
import { StoreError } from '../contract';
import { READS } from '../engine';
import type { Attempt, Engine, Input, OperationName, Output } from '../engine';
import { NeedsUpgrade } from '../failures';
import { addSteps } from './add';
import { changeSteps } from './change';
import { claimSteps } from './claims';
import { Database } from './database';
import type { Steps } from './database';
import { eventSteps } from './events';
import { historySteps } from './history';
import { inboxSteps } from './inbox';
import { takeSteps } from './take';
import { isUpToDate, takeUpgradeStep } from './upgrade';

const STEPS: Steps<OperationName> = {
	...claimSteps,
	...inboxSteps,
	...addSteps,
	...takeSteps,
	...changeSteps,
	...eventSteps,
	...historySteps,
};

const LOCK_RETRY_MS = 10;
/** Short steps share a transaction for this long, so that a new file takes one sync. */
const UPGRADE_TURN_MS = 100;
/** Answering a request takes several turns of the event loop, and each would otherwise wait for a step. */
const UPGRADE_PAUSE_MS = 25;
const SQLITE_BUSY = 5;
const SQLITE_FULL = 13;

interface Work {
	readonly name: OperationName;
	readonly step: (db: Database, now: number) => unknown;
}

export function defaultDirectory(): string {
	return join(process.env.N8N_USER_FOLDER ?? homedir(), '.n8n', 'signed-webhook');
}

export class SqliteEngine implements Engine {
	private readonly file: string;
	private readonly batcher = new Batcher<Work>((jobs) => this.write(jobs));
	private database: Database | undefined;
	private upToDate: Database | undefined;

	constructor(directory: string) {
		this.file = join(directory, 'events.sqlite');
	}

	async run<Name extends OperationName>(
		name: Name,
		input: Input<Name>,
		attempt: Attempt,
	): Promise<Output<Name>> {
		if (isQueueMode())
			throw new StoreError(
				'The embedded store cannot be used in queue mode, where several processes must share one store',
				'Set Store to Redis or PostgreSQL.',
				'impossible',
			);
		const step: Work['step'] = (db, now) => STEPS[name](db, input, now);
		return (await this.batcher.submit({ name, step }, attempt)) as Output<Name>;
	}

	async upgrade(): Promise<boolean> {
		try {
			const db = this.open();
			const isDone = db.transaction('IMMEDIATE', () => {
				const endsAt = performance.now() + UPGRADE_TURN_MS;
				do takeUpgradeStep(db);
				while (!isUpToDate(db) && performance.now() < endsAt);
				return isUpToDate(db);
			});
			return isDone || (await sleep(UPGRADE_PAUSE_MS, false));
		} catch (error) {
			if (primaryCode(error) !== SQLITE_BUSY) throw this.toStoreError(error);
			return await sleep(LOCK_RETRY_MS, false);
		}
	}

	timeoutError(): StoreError {
		return new StoreError(
			'The embedded store did not answer in time',
			`Check that no other program holds a lock on ${this.file}, and that n8n is not overloaded.`,
		);
	}

	async disconnect(): Promise<void> {
		this.close();
	}

	private open(): Database {
		if (this.database?.isInPlace() === false) this.close();
		return (this.database ??= new Database(this.file));
	}

	private close(): void {
		const { database } = this;
		this.database = undefined;
		database?.close();
	}

	private async write(jobs: Job<Work>[]): Promise<Job<Work>[]> {
		const locked = this.commit(jobs);
		if (locked.length > 0) await sleep(LOCK_RETRY_MS);
		return locked;
	}

	/** Settles the jobs in one transaction, or gives them back if another process holds the lock. */
	private commit(jobs: Job<Work>[]): Job<Work>[] {
		try {
			const db = this.open();
			const mode = jobs.every(({ work }) => READS.has(work.name)) ? 'DEFERRED' : 'IMMEDIATE';
			const results = db.transaction(mode, () => {
				if (db !== this.upToDate && !isUpToDate(db)) throw new NeedsUpgrade();
				this.upToDate = db;
				return jobs.map(({ work }) => work.step(db, Date.now()));
			});
			if (jobs.some(({ work }) => work.name === 'sweep')) db.emptyLog();
			jobs.forEach((job, index) => job.resolve(results[index]));
		} catch (error) {
			if (primaryCode(error) === SQLITE_BUSY) return jobs;
			// One large event on a nearly full disk must not fail the others.
			if (jobs.length > 1) return jobs.flatMap((job) => this.commit([job]));
			if (!(error instanceof NeedsUpgrade)) this.database?.emptyLog();
			jobs[0]?.reject(this.toStoreError(error));
		}
		return [];
	}

	private toStoreError(error: unknown): StoreError {
		if (error instanceof StoreError) return error;
		if (primaryCode(error) === SQLITE_FULL || (error as { code?: string }).code === 'ENOSPC')
			return new StoreError(
				'The disk of the embedded store is full',
				`Free some space on the disk that holds ${this.file}.`,
			);
		return new StoreError(
			`The embedded store failed: ${messageOf(error)}`,
			`Check that n8n can read and write ${this.file}, and that its disk has space.`,
		);
	}
}

function primaryCode(error: unknown): number {
	return ((error as { errcode?: number }).errcode ?? 0) & 0xff;
}
