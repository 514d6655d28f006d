import { PROBE_HEADER } from '../../../lib/http/probe';
import type { Arrival } from '../../../lib/receive/arrival';
import { receive } from '../../../lib/receive/receive';
import type { Verdict } from '../../../lib/receive/verdict';
import { answerProbe } from '../../../lib/upstream/probe';
import type { TriggerEndpoint } from './build';

/** For each way in. */
export function receiveAt(endpoint: TriggerEndpoint, arrival: Arrival): Promise<Verdict> {
	const { setup, sealingKey, inbox, openStore } = endpoint;
	const question = arrival.headers[PROBE_HEADER];
	if (question !== undefined && sealingKey) {
		const answer = answerProbe({ sealingKey, owner: inbox.owner, openStore }, question);
		return answer.then((reply) => (reply ? { reply } : receive(endpoint, arrival)));
	}
	if (!setup) return receive(endpoint, arrival);
	// Automatic set-up may be waiting for a request.
	return setup.noteArrival(arrival.headers).then(() => receive(endpoint, arrival));
}
