// Each change that n8n announces for version 3, as far as version 2 can be set to show it.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import * as harness from '../../support/n8n';
import { apiCredential, automaticTrigger, deliver } from '../../support/n8n/automatic';
import { PROJECT_FOLDER } from '../../support/n8n/package';
import { smokeTest } from '../../support/n8n/smoke';
import { startPostgres, startRedis } from '../../support/servers';
import { serve } from '../../upstream/fakes/frame';
import { fakeGitHub } from '../../upstream/fakes/github';

const { noOp, Receiver, SECRET, tgwitness, waitFor, workflow } = harness;
const signed = (id: string) => tgwitness(SECRET, { id });

const AS_N8N_3 = {
	N8N_UNVERIFIED_PACKAGES_ENABLED: 'true',
	N8N_ENV_FEAT_ENCRYPTION_KEY_ROTATION: 'true',
	N8N_MIGRATE_FS_STORAGE_PATH: 'true',
	N8N_WORKFLOW_CALLER_POLICY_DEFAULT_OPTION: 'workflowsFromSameOwner',
	N8N_RUNNERS_TASK_TIMEOUT: '60',
	OFFLOAD_MANUAL_EXECUTIONS_TO_WORKERS: 'true',
	N8N_SSRF_PROTECTION_ENABLED: 'true',
	N8N_SSRF_BLOCKED_IP_RANGES: 'default,100.64.0.0/10',
	// Where the stand-in for a provider listens.
	N8N_SSRF_ALLOWED_IP_RANGES: '127.0.0.1/32',
};

describe('one process', () => {
	let n8n: harness.N8n;

	beforeAll(async () => {
		const prepare = (dataFolder: string) => mkdirSync(join(dataFolder, 'binaryData'));
		n8n = await harness.startN8n({ asItComes: true, prepare });
	}, 600_000);
	afterAll(() => n8n?.stop());

	async function restartWith(env: harness.Environment): Promise<void> {
		Object.assign(n8n.main.env, env);
		await n8n.main.restart('SIGTERM');
	}

	test("n8n's Migration Report finds nothing in the examples, and names the variable", async () => {
		const folder = join(PROJECT_FOLDER, 'examples');
		for (const file of readdirSync(folder).filter((name) => name.endsWith('.json')))
			await n8n.createWorkflow(JSON.parse(readFileSync(join(folder, file), 'utf8')));
		const findings = async () =>
			(await n8n.rest('POST', '/breaking-changes/report/refresh?version=v3', {})).report;
		const { workflowResults, instanceResults } = await findings();
		expect(workflowResults).toEqual([]);
		expect(JSON.stringify(instanceResults)).toContain('N8N_UNVERIFIED_PACKAGES_ENABLED');

		const removed = harness.nodeBuilder('n8n-nodes-base.function', 'Function');
		await n8n.createWorkflow(workflow([removed()]));
		expect((await findings()).workflowResults).not.toEqual([]);
	});

	test('new keys and a renamed folder leave remembered IDs, files and a sealed secret working', async () => {
		const receiver = await Receiver.create(n8n, {
			parameters: { settings: { includeRawBody: true } },
		});
		expect(await receiver.answerTo(signed('before'))).toBe('202 accepted');
		await receiver.executions(1);
		const fake = fakeGitHub();
		const served = await serve(fake);
		const credentials = [await apiCredential(n8n, served, fake.credential)];
		const settings = { eventTypes: 'issues' };
		await n8n.deploy(workflow([automaticTrigger(fake, { settings }, { credentials })]));
		const hooks = structuredClone(fake.account.hooks);

		await restartWith(AS_N8N_3);
		expect(existsSync(join(n8n.address.dataFolder, 'binaryData'))).toBe(false);
		await waitFor('the ID', async () =>
			(await receiver.answerTo(signed('before'))).startsWith('200'),
		);
		expect(await receiver.idsRun(signed)).toEqual(['before']);
		for (const { binary } of await receiver.items(2)) {
			const query = new URLSearchParams({ id: binary!.data.id!, action: 'download' });
			const request = { method: 'GET', headers: { cookie: n8n.address.cookie } };
			const file = await harness.send(`${n8n.url}/rest/binary-data?${query}`, request);
			expect(file.text).toContain('tgwitness.webhook/1');
		}
		const event = fake.account.emit(fake.types[0]);
		await waitFor('the sealed secret', async () => (await deliver(event, n8n.url))[0] < 300);
		expect(fake.account.hooks.map(({ secret }) => secret)).toEqual([hooks[0].secret]);
		await smokeTest(n8n);
		await served.close();
	}, 600_000);

	// Version 2 takes N8N_UNVERIFIED_PACKAGES_ENABLED=false only for its installer, so another variable stands in.
	test('while the package is not loaded senders get 404, and afterwards the trigger goes on by itself', async () => {
		const receiver = await Receiver.create(n8n);
		expect(await receiver.answerTo(signed('before'))).toBe('202 accepted');
		await receiver.executions(1);

		await restartWith({ N8N_COMMUNITY_PACKAGES_PREVENT_LOADING: 'true' });
		await waitFor('n8n to try the trigger', () => n8n.log().includes('Unrecognized node type'));
		expect((await receiver.send(signed('meanwhile'))).status).toBe(404);

		await restartWith({ N8N_COMMUNITY_PACKAGES_PREVENT_LOADING: 'false' });
		// It is sent once, as GitHub would.
		expect([202, 503]).toContain((await receiver.send(signed('after'))).status);
		await waitFor('the ID', async () =>
			(await receiver.answerTo(signed('before'))).startsWith('200'),
		);
		await receiver.executions(2);
		expect((await receiver.idsRun(signed)).sort()).toEqual(['after', 'before']);
		expect(n8n.log()).toMatch(new RegExp(`now starts them again: .*${receiver.workflowId}`));
	}, 600_000);
});

