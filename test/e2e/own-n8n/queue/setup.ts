import { setTimeout as sleep } from 'node:timers/promises';

import { SPREAD_MS } from '../../../../lib/upstream/secrets';
import { postItemTo, uniquePath, waitFor, workflow } from '../../../support/n8n';
import {
	allShownBy,
	apiCredential,
	automaticTrigger,
	deliver,
} from '../../../support/n8n/automatic';
import { newRecorder } from '../../../support/n8n/jest/fixtures';
import { serve } from '../../../upstream/fakes/frame';
import { fakeGitHub } from '../../../upstream/fakes/github';
import { n8n, servers } from './stack';

/** The records of hooks, as someone with the store's password would read them. */
const storedOn = {
	async redis() {
		const { command, config } = servers.redis;
		return await command('ZRANGE', `${config.prefix}:hooks`, '0', '-1');
	},
	postgres: () => servers.postgres.query(`SELECT * FROM ${servers.postgres.config.prefix}_hooks`),
};

test.each(['redis', 'postgres'] as const)(
	'webhook processors verify with the secret that the main process has sealed in %s',
	async (store) => {
		const fake = fakeGitHub();
		const [served, work] = [await serve(fake), await newRecorder()];
		const { credentialType, credential } = servers[store];
		const credentials = [
			await apiCredential(n8n, served, fake.credential),
			await n8n.createCredential(credentialType, credential),
		];
		// The trigger sends requests to its own URL, which must be on this machine.
		const path = uniquePath();
		const publicUrl = `${n8n.webhookProcessors[0].url}/webhook/${path}`;
		const settings = { eventTypes: 'issues', publicUrl };
		const trigger = automaticTrigger(fake, { store, path, settings }, { credentials });
		// It takes this hook over only once it knows the processor for a part of its own n8n.
		const former = await fake.addHook(publicUrl, 'issues');
		const id = await n8n.deploy(workflow([trigger, postItemTo(work.url)]));
		await waitFor('a new secret', () => fake.account.hooks[0].secret !== former.secret);
		await sleep(SPREAD_MS);
		// The second to each takes the fast path.
		for (const { url } of [...n8n.webhookProcessors, ...n8n.webhookProcessors])
			expect(await deliver(fake.account.emit('issues'), url)).toEqual([202]);
		await work.waitForCalls(4);

		const stored = (await storedOn[store]()) as unknown[];
		expect(stored).toHaveLength(1);
		const logs = [...n8n.workers, ...n8n.webhookProcessors].map((each) => each.log());
		const shown = JSON.stringify([stored, logs, await allShownBy(n8n, id)]);
		for (const secret of [fake.account.hooks[0].secret, fake.credential.data.accessToken])
			expect(shown).not.toContain(secret);
		expect(new Set(work.eventIds()).size).toBe(4);
		await n8n.unpublish(id);
		await served.close();
	},
);
