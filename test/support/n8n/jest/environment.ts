import { TestEnvironment } from 'jest-environment-node';

import { startN8n } from '../instance';
import type { N8n } from '../instance';

/** One for each of Jest's workers, so that no two files use it at once. It ends with its worker. */
let shared: Promise<N8n> | undefined;

async function startShared(): Promise<N8n> {
	// With TEST_FAST_PATH=false, every test of n8n's own URL goes through the router.
	const env = { SIGNED_WEBHOOK_FAST_PATH: process.env.TEST_FAST_PATH };
	const n8n = await startN8n({ intake: true, editor: true, env });
	n8n.main.unref();
	return n8n;
}

/** Gives a test file the n8n behind `sharedN8n()`, and starts that if it is the first to ask. */
export default class SharedN8nEnvironment extends TestEnvironment {
	override async setup(): Promise<void> {
		await super.setup();
		const { address } = await (shared ??= startShared());
		this.global.process.env.TEST_SHARED_N8N = JSON.stringify(address);
	}
}
