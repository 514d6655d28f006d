import { useEngine } from '../store/support/engines';
import { testEndpoint } from '../support/endpoint';

const subject = useEngine('embedded');

test.each([
	['a scanner', { 'user-agent': 'zgrab', authorization: 'Basic eDp5' }, false],
	['a scanner behind a proxy', { 'x-request-id': '1', 'content-type': 'application/json' }, false],
	['a crawler that signs', { signature: 'sig1=:eA==:', 'signature-agent': 'x' }, false],
	['GitHub with no secret', { 'x-github-delivery': '1', 'x-github-event': 'push' }, true],
	['Stripe', { 'stripe-signature': 't=1,v1=00' }, true],
	['Shopify', { 'x-shopify-hmac-sha256': 'eA==' }, true],
	['Telegram', { 'x-telegram-bot-api-secret-token': 'x' }, true],
])('whether the stray of %s looks like a real sender', async (_, headers, isLike) => {
	const { outcome, outcomes } = testEndpoint(subject().store, 'github');
	expect(await outcome({ headers, body: '{}' })).toBe('401 missing_header');
	expect(outcomes.map(({ code }: any) => code)).toEqual([isLike ? 'like_a_sender' : undefined]);
});
