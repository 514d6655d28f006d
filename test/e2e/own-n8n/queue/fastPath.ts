import * as harness from '../../../support/n8n';
import type { N8nProcess, Recorder } from '../../../support/n8n';
import { PlainSender } from '../../../support/n8n/plainSender';
import { Scene } from '../../../support/n8n/scene';
import { respond, slackForm, slackMention } from '../../../support/n8n/slackApp';
import { n8n, servers, unpublishAll } from './stack';

const { answerOf, Receiver, SECRET, send, tgwitness, waitFor } = harness;

const TAKES_EFFECT_MS = 5000;

describe('the fast path', () => {
	afterAll(unpublishAll);

	let work: Recorder;
	let receiver: harness.Receiver;

	beforeAll(async () => {
		work = await harness.startRecorder();
		receiver = await Receiver.create(n8n, {
			parameters: { store: 'postgres' },
			storeCredential: await n8n.createCredential(
				servers.postgres.credentialType,
				servers.postgres.credential,
			),
			nodes: [harness.postItemTo(work.url)],
		});
	});

	afterAll(() => work?.stop());

	/** Only the router says that a reply could be compressed. */
	async function post({ url }: N8nProcess, id: string, secret = SECRET): Promise<string> {
		const reply = await send(`${url}/webhook/${receiver.path}`, tgwitness(secret, { id }));
		return `${answerOf(reply)}${reply.headers.vary ? ' from the router' : ''}`;
	}

	/**
	 * Keeps both processors busy with repeats through a change. Gives how long after it the last request
	 * was sent that was still taken, so that a slow machine cannot lengthen the figure.
	 */
	async function msUntilRefused(secret: string, change: () => Promise<void>, refusal: string) {
		const until = (processor: N8nProcess, expected: string) =>
			waitFor(expected, async () => (await post(processor, 'repeat', secret)) === expected);
		await Promise.all(n8n.webhookProcessors.map((each) => until(each, '200 duplicate')));
		let lastTakenAt = 0;
		const refused = n8n.webhookProcessors.map((processor) =>
			waitFor(refusal, async () => {
				const sentAt = performance.now();
				const answer = await post(processor, 'repeat', secret);
				if (answer.startsWith('200')) lastTakenAt = Math.max(lastTakenAt, sentAt);
				return answer.startsWith(refusal);
			}),
		);
		await change();
		const changedAt = performance.now();
		await Promise.all(refused);
		return lastTakenAt - changedAt;
	}

	test('both webhook processors take the fast path, and its events run once', async () => {
		const ids: string[] = [];
		for (const processor of n8n.webhookProcessors) {
			expect(await post(processor, 'unsigned', 'a guess')).toMatch(/^401 .* from the router/);
			await waitFor('an event to skip the router', async () => {
				ids.push(`evt-${ids.length}`);
				return (await post(processor, ids.at(-1)!)) === '202 accepted';
			});
			expect(processor.log()).toContain('the fast path is on');
		}
		await work.waitForCalls(ids.length);
		expect(work.eventIds().sort()).toEqual(ids.sort());
		expect(n8n.workers[0].log()).not.toContain('fast path');
	});

	test('accounts take the fast path, and Direct Types the router and a worker', async () => {
		const [{ url }] = n8n.webhookProcessors;
		const publish = async (settings: object, nodes = []) => {
			const { path } = await Receiver.create(n8n, {
				parameters: {
					scheme: 'slack',
					store: 'postgres',
					settings: { accountPath: 'query.app', ...settings },
				},
				secrets: { accounts: 'a=a-secret\nb=b-secret' },
				storeCredential: await n8n.createCredential(
					servers.postgres.credentialType,
					servers.postgres.credential,
				),
				nodes,
			});
			return (app: string, request: harness.HttpRequest) =>
				send(`${url}/webhook/${path}?app=${app}`, request);
		};
		const toPlain = await publish({});
		await waitFor('an account to skip the router', async () => {
			const { status, headers } = await toPlain('a', slackMention('Ev1', 'a-secret'));
			return status === 200 && !headers.vary;
		});
		expect((await toPlain('b', slackMention('Ev1', 'a-secret'))).status).toBe(401);

		const answer = respond({ responseBody: '={{ { text: $json.event.account } }}' });
		const toApp = await publish({ directTypes: '/*' }, [answer]);
		for (const app of ['a', 'b', 'a']) {
			const event = await toApp(app, slackMention('Ev1', `${app}-secret`));
			const command = await toApp(app, slackForm({ command: '/who' }, `${app}-secret`));
			expect([event.status, command.json]).toEqual([200, { text: app }]);
		}
	});

	test('a changed secret takes effect on them within 5 s', async () => {
		const change = () => n8n.updateCredential(receiver.credential, { secret: 'the next secret' });
		expect(await msUntilRefused(SECRET, change, '401')).toBeLessThan(TAKES_EFFECT_MS);
	});

	test('so does unpublishing, with a 503', async () => {
		const change = () => n8n.unpublish(receiver.workflowId);
		const ms = await msUntilRefused('the next secret', change, '503 not_served');
		expect(ms).toBeLessThan(TAKES_EFFECT_MS);
	});

	test('their senders see no 404 through republishes', async () => {
		await using scene = await Scene.publish(n8n, { server: servers.redis });
		const senders = n8n.webhookProcessors.map(
			({ url }, index) => new PlainSender(`sender${index}`, `${url}/webhook/${scene.path}`),
		);
		try {
			for (let round = 1; round <= 3; round++) {
				await Promise.all(senders.map((sender) => sender.acknowledges(2)));
				await scene.republish({ settings: { toleranceSeconds: 300 + round } });
			}
			await Promise.all(senders.map((sender) => sender.acknowledges(2)));
		} finally {
			await Promise.all(senders.map((sender) => sender.stop()));
		}
		for (const { answers } of senders) expect([...answers]).not.toContain('404');
		const acknowledged = senders.flatMap((sender) => sender.acknowledged).sort();
		await scene.work.waitForCalls(acknowledged.length);
		expect(scene.idsWorkedOn()).toEqual(acknowledged);
	});
});
