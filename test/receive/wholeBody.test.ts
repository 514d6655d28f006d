import fc from 'fast-check';

import { LIMITS, MB } from '../../lib/base/limits';
import { BodyBudget } from '../../lib/receive/body/budget';
import { customScheme } from '../../lib/schemes/custom';
import {
	FORM,
	multipart,
	MULTIPART,
	named,
	PAST_A_LIMIT,
	PLAIN_HMAC,
	signedBody,
	type SentPart,
} from '../support/bodies';
import { from, SECRET, testEndpoint } from '../support/endpoint';
import { propertyOptions } from '../support/property';
import { temporaryStore } from '../support/stores';

const store = temporaryStore();
afterAll(() => store.close());

const JSON_TYPE = 'application/json';
const XML = { parseLikeWebhook: true };
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const hex = (digits: string) => Buffer.from(digits, 'hex');
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const PNG = hex('89504e470d0a1a0a00ff');

function trigger(settings = {}, custom = {}, delivery: 'inbox' | 'direct' = 'inbox') {
	const endpoint = testEndpoint(store, customScheme({ ...PLAIN_HMAC, ...custom }), {
		settings,
		delivery,
	});
	const send = (body: string | Buffer, type: string) =>
		endpoint.post(signedBody(SECRET, body, type));
	const answerTo = async (body: string | Buffer, type: string) => (await send(body, type)).outcome;
	return { ...endpoint, send, answerTo };
}

function opened({ json, binary = {} }: any) {
	const files = Object.entries<any>(binary).map(([name, { data }]) => [
		name,
		Buffer.from(data, 'base64'),
	]);
	const { body, event } = json;
	return { body, note: event.note, files: Object.fromEntries(files) as Record<string, Buffer> };
}

/** By way of the store. */
async function itemFrom(body: string | Buffer, type: string, settings = {}) {
	const { answerTo, stored } = trigger(settings);
	expect(await answerTo(body, type)).toBe('202 accepted');
	return opened((await stored())[0]);
}

test("the item's first fields are the body and the event", async () => {
	const { answerTo, stored } = trigger();
	await answerTo('{"id":1}', JSON_TYPE);
	expect(Object.keys((await stored())[0].json).slice(0, 2)).toEqual(['body', 'event']);
});

