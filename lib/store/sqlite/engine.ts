import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { messageOf } from '../../base/errors';
import { MB } from '../../base/limits';
import { isQueueMode, n8nFolder } from '../../base/n8nSettings';
import { Batcher } from '../batcher';
import type { Job } from '../batcher';
import type { EmbeddedConfig } from '../config';
import { StoreError, StoreFull } from '../contract';
import type { Risk } from '../contract';
import { READS } from '../engine';
import type { Caller, Engine, Footprint, Input, OperationName, Output } from '../engine';
import { NeedsUpgrade } from '../failures';
import { addSteps } from './add';
import { changeSteps } from './change';
import { claimSteps } from './claims';
import { Database } from './database';
import type { Steps } from './database';
import { Disk } from './disk';
import { eventSteps } from './events';
import { evictionSteps } from './eviction';
import { historySteps } from './history';

import { hookSteps } from './hooks';
import { importSteps } from './import';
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
	...evictionSteps,
	...importSteps,
	...hookSteps,
};

const LOCK_RETRY_MS = 10;
/** Short steps share a transaction for this long, so that a new file takes one sync. */
const UPGRADE_TURN_MS = 100;
/** Answering a request takes several turns of the event loop, and each would otherwise wait for a step. */
const UPGRADE_PAUSE_MS = 25;
const SQLITE_BUSY = 5;
const SQLITE_FULL = 13;
/** It could not read, write or open a file. */
const SQLITE_IO_ERRORS = [10, 14];
/** Each further part is twice the last. */
const FIRST_PART_OF_RESERVE = 64 * 1024;

interface Work {
	readonly name: OperationName;
	readonly step: (db: Database, now: number) => unknown;
}

export function defaultDirectory(): string {
	return join(n8nFolder(), 'signed-webhook');
}

export const fileIn = (directory: string): string => join(directory, 'events.sqlite');

export class SqliteEngine implements Engine {
	// Content of just over half a page takes a whole one.
	readonly footprint: Footprint = {
		perByte: 1.01,
		perRequest: 2800,
		perKeptContent: 2200,
		keptRoom: 1000 * MB,
		refusedRoom: 140 * MB,
		refusedHistoryRoom: 30 * MB,
	};
	private readonly file: string;
	private readonly disk: Disk;
	private readonly batcher = new Batcher<Work>((jobs) => this.write(jobs));
	private database: Database | undefined;
	private upToDate: Database | undefined;

	constructor(private readonly config: EmbeddedConfig) {
		this.file = fileIn(config.directory);
		this.disk = new Disk(this.file);
	}

	run<Name extends OperationName>(
		name: Name,
		input: Input<Name>,
		caller: Caller,
	): Promise<Output<Name>> {
		const step: Work['step'] = (db, now) => STEPS[name](db, input, now);
		return this.batcher.submit({ name, step }, caller) as Promise<Output<Name>>;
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

	fullError(): StoreFull {
		return new StoreFull(
			'The disk of the embedded store is full',
			`Free some space on the disk that holds ${this.file}, or delete failed events. New events need 500 MB of it to be free, or a tenth of a small disk. Stored events still run.`,
		);
	}

	async risks(): Promise<Risk[]> {
		return [];
	}

	async disconnect(): Promise<void> {
		this.close();
	}

	private open(): Database {
		if (this.database?.isInPlace() === false) this.close();
		return (this.database ??= new Database(this.file, this.disk));
	}

	private close(): void {
		const { database } = this;
		this.database = undefined;
		database?.close();
	}

	private async write(jobs: Job<Work>[]): Promise<Job<Work>[]> {
		if (isQueueMode() && !this.config.isBeingLeft)
			throw new StoreError(
				'The embedded store cannot be used in queue mode, where several processes must share one store',
				'Set Store to Redis or PostgreSQL.',
				'impossible',
			);
		const locked = this.commit(jobs);
		if (locked.length > 0) await sleep(LOCK_RETRY_MS);
		return locked;
	}

	/** Settles the jobs in one transaction, or gives them back if another process holds the lock. */
	private commit(jobs: Job<Work>[]): Job<Work>[] {
		try {
			const results = jobs.length > 1 ? this.transact(jobs) : this.transactOnAnyDisk(jobs);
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

	private transact(jobs: readonly Job<Work>[]): unknown[] {
		const db = this.open();
		const writes = jobs.some(({ work }) => !READS.has(work.name));
		const results = db.transaction(writes ? 'IMMEDIATE' : 'DEFERRED', () => {
			if (db !== this.upToDate && !isUpToDate(db)) throw new NeedsUpgrade();
			this.upToDate = db;
			const done = jobs.map(({ work }) => work.step(db, Date.now()));
			if (writes) this.disk.tendReserve();
			return done;
		});
		if (jobs.some(({ work }) => work.name === 'sweep')) db.emptyLog();
		return results;
	}

	/**
	 * Where the disk is full, it reuses the log's space, and then spends the reserve. Each try follows
	 * at once, so that nothing else takes the space first.
	 */
	private transactOnAnyDisk(jobs: readonly Job<Work>[]): unknown[] {
		for (let part = 0; ; part = Math.max(2 * part, FIRST_PART_OF_RESERVE)) {
			try {
				const results = this.transact(jobs);
				if (part > FIRST_PART_OF_RESERVE) this.disk.recoverReserve();
				return results;
			} catch (error) {
				if (!this.isOutOfSpace(error)) throw error;
			}
			const hasMore = part === 0 || this.disk.spend(part);
			this.database?.rewindLog();
			if (!hasMore) break;
		}
		const results = this.open().withoutOverwriting(() => this.transact(jobs));
		this.disk.recoverReserve();
		return results;
	}

	private isOutOfSpace(error: unknown): boolean {
		if (primaryCode(error) === SQLITE_FULL || (error as { code?: string }).code === 'ENOSPC')
			return true;
		return SQLITE_IO_ERRORS.includes(primaryCode(error)) && this.disk.isExhausted();
	}

	private toStoreError(error: unknown): StoreError {
		if (error instanceof StoreError) return error;
		if (this.isOutOfSpace(error)) return this.fullError();
		return new StoreError(
			`The embedded store failed: ${messageOf(error)}`,
			`Check that n8n can read and write ${this.file}, and that its disk has space.`,
		);
	}
}

function primaryCode(error: unknown): number {
	return ((error as { errcode?: number }).errcode ?? 0) & 0xff;
}
