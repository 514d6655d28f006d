import * as harness from '../../../support/n8n';
import type { Recorder } from '../../../support/n8n';
import { inboxNode } from '../../../support/n8n/inboxNode';
import { n8n, servers, unpublishAll } from './stack';

const { postItemTo, Receiver, SECRET, tgwitness, waitFor } = harness;

describe("with the editor's executions on a worker", () => {
	afterAll(unpublishAll);

	const recorders: Recorder[] = [];
	afterAll(() => Promise.all(recorders.map((each) => each.stop())));

	test.concurrent.each(['redis', 'postgres'] as const)(
		'on %s, a worker pauses, rechecks, resumes and replays for the trigger in the main process',
		async (store) => {
			expect(n8n.main.env.OFFLOAD_MANUAL_EXECUTIONS_TO_WORKERS).toBe('true');
			const recorder = await harness.startRecorder();
			recorders.push(recorder);
			const { credentialType, credential } = servers[store];
			const storeCredential = await n8n.createCredential(credentialType, credential);
			const parameters = {
				store,
				keepContentDays: 1,
				keepRefused: true,
				settings: { inboxName: 'shop' },
			};
			const nodes = [postItemTo(recorder.url)];
			const receiver = await Receiver.create(n8n, { parameters, storeCredential, nodes });
			const ask = inboxNode(n8n, store, storeCredential, 'shop');
			const counted = (field: string, wanted: number) =>
				waitFor(
					`${wanted} ${field}`,
					async () => (await ask({ operation: 'count' }))[0][field] === wanted,
					{ intervalMs: 500 },
				);

			await ask({ operation: 'pause' });
			await receiver.send(tgwitness(SECRET, { id: 'late', ageSeconds: 900 }));
			await receiver.send(tgwitness('a guess', { id: 'forged' }));
			await counted('refused', 2);
			const recheck = { operation: 'recheck' };
			expect(await ask(recheck)).toMatchObject([{ status: 'finished', taken: 0, stillKept: 2 }]);

			const saved = await n8n.rest('GET', `/workflows/${receiver.workflowId}`);
			saved.nodes[0].parameters.settings.toleranceSeconds = 3600;
			await n8n.rest('PATCH', `/workflows/${receiver.workflowId}`, { nodes: saved.nodes });
			await n8n.publish(receiver.workflowId);
			expect(await ask(recheck)).toMatchObject([
				{ status: 'finished', taken: 1, stillKept: 1, note: expect.stringMatching(/paused/) },
			]);
			expect(await ask({ operation: 'count' })).toMatchObject([{ pending: 1, paused: true }]);
			expect(recorder.calls).toEqual([]);

			await ask({ operation: 'resume' });
			await counted('done', 1);
			expect(await ask({ operation: 'replay', event: 'late' })).toMatchObject([{ replayed: 1 }]);
			await recorder.waitForCalls(2);
			expect(recorder.eventIds()).toEqual(['late', 'late']);
		},
	);
});
