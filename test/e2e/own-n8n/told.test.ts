// With no variable, no option and no alert trigger. Most of this is waiting, so the cases run side by side.
import { idsOf } from '../../support/n8n/scene';
import * as harness from '../../support/n8n';
import { plainTrigger } from '../../support/n8n/told';
import { startRedis, type RedisServer } from '../../support/servers';

const { SECRET, send, waitFor } = harness;
const ROLLED = 'the-secret-that-the-sender-rolled-to';
const CHANGED = expect.stringMatching(/\d+ requests refused since .*: the secret probably changed/);

let n8n: harness.N8n;
let recorder: harness.Recorder;
let redis: RedisServer;
type Plain = Awaited<ReturnType<typeof plainTrigger>>;
const cases = {} as Record<
	'rolled' | 'flooded' | 'strays' | 'down' | 'second' | 'withdrawn' | 'uncalled',
	Plain
>;

beforeAll(async () => {
	[n8n, recorder, redis] = await Promise.all([
		harness.startN8n(),
		harness.startRecorder(),
		startRedis(),
	]);
}, 600_000);
afterAll(() => Promise.all([n8n?.stop(), recorder?.stop(), redis?.stop()]));

async function published(parameters?: object, options?: harness.NodeOptions): Promise<Plain> {
	const trigger = await plainTrigger(n8n, recorder, parameters, options);
	await n8n.publish(trigger.id);
	await trigger.chooseErrorWorkflow();
	return trigger;
}

describe('before a restart', () => {
	test.concurrent(
		'a rolled secret fails one execution, and runs an Error Workflow that was chosen after publishing',
		async () => {
			const trigger = (cases.rolled = await published());
			expect(await trigger.send(ROLLED, idsOf('rolled', 8))).toEqual([401]);
			await trigger.untilHeard(1);
			expect([await trigger.failures(), trigger.heard()]).toEqual([[CHANGED], [CHANGED]]);
		},
	);

	test.concurrent(
		'it does so after a flood of forgeries too, and runs no node whatever "On Error" says',
		async () => {
			const lenient = { onError: 'continueRegularOutput', alwaysOutputData: true } as const;
			const trigger = (cases.flooded = await published({}, lenient));
			await trigger.send('a guess', idsOf('forged', 300));
			await trigger.untilHeard(1);
			expect(await trigger.send(SECRET, ['passes'])).toEqual([202]);
			expect(await trigger.send(ROLLED, idsOf('rolled', 4))).toEqual([401]);
			await trigger.untilHeard(2);
			expect(trigger.heard()[1]).toMatch(/^4 requests refused/);
			expect([await trigger.failures(), trigger.idsRun()]).toEqual([
				[CHANGED, CHANGED],
				['passes'],
			]);

			await n8n.updateCredential(trigger.credential, { secret: ROLLED });
			await waitFor('the refused events to run', () => trigger.idsRun().length >= 5);
		},
		240_000,
	);

	test.concurrent(
		'a workflow that n8n refuses to start still gets its failed execution',
		async () => {
			const member = await harness.inviteMember(n8n);
			const unshared = await n8n.createCredential('httpHeaderAuth', {
				name: 'x-key',
				value: 'a key',
			});
			const credentials = [await member.createCredential('signedWebhookApi', { secret: SECRET })];
			const path = harness.uniquePath();
			const trigger = harness.signedWebhookTrigger({ path, scheme: 'tgwitness' }, { credentials });
			const authentication = {
				authentication: 'genericCredentialType',
				genericAuthType: 'httpHeaderAuth',
			};
			const work = harness.httpRequest(
				{ url: recorder.url, ...authentication },
				{ credentials: [unshared] },
			);
			const id = await member.deploy(harness.workflow([trigger, work]));
			for (const each of 'abc')
				await send(n8n.webhookUrl(path), harness.tgwitness(ROLLED, { id: each }));
			const errors = (await member.finishedExecutions(id, 2)).map(({ error }) => error?.message);
			expect(errors).toEqual([expect.stringMatching(/does not have access/), CHANGED]);
		},
	);

	test.concurrent('strays are refused', async () => {
		const trigger = (cases.strays = await published());
		for (let count = 0; count < 10; count++)
			expect((await send(n8n.webhookUrl(trigger.path), { body: 'scan' })).status).toBe(401);
	});

	test.concurrent('a store that is down is told while it is', async () => {
		const credentials = [await n8n.createCredential(redis.credentialType, redis.credential)];
		const trigger = (cases.down = await published({ store: 'redis' }, { credentials }));
		await redis.kill();
		await trigger.untilHeard(1);
		expect(await trigger.failures()).toEqual([
			expect.stringMatching(/^The store cannot be used since/),
		]);
	});

	test.concurrent(
		"a trigger that cannot start is told once for n8n's five tries, unless it is unpublished",
		async () => {
			const settings = { inboxName: harness.uniquePath() };
			await n8n.publish((await plainTrigger(n8n, recorder, { settings })).id);
			const [trigger, withdrawn] = await Promise.all(
				[1, 2].map(() => plainTrigger(n8n, recorder, { settings })),
			);
			Object.assign(cases, { second: trigger, withdrawn });
			await trigger!.chooseErrorWorkflow();
			await Promise.all([
				expect(n8n.publish(trigger!.id)).rejects.toThrow(/belongs to another trigger/),
				n8n.publish(withdrawn!.id).catch(() => n8n.unpublish(withdrawn!.id)),
			]);
			await trigger!.untilHeard(1);
			expect(await trigger!.failures()).toEqual([
				expect.stringMatching(/belongs to another trigger/),
			]);
		},
	);
});

describe('after a restart', () => {
	beforeAll(async () => {
		cases.uncalled = await plainTrigger(n8n, recorder);
		await cases.uncalled.chooseErrorWorkflow();
		await n8n.updateCredential(cases.uncalled.credential, { secret: '' });
		await expect(n8n.publish(cases.uncalled.id)).rejects.toThrow(/secret/i);
		await n8n.main.restart();
		// Its telling shows that the others have had their turn.
		const witness = await published();
		await witness.send(ROLLED, idsOf('witness', 3));
		await witness.untilHeard(1);
	}, 300_000);

	test('requests tell once of a trigger that n8n has not called since its publishing failed', async () => {
		const { uncalled } = cases;
		await n8n.updateCredential(uncalled.credential, { secret: SECRET });
		expect(await uncalled.send(SECRET, idsOf('late', 3))).toEqual([503]);
		await uncalled.untilHeard(1);
		expect(await uncalled.failures()).toEqual([
			expect.stringMatching(/^The trigger has not started/),
		]);
	});

	test('nothing is told a second time, and strays have caused no execution', async () => {
		const counts = async (trigger: Plain) => [
			(await trigger.failures()).length,
			trigger.heard().length,
		];
		for (const name of ['rolled', 'down', 'second'] as const)
			expect([name, await counts(cases[name])]).toEqual([name, [1, 1]]);
		expect(await counts(cases.flooded)).toEqual([2, 2]);
		expect(await n8n.executions(cases.strays.id)).toEqual([]);
		expect(await n8n.executions(cases.withdrawn.id)).toEqual([]);
	});

	test('once the secret is corrected, each refused event has run once, and no forgery', async () => {
		const { credential, idsRun, id } = cases.rolled;
		await n8n.updateCredential(credential, { secret: ROLLED });
		await n8n.finishedSummaries(id, 1 + 8);
		expect(idsRun()).toEqual(idsOf('rolled', 8));
		expect(cases.flooded.idsRun()).toEqual(['passes', ...idsOf('rolled', 4)]);
	});
});
