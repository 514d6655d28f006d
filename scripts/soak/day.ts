// What senders and a person do in one day of the soak. Any reply but the expected one ends it.
import { randomUUID } from 'node:crypto';
import { Agent } from 'node:http';

import { recordsOf } from '../../lib/store/pages';
import { SECRET } from '../../test/support/endpoint';
import { inParallel } from '../../test/support/inParallel';
import { send, tgwitness, waitFor, type SignedRequest } from '../../test/support/n8n';
import { deliver } from '../../test/support/n8n/automatic';
import { SUBSCRIBERS, type Site } from './site';

const A_DAY = {
	merged: 1000,
	repeated: 200,
	ignored: 100,
	forged: 200,
	large: 2,
	failing: 2,
	direct: 2,
	payments: 6,
	missedPayments: 2,
};
export const REQUESTS_A_DAY =
	Object.values(A_DAY).reduce((sum, count) => sum + count) - A_DAY.missedPayments;

const CONSOLE_PAGES = ['', 'inbox=embedded/bulk', 'view=search&search=absent'];

function signed(type: string, { secret = SECRET, bytes = 1024 } = {}): SignedRequest {
	const id = randomUUID();
	const body = JSON.stringify({ event_id: id, type, text: ''.padEnd(bytes, id) });
	return tgwitness(secret, { id, body });
}

async function sendAll(url: string, requests: SignedRequest[], status: number): Promise<void> {
	const agent = new Agent({ keepAlive: true });
	await inParallel(requests.length, 10, async (index) => {
		// One in ten opens a connection of its own.
		const reply = await send(url, { ...requests[index], ...(index % 10 > 0 && { agent }) });
		if (reply.status !== status) throw new Error(`${url} gave ${reply.status}: ${reply.text}`);
	});
	agent.destroy();
}

async function sendSigned({ n8n }: Site): Promise<void> {
	const many = (length: number, ...what: Parameters<typeof signed>) =>
		Array.from({ length }, () => signed(...what));
	const bulk = n8n.webhookUrl('bulk');
	const merged = many(A_DAY.merged, 'wanted');
	await sendAll(bulk, merged, 202);
	await Promise.all([
		sendAll(bulk, merged.slice(0, A_DAY.repeated), 200),
		sendAll(bulk, many(A_DAY.ignored, 'unwanted'), 200),
		sendAll(bulk, many(A_DAY.forged, 'wanted', { secret: 'a guess' }), 401),
		sendAll(bulk, many(A_DAY.large, 'wanted', { bytes: 500_000 }), 202),
		sendAll(n8n.webhookUrl('failing'), many(A_DAY.failing, 'wanted'), 202),
		sendAll(n8n.webhookUrl('direct'), many(A_DAY.direct, 'wanted'), 202),
	]);
}

/** Those that are missed are fetched on the next day. */
async function sendPayments({ n8n, stripe }: Site): Promise<void> {
	const [type] = stripe.types;
	for (let left = A_DAY.missedPayments; left > 0; left--)
		stripe.account.log(type, Date.now(), null);
	const requests = Array.from({ length: A_DAY.payments }, () => stripe.account.emit(type)).flat();
	const statuses = await deliver(requests, n8n.url);
	if (statuses.length < A_DAY.payments || statuses.some((status) => status >= 300))
		throw new Error(`The payments were answered with ${statuses.join()}.`);
}

/** Waits until each inbox has as many done events of today as it was sent. */
async function haveAllRun({ store }: Site, sinceMs: number): Promise<void> {
	const payments = ['payments', ...SUBSCRIBERS].map((name) => [name, A_DAY.payments] as const);
	for (const [name, sent] of [['bulk', A_DAY.merged + A_DAY.large] as const, ...payments]) {
		const filter = { states: ['done'], receivedFromMs: sinceMs, withoutContent: true } as const;
		const haveRun = async () =>
			(await Array.fromAsync(recordsOf(store, name, filter))).length >= sent;
		await waitFor(`the events of "${name}" to run`, haveRun, {
			timeoutMs: 300_000,
			intervalMs: 1000,
		});
	}
}

async function tend({ n8n, console, workflowIds }: Site, day: number): Promise<void> {
	for (const query of CONSOLE_PAGES) {
		const { status } = await console.ask(query);
		if (status !== 200) throw new Error(`The console gave ${status} for "${query}".`);
	}
	const { error } = await n8n.runManually(workflowIds.settle);
	if (error) throw new Error(error.message);
	const id = workflowIds.republished[day % workflowIds.republished.length]!;
	await n8n.unpublish(id);
	await n8n.publish(id);
}

export async function liveDay(site: Site, day: number): Promise<void> {
	const morningMs = Date.now();
	await Promise.all([sendSigned(site), sendPayments(site)]);
	await haveAllRun(site, morningMs);
	await tend(site, day);
}
