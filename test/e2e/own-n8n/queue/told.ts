import { newRecorder } from '../../../support/n8n/jest/fixtures';
import { idsOf } from '../../../support/n8n/scene';
import { plainTrigger } from '../../../support/n8n/told';
import { n8n, servers, unpublishAll } from './stack';

describe('with no alert trigger', () => {
	afterAll(unpublishAll);

	test("a webhook processor's refusals fail one execution on a worker, which runs the Error Workflow", async () => {
		const { credentialType, credential } = servers.postgres;
		const credentials = [await n8n.createCredential(credentialType, credential)];
		const trigger = await plainTrigger(
			n8n,
			await newRecorder(),
			{ store: 'postgres' },
			{ credentials },
		);
		await n8n.publish(trigger.id);
		await trigger.chooseErrorWorkflow();
		const url = `${n8n.webhookProcessors[0]!.url}/webhook/${trigger.path}`;
		expect(await trigger.send('a rolled secret', idsOf('rolled', 3), url)).toEqual([401]);
		await trigger.untilHeard(1);
		expect(await trigger.failures()).toEqual([
			expect.stringMatching(/the secret probably changed/),
		]);
	});
});
