import { waitFor } from '../../../support/n8n';
import { Scene } from '../../../support/n8n/scene';
import { keyForId } from '../../../../lib/event/identity';
import { createStore } from '../../../../lib/store/open';
import { n8n, servers } from './stack';

test("a webhook processor and a worker follow a published workflow's new name and settings", async () => {
	const settings = { inboxName: '={{ $workflow.id }} {{ $workflow.name }}' };
	await using scene = await Scene.publish(n8n, { server: servers.postgres, settings });
	const url = `${n8n.webhookProcessors[0].url}/webhook/${scene.path}`;
	const changes = { name: 'Renamed', settings: { saveDataSuccessExecution: 'none' } };
	await n8n.rest('PATCH', `/workflows/${scene.workflowId}`, changes);
	// n8n applies the settings by publishing the same version again.
	await n8n.publish(scene.workflowId);

	expect(await scene.answerTo('event', url)).toBe('202 accepted');
	const store = createStore(servers.postgres.config);
	const done = await waitFor('the event to be done', async () => {
		const event = await store.get(`${scene.workflowId} Test`, keyForId('event'));
		return event?.state === 'done' && event;
	}).finally(() => store.close());
	expect(done.payload).toBeNull();
	expect(scene.logged()).not.toMatch(/cannot read its workflow's settings/);
});
