import { isAscii } from 'node:buffer';
import { mostValuesIn } from '../base/limits';
import {
	charsetFor,
	charsetOf,
	looselyIn,
	textIn,
	unescaped,
	UNREADABLE,
	utf8TextOf,
} from './charsets';
import { fieldsFrom, isUtf8Form, parseForm, parseFormWith } from './form';
import { idsOfJson, readForIds } from './idReading';
import { isJsonObject, readJson, type Json, type JsonBody } from './json';
import { boundaryOf, parseMultipart, type Multipart } from './multipart';
import { NOTES } from './notes';
import type { Body, Content } from './reading';
import type { WebhookRequest } from './request';

const FORM = 'application/x-www-form-urlencoded';
/** ISO-2022-JP uses only ASCII bytes, and switches to Japanese letters with this one. */
const ESCAPE = 0x1b;

/**
 * Reads any body. Throws only a `LimitError`. JSON and UTF-8 come first, whatever the content type
 * says: it is not signed, and senders often name a character set that they do not use.
 */
export async function parseContent(request: WebhookRequest): Promise<Content> {
	const { headers, body: bytes } = request;
	if (bytes.length === 0) return { value: {}, files: [], lossy: false };
	const contentType = headers['content-type'] ?? '';
	const utf8 = utf8TextOf(bytes);
	const mostValues = mostValuesIn(request.maxBodyBytes ?? bytes.length);
	const json = utf8 === null ? undefined : readJson(utf8, mostValues);
	if (typeof json === 'object')
		return { ...ofJson(json), ...noteIfOtherCharset(bytes, contentType), ...idsOfJson(json) };

	const parts = new Map<string, Promise<Multipart | null>>();
	const partsAt = (boundary: string): Promise<Multipart | null> => {
		const multipart = parts.get(boundary) ?? parseMultipart(bytes, boundary);
		parts.set(boundary, multipart);
		return multipart;
	};
	const body = { bytes, utf8, mostValues, partsAt };
	const boundary = boundaryOf(contentType);
	const multipart = boundary && (await partsAt(boundary));
	const content = multipart ? ofParts(multipart) : ofWhole(body, contentType);
	return { ...content, ...(await readForIds(body)) };
}

function ofJson({ value, loss }: JsonBody): Content {
	return { value, files: [], lossy: loss !== undefined, ...(loss && { note: NOTES[loss] }) };
}

/**
 * A body that declares another character set can be valid UTF-8 by chance, so its bytes are kept too.
 * Latin-1 does not count, since HTTP libraries declare it unasked.
 */
function noteIfOtherCharset(bytes: Buffer, contentType: string): Partial<Content> | null {
	if (isAscii(bytes) && !bytes.includes(ESCAPE)) return null;
	const isSure = ['utf-8', 'windows-1252'].includes(charsetOf(contentType) ?? 'utf-8');
	return isSure ? null : { lossy: true, note: NOTES.otherCharset, isCharsetInDoubt: true };
}

function ofParts({ parts, isWhole }: Multipart): Content {
	const fields = parts.flatMap(({ field, text }) =>
		typeof text === 'string' ? [[field, text] as const] : [],
	);
	const files = parts.flatMap(({ text, ...file }) => (typeof text === 'string' ? [] : file));
	const content = { value: fieldsFrom(fields), files, lossy: !isWhole };
	if (!isWhole) return { ...content, note: NOTES.oddParts, unread: 'some' };
	const lacksText = parts.some(({ text, mimeType }) => text === null && /^text\//.test(mimeType));
	return lacksText ? { ...content, note: NOTES.partNotText, unread: 'some' } : content;
}

function ofWhole({ bytes, utf8, mostValues }: Body, contentType: string): Content {
	const declared = charsetOf(contentType);
	const isUtf8 = utf8 !== null && !bytes.includes(ESCAPE);
	const charset = isUtf8 ? 'utf-8' : charsetFor(bytes, declared);
	const text = isUtf8 ? utf8 : textIn(charset, bytes);
	const loose = text ?? looselyIn(charset)(bytes);
	const json = readJson(loose, mostValues);
	if (typeof json === 'object')
		return text === null ? withUnreadableAsNull(json.value) : ofJson(json);

	const isForm = contentType.trim().toLowerCase().startsWith(FORM) && !/^\s*[[{<]/.test(loose);
	if (isForm && !loose.includes('\0')) return ofForm(bytes, loose, declared, contentType);
	if (text === null)
		return { value: {}, files: [], lossy: true, note: NOTES.notText, unread: 'all' };
	const content = { value: text, files: [], lossy: false, unread: 'all' } as const;
	const note = whyOnlyText(text, contentType, json);
	return {
		...content,
		...(note && { note }),
		...(isUtf8 && noteIfOtherCharset(bytes, contentType)),
	};
}

function whyOnlyText(
	text: string,
	contentType: string,
	json: 'not_json' | 'too_deep',
): string | null {
	if (/^\s*multipart\/form-data/i.test(contentType)) return NOTES.notMultipart;
	const isMeantAsJson =
		json === 'too_deep' || /^[^;]*json/i.test(contentType) || /^\s*\{/.test(text);
	return isMeantAsJson ? NOTES[json] : null;
}

function ofForm(
	bytes: Buffer,
	text: string,
	declared: string | undefined,
	contentType: string,
): Content {
	// In UTF-16 even the signs between the fields are not ASCII, and escapes stand for UTF-8.
	const isWide = bytes.includes(0);
	const narrow = isWide ? Buffer.from(text) : bytes;
	const plain = unescaped(narrow, '%');
	if (isUtf8Form(narrow) && !(isWide && text.includes(UNREADABLE))) {
		const value = parseForm(isWide ? text : looselyIn('utf-8')(bytes));
		return {
			value,
			files: [],
			lossy: false,
			...(!isWide && noteIfOtherCharset(plain, contentType)),
		};
	}
	const charset = (!isWide && declared) || 'utf-8';
	const value = parseFormWith(looselyIn(charset), narrow);
	const format1Value = parseForm(text);
	if (isWide || textIn(charset, plain) === null)
		return { ...withUnreadableAsNull(value), format1Value };
	return { value, files: [], lossy: false, format1Value };
}

/** The other fields are still of use, so one bad byte does not empty the whole body. */
function withUnreadableAsNull(loose: Json): Content {
	return {
		value: readable(loose),
		files: [],
		lossy: true,
		note: NOTES.someNotText,
		unread: 'some',
	};
}

function readable(value: Json): Json {
	if (typeof value === 'string') return value.includes(UNREADABLE) ? null : value;
	if (Array.isArray(value)) return value.map(readable);
	if (!isJsonObject(value)) return value;
	const named = Object.entries(value).filter(([name]) => !name.includes(UNREADABLE));
	return Object.fromEntries(named.map(([name, inner]) => [name, readable(inner)]));
}
