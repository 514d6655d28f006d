import { N8nClient } from './client';

/** An n8n with its intake port open. Other files use it before and after this one: do not kill it. */
export function sharedN8n(): N8nClient {
	if (!process.env.TEST_SHARED_N8N) {
		throw new Error('Only `npm run test:e2e` has a shared n8n, and not for test/e2e/own-n8n/.');
	}
	return new N8nClient(JSON.parse(process.env.TEST_SHARED_N8N));
}
