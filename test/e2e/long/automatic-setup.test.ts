// One n8n and one real Gitea, through the life of a hook. Each test goes on from the one before.
import { cpSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import type { INode } from 'n8n-workflow';

import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { postItemTo, startN8n, waitFor, workflow, type N8n } from '../../support/n8n';
import { apiCredential, automaticTrigger } from '../../support/n8n/automatic';
import { MovableClock } from '../../support/n8n/clock';
import { startRecorder, type Recorder } from '../../support/n8n/recorder';
import type { Credential } from '../../support/n8n/workflows';
import { startGitea, type Gitea, type GiteaHook } from '../../support/servers/gitea';
import { serve, type Fake, type Served } from '../../upstream/fakes/frame';
import { repositoryAt } from '../../upstream/fakes/gitea';

/** n8n's side looks every five seconds for what is due. */
const LOOKS_WITHIN_MS = 7 * SECOND_MS;

/** n8n takes up a publishing that a kill has cut short only when its lease ends, by default after two minutes. */
const SOONER = {
	N8N_WORKFLOW_PUBLICATION_OUTBOX_LEASE_SECONDS: '25',
	N8N_WORKFLOW_PUBLICATION_OUTBOX_POLL_INTERVAL_MS: '2000',
};

let n8n: N8n;
let clock: MovableClock;
let gitea: Gitea;
let repository: Fake;
let served: Served;
let work: Recorder;
let credentials: Credential[];
let trigger: INode;
let id: string;
let neighbour: GiteaHook;
const titles: string[] = [];

beforeAll(async () => {
	[n8n, gitea, work] = await Promise.all([
		startN8n({ asItComes: true, env: SOONER }),
		startGitea(),
		startRecorder(),
	]);
	clock = new MovableClock(`${n8n.address.dataFolder}-clock`);
	Object.assign(n8n.main.env, clock.env);
	repository = await repositoryAt(gitea);
	served = await serve(repository);
	await repository.addHook(`${work.url}/neighbour`, 'release');
	[neighbour] = gitea.hooksOf(repository.target);
	credentials = [await apiCredential(n8n, served, repository.credential)];
	trigger = automaticTrigger(repository, { path: 'first' }, { credentials });
	id = await n8n.createWorkflow(workflow([trigger, postItemTo(work.url)]));
}, 600_000);

afterAll(() => Promise.all([n8n?.stop(), gitea?.stop(), work?.stop(), served?.close()]));

const ownHooks = () => gitea.hooksOf(repository.target).filter((hook) => hook.id !== neighbour.id);

async function save(path: string, eventTypes = 'issues'): Promise<void> {
	const same = { id: trigger.id, webhookId: trigger.webhookId, credentials };
	trigger = automaticTrigger(repository, { path, settings: { eventTypes } }, same);
	await n8n.updateWorkflow(id, workflow([trigger, postItemTo(work.url)]));
}

/** Gitea acts on the trigger's next write, and n8n dies before the reply. */
async function publishAndDie(): Promise<void> {
	served.interfere(async (request) => {
		if (!served.isWrite(request)) return undefined;
		await repository.answer(request);
		await n8n.main.kill();
		return 'hang';
	});
	const { versionId } = await n8n.rest('GET', `/workflows/${id}`);
	await n8n.rest('POST', `/workflows/${id}/activate`, { versionId });
	await n8n.main.ended();
	served.interfere();
}

/** Resolves once the trigger has begun its check. `meanwhile` does not wait for that. */
async function boot(meanwhile?: () => Promise<void>): Promise<void> {
	const calls = served.requests.length;
	await n8n.main.start();
	await meanwhile?.();
	await waitFor('the check at the start', () => served.requests.length > calls);
}

async function expectOneWorkingHook(): Promise<void> {
	const url = n8n.webhookUrl(String(trigger.parameters.path));
	await waitFor('an active hook', () =>
		ownHooks().some((hook) => hook.isActive && hook.url === url),
	);
	titles.push(`Issue ${titles.length}`);
	await gitea.openIssue(repository.target, titles.at(-1)!);
	await work.waitForCalls(titles.length);
	await n8n.finishedSummaries(id, titles.length);
	expect(work.calls.map(({ json }) => json.body.issue.title)).toEqual(titles);
	expect(gitea.hooksOf(repository.target)).toEqual([neighbour, expect.objectContaining({ url })]);
}

async function untilTold(words: RegExp): Promise<void> {
	await waitFor(`an execution that fails with ${words}`, async () => {
		const failed = (await n8n.executions(id)).filter(({ status }) => status === 'error');
		const executions = await Promise.all(failed.map((each) => n8n.execution(each.id)));
		return executions.some(({ error }) => words.test(error?.message ?? ''));
	});
}

test('kills in the middle of registering, restarts and republishing leave exactly one hook', async () => {
	await publishAndDie();
	await boot(expectOneWorkingHook);
	const [made] = ownHooks();

	await save('second');
	await publishAndDie();
	await boot(expectOneWorkingHook);

	for (const [round, types] of ['push, issues', 'issues', 'fork, issues'].entries()) {
		await save(`round-${round}`, types);
		await n8n.publish(id);
		const plain = ownHooks()[0].events.filter((name) => !name.startsWith('issue_'));
		expect(plain.sort().join(', ')).toBe(types.split(', ').sort().join(', '));
		const writes = served.writes().length;
		await n8n.unpublish(id);
		await n8n.publish(id);
		await (round === 0 ? n8n.main.shutDown() : n8n.main.kill());
		await boot();
		await expectOneWorkingHook();
		expect(served.writes()).toHaveLength(writes);
	}
	expect(ownHooks()).toMatchObject([{ id: made.id, secret: made.secret }]);
}, 600_000);

test('a hook that was disabled works again within the hour, and a person is told', async () => {
	await repository.disableHook!(ownHooks()[0].id);
	await clock.skip(HOUR_MS);
	await expectOneWorkingHook();
	await untilTold(/was disabled, and has been enabled again/);
});

test('a hanging API, an outage and a 429 leave the URL serving, and are tried again with growing waits', async () => {
	const mishaps = [
		'hang',
		{ status: 503 },
		{ status: 429, headers: { 'retry-after': '600' } },
	] as const;
	const calledAt: number[] = [];
	served.interfere(() => mishaps[calledAt.push(Date.now() + clock.aheadMs) - 1]);
	await save(String(trigger.parameters.path), 'issues, release');
	await n8n.publish(id);
	for (let calls = 1; calls <= mishaps.length; calls++) {
		await waitFor(`call ${calls}`, () => calledAt.length === calls);
		await expectOneWorkingHook();
	}
	await clock.skip(2 * MINUTE_MS);
	await sleep(LOOKS_WITHIN_MS);
	await clock.skip(8 * MINUTE_MS);
	await waitFor('the change', () => ownHooks()[0].events.includes('release'));
	served.interfere();

	// A call is given up after 20 seconds.
	const leastSeconds = [20 + 10, 30, 600];
	for (const [index, seconds] of leastSeconds.entries())
		expect(calledAt[index + 1] - calledAt[index]).toBeGreaterThan((seconds - 1) * SECOND_MS);
});

test("a restored copy leaves production's hook alone, and removes its own across a restart with no trigger", async () => {
	const { dataFolder } = n8n.address;
	await n8n.main.shutDown();
	const filter = (path: string) => basename(path) !== 'nodes';
	cpSync(dataFolder, `${dataFolder}-production`, { recursive: true, filter });
	const production = ownHooks();
	const calls = served.requests.length;

	n8n.main.env.N8N_WEBHOOK_URL = `${n8n.url}/copy/`;
	await n8n.main.start();
	await untilTold(/may be a restored copy/);
	await n8n.unpublish(id);
	expect(served.requests).toHaveLength(calls);
	await n8n.publish(id);
	await n8n.unpublish(id);
	await n8n.main.kill();
	const url = expect.stringContaining('/copy/webhook/');
	expect(ownHooks()).toEqual([...production, expect.objectContaining({ url })]);

	await n8n.main.start();
	await clock.skip(10 * MINUTE_MS);
	await waitFor("the copy's hook to go", () => ownHooks().length < 2);
	expect(ownHooks()).toEqual(production);
}, 600_000);

test('a hook that was deleted is made again at the next start, and a person is told', async () => {
	const { dataFolder } = n8n.address;
	await n8n.main.shutDown();
	for (const name of ['database.sqlite-wal', 'database.sqlite-shm', 'signed-webhook'])
		rmSync(`${dataFolder}/${name}`, { recursive: true, force: true });
	cpSync(`${dataFolder}-production`, dataFolder, { recursive: true });
	delete n8n.main.env.N8N_WEBHOOK_URL;
	await repository.deleteHook(ownHooks()[0].id);
	await boot();
	await expectOneWorkingHook();
	await untilTold(/was deleted, and has been made again/);
});

test('unpublishing removes the hook after ten minutes, and no other', async () => {
	await n8n.unpublish(id);
	await clock.skip(9 * MINUTE_MS);
	await sleep(LOOKS_WITHIN_MS);
	expect(ownHooks()).toHaveLength(1);
	await clock.skip(MINUTE_MS);
	await waitFor('the hook to go', () => ownHooks().length === 0);
	expect(gitea.hooksOf(repository.target)).toEqual([neighbour]);
});
