// A release's own code, from the project's history, to write and read stores of its format and to sign as it did.
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

import type { Inbox } from '../../lib/store/contract';
import type { StoreConfig } from '../../lib/store/open';
import { temporaryDirectory } from './stores';

const COMMIT_OF_FORMAT = { 1: 'fd22a55', 2: '1e12cf4' };
const PROJECT = join(__dirname, '../..');

/** A store by that release's contract, whose types are not part of this version. */
export type FormerStore = any;

export interface Release {
	readonly format: 1 | 2;
	/** Holds its files, and a link to this project's dependencies. */
	readonly folder: string;
	createStore(config: StoreConfig): FormerStore;
	engineFor(config: StoreConfig): any;
	/** Its own `customScheme`. */
	customScheme(settings: object): any;
	remove(): void;
}

export function unpackRelease(format: 1 | 2 = 1): Release {
	const commit = COMMIT_OF_FORMAT[format];
	const folder = temporaryDirectory();
	const remove = () => rmSync(folder, { recursive: true });
	try {
		const archive = join(folder, 'release.tar');
		execFileSync('git', ['archive', '--output', archive, commit], { cwd: PROJECT });
		execFileSync('tar', ['-xf', archive], { cwd: folder });
	} catch (cause) {
		remove();
		const advice = 'In a shallow clone, run "git fetch --unshallow".';
		throw new Error(`Commit ${commit} cannot be unpacked. ${advice}`, { cause });
	}
	symlinkSync(join(PROJECT, 'node_modules'), join(folder, 'node_modules'));
	// eslint-disable-next-line @typescript-eslint/no-require-imports
	const load = (file: string) => require(join(folder, 'lib', file));
	return {
		format,
		folder,
		createStore: (config) => load('store/open.ts').createStore(config),
		engineFor: (config) => load('store/open.ts').engineFor(config),
		customScheme: (settings) => load('schemes/custom.ts').customScheme(settings),
		remove,
	};
}

/** Leases up to `limit` events for `leaseMs`, under the token "release". */
export function takeFormer(store: FormerStore, inbox: Inbox, limit: number, leaseMs: number) {
	const giveUp = { afterInterruptions: 5, error: '', keepMs: 0 };
	const terms = { token: 'release', order: 'arrival', holdMs: 0, stillRunning: [], giveUp };
	return store.take(inbox, { ...terms, limit, leaseMs }) as Promise<{ key: string }[]>;
}

export async function settleFormer(store: FormerStore, inbox: Inbox, key: string, outcome: object) {
	const ranOnce = { attempts: 1, failures: 0, interruptions: 0, error: null, executionId: '7' };
	if (!(await store.settle(inbox.name, { key, token: 'release' }, { ...ranOnce, ...outcome })))
		throw new Error('A lease was lost.');
}
