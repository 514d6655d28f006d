import { SECRET, sharedN8n, uniquePath, waitFor } from '../support/n8n';
import { inboxNode } from '../support/n8n/inboxNode';
import { newReceiver } from '../support/n8n/jest/fixtures';

const n8n = sharedN8n();

test("GitLab's events that were refused for a rolled token run once it is corrected, and a guess does not", async () => {
	const inboxName = uniquePath();
	const receiver = await newReceiver({
		parameters: { scheme: 'gitlab', settings: { inboxName } },
		secrets: { secret: 'the token before it was rolled' },
	});
	const push = (id: string, token = SECRET) =>
		receiver.answerTo({ body: '{}', headers: { 'x-gitlab-token': token, 'idempotency-key': id } });
	const answers = [await push('a'), await push('forged', 'a guess'), await push('b')];
	expect(answers).toEqual(Array(3).fill('401 signature_mismatch'));

	await n8n.updateCredential(receiver.credential, { secret: SECRET });
	await waitFor(
		'the kept requests to run',
		async () => (await n8n.executions(receiver.workflowId)).length >= 2,
		{ timeoutMs: 90_000, intervalMs: 1000 },
	);
	expect((await receiver.items(2)).map(({ json }) => json.event.id).sort()).toEqual(['a', 'b']);
	expect(await push('a')).toBe('200 duplicate');
	const ask = inboxNode(n8n, 'embedded', receiver.credential, inboxName);
	const requests = JSON.stringify(await ask({ operation: 'getRequests' }));
	expect(requests).toContain('signature_mismatch');
	expect(requests).not.toMatch(/a guess|tokenDigest/);
}, 150_000);