describe('a multipart body', () => {
	const typed = (type: string) => named('a', `\r\nContent-Type: ${type}`);
	const encoded = (how: string, more = '') =>
		named('a', `${more}\r\nContent-Transfer-Encoding: ${how}`);

	test.each<[string, SentPart, object, object]>([
		['bytes with no file name', [typed('image/png'), PNG], {}, { a: PNG }],
		[
			'an attachment',
			['Content-Disposition: attachment; name="a"; filename="a.png"', PNG],
			{},
			{ a: PNG },
		],
		['windows-1251', [typed('text/plain; charset=windows-1251'), hex('cfb8')], { a: 'Пё' }, {}],
		['UTF-16', [typed('text/plain; charset=utf-16'), utf16('é')], { a: 'é' }, {}],
		['a field in base64', [encoded('BASE64'), 'w6k=\r\n'], { a: 'é' }, {}],
		[
			'a file in base64',
			[encoded('base64', '; filename="a"'), PNG.toString('base64')],
			{},
			{ a: PNG },
		],
		['quoted-printable', [encoded('quoted-printable'), 'caf=C3=\r\n=A9 =3D'], { a: 'café =' }, {}],
	])('gives a part with %s as it declares', async (_name, part, body, files) => {
		expect(await itemFrom(multipart([part]), MULTIPART)).toEqual({ body, files });
	});

	test.each<[string, SentPart, string]>([
		['no name', ['Content-Disposition: form-data; filename="a.png"', PNG], 'file'],
		['no name, as an attachment', ['Content-Disposition: attachment', PNG], 'file'],
		['no headers', ['', PNG], 'file'],
		['a broken filename*', [named('a', "; filename*=UTF-8''%E0%0A"), PNG], 'a'],
		['a filename* with no character set', [named('a', '; filename*=a.png'), PNG], 'a'],
		['another header', [named('a', '; filename="a"\r\nContent-ID: <1>'), PNG], 'a'],
		['a line that is no header', [named('a', '; filename="a"\r\nHello'), PNG], 'a'],
		['an unknown transfer encoding', [encoded('x-uuencode'), 'begin'], 'a'],
		['broken base64', [encoded('base64'), 'w6k=!'], 'a'],
	])('gives a part with %s as a file, beside the whole body', async (_name, part, field) => {
		const sent = multipart([[named('id'), '1'], part]);
		expect(await itemFrom(sent, MULTIPART)).toEqual({
			body: { id: '1' },
			files: { [field]: Buffer.from(part[1]), data: sent },
			note: expect.stringContaining('The binary field "data" has the body as it was sent.'),
		});
	});

	test.each([
		['filename="C:\\scans\\a.png"', 'a.png'],
		['filename="../a \\"b\\".png"', 'a "b".png'],
		['filename="請求書.pdf"', '請求書.pdf'],
		['filename="_.pdf"; filename*=UTF-8\'\'%E8%AB%8B.pdf', '請.pdf'],
	])('reads %s', async (parameters, fileName) => {
		const { send } = trigger({}, {}, 'direct');
		const { items } = await send(multipart([[named('a', `; ${parameters}`), PNG]]), MULTIPART);
		expect(items![0]!.binary).toEqual({ a: expect.objectContaining({ fileName }) });
	});

	test.each([
		['before', (parts: string) => `Hello\r\n${parts}`],
		['after', (parts: string) => `${parts}Goodbye`],
	])('keeps text %s its parts', async (_where, wrap) => {
		const sent = wrap(multipart([[named('id'), '1']]).toString());
		expect(await itemFrom(sent, MULTIPART)).toMatchObject({
			body: { id: '1' },
			files: { data: Buffer.from(sent) },
		});
	});
});