test("in queue mode a worker runs the editor's tests: a request, a sample and a stored event", async () => {
	const [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
	const queue = { redis: redis.config, postgres: postgres.config };
	const n8n = await harness.startN8n({ queue, env: AS_N8N_3, asItComes: true });
	try {
		const store = await n8n.createCredential(postgres.credentialType, postgres.credential);
		const source = await smokeTest(n8n, store);
		const parameters = { store: 'postgres' };
		const options = { entrance: 'testUrl', storeCredential: store } as const;

		const waiting = await Receiver.create(n8n, { ...options, parameters });
		await n8n.listenOnTestUrl(waiting.workflowId);
		expect(await waiting.answerTo(signed('tried'))).toBe('202 accepted');
		expect(await waiting.items(1)).toMatchObject([{ json: { event: { id: 'tried' } } }]);

		const sampled = await Receiver.create(n8n, { ...options, parameters: { testEvent: 'sample' } });
		await n8n.listenOnTestUrl(sampled.workflowId);
		expect(await sampled.items(1)).toMatchObject([{ json: { event: { type: 'message.new' } } }]);

		const [{ id: nodeId }] = (await n8n.rest('GET', `/workflows/${source.id}`)).nodes;
		const subscriber = harness.webhookInboxTrigger(
			{ ...parameters, source: harness.inboxNamed(`${source.id}:${nodeId}`) },
			{ credentials: [store] },
		);
		const id = await n8n.createWorkflow(workflow([subscriber, noOp()]));
		const step = await n8n.runManually(id, subscriber.name);
		expect(step.items(subscriber.name)).toMatchObject([{ json: { event: { id: 'first' } } }]);

		// Those three, and the two of the smoke test.
		expect(n8n.workers[0].log().match(/Worker started execution/g)).toHaveLength(5);
	} finally {
		await n8n.stop();
		await Promise.all([redis.stop(), postgres.stop()]);
	}
}, 600_000);
