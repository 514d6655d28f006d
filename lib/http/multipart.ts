import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import { Dicer } from '@fastify/busboy';
import { LimitError, LIMITS } from '../base/limits';
import { asLatin1, charsetFor, charsetOf, textIn, unescaped } from './charsets';

export interface BodyFile {
	readonly field: string;
	readonly fileName?: string;
	readonly mimeType: string;
	readonly bytes: Buffer;
}

/** Its `bytes` have their transfer encoding undone. */
export interface Part extends BodyFile {
	/** Absent for a file. Null for a field whose bytes are no text in its character set. */
	readonly text?: string | null;
}

export interface Multipart {
	readonly parts: readonly Part[];
	/** Whether the parts tell all that the body holds. */
	readonly isWhole: boolean;
}

interface SentPart {
	headers?: Record<string, string[] | undefined>;
	readonly chunks: Buffer[];
}

const KNOWN_HEADERS = /^content-(disposition|type|transfer-encoding|length)$/;
const KNOWN_PARAMETERS = ['name', 'filename'];
const BINARY = 'application/octet-stream';

export function boundaryOf(contentType: string): string | undefined {
	try {
		const { essence, params } = new MIMEType(contentType);
		return (essence === 'multipart/form-data' && params.get('boundary')) || undefined;
	} catch {
		return undefined;
	}
}

/** Null for a body that is not multipart with this boundary. Throws only a `LimitError`. */
export async function parseMultipart(body: Buffer, boundary: string): Promise<Multipart | null> {
	const delimiters = delimitersIn(body, boundary);
	const sent = await split(body, boundary).catch(() => []);
	const read = sent.flatMap((each) => (each.headers ? readPart(each.headers, each.chunks) : []));
	if (read.length === 0) return null;
	const isBlank = (start?: number, end?: number): boolean =>
		asLatin1(body.subarray(start, end)).trim() === '';
	const isWhole =
		read.length === delimiters.length - 1 &&
		read.every(
			({ isWhole, headerCount }, index) =>
				isWhole && headerCount === headerCountAt(body, boundary, delimiters[index]),
		) &&
		isBlank(0, Math.max(delimiters[0] ?? 0, 0)) &&
		isBlank((delimiters.at(-1) ?? 0) + `\r\n--${boundary}--`.length);
	return { parts: read.map(({ part }) => part), isWhole };
}

/** Where each begins, counting the line break before it. The parser cannot be stopped at a number of parts. */
function delimitersIn(body: Buffer, boundary: string): number[] {
	const delimiter = Buffer.from(`\r\n--${boundary}`);
	const found = delimiter.subarray(2).equals(body.subarray(0, delimiter.length - 2)) ? [-2] : [];
	for (let at = body.indexOf(delimiter); at >= 0; at = body.indexOf(delimiter, at + 1)) {
		if (found.push(at) > LIMITS.multipartParts + 1)
			throw new LimitError(`The body has more than ${LIMITS.multipartParts} parts`);
	}
	return found;
}

/** As they were sent, since the parser passes over a line that is no header, and all after it. -1 for text after the delimiter. */
function headerCountAt(body: Buffer, boundary: string, delimiter = 0): number {
	const start = delimiter + Buffer.byteLength(`\r\n--${boundary}`);
	const [head = ''] = asLatin1(body.subarray(start, start + LIMITS.partHeaderBytes)).split(
		'\r\n\r\n',
		1,
	);
	const [rest = '', ...lines] = head.split(/\r\n(?![ \t])/);
	return rest.trim() === '' ? lines.length : -1;
}

function split(body: Buffer, boundary: string): Promise<SentPart[]> {
	return new Promise((resolve, reject) => {
		const parts: SentPart[] = [];
		const options = { boundary, maxHeaderPairs: 16, maxHeaderSize: LIMITS.partHeaderBytes };
		const parser = new Dicer(options);
		parser.on('part', (stream) => {
			const part: SentPart = { chunks: [] };
			parts.push(part);
			stream.on('header', (headers) => (part.headers = headers as SentPart['headers']));
			stream.on('data', (chunk: Buffer) => part.chunks.push(chunk)).on('error', reject);
		});
		parser.on('error', reject).on('finish', () => resolve(parts));
		parser.end(body);
	});
}

function readPart(
	headers: NonNullable<SentPart['headers']>,
	chunks: Buffer[],
): { part: Part; isWhole: boolean; headerCount: number } {
	const header = (name: string): string => headers[name]?.[0]?.trim() ?? '';
	const { name, filename, isKnown } = dispositionOf(header('content-disposition'));
	const sent = Buffer.concat(chunks);
	const decoded = transferDecoded(sent, header('content-transfer-encoding').toLowerCase());
	const mimeType = header('content-type').split(';')[0]?.trim().toLowerCase() || 'text/plain';
	const file = { field: name ?? '', fileName: filename, mimeType, bytes: decoded ?? sent };
	const isFile = name === undefined || filename !== undefined || mimeType === BINARY;
	const text = isFile ? undefined : decoded && textOf(decoded, charsetOf(header('content-type')));
	const lines = Object.entries(headers).flatMap(([key, values = []]) =>
		values.map((value, copy) => ({ value, isKnown: copy === 0 && KNOWN_HEADERS.test(key) })),
	);
	// The parser cuts long headers short without a word.
	const areShort = lines.map(({ value }) => value).join('').length < LIMITS.partHeaderBytes - 100;
	const isWhole = isKnown && decoded !== null && areShort && lines.every((line) => line.isKnown);
	return { part: { ...file, text }, isWhole, headerCount: lines.length };
}

function textOf(bytes: Buffer, declared: string | undefined): string | null {
	const isPlain = (declared ?? 'utf-8') === 'utf-8' && isUtf8(bytes);
	return textIn(isPlain ? 'utf-8' : charsetFor(bytes, declared), bytes, isPlain);
}

function dispositionOf(sent: string): { name?: string; filename?: string; isKnown: boolean } {
	// eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only for multipart
	const { parse } = require('content-disposition') as typeof import('content-disposition');
	const header = textIn('utf-8', Buffer.from(sent, 'latin1'));
	// Browsers write a quote as %22, and leave a Windows path's backslashes alone. Others write \".
	const { parameters } = parse(header ?? sent, { multipart: !sent.includes('\\"') });
	const { name, filename = parameters['filename*'] } = parameters;
	const isKnown =
		header !== null &&
		name !== undefined &&
		Object.keys(parameters).every((key) => KNOWN_PARAMETERS.includes(key));
	return { name, filename: filename && withoutFolders(filename), isKnown };
}

function withoutFolders(path: string): string {
	const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
	return name === '.' || name === '..' ? '' : name;
}

/** Null where the encoding is unknown, or the bytes are not in it. */
function transferDecoded(sent: Buffer, encoding: string): Buffer | null {
	if (['', '7bit', '8bit', 'binary'].includes(encoding)) return sent;
	if (encoding === 'quoted-printable')
		return unescaped(Buffer.from(asLatin1(sent).replace(/=\r?\n/g, ''), 'latin1'), '=');
	if (encoding !== 'base64') return null;
	try {
		return Buffer.from(atob(asLatin1(sent)), 'latin1');
	} catch {
		return null;
	}
}
