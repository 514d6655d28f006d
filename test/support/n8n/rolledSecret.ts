// A sender rolls its secret, an alert says so, and the user pastes the new one.
import type { PostgresServer, RedisServer } from '../servers';
import { A_MINUTE, NEW_SECRET, REFUSED_IDS, sendAfterRoll, watchedInbox } from './alerts';
import type { WatchedInbox } from './alerts';
import type { N8n } from './instance';
import type { Recorder } from './recorder';
import { rolchat, unifyport } from './senders';
import { waitFor } from './wait';

const SENDERS = { rolchat, unifyport };

export async function secretChanges(
	n8n: N8n,
	recorder: Recorder,
	scheme: keyof typeof SENDERS,
	server?: RedisServer | PostgresServer,
) {
	const store = server?.config.engine ?? 'embedded';
	const storeCredential =
		server && (await n8n.createCredential(server.credentialType, server.credential));
	const parameters = { scheme, keepRefused: true };
	const inbox = await watchedInbox(n8n, recorder, { store, storeCredential, parameters });
	const url = n8n.webhookProcessors[0]?.url.concat(`/webhook/${inbox.receiver.path}`);
	const statuses = await sendAfterRoll(url ?? inbox.receiver.url, SENDERS[scheme]);
	expect(statuses).toEqual(Array(40).fill(401));
	const [alert] = await inbox.waitForAlerts(1);
	expect(alert).toEqual({
		...{ condition: 'refused', status: 'firing', inbox: inbox.name, workflowName: 'Test' },
		count: expect.any(Number),
		message: expect.stringMatching(/\d+ requests refused since .*: the secret probably changed/),
	});
	expect(inbox.idsRun()).toEqual([]);
	return inbox;
}

export async function secretIsPasted(n8n: N8n, inbox: WatchedInbox) {
	await n8n.updateCredential(inbox.receiver.credential, { secret: NEW_SECRET });
	const isOver = () => inbox.idsRun().length >= 25 && inbox.alerts().length >= 2;
	await waitFor('the refused events to run, and the alert to resolve', isOver, A_MINUTE);
}

export function expectRecovered(inbox: WatchedInbox) {
	expect(inbox.idsRun().sort()).toEqual(REFUSED_IDS);
	expect(inbox.told()).toEqual(['refused firing', 'refused resolved']);
	expect(inbox.alerts()[1].message).toContain('Still kept: 5 refused requests');
}
