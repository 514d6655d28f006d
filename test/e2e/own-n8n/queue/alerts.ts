import { newRecorder } from '../../../support/n8n/jest/fixtures';
import { expectRecovered, secretChanges, secretIsPasted } from '../../../support/n8n/rolledSecret';
import { n8n, servers, unpublishAll } from './stack';

describe('alerts', () => {
	afterAll(unpublishAll);

	test('requests that a webhook processor refused run once the secret is pasted', async () => {
		const inbox = await secretChanges(n8n, await newRecorder(), 'rolchat', servers.postgres);
		await secretIsPasted(n8n, inbox);
		await n8n.finishedSummaries(inbox.receiver.workflowId, 25);
		expectRecovered(inbox);
	});
});
