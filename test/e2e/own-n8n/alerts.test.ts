import * as harness from '../../support/n8n';
import type { N8n, N8nClient, Recorder } from '../../support/n8n';
import { A_MINUTE, ALERT, NEW_SECRET } from '../../support/n8n/alerts';
import { watchedInbox, webhookAlertTrigger } from '../../support/n8n/alerts';
import type { WatchedInbox, WatchedOptions } from '../../support/n8n/alerts';
import { expectRecovered, secretChanges, secretIsPasted } from '../../support/n8n/rolledSecret';
import { tgwitness } from '../../support/n8n/senders';
import { startPostgres, startRedis } from '../../support/servers';
import type { PostgresServer, RedisServer } from '../../support/servers';

const { SECRET, waitFor } = harness;

let n8n: N8n;
let recorder: Recorder;
let servers: { redis: RedisServer; postgres: PostgresServer };

beforeAll(async () => {
	servers = { redis: await startRedis(), postgres: await startPostgres() };
	recorder = await harness.startRecorder();
}, 300_000);
afterAll(() => Promise.all([recorder, servers.redis, servers.postgres].map((each) => each.stop())));

const watched = (options: WatchedOptions) => watchedInbox(n8n, recorder, options);
const signed = (id: string, ageSeconds = 0) => tgwitness(SECRET, { id, ageSeconds });
const credentialFor = (server: RedisServer | PostgresServer) =>
	n8n.createCredential(server.credentialType, server.credential);