describe('the item', () => {
	const order = '<order><id>Jörg</id></order>';
	const declared = `<?xml version="1.0" encoding="ISO-8859-1"?>${order}`;
	const parsed = { order: { id: 'Jörg' } };

	test.each<[string, Buffer, string, unknown, object?]>([
		['JSON in UTF-16 with a BOM', utf16('{"id":"Jörg"}'), JSON_TYPE, { id: 'Jörg' }],
		['JSON in UTF-16BE', utf16('{"id":"ö"}').swap16(), `${JSON_TYPE}; charset=utf-16`, { id: 'ö' }],
		['XML that declares ISO-8859-1', latin1(declared), 'text/xml', declared],
		['the same, parsed', latin1(declared), 'text/xml', parsed, XML],
		['XML in UTF-16', utf16(order), 'application/xml', parsed, XML],
		['a form in UTF-16', utf16('id=Jörg+K'), FORM, { id: 'Jörg K' }],
		['ISO-2022-JP', hex('1b244225461b2842'), 'text/plain; charset=iso-2022-jp', 'テ'],
		['a double with 17 digits', latin1('[0.10000000000000001,1.50]'), JSON_TYPE, [0.1, 1.5]],
	])('of %s is the same as from UTF-8', async (_name, sent, type, body, settings = {}) => {
		expect(await itemFrom(sent, type, settings)).toEqual({ body, files: {} });
	});

	test.each<[string, Buffer, string, unknown, string, object?]>([
		['a picture', PNG, 'image/png', {}, 'not text'],
		['UTF-16 that does not say so', utf16('{"id":1}').subarray(2), JSON_TYPE, {}, 'not text'],
		['UTF-32', hex('fffe000031000000'), JSON_TYPE, {}, 'not text'],
		['an unknown character set', latin1('J\x94rg'), 'text/plain; charset=cp850', {}, 'not text'],
		[
			'JSON in Latin-1',
			latin1('{"id":1,"a":["ö"],"ü":2}'),
			JSON_TYPE,
			{ id: 1, a: [null] },
			'null',
		],
		['a form in Latin-1', latin1('id=1&a=J%F6rg'), FORM, { id: '1', a: null }, 'null'],
		['many digits', latin1('[1700000000.123456789]'), JSON_TYPE, [1700000000.1234567], 'rounded'],
		['a name that comes twice', latin1('{"a":1,"a":2}'), JSON_TYPE, { a: 2 }, 'twice'],
		['what fits two character sets', hex('cfb8'), 'text/plain; charset=windows-1251', 'ϸ', 'UTF-8'],
		['XML with runs of spaces', latin1('<a>b  c</a>'), 'text/xml', { a: 'b c' }, 'spaces', XML],
	])('of %s has the bytes, and says why', async (_name, sent, type, body, why, settings = {}) => {
		expect(await itemFrom(sent, type, settings)).toEqual({
			body,
			files: { data: sent },
			note: expect.stringContaining(why),
		});
	});

	test.each([
		['two roots', `${order}<order><id>2</id></order>`, 'text/xml', 'one root'],
		['two roots far apart', `${order}${' '.repeat(30_000)}<order/>`, 'text/xml', 'one root'],
		['a second root that is cut off', `${order}<order>`, 'text/xml', 'one root'],
		['an element named like text', '<a><_><b/>c</_>d</a>', 'text/xml', 'named "_"'],
		['text after the root', `${order}more`, 'text/xml', 'one root'],
		['NaN', '{"a":NaN}', JSON_TYPE, 'not valid JSON'],
		['too many levels', '['.repeat(201) + ']'.repeat(201), JSON_TYPE, '200 levels'],
		['a part that does not end', '--b0undary\r\nhalf', MULTIPART, 'not valid multipart'],
	])('of a body with %s has all of it as text, and says why', async (_name, body, type, why) => {
		const note = expect.stringContaining(why);
		expect(await itemFrom(body, type, XML)).toEqual({ body, files: {}, note });
	});
});

test('an event runs where its type reads otherwise in the character set that it declares', async () => {
	const { answerTo } = trigger({ eventTypes: 'Пё' });
	const declared = `${JSON_TYPE}; charset=windows-1251`;
	expect(await answerTo(latin1('{"id":1,"type":"\xcf\xb8"}'), declared)).toBe('202 accepted');
	expect(await answerTo(latin1('{"id":"\xcf\xb8","type":"a"}'), declared)).toBe('200 ignored');
});

