// Where n8n cannot reach its own URL, a request from the provider shows that the URL leads here.
import type { Headers } from '../http/request';
import type { Scheme } from '../schemes/scheme';
import type { HookRecord } from './record';
import type { HookRecords } from './records';

export interface Listener {
	readonly scheme: Scheme;
	readonly records: HookRecords;
	readRecord(): Promise<HookRecord | undefined>;
}

/** Sees each request before it is verified. Never rejects. */
export async function noteArrival(listener: Listener, headers: Headers): Promise<void> {
	try {
		const record = await listener.readRecord();
		if (!record?.reach || record.reach.isShown) return;
		if (!cameThrough(record.urls, listener.scheme, headers)) return;
		await listener.records.change(
			(now) => (now?.reach ? { ...now, reach: { isShown: true } } : now),
			record,
		);
	} catch {
		// Receiving says what is wrong with the store.
	}
}

/** A request that was sent straight to this n8n's port says nothing of where the URL leads. */
function cameThrough(urls: readonly string[], { signing }: Scheme, headers: Headers): boolean {
	const [host = ''] = (headers['x-forwarded-host'] ?? headers.host ?? '').split(',');
	const url = urls.find((each) => new URL(each).host === host.trim().toLowerCase());
	if (url === undefined) return false;
	return signing.read({ method: 'POST', url, headers, body: Buffer.alloc(0) }, null).ok;
}