// Most of this is waiting, so the troubles run side by side: all begin, n8n is killed, and all end.
describe('across a restart', () => {
	const failing = new Set<string>();
	const cases = {} as Record<
		'failed' | 'paused' | 'silent' | 'down' | 'stale' | 'strays' | 'unheard',
		WatchedInbox
	>;
	let rolled: WatchedInbox[];
	let fragile: RedisServer;
	let intruder: { member: N8nClient; id: string };

	beforeAll(async () => {
		fragile = await startRedis();
		n8n = await harness.startN8n({ intake: true });
		recorder.statusFor = ({ url }) => (failing.has(url) ? 500 : 200);
	}, 600_000);
	afterAll(() => Promise.all([n8n?.stop(), fragile.stop()]));

	const BEGIN: Record<keyof typeof cases, () => Promise<WatchedInbox>> = {
		async failed() {
			const inbox = await watched({});
			failing.add(`/${inbox.name}/events`);
			await inbox.receiver.send(signed('breaks'));
			await inbox.waitForAlerts(1);
			return inbox;
		},
		async paused() {
			const inbox = await watched({ alert: { options: { backlogMinutes: 0.01 } } });
			await inbox.manage({ operation: 'pause' });
			await inbox.receiver.send(signed('waits'));
			await inbox.waitForAlerts(2);
			return inbox;
		},
		async silent() {
			const alert = { conditions: ['silence'], options: { silenceHours: 0.005 } };
			const inbox = await watched({ alert });
			await inbox.waitForAlerts(1);
			return inbox;
		},
		async down() {
			const storeCredential = await credentialFor(fragile);
			const inbox = await watched({ store: 'redis', storeCredential });
			await fragile.kill();
			await inbox.waitForAlerts(1);
			return inbox;
		},
		async stale() {
			const inbox = await watched({ parameters: { keepRefused: true } });
			expect(await inbox.receiver.answerTo(signed('late', 600))).toBe('401 stale_timestamp');
			return inbox;
		},
		async strays() {
			const alert = { inbox: { __rl: true, mode: 'list', value: '' } };
			const inbox = await watchedInbox(await harness.inviteMember(n8n), recorder, { alert });
			for (const id of ['a', 'b', 'c', 'd']) {
				await inbox.receiver.send(signed(id));
				await inbox.receiver.send({ body: 'scan' });
			}
			for (const id of ['e', 'f']) await inbox.receiver.send(tgwitness('a guess', { id }));
			for (let count = 0; count < 3; count++) await inbox.receiver.send({ body: 'scan' });
			return inbox;
		},
		async unheard() {
			const inbox = await watched({});
			failing.add(`/${inbox.name}/alerts`);
			await inbox.manage({ operation: 'pause' });
			await inbox.waitForAlerts(1);
			await n8n.finishedSummaries(inbox.alertId, 1);
			failing.delete(`/${inbox.name}/alerts`);
			await inbox.waitForAlerts(2);
			return inbox;
		},
	};

	test('each condition fires within a minute', async () => {
		const begun = Object.entries(BEGIN).map(async ([name, begin]) => ({ [name]: await begin() }));
		const rolls = [
			secretChanges(n8n, recorder, 'rolchat'),
			secretChanges(n8n, recorder, 'rolchat', servers.redis),
			secretChanges(n8n, recorder, 'unifyport', servers.postgres),
		];
		const [inboxes, others] = await Promise.all([Promise.all(rolls), Promise.all(begun)]);
		rolled = inboxes;
		Object.assign(cases, ...others);
		expect(cases.failed.alerts()).toMatchObject([{ condition: 'failed', count: 1 }]);
		expect(cases.paused.told()).toEqual(['paused firing', 'backlog firing']);
		expect(cases.silent.told()).toEqual(['silence firing']);
		expect(cases.down.alerts()).toMatchObject([{ condition: 'storeDown', inbox: null }]);
	});

	test('an alert whose run failed is given again', () => {
		expect(cases.unheard.told()).toEqual(['paused firing', 'paused firing']);
		expect(n8n.log()).toMatch(/could not pass on an alert, and will try again: Work: /);
	});

	test('Execute step gives what holds, or else a sample', async () => {
		const items = async ({ user, alertId }: WatchedInbox) => {
			const [{ id, credentials, parameters }] = (await user.rest('GET', `/workflows/${alertId}`))
				.nodes;
			const trigger = { ...webhookAlertTrigger(parameters, { id }), credentials };
			const copy = await user.createWorkflow(harness.workflow([trigger]));
			return (await user.runManually(copy, ALERT)).items(ALERT).map(({ json }) => json);
		};
		expect(await items(cases.failed)).toEqual(
			cases.failed
				.alerts()
				.map((alert) => ({ ...alert, message: expect.stringContaining('1 event failed') })),
		);
		expect(await items(cases.strays)).toMatchObject([
			{ message: 'This is a test: nothing needs attention. The alert watches 1 inbox.' },
		]);
	});

	test("publishing refuses another project's inbox, with another credential or none", async () => {
		const inbox = { __rl: true, mode: 'name', value: cases.failed.name };
		const credentials = [cases.strays.receiver.credential];
		const publish = (...args: Parameters<typeof webhookAlertTrigger>) =>
			cases.strays.user.deploy(harness.workflow([webhookAlertTrigger(...args)]));
		await Promise.all([
			expect(publish({ inbox }, { credentials })).rejects.toThrow(/No inbox named/),
			expect(publish({ inbox })).rejects.toThrow(/No inbox named/),
		]);
	});

	test('all is well again after a restart and a republish, once each cause is corrected', async () => {
		const member = await harness.inviteMember(n8n);
		const trigger = webhookAlertTrigger({}, { credentials: [cases.failed.receiver.credential] });
		const post = harness.postItemTo(`${recorder.url}/intruder`);
		intruder = { member, id: await member.deploy(harness.workflow([trigger, post])) };
		// It may not look, and n8n refuses the run that would say so.
		await member.finishedExecutions(intruder.id, 1);

		await n8n.main.restart();
		const looksAt = (inbox: WatchedInbox) =>
			n8n.log().split(`(${inbox.alertId}) cannot look`).length;
		const before = looksAt(cases.down);
		await rolled[0].republishAlert({ options: { refusedInARow: 2 } });
		await waitFor('the alerts to look again', () => looksAt(cases.down) > before);

		await Promise.all([
			...rolled.map((inbox) => secretIsPasted(n8n, inbox)),
			(async () => {
				failing.clear();
				await cases.failed.manage({ operation: 'replay', target: 'allFailed' });
				await cases.failed.waitForAlerts(2);
			})(),
			cases.paused.manage({ operation: 'resume' }).then(() => cases.paused.waitForAlerts(4)),
			Promise.resolve(fragile.start()).then(() => cases.down.waitForAlerts(2)),
			(async () => {
				const { receiver, alerts, alertId } = cases.silent;
				const hasEnded = async () => (await receiver.send(signed('again'))) && alerts().length > 1;
				await waitFor('the silence to end', hasEnded, { ...A_MINUTE, intervalMs: 2000 });
				await n8n.unpublish(alertId);
			})(),
		]);
	});

	test('a stale request runs only after a raised tolerance and a recheck', async () => {
		const { receiver, manage, idsRun, name } = cases.stale;
		await manage({ operation: 'recheck' });
		const { nodes, connections } = await n8n.rest('GET', `/workflows/${receiver.workflowId}`);
		nodes[0].parameters.settings = { inboxName: name, toleranceSeconds: 900 };
		await n8n.updateWorkflow(receiver.workflowId, { name, nodes, connections, settings: {} });
		await n8n.publish(receiver.workflowId);
		// Kept requests are taken in order, so this one's run shows that the stale one was passed over.
		await receiver.send(tgwitness(NEW_SECRET, { id: 'rolled' }));
		await n8n.updateCredential(receiver.credential, { secret: NEW_SECRET, previousSecret: SECRET });
		await waitFor('the later request to run', () => idsRun().includes('rolled'));
		expect(idsRun()).toEqual(['rolled']);

		await manage({ operation: 'recheck' });
		await waitFor('the stale request to run', () => idsRun().includes('late'));
	});

	test("neither strays nor other projects' inboxes fired an alert, but a third mismatch does", async () => {
		expect(cases.strays.alerts()).toEqual([]);
		await cases.strays.receiver.send(tgwitness('a guess', { id: 'g' }));
		expect(await cases.strays.waitForAlerts(1)).toMatchObject([
			{ inbox: cases.strays.name, count: 3 },
		]);
	});

	test('each of the 25 refused events ran once, and no forgery, on each store', () => {
		rolled.forEach(expectRecovered);
	});

	test('each condition fired once and resolved once', () => {
		expect(cases.failed.told()).toEqual(['failed firing', 'failed resolved']);
		expect(cases.paused.told().slice(2).sort()).toEqual(['backlog resolved', 'paused resolved']);
		expect(cases.silent.told()).toEqual(['silence firing', 'silence resolved']);
		expect(cases.down.told()).toEqual(['storeDown firing', 'storeDown resolved']);
		expect(cases.unheard.told()).toEqual(['paused firing', 'paused firing']);
	});

	test("a user who names someone else's credential by its ID is told nothing", async () => {
		const { member, id } = intruder;
		const executions = await member.finishedExecutions(id, 1);
		expect(executions.map(({ status }) => status)).not.toContain('success');
		const visible = JSON.stringify([executions, await member.rest('GET', `/workflows/${id}`)]);
		expect(visible).not.toContain(cases.failed.name);
		expect(visible).not.toMatch(/event failed|"condition":"failed"/);
		expect(recorder.calls.filter(({ url }) => url === '/intruder')).toEqual([]);
	});
});