describe('IDs', () => {
	const inPart = (id: string) => multipart([[named('id'), latin1(id)]]);

	test.each<[string, string, (id: string) => string | Buffer, string[]]>([
		['a Latin-1 form', FORM, (id) => latin1(`id=${id}`), ['Mü1', 'Mö1']],
		['Latin-1 parts', MULTIPART, inPart, ['Mü1', 'Mö1']],
		['JSON', JSON_TYPE, (id) => `{"id":${id}}`, ['1700000000.123456789', '1700000000.123456790']],
		['JSON', JSON_TYPE, (id) => `{"id":${id}}`, ['1001.1', '1001.10']],
		['JSON in UTF-16', JSON_TYPE, (id) => utf16(`{"id":${id}}`), ['1e-400', '2e-400']],
	])('in %s that differ as sent are two events', async (_name, type, bodyOf, ids) => {
		const { answerTo, stored } = trigger();
		const answers = [];
		for (const id of [...ids, ...ids]) answers.push(await answerTo(bodyOf(id), type));
		expect(answers).toEqual(['202 accepted', '202 accepted', '200 duplicate', '200 duplicate']);
		expect((await stored()).map(({ json }) => json.event.id)).toEqual(ids);
	});

	test('that differ in a late digit are two events also where the token is in the body', async () => {
		const { outcome } = testEndpoint(store, 'figma', { settings: { eventIdPath: 'body.id' } });
		for (const id of ['1700000000.123456789', '1700000000.123456790'])
			expect(await outcome({ body: `{"passcode":"${SECRET}","id":${id}}` })).toMatch(/ accepted$/);
	});

	test('and types that are too long are shortened, and stay apart', async () => {
		const { answerTo, stored, outcomes } = trigger({ eventTypes: '*end' });
		const long = 'é'.repeat(100_000);
		const answers = [];
		for (const last of ['1', '2', '1'])
			answers.push(
				await answerTo(JSON.stringify({ id: long + last, type: `${long}end` }), JSON_TYPE),
			);
		expect(answers).toEqual(['202 accepted', '202 accepted', '200 duplicate']);
		const [first, second] = (await stored()).map(({ json }) => json);
		expect(first.body.id).toBe(`${long}1`);
		expect(first.event.id).not.toBe(second.event.id);
		const reported = outcomes.flatMap((each: any) => [each.eventId, each.eventType]);
		for (const label of [first.event.id, first.event.type, ...reported]) {
			expect(Buffer.byteLength(label)).toBeLessThanOrEqual(LIMITS.labelBytes);
			expect(label).toMatch(/^é{400,}…[\da-f]{32}$/);
		}
	});
});

describe('with Event Types', () => {
	const paid = { eventTypes: 'paid' };
	const deep = `${'['.repeat(200)}${']'.repeat(200)}`;

	test.each<[string, string | Buffer, string]>([
		['UTF-16', utf16('{"type":"paid"}'), JSON_TYPE],
		['UTF-16 that does not say so', utf16('{"type":"paid"}').subarray(2), JSON_TYPE],
		['spaces around its type', '{"type":" paid "}', JSON_TYPE],
		['NaN', '{"type":"paid","a":NaN}', JSON_TYPE],
		['201 levels', `{"type":"paid","a":${deep}}`, JSON_TYPE],
		['a type that is no text', latin1('{"type":"payé"}'), JSON_TYPE],
		['XML that says it is a form', '<a type="paid"/>', FORM],
		['a form that says it is text', 'type=paid', 'text/plain'],
		['a part that is no text', multipart([[named('type'), latin1('payé')]]), MULTIPART],
	])('an event with %s runs', async (_name, body, type) => {
		const { answerTo, warnings } = trigger(paid);
		expect(await answerTo(body, type)).toBe('202 accepted');
		expect(warnings.join()).not.toContain('left it out');
	});

	test('the log says that an event ran whose type could not be read', async () => {
		const { answerTo, warnings } = trigger(paid);
		await answerTo('{"type":NaN}', JSON_TYPE);
		expect(warnings.join()).toContain('type could not be read from its body, so it runs');
	});

	test.each<[string, string | Buffer, string]>([
		['JSON with no type', '{"id":1}', JSON_TYPE],
		['another type beside a bad byte', latin1('{"type":"sent","a":"é"}'), JSON_TYPE],
		['a form of another type that is sent again as text', 'type=sent', 'text/plain'],
	])('%s is ignored', async (_name, body, type) => {
		expect(await trigger(paid).answerTo(body, type)).toBe('200 ignored');
	});

	test('a type in a header decides, unless the body has a part in it', async () => {
		const headers = { 'x-type': 'sent' };
		const { outcome } = trigger(paid, { typePath: 'headers.x-type' });
		const request = signedBody(SECRET, '{"a":NaN}', JSON_TYPE);
		expect(await outcome({ ...request, headers: { ...request.headers, ...headers } })).toBe(
			'200 ignored',
		);
		const github = testEndpoint(store, 'github', { settings: { eventTypes: 'issues > opened' } });
		const opened = from.github('{"action":"opened","a":NaN}', {
			headers: { 'x-github-event': 'issues' },
		});
		expect(await github.outcome(opened)).toBe('202 accepted');
	});
});

