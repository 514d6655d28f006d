// Senders whose proof is not a plain header. Each request is signed here, with node:crypto alone.
import { createHash, createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { keyOf } from '../support/keys';
import { custom, mac, type Settings } from './customSupport';
import {
	ENDPOINT,
	eventsOf,
	FORM,
	NOW_MS,
	NOW_SECONDS as T,
	post,
	signed,
	verdict,
} from './support';

const BODY = '{"id":"e1","account":7}';
const BY_POSITION: Settings = {
	signatureLayout: 'pattern',
	signedText: '{timestamp}.{body}',
	timestampSource: 'list',
};
const DATE = new Date(NOW_MS).toUTCString();

test.each<[Settings, string]>([
	[BY_POSITION, `${T}.${mac(`${T}.${BODY}`)}`],
	[
		{
			...BY_POSITION,
			signaturePattern: 'hmac;1;{timestamp};{signature}',
			timestampFormat: 'milliseconds',
		},
		`hmac;1;${NOW_MS};${mac(`${NOW_MS}.${BODY}`)}`,
	],
	[
		{ ...BY_POSITION, signaturePattern: '{signature}|{timestamp}', timestampFormat: 'httpDate' },
		`${mac(`${DATE}.${BODY}`)}|${DATE}`,
	],
	[{ signatureAlgorithm: 'hmacMd5' }, mac(BODY, 'md5')],
	[
		{ signatureAlgorithm: 'plainSha512' },
		createHash('sha512').update(`${BODY}secret`).digest('hex'),
	],
	[{ signedText: '{body.id}|{body.account}' }, mac('e1|7')],
])('%j verifies its header, and makes the same', async (settings, value) => {
	const scheme = custom(settings);
	const headers = { 'x-sig': value };
	expect(await verdict(scheme, post(BODY, headers), 'secret')).toBe('accepted');
	expect(await verdict(scheme, post(BODY, headers), 'another')).toBe('signature_mismatch');
	expect(await verdict(scheme, post(BODY.replace('7', '8'), headers), 'secret')).toBe(
		'signature_mismatch',
	);
	expect(signed(scheme, 'secret', post(BODY))).toEqual(post(BODY, headers));
	expect(await verdict(scheme, signed(scheme, 'secret'), 'secret')).toBe('accepted');
});

test('a named part of the header can be signed', async () => {
	const scheme = custom({
		...BY_POSITION,
		signaturePattern: 'hmac {key}:{signature}:{Nonce}:{timestamp}',
		signedText: '{nonce}{timestamp}{body}',
	});
	const sent = (nonce: string, time = T) =>
		verdict(
			scheme,
			post(BODY, { 'x-sig': `hmac k:${mac(`n1${time}${BODY}`)}:${nonce}:${time}` }),
			'secret',
		);
	expect([await sent('n1'), await sent('n2'), await sent('n1', T - 301)]).toEqual([
		'accepted',
		'signature_mismatch',
		'stale_timestamp',
	]);
	expect(await verdict(scheme, signed(scheme, 'secret'), 'secret')).toBe('accepted');
});

describe('RSA', () => {
	const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
	const spki = publicKey.export({ type: 'spki', format: 'pem' }).toString();
	const by = (body: string, hash = 'sha256') =>
		post(body, { 'x-sig': sign(hash, Buffer.from(body), privateKey).toString('base64') });
	const rsa = (more: Settings = {}) =>
		custom({ signatureAlgorithm: 'rsaSha256', signatureEncoding: 'base64', ...more });

	test.each([
		['PEM', spki],
		['PEM on one line', spki.replaceAll('\n', '')],
		['PKCS #1', publicKey.export({ type: 'pkcs1', format: 'pem' }).toString()],
		['base64', publicKey.export({ type: 'spki', format: 'der' }).toString('base64')],
	])('takes a key as %s', async (_form, key) => {
		expect(await verdict(rsa(), by(BODY), key)).toBe('accepted');
		expect(await verdict(rsa(), by(BODY, 'sha1'), key)).toBe('signature_mismatch');
	});

	test('refuses an HMAC under the public key, and a key that is none', async () => {
		const forged = createHmac('sha256', spki).update(BODY).digest('base64');
		expect(await verdict(rsa(), post(BODY, { 'x-sig': forged }), spki)).toBe('signature_mismatch');
		expect(await verdict(rsa(), by(BODY), 'secret')).toBe('not_configured');
	});

	test('signs with a PKCS #1 private key', () => {
		const key = privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
		expect(signed(rsa(), key, post(BODY))).toEqual(by(BODY));
	});

	test("Account Field refuses another customer's event", async () => {
		const scheme = rsa({ endpointIdPath: 'body.account' });
		const as = (endpointId: string, body = BODY) =>
			verdict(scheme, by(body), keyOf(spki, { endpointId }));
		expect([
			await as('7'),
			await as('6, 7'),
			await as('77'),
			await as(''),
			await as('7', '{}'),
		]).toEqual(['accepted', 'accepted', 'signature_mismatch', 'not_configured', 'missing_header']);
	});
});

describe('a signature in the body', () => {
	const large = '{"n":12345678901234567890,"meta":{"a":"é"}}';
	test.each<[Settings, string, object]>([
		[{ signatureHeader: 'body.sig' }, `{ "id":"e1", "sig":"${mac(BODY)}", "account":7 }`, {}],
		[{ signatureHeader: 'body.meta.sig' }, large.replace('"a"', `"sig":"${mac(large)}","a"`), {}],
		[
			{ signatureHeader: 'body.sig', signedText: '{body.id}' },
			`{"id":"e1","sig":"${mac('e1')}"}`,
			{},
		],
		[{ signatureHeader: 'body.meta.sig' }, `id=e1&meta%5Bsig%5D=${mac('id=e1&b=%7e')}&b=%7e`, FORM],
	])('%j verifies %s, and signs again', async (settings, body, headers) => {
		const scheme = custom(settings);
		const request = post(body, { ...headers });
		expect(await verdict(scheme, request, 'secret')).toBe('accepted');
		expect(
			await verdict(scheme, post(body.replace(/e1|890/, '891'), { ...headers }), 'secret'),
		).toBe('signature_mismatch');
		expect(await verdict(scheme, signed(scheme, 'another', request), 'another')).toBe('accepted');
		expect(await verdict(scheme, signed(scheme, 'secret'), 'secret')).toBe('accepted');
	});

	test('signed JSON does not pass as a form', async () => {
		const json = '{"note":"&paid=yes&"}';
		const request = post(`sig=${mac(json)}&${json}`, FORM);
		expect(await verdict(custom({ signatureHeader: 'body.sig' }), request, 'secret')).toBe(
			'malformed_header',
		);
	});
});

describe('a token', () => {
	const TOKEN = 'to+ken/é';
	const escaped = encodeURIComponent(TOKEN);
	const token = (signatureHeader: string, more: Settings = {}) =>
		custom({ signatureAlgorithm: 'token', signatureHeader, ...more });

	test.each([
		['url-token', post(BODY, {}, `${ENDPOINT}?token=${escaped}`)],
		['url-token', post(BODY, {}, `${ENDPOINT}?a=1&token=to+ken/%C3%A9`)],
		[token('?Key='), post(BODY, {}, `${ENDPOINT}?Key=${escaped}`)],
		[token('body.auth.token'), post({ auth: { token: TOKEN }, id: 'e1' })],
		[token('body.auth.token'), post(`id=e1&auth[token]=${escaped}`, FORM)],
		[token('body.t', { signaturePrefix: 'Bearer' }), post({ t: `Bearer ${TOKEN}`, id: 'e1' })],
	])(
		'outside the headers verifies, and is kept from the workflow (%#)',
		async (scheme, request) => {
			expect(await verdict(scheme, request, TOKEN)).toBe('accepted');
			expect(await verdict(scheme, request, 'to+ken')).toBe('signature_mismatch');
			expect(await verdict(scheme, post(BODY), TOKEN)).toBe('missing_header');
			expect(await verdict(scheme, signed(scheme, 'another', request), 'another')).toBe('accepted');
			const events = JSON.stringify(await eventsOf(scheme, request));
			expect(events).toContain('e1');
			expect(events).not.toMatch(/ken[/%]/);
		},
	);

	test('given twice in the URL, with two values, is refused', async () => {
		const request = post(BODY, {}, `${ENDPOINT}?token=a&token=b`);
		expect(await verdict('url-token', request, 'a')).toBe('malformed_header');
	});
});

describe('a batch', () => {
	const events = [
		{ id: 'a', type: 'x' },
		{ id: 'b', type: 'y' },
	];

	test.each<[string, string, unknown, unknown]>([
		['body', 'body', events, events[1]],
		['Body[]', 'body[0]', events, events[1]],
		['body.events', 'body.events', { id: 'all', events }, { id: 'all', events: [events[1]] }],
		['body.events[*]', 'body.events[*]', { events }, { events: [events[1]] }],
		[
			'body.data.list',
			'body.data.list[0]',
			{ data: { n: 2, list: events } },
			{ data: { n: 2, list: [events[1]] } },
		],
	])('at %s is split, with fields under %s', async (batchPath, stem, body, second) => {
		const scheme = custom({ batchPath, idPath: `${stem}.id`, typePath: `${stem}.type` });
		const split = await eventsOf(scheme, post(body));
		expect(split).toMatchObject(events.map((event) => ({ ...event, idIsForgeable: false })));
		expect(split[1]!.view.body).toEqual(second);
		expect(await eventsOf(scheme, signed(scheme, 'secret'))).toMatchObject([{ id: 'event-1' }]);
	});

	test('with no events gives none, and a body with no list stays whole', async () => {
		const scheme = custom({ batchPath: 'body.events' });
		expect(await eventsOf(scheme, post({ events: [] }))).toEqual([]);
		expect(await eventsOf(scheme, post({ ping: 1 }))).toMatchObject([
			{ view: { body: { ping: 1 } } },
		]);
	});
});

test.each<[Settings, RegExp]>([
	[{ batchPath: 'body.events', idPath: 'body.id' }, /same for every event/],
	[{ batchPath: 'body', idPath: 'headers.x-delivery' }, /same for every event/],
	[{ batchPath: 'body.entry[0].changes' }, /inside another list/],
	[{ batchPath: 'body.entry[*].changes' }, /inside another list/],
	[{ batchPath: 'query.events' }, /Batch Location does not name a field/],
	[{ ...BY_POSITION, signaturePattern: 'v1.{signature}' }, /lacks \{timestamp\}/],
	[{ ...BY_POSITION, signedText: '{signature}{timestamp}' }, /unknown placeholder/],
	[{ ...BY_POSITION, signedText: '{body}' }, /anyone could change it/],
	[{ signatureHeader: 'body.sig', signatureLayout: 'list' }, /a field to itself/],
	[{ signatureHeader: 'body.sig', signedText: '{body.sig}' }, /holds the signature/],
	[
		{ signatureAlgorithm: 'token', signatureHeader: 'body.t', idPath: 'body.t' },
		/holds the secret/,
	],
	[
		{ signatureAlgorithm: 'token', signatureHeader: 'query.t', typePath: 'query.t' },
		/holds the secret/,
	],
	[
		{ signatureAlgorithm: 'ed25519', signedText: '{body.id}', endpointIdPath: 'body.a' },
		/anyone could change it/,
	],
	[{ challengeReplyField: 'challenge' }, /Challenge Location is empty/],
	[{ challengePath: 'body.c', challengeType: 'check' }, /Event Type Location is empty/],
])('refuses %j', (settings, message) => {
	expect(() => custom(settings)).toThrow(message);
});
