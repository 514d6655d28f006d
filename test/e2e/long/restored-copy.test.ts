// Production, and a copy from its backup that has kept its WEBHOOK_URL. Each test goes on from the one before.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { createStore } from '../../../lib/store/open';
import { postItemTo, startN8n, waitFor, workflow, N8nClient, type N8n } from '../../support/n8n';
import { automaticTrigger, deliver } from '../../support/n8n/automatic';
import { MovableClock } from '../../support/n8n/clock';
import { N8nProcess } from '../../support/n8n/process';
import { startRecorder, type Recorder } from '../../support/n8n/recorder';
import { Workspace } from '../../support/n8n/workspace';
import { serve, type Served } from '../../upstream/fakes/frame';
import { numberOf } from '../../upstream/fakes/listing';
import { fakeStripe } from '../../upstream/fakes/stripe';

/** n8n's side looks every five seconds for what is due. */
const LOOKS_WITHIN_MS = 7 * SECOND_MS;
const PATIENTLY = { timeoutMs: 2 * MINUTE_MS, intervalMs: 500 };

const fake = fakeStripe();
const { account } = fake;
const place = new Workspace();
const clock = new MovableClock(join(place.folder, 'clock'));
let production: N8n;
let copy: N8nProcess;
let served: Served;
let work: Recorder;
let id: string;

/** Puts the clocks of both n8ns and of the provider forward. */
function skip(ms: number): Promise<void> {
	served.clock.aheadMs += ms;
	return clock.skip(ms);
}

beforeAll(async () => {
	[work, served] = await Promise.all([startRecorder(), serve(fake)]);
	const env = { ...served.env, ...clock.env };
	production = await startN8n({ env });
	const credentials = [
		await production.createCredential(fake.credential.type, fake.credential.data),
	];
	const settings = { eventTypes: fake.types[0], inboxName: 'orders' };
	const trigger = automaticTrigger(fake, { settings }, { credentials });
	id = await production.deploy(workflow([trigger, postItemTo(work.url)]));

	await production.main.shutDown();
	const options = { recursive: true, verbatimSymlinks: true };
	cpSync(production.address.dataFolder, join(place.folder, '.n8n'), options);
	const { NODE_COMPILE_CACHE } = production.main.env;
	const kept = { ...env, NODE_COMPILE_CACHE, N8N_WEBHOOK_URL: production.url };
	copy = await N8nProcess.create(place, 'start', kept);
	await production.main.start();
}, 600_000);

afterAll(() => Promise.all([production?.stop(), place.remove(), work?.stop(), served?.close()]));

const happen = () => account.log(fake.types[0], Date.now() + clock.aheadMs, 200);
const ran = () => work.calls.map(({ json }) => numberOf(json.event.id));

async function live(): Promise<void> {
	const event = happen();
	const request = account.requestFor(account.hooks[0], event, Date.now() + clock.aheadMs);
	await deliver([request], production.url);
	await waitFor('the run', () => ran().includes(event.number), PATIENTLY);
}

async function toldIn(n8n: N8nClient): Promise<string[]> {
	const failed = (await n8n.executions(id)).filter(({ status }) => status === 'error');
	const executions = await Promise.all(failed.map((each) => n8n.execution(each.id)));
	return executions.map(({ error }) => error?.message ?? '');
}

test("the copy tells, and neither runs production's events nor touches its webhook", async () => {
	await live();
	const writes = served.writes().length;
	await copy.start();
	const own = { url: copy.url, logFile: copy.logFile, dataFolder: join(place.folder, '.n8n') };
	const inCopy = new N8nClient({ ...production.address, ...own });
	const told = await waitFor('the news', async () => (await toldIn(inCopy))[0], PATIENTLY);
	expect(told).toMatch(/Another n8n answers at the URL/);

	await live();
	await skip(HOUR_MS);
	await sleep(LOOKS_WITHIN_MS);
	await inCopy.unpublish(id);
	await skip(11 * MINUTE_MS);
	await waitFor('the copy to leave it', () => copy.log().includes('is not removed'), PATIENTLY);
	await copy.shutDown();
	expect([ran(), served.writes().length]).toEqual([[1, 2], writes]);

	expect(await toldIn(production)).toEqual([]);
	expect(production.log()).not.toMatch(/refused|Another n8n/);
	const directory = join(production.address.dataFolder, 'signed-webhook');
	const store = createStore({ engine: 'embedded', directory });
	const [{ counts }] = await store.listInboxes(['orders']).finally(() => store.close());
	expect(counts).toMatchObject({ done: 2, refused: 0 });
}, 600_000);

test('production finds an event that its provider lists hours late', async () => {
	const late = Object.assign(happen(), { isUnlisted: true });
	for (let sweeps = 0; sweeps < 3; sweeps++) {
		const calls = served.requests.length;
		await skip(2 * HOUR_MS);
		await waitFor('the sweep', () => served.requests.length >= calls + 2, PATIENTLY);
		await sleep(SECOND_MS);
	}
	late.isUnlisted = false;
	await skip(20 * HOUR_MS);
	await waitFor('the run', () => ran().includes(late.number), PATIENTLY);
	expect(ran()).toEqual([1, 2, 3]);
}, 600_000);