describe('limits', () => {
	test.each(Object.entries(PAST_A_LIMIT))('too many %s get 413', async (_name, body) => {
		const { answerTo, warnings } = trigger(XML);
		expect(await answerTo(body.of(5 * MB), body.contentType)).toBe('413 body_too_large');
		expect(warnings.join()).toMatch(/has more than \d+ (values|fields|parts|different names)/);
	});

	test('a body may have as many values as Max Body Size allows, and no more', async () => {
		const list = (values: number) => `[${'0,'.repeat(values - 2)}0]`;
		const [usual, raised] = [trigger({}, {}, 'direct'), trigger({ maxBodyMb: 6 }, {}, 'direct')];
		expect(await usual.answerTo(list(250_000), JSON_TYPE)).toBe('202 accepted');
		expect(await usual.answerTo(list(250_001), JSON_TYPE)).toBe('413 body_too_large');
		const numbered = `[${'{"34":0},'.repeat(50_000)}0]`;
		expect(await usual.answerTo(numbered, JSON_TYPE)).toBe('413 body_too_large');
		expect(usual.warnings.join()).toContain('raise "Max Body Size (MB)"');
		expect(await raised.answerTo(list(250_001), JSON_TYPE)).toBe('202 accepted');
	});

	test.each([
		['x', '202 accepted'],
		['請', '413 body_too_large'],
	])('what a batch repeats counts in bytes: %s', async (letter, answer) => {
		const { outcome } = trigger({}, { batchPath: 'body' }, 'direct');
		const body = JSON.stringify(Array.from({ length: 1000 }, (_, id) => ({ id })));
		const request = signedBody(SECRET, body, JSON_TYPE);
		const headers = { ...request.headers, 'x-long': letter.repeat((LIMITS.batchMb * MB) / 2000) };
		expect(await outcome({ body, headers })).toBe(answer);
	});

	test.each([
		['with many values', {}, (id: number) => `{"id":${id},"a":[${'{},'.repeat(5000)}0]}`],
		[
			'that repeat much',
			{ batchPath: 'body.events', idPath: 'body.events.id' },
			(id: number) =>
				`{"a":"${'x'.repeat(3000)}","events":[${[...Array(100).keys()].map((n) => `{"id":"${id}-${n}"}`)}]}`,
		],
	])('small bodies %s wait for memory, and all pass', async (_name, custom, bodyOf) => {
		let [atStore, most] = [0, 0];
		const add: typeof store.add = async (...all) => {
			most = Math.max(most, ++atStore);
			return await store.add(...all).finally(() => atStore--);
		};
		const watched = new Proxy(store, {
			get: (_store, name) => (name === 'add' ? add : (store as any)[name]?.bind(store)),
		});
		const { outcome } = testEndpoint(watched, customScheme({ ...PLAIN_HMAC, ...custom }), {
			budget: new BodyBudget({ sharedBytes: MB, waitMs: 60_000 }),
		});
		const burst = [1, 2, 3, 4, 5].map((id) => outcome(signedBody(SECRET, bodyOf(id), JSON_TYPE)));
		expect(new Set(await Promise.all(burst))).toEqual(new Set(['202 accepted']));
		expect(most).toBe(1);
	});
});

