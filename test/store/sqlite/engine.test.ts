import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

import type { Store } from '../../../lib/store/contract';
import { temporaryDirectory } from '../../support/stores';
import { useStores } from '../support/engines';
import * as samples from '../support/samples';

const { done, eventOf, failureOf, INBOX, inboxOn, numbered, ROOMY } = samples;

const open = useStores();
let root: string;
let directory: string;
let file: string;
let store: Store;
let inbox: ReturnType<typeof inboxOn>;

beforeEach(() => {
	root = temporaryDirectory();
	directory = join(root, 'store');
	file = join(directory, 'events.sqlite');
	store = open({ engine: 'embedded', directory });
	inbox = inboxOn(store);
});
afterEach(() => {
	jest.restoreAllMocks();
	rmSync(root, { recursive: true });
});

const files = () => readdirSync(directory).map((name) => join(directory, name));
const modeOf = (path: string) => (statSync(path).mode & 0o777).toString(8);

/** Runs code in a process of its own, after a shell command, with `inbox`, `store` and `samples` in scope. */
function inChild(code: string, shell = 'true', flags: string[] = []): string {
	const script = `const samples = require('./test/store/support/samples');
		const store = require('./lib/store/open').createStore(${JSON.stringify({ engine: 'embedded', directory })});
		const inbox = samples.inboxOn(store);
		(async () => { ${code} })();`;
	const node = [process.execPath, ...flags, '--import', 'tsx', '-e', script];
	const args = ['-c', `${shell}; "$@"; true`, 'sh', ...node];
	return execFileSync('sh', args, { encoding: 'utf8', stdio: 'pipe' });
}

test('only the owner can read the folder, the file and its log, even after a careless restore', async () => {
	await inbox.add('a');
	expect([directory, ...files()].map(modeOf)).toEqual(['700', '600', '600', '600', '600']);
	await store.close();
	chmodSync(directory, 0o755);
	chmodSync(file, 0o644);
	await inbox.add('b');
	expect([directory, ...files()].map(modeOf)).toEqual(['700', '600', '600', '600', '600']);
});

test('an event is there after a kill that follows its acknowledgement', async () => {
	inChild(`await inbox.add('a'); process.kill(process.pid, 'SIGKILL');`);
	expect(await inbox.take()).toEqual(['a']);
});

test('writes of one turn share a commit, and an idle take makes none', async () => {
	const logSize = () => statSync(`${file}-wal`).size;
	await inbox.add('first');
	await store.sweep(1);
	await inbox.add('alone');
	const oneCommit = logSize();
	await Promise.all(numbered(20).map((id) => inbox.add(id)));
	expect(logSize()).toBeLessThan(oneCommit * 3);
	await inbox.take({ holdMs: samples.HOUR });
	const whileHeld = logSize();
	await inbox.take({ holdMs: samples.HOUR });
	await store.pulse([INBOX], 0);
	expect(logSize()).toBe(whileHeld);
});

test('a finished payload is in no file after the next sweep', async () => {
	const holdsPayload = () => files().some((path) => readFileSync(path).includes('card 4242'));
	await store.add(INBOX, [eventOf('a', { payload: 'card 4242 '.repeat(2000) })], ROOMY);
	expect(holdsPayload()).toBe(true);
	await inbox.take();
	await inbox.settle('a', done());
	await store.sweep(1);
	expect(holdsPayload()).toBe(false);
});

test("another's lock fails a write at its deadline, and a later write waits for it to end", async () => {
	await inbox.add('a');
	const other = new DatabaseSync(file);
	other.exec('BEGIN IMMEDIATE');
	const error = await failureOf(store.add(INBOX, [eventOf('b')], ROOMY, performance.now() + 100));
	expect(error.advice).toMatch(/lock/);
	expect(await inbox.count()).toMatchObject({ pending: 1 });
	// This timer can fire only if the wait leaves the event loop free.
	setTimeout(() => other.close(), 50);
	expect(await inbox.add('c')).toEqual(['stored']);
	expect(await inbox.take()).toEqual(['a', 'c']);
});

test('a write that does not fit fails alone, and the store goes on', async () => {
	const output = inChild(
		`const large = samples.eventOf('large', { payload: 'x'.repeat(4e6) });
		const adds = [store.add(samples.INBOX, [large], samples.ROOMY), inbox.add('beside')];
		const [{ reason }] = await Promise.allSettled(adds);
		console.log(reason.advice);
		await inbox.add('after');`,
		'ulimit -f 2000',
	);
	expect(output).toMatch(/space/);
	expect(await inbox.take()).toEqual(['beside', 'after']);
});

test('a deleted folder is made again, not written to unseen', async () => {
	await inbox.add('a');
	rmSync(directory, { recursive: true });
	await inbox.add('b');
	await store.close();
	expect(await inbox.take()).toEqual(['b']);
});

test('a file that is no database is reported and left alone', async () => {
	await inbox.count();
	await store.close();
	writeFileSync(file, 'not a database'.repeat(100));
	expect((await failureOf(inbox.add('a'))).message).toMatch(/not a database/);
	expect(readFileSync(file, 'utf8')).toBe('not a database'.repeat(100));
});

test('in queue mode it says what to use, and creates nothing', async () => {
	jest.replaceProperty(process, 'env', { ...process.env, EXECUTIONS_MODE: 'queue' });
	const error = await failureOf(inbox.add('a'));
	expect(error).toMatchObject({
		remedy: 'impossible',
		advice: 'Set Store to Redis or PostgreSQL.',
	});
	expect(readdirSync(root)).toEqual([]);
});

test('without node:sqlite it loads, says what to use, and has loaded no other driver', () => {
	const output = inChild(
		`const { remedy, advice } = await inbox.add('a').catch((error) => error);
		const drivers = Object.keys(require.cache).filter((path) => /node_modules.(pg|@redis)/.test(path));
		console.log(JSON.stringify({ remedy, advice, drivers }));`,
		'true',
		['--no-experimental-sqlite'],
	);
	const advice = expect.stringMatching(/Node 22\.13.*Redis or PostgreSQL/);
	expect(JSON.parse(output)).toEqual({ remedy: 'impossible', advice, drivers: [] });
});
