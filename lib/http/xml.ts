import { setImmediate as nextTurn } from 'node:timers/promises';
import { LimitError, LIMITS, tooManyValues } from '../base/limits';
import type { Json } from './json';

export interface Xml {
	/** The first root element, as the stock Webhook node gives it. */
	readonly value: Json;
	/** Set where that has one space for a run of them: the same with each run as it was sent. */
	readonly asSent?: Json;
	/** False where more follows that element, or `value` may lack some of it. */
	readonly isWhole: boolean;
}

/** What xml2js parses with. Its own `parseString` says nothing of what follows the first root. */
interface Sax {
	readonly tags: readonly unknown[];
	ontext: (text: string) => void;
	write(piece: string): void;
	close(): void;
}

const NAMES_OF_JAVASCRIPT = ['__proto__', 'constructor', 'prototype'];
/** Other requests have their turn between the pieces of a large body. */
const PIECE_LENGTH = 10_000;

const safeName = (name: string): string =>
	NAMES_OF_JAVASCRIPT.includes(name) ? `sanitized_${name}` : name;

/** Null for text that is broken or too deep. Throws only a `LimitError`. */
export async function parseXml(text: string, mostValues: number): Promise<Xml | null> {
	if (!/^\s*</.test(text)) return null;
	// An element, or an attribute's value.
	const values = /<[^/]|=\s?["'\s]/g;
	for (let count = 1; values.test(text); count++)
		if (count > mostValues) throw tooManyValues(mostValues);

	const { roots, isValid } = await rootsOf(text);
	const [root] = roots;
	if (root === undefined || isDeeperThan(LIMITS.jsonDepth, root)) return null;
	let hasRuns = false;
	const value = copyOf(root, (each) => {
		const collapsed = each.trim() === '' ? each : each.replace(/\s{2,}/g, ' ');
		hasRuns ||= collapsed !== each;
		return collapsed;
	});
	const asSent = hasRuns ? copyOf(root, (each) => each) : undefined;
	// xml2js keeps an element's text under `_`, where an element of that name would displace it.
	return { value, asSent, isWhole: isValid && roots.length === 1 && !/<_[\s/>]/.test(text) };
}

async function rootsOf(text: string): Promise<{ roots: Json[]; isValid: boolean }> {
	// eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when the option is on
	const { Parser } = require('xml2js') as typeof import('xml2js');
	const names = new Set<string>();
	const counted = (name: string): string => {
		if (names.add(name).size > LIMITS.xmlNames)
			throw new LimitError(`The XML has more than ${LIMITS.xmlNames} different names`);
		return safeName(name);
	};
	const parser = new Parser({
		trim: true,
		normalizeTags: true,
		explicitArray: false,
		tagNameProcessors: [counted],
		attrNameProcessors: [counted],
	});
	const roots: Json[] = [];
	parser.on('end', (root: Json) => void (roots.length < 2 && root && roots.push(root)));
	const sax = (parser as unknown as { saxParser: Sax }).saxParser;
	// It builds a text letter by letter, and V8 keeps each step until the text is copied.
	const { ontext } = sax;
	sax.ontext = (piece) => ontext(Buffer.from(piece, 'utf16le').toString('utf16le'));
	try {
		for (let at = 0; at < text.length; at += PIECE_LENGTH) {
			if (at > 0) await nextTurn();
			// With no listener for errors, the first one is thrown.
			sax.write(text.slice(at, at + PIECE_LENGTH));
			if (roots.length > 1 || sax.tags.length > LIMITS.jsonDepth) return { roots, isValid: false };
		}
		const isValid = sax.tags.length === 0;
		sax.close();
		return { roots, isValid };
	} catch (error) {
		if (error instanceof LimitError) throw error;
		return { roots, isValid: false };
	}
}

function isDeeperThan(levels: number, value: Json): boolean {
	if (typeof value !== 'object' || value === null) return false;
	return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

/** xml2js makes objects with no prototype, unlike any other body's. `$` holds attributes, which are no `text`. */
function copyOf(value: Json, text: (each: string) => string): Json {
	if (typeof value === 'string') return text(value);
	if (Array.isArray(value)) return value.map((inner) => copyOf(inner, text));
	if (typeof value !== 'object' || value === null) return value;
	return Object.fromEntries(
		Object.entries(value).map(([name, inner]) => [
			name,
			name === '$' ? { ...(inner as object) } : copyOf(inner, text),
		]),
	);
}