describe('in each declared character set', () => {
	type Encode = (text: string) => Buffer;
	const byTable = (table: Record<string, string>): [string[], Encode] => [
		Object.keys(table),
		(text) =>
			Buffer.concat([...text].map((each) => (table[each] ? hex(table[each]) : latin1(each)))),
	];
	const UNICODE = [...'öП請🙂'];
	const CHARSETS: Record<string, [letters: string[], Encode]> = {
		'utf-8': [UNICODE, (text) => Buffer.from(text)],
		'utf-16le': [UNICODE, (text) => Buffer.from(text, 'utf16le')],
		'utf-16be': [UNICODE, (text) => Buffer.from(text, 'utf16le').swap16()],
		'ISO-8859-1': byTable({ ö: 'f6', ü: 'fc', ß: 'df' }),
		'windows-1252': byTable({ '€': '80', œ: '9c', ö: 'f6' }),
		'windows-1251': byTable({ П: 'cf', ё: 'b8', и: 'e8' }),
		'KOI8-R': byTable({ п: 'd0', р: 'd2' }),
		Shift_JIS: byTable({ 表: '955c', テ: '8365' }),
		'EUC-KR': byTable({ 한: 'c7d1', 글: 'b1db' }),
		GBK: byTable({ 中: 'd6d0', 文: 'cec4' }),
	};
	const percents = (bytes: Buffer) => bytes.toString('hex').replace(/../g, '%$&');
	const formOf = (id: string, type: string, encode: Encode) =>
		encode('a').length > 1
			? encode(`id=${id}&type=${type}`)
			: latin1(`id=${percents(encode(id))}&type=${percents(encode(type))}`);

	interface Format {
		readonly contentType: string;
		readonly idPath: string;
		readonly typePath: string;
		write(id: string, type: string, encode: Encode, charset: string): Buffer;
		read(id: string, type: string): unknown;
	}
	const fields = {
		idPath: 'body.id',
		typePath: 'body.type',
		read: (id: string, type: string) => ({ id, type }),
	};
	const FORMATS: Record<string, Format> = {
		JSON: {
			...fields,
			contentType: JSON_TYPE,
			write: (id, type, encode) => encode(JSON.stringify({ id, type })),
		},
		'a form': { ...fields, contentType: FORM, write: formOf },
		multipart: {
			...fields,
			contentType: MULTIPART,
			write: (id, type, encode, charset) =>
				multipart(
					Object.entries({ id, type }).map(([name, value]) => [
						named(name, `\r\nContent-Type: text/plain; charset=${charset}`),
						encode(value),
					]),
				),
		},
		XML: {
			contentType: 'text/xml',
			idPath: 'body.a.id',
			typePath: 'body.a.type',
			write: (id, type, encode) => encode(`<a><id>${id}</id><type>${type}</type></a>`),
			read: (id, type) => ({ a: { id, type } }),
		},
		text: {
			...fields,
			contentType: 'text/plain',
			write: (id, type, encode) => encode(`${type}: ${id}`),
			read: (id, type) => `${type}: ${id}`,
		},
	};
	const sent = fc.constantFrom(...Object.keys(CHARSETS)).chain((charset) => {
		const unit = fc.constantFrom(...CHARSETS[charset]![0], 'a', '1', 'a a', 'a  a');
		const word = fc.string({ unit, minLength: 1, maxLength: 3 });
		const ids = fc.uniqueArray(word, { minLength: 2, maxLength: 2 });
		return fc.record({
			charset: fc.constant(charset),
			ids,
			type: word.map((each) => each.replaceAll(' ', '')),
		});
	});

	describe.each(Object.entries(FORMATS))('%s', (name, format) => {
		const { idPath, typePath, write, read } = format;
		const settings = { ...XML, eventIdPath: name === 'text' ? 'bodyHash' : '' };

		test('gives an event for each ID, with its text or else its bytes', () =>
			fc.assert(
				fc.asyncProperty(sent, async ({ charset, ids, type }) => {
					const { answerTo, stored } = trigger(settings, { idPath, typePath });
					const bodies = ids.map((id) => write(id, type, CHARSETS[charset]![1], charset));
					const send = (body: Buffer) =>
						answerTo(body, `${format.contentType}; charset=${charset}`);
					const answers = await Promise.all([...bodies, ...bodies].map(send));
					expect(answers.sort()).toEqual([
						'200 duplicate',
						'200 duplicate',
						'202 accepted',
						'202 accepted',
					]);
					const items = (await stored()).map(opened);
					ids.forEach((id, index) => {
						const whole = { body: read(id, type), files: {} };
						const doubted = {
							body: expect.anything(),
							files: { data: bodies[index] },
							note: expect.stringMatching(/declares another character set|Runs of spaces/),
						};
						expect(items).toContainEqual(
							items.some(({ files }) => files.data?.equals(bodies[index]!)) ? doubted : whole,
						);
					});
				}),
				propertyOptions,
			));

		test('is never refused or ignored, whole or damaged, unless another type or none was read', () =>
			fc.assert(
				fc.asyncProperty(
					sent,
					fc.nat(),
					fc.uint8Array({ maxLength: 2 }),
					fc.boolean(),
					async ({ charset, ids: [id], type }, place, extra, isDeclared) => {
						const whole = write(id!, type, CHARSETS[charset]![1], charset);
						const at = place % whole.length;
						const body = Buffer.concat([whole.subarray(0, at), extra, whole.subarray(at)]);
						const contentType = format.contentType + (isDeclared ? `; charset=${charset}` : '');
						const send = (more: object) =>
							trigger({ ...settings, ...more }, { idPath, typePath }, 'direct').send(
								body,
								contentType,
							);
						const all = await send({});
						expect(all.outcome).toBe('202 accepted');
						const { body: value, event } = all.items![0]!.json;
						const { outcome } = await send({ eventTypes: type });
						if (outcome === '202 accepted') return;
						expect(outcome).toBe('200 ignored');
						expect(extra.length > 0 || !isDeclared).toBe(true);
						// Its fields were read, by the item or from its bytes, and the damage hit its type.
						expect(event.type).not.toBe(type);
						if (event.type === null && event.id === null) expect(typeof value).toBe('object');
					},
				),
				propertyOptions,
			));
	});

	test("every part's bytes can be had from the item", () => {
		const part = fc.record({
			disposition: fc.constantFrom(
				...['form-data', 'attachment', 'inline'].map((kind) => `Content-Disposition: ${kind}`),
				'X-Other: 1',
			),
			hasName: fc.boolean(),
			file: fc.constantFrom(
				'',
				'',
				'; filename="a"',
				'; filename=""',
				"; filename*=x'y",
				'; filename="a',
			),
			type: fc.constantFrom(
				'',
				'image/png',
				'text/plain; charset=nonsense',
				'text/plain; charset=utf-8',
				';',
			),
			isBase64: fc.boolean(),
			bytes: fc
				.oneof(
					fc.uint8Array(),
					fc.string({ unit: 'binary' }),
					fc.constantFrom('\r\n', '\r\n--b', '\uFEFFa'),
				)
				.map((each) => Buffer.from(each)),
		});
		return fc.assert(
			fc.asyncProperty(fc.array(part, { minLength: 1, maxLength: 4 }), async (parts) => {
				const body = multipart(
					parts.map(({ disposition, hasName, file, type, isBase64, bytes }, index) => [
						[
							disposition + (hasName ? `; name="p${index}"` : '') + file,
							...(type ? [`Content-Type: ${type}`] : []),
							...(isBase64 ? ['Content-Transfer-Encoding: base64'] : []),
						].join('\r\n'),
						isBase64 ? bytes.toString('base64') : bytes,
					]),
				);
				const { outcome, items } = await trigger({}, {}, 'direct').send(body, MULTIPART);
				expect(outcome).toBe('202 accepted');
				const {
					body: fields,
					files: { data: _whole, ...files },
				} = opened(items![0]);
				const inHex = (each: any) => Buffer.from(each).toString('hex');
				expect([...Object.values(fields), ...Object.values(files)].map(inHex).sort()).toEqual(
					parts.map(({ bytes }) => inHex(bytes)).sort(),
				);
			}),
			propertyOptions,
		);
	});
});
