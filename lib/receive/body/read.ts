import type { Readable, Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';

import { MB } from '../../base/limits';
import { fail, ok, type Result } from '../../base/result';
import type { Headers } from '../../http/request';
import type { Refusal } from '../refusal';
import { bodyBudget, type Allowance } from './budget';

interface Decoder {
	readonly create: (options: { chunkSize: number }) => Transform;
	/** The memory that the decoder itself may take, however small the body. */
	readonly bytes: number;
}

const NO_BYTES = Buffer.alloc(0);
const CHUNK_BYTES = 64 * 1024;
const ZLIB: Decoder = { create: createUnzip, bytes: 4 * CHUNK_BYTES };

const DECODERS = new Map<string, Decoder>([
	['gzip', ZLIB],
	['x-gzip', ZLIB],
	['deflate', ZLIB],
	// The sender chooses a window of up to 16 MB, and the size of the tables beside it.
	['br', { create: createBrotliDecompress, bytes: 20 * MB }],
]);

export const BUSY: Refusal = fail(
	'busy',
	'Too many requests or large bodies are arriving at once',
	'The sender was told to try again. If this goes on, limit slow uploads at your proxy, or set "Allowed IPs" under Options.',
);

/** Reads and unpacks the body of a request that is for no trigger, such as the console's. All such requests share one part of the budget. */
export async function readBody(
	stream: Readable,
	headers: Headers,
	maxBytes: number,
): Promise<Result<Buffer, Refusal>> {
	const allowance = bodyBudget.allow('');
	if (!allowance) return BUSY;
	try {
		const sent = await readSent(stream, headers, maxBytes, allowance);
		return sent.ok ? await unpack(sent.value, headers, maxBytes, allowance) : sent;
	} finally {
		allowance.release();
	}
}

/** The body's bytes as they were sent. */
export async function readSent(
	stream: Readable,
	headers: Headers,
	maxBytes: number,
	allowance: Allowance,
): Promise<Result<Buffer, Refusal>> {
	if (Number(headers['content-length']) > maxBytes) return tooLarge(maxBytes);
	return await collect(stream, maxBytes, allowance);
}

/** The body once `Content-Encoding` is undone. It never holds more than `maxBytes` of either form. */
export async function unpack(
	sent: Buffer,
	headers: Headers,
	maxBytes: number,
	allowance: Allowance,
): Promise<Result<Buffer, Refusal>> {
	if (sent.length > maxBytes) return tooLarge(maxBytes);
	const encoding = headers['content-encoding']?.trim().toLowerCase() ?? '';
	// Any other value, such as "identity" or a misplaced "utf-8", leaves the signature to decide.
	const decoder = DECODERS.get(encoding);
	if (!decoder || sent.length === 0) return ok(sent);

	if (!(await allowance.reserve(decoder.bytes))) return BUSY;
	const stream = decoder.create({ chunkSize: CHUNK_BYTES }).end(sent);
	const body = await collect(stream, maxBytes, allowance, encoding);
	stream.destroy();
	allowance.giveBack(decoder.bytes);
	return body;
}

/** Copies into one buffer, since a list of tiny chunks would take many times their size. */
function collect(
	stream: Readable,
	maxBytes: number,
	allowance: Allowance,
	encoding?: string,
): Promise<Result<Buffer, Refusal>> {
	return new Promise((resolve) => {
		let buffer = NO_BYTES;
		let length = 0;
		let hasEnded = false;
		const end = (result: Result<Buffer, Refusal>): void => {
			if (hasEnded) return;
			hasEnded = true;
			allowance.cutOff = undefined;
			// The rest of a request flows by unread, so that the sender can finish and see the reply.
			if (!result.ok) stream.off('data', append).resume();
			buffer = NO_BYTES;
			resolve(result);
		};
		const waitForMemory = async (granted: Promise<boolean>, capacity: number): Promise<void> => {
			if (!(await granted) || hasEnded) return end(BUSY);
			buffer = Buffer.concat([buffer], capacity);
			stream.resume();
		};
		const append = (chunk: Buffer): void => {
			const needed = length + chunk.length;
			if (needed > maxBytes) return end(tooLarge(maxBytes));
			if (needed > buffer.length) {
				const capacity = Math.min(maxBytes, Math.max(needed, buffer.length * 2));
				const granted = allowance.reserve(capacity - buffer.length);
				if (granted !== true) {
					stream.pause().unshift(chunk);
					return void waitForMemory(granted, capacity);
				}
				buffer = Buffer.concat([buffer], capacity);
			}
			length += chunk.copy(buffer, length);
		};
		const broken = (): void => {
			const detail = encoding
				? `The body is not valid ${encoding}`
				: 'The request ended before its body did';
			end(fail('malformed_header', detail));
		};

		if (stream.destroyed) return broken();
		if (!encoding) allowance.cutOff = () => end(BUSY);
		stream.on('data', append).on('error', broken).on('close', broken);
		stream.on('end', () => end(ok(buffer.subarray(0, length))));
	});
}

function tooLarge(maxBytes: number): Refusal {
	return fail(
		'body_too_large',
		`The body is larger than ${Number((maxBytes / MB).toPrecision(3))} MB`,
		'If the sender really sends this much, raise "Max Body Size (MB)" under Options.',
	);
}
