import { isIP } from 'node:net';

import fc from 'fast-check';

import { SettingError } from '../../lib/base/errors';
import { addressFilter, readAddress, sourceOf } from '../../lib/http/addresses';
import { fieldsFrom, parseForm } from '../../lib/http/form';
import { parseJsonLines, readJson } from '../../lib/http/json';
import { parseMultipart } from '../../lib/http/multipart';
import { parseXml } from '../../lib/http/xml';
import { multipart, named } from '../support/bodies';
import { propertyOptions, textFrom } from '../support/property';

const options = { ...propertyOptions, numRuns: propertyOptions.numRuns * 10 };

afterEach(() => expect(Object.keys(Object.prototype)).toEqual([]));

test('a form is read as URLSearchParams reads it', () => {
	const form = textFrom(...'a b __proto__ & = + % %2 %26 %3D %2B %C3%B6 %F6 %zz'.split(' '));
	fc.assert(
		fc.property(form, (text) => {
			// Node's own reading garbles a letter outside ASCII that stands beside a broken escape.
			const ascii = text.replace(/\P{ASCII}+/gu, encodeURIComponent);
			const expected = fieldsFrom(new URLSearchParams(`?${ascii}`));
			expect(Object.entries(parseForm(text))).toEqual(Object.entries(expected));
		}),
		options,
	);
});

test('text is JSON just where JSON.parse says so, and each number can be had as it was sent', () => {
	const signs = '{ } [ ] : , " \\ "a" "a": 0 1 9007199254740993 - . e E+ true null \n'.split(' ');
	const number = fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/);
	const numbers = fc.array(number, { maxLength: 3 }).map((all) => `[${all.join()}]`);
	fc.assert(
		fc.property(fc.oneof(textFrom(...signs), numbers), (text) => {
			let expected: unknown;
			try {
				expected = JSON.parse(text, (_key, value, { source }: any = {}) =>
					typeof value === 'number' ? source : value,
				);
			} catch {
				return void expect(readJson(text, 1000)).toBe('not_json');
			}
			const { value, asSent = value } = readJson(text, 1000) as any;
			const spelt = (_key: string, each: unknown) => (typeof each === 'number' ? `${each}` : each);
			expect(JSON.stringify(asSent, spelt)).toBe(JSON.stringify(expected));
		}),
		options,
	);
});

test('JSON Lines give each line, whatever ends it', () => {
	const event = fc.dictionary(fc.string(), fc.oneof(fc.string({ unit: 'binary' }), fc.integer()));
	const end = fc.constantFrom('\n', '\r\n', '\n\n', ' \n\t');
	fc.assert(
		fc.property(fc.array(fc.tuple(event, end), { minLength: 2 }), (lines) => {
			const text = lines.map(([each, itsEnd]) => JSON.stringify(each) + itsEnd).join('');
			expect(JSON.stringify(parseJsonLines(text))).toBe(
				JSON.stringify(lines.map(([each]) => each)),
			);
		}),
		propertyOptions,
	);
});

test('a part in quoted-printable gives its bytes back', () =>
	fc.assert(
		fc.asyncProperty(fc.array(fc.tuple(fc.nat(255), fc.nat(3))), async (bytes) => {
			const sent = bytes.map(([byte, way]) => {
				const escape = `=${byte.toString(16).padStart(2, '0')}`;
				const isPlain = byte > 32 && byte < 127 && byte !== 61;
				if (way === 0 && isPlain) return String.fromCharCode(byte);
				return way === 1 ? `=\r\n${escape}` : escape.toUpperCase();
			});
			const headers = named('a', '; filename="a"\r\nContent-Transfer-Encoding: quoted-printable');
			const read = await parseMultipart(multipart([[headers, sent.join('')]]), 'b0undary');
			expect([...read!.parts[0]!.bytes]).toEqual(bytes.map(([byte]) => byte));
		}),
		propertyOptions,
	));

test('any multipart body is read to an end, and is whole only if its parts hold its content', () => {
	const MARK = 'content';
	const pieces = ['--b', '--b\r\n', '\r\n--b\r\n', '--', '\r\n', '\r\n\r\n', '\n', ' ', ':', MARK];
	const [start, end] = [`--b\r\n${named('a')}\r\n`, '\r\n--b--'];
	const body = fc
		.tuple(fc.constantFrom('', start), textFrom(...pieces, start, end), fc.constantFrom('', end))
		.map((all) => all.join(''));
	return fc.assert(
		fc.asyncProperty(body, async (text) => {
			const read = await parseMultipart(Buffer.from(text), 'b');
			// What is folded into a known header is that header's syntax, and no content.
			if (!read?.isWhole || /"\r\n[ \t]/.test(text)) return;
			const held = read.parts.map(({ field, bytes }) => `${field} ${bytes}`).join();
			expect(held.split(MARK).length).toBe(text.split(MARK).length);
		}),
		options,
	);
});

test('any XML is read to an end, and is whole only if it holds all its text', () => {
	const MARK = 'content';
	const tags = ['a', 'b', '__proto__', '_'].flatMap((name) => [`<${name}>`, `</${name}>`]);
	const others = ['<a/>', '<a b="c"/>', '<![CDATA[', ']]>', '&amp;', '&', '<', '>', '  ', MARK];
	const xml = fc.tuple(textFrom(...tags, ...others), textFrom(...others));
	return fc.assert(
		fc.asyncProperty(xml, fc.boolean(), async ([inner, after], hasMore) => {
			const text = `<a>${inner}</a>${hasMore ? after : ''}`;
			const read = await parseXml(text, 1000);
			// Comments and instructions are known to be left out.
			if (!read?.isWhole || /<[?!](?!\[CDATA)/.test(text)) return;
			expect(JSON.stringify(read.value).split(MARK).length).toBe(text.split(MARK).length);
		}),
		options,
	);
});

test('any text is an address that has a source and passes its own filter, or is none', () => {
	const pieces = [...': :: . [ ] % / 0 1 ffff 255 1.2.3.4 :80'.split(' '), ' '];
	const address = fc.oneof(fc.ipV4(), fc.ipV6());
	fc.assert(
		fc.property(fc.oneof(textFrom(...pieces), address), (text) => {
			const read = readAddress(text);
			if (isIP(text) && !text.includes('%')) expect(read).toBe(text);
			if (read !== null) {
				expect(isIP(sourceOf(read))).toBeGreaterThan(0);
				expect(addressFilter([read])(read)).toBe(true);
			}
			try {
				addressFilter([text]);
			} catch (error) {
				expect(error).toBeInstanceOf(SettingError);
			}
		}),
		options,
	);
});

test('all addresses of one /64 are one source, however they are written', () => {
	fc.assert(
		fc.property(fc.ipV6(), (address) => {
			const usual = new URL(`http://[${address}]`).hostname.slice(1, -1);
			expect(sourceOf(address)).toBe(sourceOf(usual));
		}),
		options,
	);
});
