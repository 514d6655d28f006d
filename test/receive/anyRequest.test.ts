import fc from 'fast-check';

import { SCHEMES } from '../../lib/schemes/registry';
import { sampleRequest } from '../../lib/schemes/sample';
import { NOW_MS, testEndpoint, URL_OF_TRIGGER } from '../support/endpoint';
import { keysFor } from '../support/keys';
import { propertyOptions } from '../support/property';
import { temporaryStore } from '../support/stores';

const store = temporaryStore();
afterAll(() => store.close());

const senders = SCHEMES.map((scheme) => ({
	scheme,
	keys: keysFor(scheme),
	otherKeys: keysFor(scheme),
}));
const MONDAY = SCHEMES.findIndex(({ id }) => id === 'monday');
const options = { ...propertyOptions, numRuns: propertyOptions.numRuns * 10 };

const oddKey = fc.constantFrom(
	...'__proto__ constructor toString length id type event events data entry changes value signature payload challenge'.split(
		' ',
	),
);
const { json } = fc.letrec((tie) => ({
	json: fc.oneof(
		{ depthSize: 'small' },
		fc.jsonValue({ maxDepth: 0 }),
		fc.constantFrom(1e300, -1, '+275760-09-14T00:00:00Z', '9999999999999'),
		fc.array(tie('json'), { maxLength: 3 }),
		fc.dictionary(oddKey, tie('json'), { maxKeys: 4 }),
	),
}));
const anyBody = fc.oneof(
	json.map((value) => Buffer.from(JSON.stringify(value))),
	fc.uint8Array().map((bytes) => Buffer.from(bytes)),
	fc
		.constantFrom('__proto__[x]=1&constructor=2', '--b\r\n\r\n--b--')
		.map((text) => Buffer.from(text)),
);
const contentType = fc.constantFrom(
	'application/json',
	'application/x-www-form-urlencoded',
	'multipart/form-data; boundary=b',
	'multipart/form-data',
	'text/plain; charset=nonsense',
	'',
);

/** Puts `replacement` at the place that `choices` lead to. */
function withReplaced(value: any, [choice, ...choices]: number[], replacement: unknown): unknown {
	const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
	if (choice === undefined || keys.length === 0) return replacement;
	const key = keys[choice % keys.length];
	value[key] = withReplaced(value[key], choices, replacement);
	return value;
}

function endpointFor({ scheme, keys }: (typeof senders)[number], delivery: 'inbox' | 'test') {
	return testEndpoint(store, scheme, { credential: { ...keys.verifying }, delivery });
}

afterEach(() => expect(Object.keys(Object.prototype)).toEqual([]));

test('no request is accepted without a valid signature, and none makes receiving or its diagnosis fail', () =>
	fc.assert(
		fc.asyncProperty(
			fc.constantFrom(...senders.keys()),
			fc.option(anyBody),
			fc.array(fc.tuple(fc.nat(), fc.option(fc.string(), { nil: undefined })), { maxLength: 2 }),
			fc.constantFrom('inbox', 'test'),
			async (index, body, changes, delivery) => {
				const { scheme, otherKeys } = senders[index];
				const sample = sampleRequest(scheme, URL_OF_TRIGGER, 'e1', NOW_MS);
				const forged = scheme.signing.sign(sample, otherKeys.signing, NOW_MS);
				const headers = { ...forged.headers };
				const names = Object.keys(headers);
				for (const [place, value] of changes) headers[names[place % names.length]] = value;

				const { post, stored } = endpointFor(senders[index], delivery);
				const { reply, items } = await post({
					headers,
					body: body ?? forged.body,
					query: forged.url.split('?')[1],
				});
				// Some senders check a URL with no signature. They get their own challenge back, and no more.
				const checksUrl = scheme.handshakes?.some(({ stage }) => stage === 'unsigned');
				if (checksUrl && reply.status === 200) {
					const challenge = String(JSON.parse(String(body)).challenge);
					expect([challenge, JSON.stringify({ challenge })]).toContain(reply.body);
				} else expect([400, scheme.unauthorizedStatus ?? 401]).toContain(reply.status);
				expect([items, await stored()]).toEqual([undefined, []]);
			},
		),
		{ ...options, examples: [[MONDAY, Buffer.from('{"challenge":"!"}'), [], 'inbox']] },
	));

test('no authentic body is refused for what it holds', () => {
	const signOnlyBytes = senders.filter(
		({ scheme }) => !scheme.signing.readsContent && !['twilio', 'plivo'].includes(scheme.id),
	);
	const twitch = signOnlyBytes.findIndex(({ scheme }) => scheme.id === 'twitch');
	return fc.assert(
		fc.asyncProperty(
			fc.constantFrom(...signOnlyBytes.keys()),
			fc.oneof(anyBody, fc.tuple(fc.array(fc.nat(), { maxLength: 6 }), json)),
			contentType,
			async (index, change, type) => {
				const { scheme, keys } = signOnlyBytes[index];
				const sample = sampleRequest(scheme, URL_OF_TRIGGER, 'e1', NOW_MS);
				const body = Buffer.isBuffer(change)
					? change
					: Buffer.from(
							JSON.stringify(
								withReplaced(structuredClone(scheme.sample('e1', NOW_MS).body), ...change),
							),
						);
				// Some senders' handshake is known by this field, and a broken one is refused.
				fc.pre(!scheme.handshakes || !/"challenge":"/.test(String(body)));
				const request = { ...sample, body, headers: { ...sample.headers, 'content-type': type } };
				const signed = scheme.signing.sign(request, keys.signing, NOW_MS);

				const { post, warnings } = endpointFor(signOnlyBytes[index], 'inbox');
				const { reply } = await post({ ...signed, query: signed.url.split('?')[1] });
				expect(warnings.filter((warning) => warning.startsWith('refused'))).toEqual([]);
				expect(reply.status).toBeLessThan(300);
			},
		),
		{ ...options, examples: [[twitch, [[], { challenge: null }], 'application/json']] },
	);
});
