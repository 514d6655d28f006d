// Two n8ns can be set to one URL, as when one is a restored copy. A trigger asks its own URL which of them is there.
// Both have n8n's key, which keeps strangers out. Only processes of one n8n see the same store.
import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import { ownerIdOf } from '../base/inboxId';
import { MINUTE_MS, SECOND_MS } from '../base/time';
import { within } from '../base/within';
import { PROBE_HEADER } from '../http/probe';
import { textReply, type Reply } from '../http/request';
import { deriveKey } from '../secrets/seal';
import type { Store } from '../store/contract';
import type { Transport } from './api/transport';

/** `nobody` proves nothing, since many an n8n cannot reach its own public address. */
export type Answerer = 'this_n8n' | 'another_n8n' | 'nobody';

/** One trigger, in the n8n that asks or answers. */
export interface Prober {
	readonly sealingKey: Buffer;
	readonly owner: Parameters<typeof ownerIdOf>[0];
	openStore(): Promise<Store>;
}

const ANSWERERS = ['another_n8n', 'this_n8n'] as const;
const PROBE_WITHIN_MS = 5 * SECOND_MS;

function signed({ sealingKey, owner }: Prober, word: Answerer | 'question', nonce: string): string {
	const hmac = createHmac('sha256', deriveKey(sealingKey, 'probes'));
	return `${nonce}.${hmac.update(JSON.stringify([ownerIdOf(owner), word, nonce])).digest('hex')}`;
}

/** Whether the store had no claim of another side's on the nonce. */
async function claim(prober: Prober, nonce: string, side: string, durationMs: number) {
	const store = await prober.openStore();
	const claims = [{ key: ['probe', nonce], owner: side }];
	const [result] = await store.claimEvenIfFull(claims, { kind: 'lease', durationMs });
	return result === 'claimed';
}

/** Rejects only where the store does. */
export async function probe(prober: Prober, transport: Transport, url: string): Promise<Answerer> {
	const nonce = randomUUID();
	await claim(prober, nonce, 'asker', MINUTE_MS);
	const question = signed(prober, 'question', nonce);
	const headers = { [PROBE_HEADER]: question, 'content-type': 'application/json' };
	const signal = AbortSignal.timeout(PROBE_WITHIN_MS);
	const sent = transport({ method: 'POST', url: new URL(url), headers, body: '{}', signal });
	const reply = await within(PROBE_WITHIN_MS, sent).catch(() => undefined);
	return ANSWERERS.find((each) => reply?.text === signed(prober, each, nonce)) ?? 'nobody';
}

/** For a hook that may have any of these URLs. */
export async function whoIsAt(
	urls: readonly string[],
	ask: (url: string) => Promise<Answerer>,
): Promise<Answerer> {
	const answerers = await Promise.all(urls.map((url) => ask(url)));
	return ANSWERERS.find((each) => answerers.includes(each)) ?? 'nobody';
}

/** Null for a stranger's question, which is then refused like any other request of theirs. Never rejects. */
export async function answerProbe(prober: Prober, question: string): Promise<Reply | null> {
	const [nonce = ''] = question.split('.', 1);
	const given = Buffer.from(question);
	const expected = Buffer.from(signed(prober, 'question', nonce));
	if (given.length !== expected.length || !timingSafeEqual(given, expected)) return null;
	return await claim(prober, nonce, 'answerer', 1).then(
		(isNew) => textReply(200, signed(prober, isNew ? 'another_n8n' : 'this_n8n', nonce)),
		() => textReply(503, ''),
	);
}
