// The cache takes its clock as it loads.
jest.useFakeTimers();
jest.advanceTimersByTime(1);
const { cachedSecrets } = jest.requireActual('../../../nodes/shared/credentials');

function sourceFor(workflowId: string, getCredentials: () => Promise<object>) {
	const source = cachedSecrets({
		getCredentials,
		getWorkflow: () => ({ id: workflowId }),
		getNode: () => ({ id: 'node', credentials: { signedWebhookApi: { id: 'credential' } } }),
	});
	return async (maxAgeMs?: number) => (await source(maxAgeMs)).current.secret;
}

test('shares one read until it is older than the caller allows, and never across workflows', async () => {
	let reads = 0;
	const read = async () => ({ secret: String(++reads) });
	const secret = sourceFor('a', read);
	expect(await Promise.all([secret(), secret()])).toEqual(['1', '1']);
	jest.advanceTimersByTime(1001);
	expect([await secret(), await secret(1000), await secret()]).toEqual(['1', '2', '2']);
	jest.advanceTimersByTime(5001);
	expect([await secret(), await sourceFor('b', read)()]).toEqual(['3', '4']);
});

test('keeps a failure for only a second', async () => {
	const read = jest.fn().mockRejectedValueOnce(new Error()).mockResolvedValue({ secret: 'back' });
	const secret = sourceFor('c', read);
	await expect(secret()).rejects.toThrow('n8n did not give the credential');
	await expect(secret(1000)).rejects.toThrow('n8n did not give the credential');
	jest.advanceTimersByTime(1002);
	expect(await secret()).toBe('back');
});
