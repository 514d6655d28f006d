import {
	postItemTo,
	sharedN8n,
	signedWebhookTrigger,
	TRIGGER,
	waitFor,
	workflow,
	type Link,
} from '../../support/n8n';
import { allShownBy, apiCredential, automaticTrigger } from '../../support/n8n/automatic';
import { newRecorder } from '../../support/n8n/jest/fixtures';
import { noOp } from '../../support/n8n/workflows';
import { startGitea, type Gitea } from '../../support/servers/gitea';
import { serve } from '../../upstream/fakes/frame';
import { fakeGitHub } from '../../upstream/fakes/github';
import { editor } from './page';

const n8n = sharedN8n();
let started: Gitea | undefined;

afterAll(() => started?.stop());

test('with only a token, a user picks a repository and publishes, and an issue in Gitea runs the workflow once', async () => {
	const gitea = (started = await startGitea());
	const [repository, token] = [
		await gitea.newRepository(),
		await gitea.newToken('write:repository'),
	];
	const work = await newRecorder();
	const trigger = signedWebhookTrigger({ scheme: 'gitea' });
	const id = await n8n.createWorkflow(workflow([trigger, postItemTo(work.url)]));
	await editor.openWorkflow(id);
	await editor.openNode(TRIGGER);
	await editor.choose('setup', 'Automatic');
	await editor.parameters.getByText('You need no secret').waitFor();

	const credentials = editor.parameters.getByTestId('node-credentials-select');
	await editor.parameters
		.getByRole('button', { name: /^Connect to|^Set up credential/ })
		.or(credentials)
		.first()
		.click();
	await editor.field('token').fill(token);
	await editor.field('baseUrl').fill(gitea.url);
	await editor.credentialDialog.getByRole('button', { name: 'Save' }).click();
	await editor.credentialDialog.waitFor({ state: 'hidden' });
	await editor.parameters.getByTestId('rlc-input').click();
	await editor.page.getByTestId('rlc-item').filter({ hasText: repository }).click();

	await editor.page.getByTestId('node-execute-button').click();
	await editor.output.getByText('This is a made-up sample').waitFor();
	expect(gitea.hooksOf(repository)).toEqual([]);

	await n8n.publish(id);
	await editor.page.getByText(/is published. .* looks like a private address/).waitFor();
	await gitea.openIssue(repository, 'First');
	await gitea.openIssue(repository, 'Second');
	await waitFor('both issues to run', () => work.calls.length >= 2);
	const shown = (await allShownBy(n8n, id)) + (await editor.page.content());
	expect(work.calls.map(({ json }) => json.body.issue.title).sort()).toEqual(['First', 'Second']);
	const hooks = gitea.hooksOf(repository);
	expect(hooks).toMatchObject([
		{ url: n8n.webhookUrl(trigger.webhookId!), secret: expect.stringMatching(/^\w{64}$/) },
	]);
	for (const secret of [hooks[0].secret, token]) expect(shown).not.toContain(secret);
	await n8n.unpublish(id);
});

test("a switch to Automatic keeps the secret's credential, which adopting the webhook needs", async () => {
	const secret = await n8n.createCredential('signedWebhookApi', { secret: 'made-by-hand' });
	const trigger = signedWebhookTrigger({ scheme: 'github' }, { credentials: [secret] });
	const id = await n8n.createWorkflow(workflow([trigger]));
	await editor.openWorkflow(id);
	await editor.openNode(TRIGGER);
	await editor.choose('setup', 'Automatic');
	await editor.parameters.getByText('Secret of a Webhook Made by Hand').waitFor();
	const saved = await waitFor('the editor to save', async () => {
		const [node] = (await n8n.rest('GET', `/workflows/${id}`)).nodes;
		return node.parameters.setup === 'automatic' && node;
	});
	expect(saved.credentials).toMatchObject(trigger.credentials!);
});

test('the editor says what to do about a wrong token, a missing right, a refused URL and too many hooks', async () => {
	const [fake, full] = [fakeGitHub(), fakeGitHub()];
	for (let count = 0; count < full.mostHooks!; count++)
		await full.addHook(`https://other.example.com/${count}`, 'issues');
	const [served, fullServed] = [await serve(fake), await serve(full)];
	const cases = [
		["It does not accept the credential's token", served, fake.wrongCredential, {}],
		[fake.provider.advice.missing_right, served, fake.weakCredential!, {}],
		['set N8N_WEBHOOK_URL', served, fake.credential, { publicUrl: fake.refusedUrl }],
		['It allows no more webhooks', fullServed, full.credential, {}],
	] as const;
	const next = noOp();
	const branches: Link[] = [];
	for (const [index, [, server, credential, settings]] of cases.entries()) {
		const credentials = [await apiCredential(n8n, server, credential)];
		const options = { name: `Trigger ${index}`, credentials };
		branches.push([
			automaticTrigger(fake, { settings: { eventTypes: 'issues', ...settings } }, options),
			next,
		]);
	}
	const id = await n8n.createWorkflow(workflow([], { branches }));
	await editor.openWorkflow(id);
	await editor.node('Trigger 0').waitFor();
	await expect(n8n.publish(id)).rejects.toThrow('Publishing ended as failed');
	for (const [advice] of cases) await editor.page.getByText(advice).first().waitFor();
	await n8n.unpublish(id);
	await Promise.all([served.close(), fullServed.close()]);
});
