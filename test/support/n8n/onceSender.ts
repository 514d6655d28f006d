// A sender like GitHub, which never tries again.
import { createHmac, randomUUID } from 'node:crypto';

import { send } from './http';
import type { N8nProcess } from './process';
import { answerOf, SECRET } from './receiver';
import type { Recorder } from './recorder';
import { waitFor } from './wait';

/** GitHub gives up after this. */
const PATIENCE_MS = 10_000;

export function push(id: string) {
	const body = JSON.stringify({ id });
	const signature = createHmac('sha256', SECRET).update(body).digest('hex');
	const headers = {
		'content-type': 'application/json',
		'x-github-event': 'push',
		'x-github-delivery': id,
		'x-hub-signature-256': `sha256=${signature}`,
	};
	return { headers, body, timeoutMs: PATIENCE_MS };
}

export interface Delivery {
	id: string;
	/** The reply, or the code of the error. */
	answer: string;
	/** The n8n process that it was sent to. */
	pid?: number;
}

/** Sends two events a second, each once, from before the fault until two are accepted after it. */
export async function sendThrough(to: N8nProcess, path: string, fault: () => Promise<unknown>) {
	const deliveries: Delivery[] = [];
	const sending: Promise<unknown>[] = [];
	const timer = setInterval(() => {
		const [id, pid] = [randomUUID(), to.pid];
		const answered = send(`${to.url}/webhook/${path}`, push(id)).then(answerOf, (error) =>
			String(error.code),
		);
		sending.push(answered.then((answer) => deliveries.push({ id, answer, pid })));
	}, 500);
	const twoMore = async () => {
		const from = deliveries.length;
		const accepted = () => deliveries.slice(from).filter(({ answer }) => answer.startsWith('2'));
		await waitFor('two events to be accepted', () => accepted().length >= 2);
	};
	try {
		await twoMore();
		await fault();
		await twoMore();
	} finally {
		clearInterval(timer);
		await Promise.all(sending);
	}
	return deliveries;
}

export const answersOf = (deliveries: Delivery[]) =>
	[...new Set(deliveries.map(({ answer }) => answer))].sort();

/** Waits for every event that reached the port, unless a process that has ended left it unacknowledged, and gives those that ran more than once. */
export async function repeatsAfterAllRan(to: N8nProcess, work: Recorder, deliveries: Delivery[]) {
	const mustRun = deliveries.filter(
		({ answer, pid }) => answer.startsWith('2') || (/^5|ABORT_ERR/.test(answer) && pid === to.pid),
	);
	const notRun = () => mustRun.filter(({ id }) => !work.eventIds().includes(id));
	await waitFor('the runs', () => notRun().length === 0, { timeoutMs: 150_000 }).catch(() => {});
	expect(notRun()).toEqual([]);
	const ids = work.eventIds();
	return deliveries.filter(({ id }) => ids.indexOf(id) !== ids.lastIndexOf(id)).map(({ id }) => id);
}
