import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import { StoreFull } from '../../lib/store/contract';
import { from, SECRET, testEndpoint } from '../support/endpoint';
import { temporaryStore } from '../support/stores';

const store = temporaryStore();
afterAll(() => store.close());

test('a batch of thousands has more time at the store than one event', async () => {
	const openStore = () => sleep(2100, store);
	const post = (length: number) => {
		const events = Array.from({ length }, (_, id) => ({
			webhookEventId: `${id}`,
			type: 'message',
		}));
		const body = JSON.stringify({ events });
		const signature = createHmac('sha256', SECRET).update(body).digest('base64');
		const headers = { 'x-line-signature': signature, 'content-type': 'application/json' };
		return testEndpoint(store, 'line', { openStore }).outcome({ headers, body });
	};
	expect(await Promise.all([post(1), post(5000)])).toEqual([
		'503 store_unavailable',
		expect.stringMatching(/^20[02]/),
	]);
}, 30_000);

test.each([
	['not_configured', 'secret', { credential: { secret: '' } }],
	['not_configured', 'bug', { openStore: () => Promise.reject(new TypeError('ours')) }],
	[
		'store_unavailable',
		'store_full',
		{ openStore: () => Promise.reject(new StoreFull('Full', '')) },
	],
])('the sender learns only %s, and the trigger the cause: %s', async (reason, code, options) => {
	const { post, outcomes } = testEndpoint(store, 'github', options);
	expect((await post(from.github('{}'))).reply.body).toBe(JSON.stringify({ reason }));
	expect(outcomes.filter(({ kind }) => kind === 'refused')).toMatchObject([{ reason, code }]);
});

test('an early refusal is a stray only where the request has no signature', async () => {
	const { post, outcomes } = testEndpoint(store, 'github', {
		settings: { allowedIps: '192.0.2.1' },
	});
	await post({ body: '{}' });
	await post(from.github('{}'));
	expect(outcomes.map((each) => 'isStray' in each)).toEqual([true, false]);
});
