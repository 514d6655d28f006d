import { createHmac } from 'node:crypto';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';

import type { Verdict } from '../../lib/receive/endpoint';
import { packedTarball } from '../../test/support/n8n/package';
import { built, timeCalls, type Call, type Timing } from './calls';
import { table } from './report';
import { Samples } from './samples';

const SECRET = 'a secret for the benchmark';
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const MULTIPART = { 'content-type': 'multipart/form-data; boundary=b' };

interface Shape {
	readonly name: string;
	/** How many of its parts the larger body has: near a limit, and ten times as many as the smaller. */
	readonly most: number;
	readonly headers?: Record<string, string>;
	body(count: number): string;
}

const times = (count: number, make: (place: number) => string): string[] =>
	Array.from({ length: count }, (_, place) => make(1e6 + place));
const objects = (count: number): string =>
	times(count, (place) => `{"webhookEventId":"e${place}","type":"message"}`).join();
const parts = (count: number, extra: string): string =>
	`${`--b\r\nContent-Disposition: form-data; name="a"${extra}\r\n\r\nvalue\r\n`.repeat(count)}--b--\r\n`;

const SHAPES: Shape[] = [
	{ name: 'Bytes of text', most: 4e6, body: (count) => 'a'.repeat(count) },
	{
		name: 'Bytes of text, gzipped',
		most: 4e6,
		headers: { 'content-encoding': 'gzip' },
		body: (count) => 'a'.repeat(count),
	},
	{ name: 'JSON objects', most: 1e5, body: (count) => `[${objects(count)}]` },
	{ name: 'JSON escapes', most: 2e6, body: (count) => `"${'\\"'.repeat(count)}"` },
	{
		name: 'JSON integers too large for a double',
		most: 1e5,
		body: (count) => `[${times(count, (place) => `9999999999999${place}`)}]`,
	},
	{ name: 'Events in a batch', most: 1e4, body: (count) => `{"events":[${objects(count)}]}` },
	{
		name: 'Form fields',
		most: 1e4,
		headers: FORM,
		body: (count) => times(count, (place) => `f${place}=value`).join('&'),
	},
	{
		name: 'Multipart fields of one name',
		most: 1e3,
		headers: MULTIPART,
		body: (count) => parts(count, ''),
	},
	{
		name: 'Multipart files of one name',
		most: 1e3,
		headers: MULTIPART,
		body: (count) => parts(count, '; filename="a.txt"'),
	},
];

/** All of receiving but the store, for a LINE request, since that scheme splits batches. */
function receiverOf(shape: Shape, count: number): Call<Verdict> {
	const { receive } = built('./receive/receive');
	const scheme = built('./schemes/registry').findScheme('line');
	const secrets = Promise.resolve(built('./receive/secrets').readSecrets({ secret: SECRET }));
	const endpoint = {
		scheme,
		settings: built('./receive/settings').readReceiveSettings({}, scheme),
		delivery: 'test',
		inbox: { name: 'growth' },
		keys: built('./receive/keys').credentialKeys(() => secrets),
		secrets: () => secrets,
		clock: Date.now,
		report: () => {},
	};
	const body = Buffer.from(shape.body(count));
	const sent = shape.headers?.['content-encoding'] ? gzipSync(body) : body;
	const signature = createHmac('sha256', SECRET).update(body).digest('base64');
	const headers = { ...shape.headers, 'x-line-signature': signature };
	const arrival = { method: 'POST', target: '/', headers, address: '127.0.0.1', params: {} };
	return () => receive(endpoint, { ...arrival, stream: Readable.from([sent]) });
}

function timingOf(shape: Shape): Timing<Verdict> {
	return {
		rounds: 21,
		roundMs: 200,
		unitsPerMs: 1,
		check({ items, reply }) {
			if (!items) throw new Error(`${shape.name} were refused: ${reply.body}`);
		},
	};
}

export async function benchGrowth(): Promise<string[]> {
	await packedTarball();
	const rows: string[][] = [];
	for (const shape of SHAPES) {
		const samples = new Samples();
		const sizes = Object.entries({
			tenth: receiverOf(shape, shape.most / 10),
			whole: receiverOf(shape, shape.most),
		});
		await timeCalls(samples, sizes, timingOf(shape));
		const ratio = samples.addRatio('ratio', 'whole', 'tenth');
		rows.push([
			shape.name,
			shape.most.toLocaleString('en'),
			samples.text('whole'),
			samples.text(ratio),
		]);
	}
	return [table(['Body', 'How many', 'Time (ms)', 'Over the time for a tenth as many'], rows)];
}
