import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import {
	answerOf,
	postItemTo,
	Receiver,
	SECRET,
	send,
	startN8n,
	startRecorder,
	tgwitness,
	waitFor,
	withHeaders,
} from '../../support/n8n';
import type { N8n, Recorder } from '../../support/n8n';
import { PROJECT_FOLDER } from '../../support/n8n/package';
import { PlainSender } from '../../support/n8n/plainSender';
import { startNginx } from '../../support/servers/nginx';
import type { Nginx } from '../../support/servers/nginx';

const PREFIXES = ['webhook', 'intake'] as const;
type Prefix = (typeof PREFIXES)[number];

/** The recipe as the manual gives it, with only its upstream changed. */
function recipeFor(prefix: Prefix, upstream: string): string {
	const manual = readFileSync(join(PROJECT_FOLDER, 'docs', 'deployment.md'), 'utf8');
	const recipe = manual.match(new RegExp(`\`\`\`nginx\\n(location /${prefix}/ [^\`]+)\`\`\``))![1]!;
	return recipe.replaceAll(/http:\/\/127\.0\.0\.1:\d+/g, upstream);
}

let n8n: N8n;
let recorder: Recorder;
let receiver: Receiver;
const proxies = {} as Record<Prefix, Nginx>;
const through = (prefix: Prefix, { path } = receiver) => `${proxies[prefix].url}/${prefix}/${path}`;

beforeAll(async () => {
	n8n = await startN8n({
		intake: true,
		env: { N8N_PROXY_HOPS: '1', SIGNED_WEBHOOK_FAST_PATH: 'false' },
	});
	recorder = await startRecorder();
	receiver = await Receiver.create(n8n, { nodes: [postItemTo(recorder.url)] });
	proxies.webhook = await startNginx(recipeFor('webhook', n8n.url));
	proxies.intake = await startNginx(recipeFor('intake', n8n.address.intakeOrigin!));
});

afterAll(() => Promise.all([n8n, recorder, ...Object.values(proxies)].map((part) => part?.stop())));

describe.each(PREFIXES)('the recipe for /%s/', (prefix) => {
	test('passes on the refusal of a forged request', async () => {
		const reply = await send(through(prefix), tgwitness('a guess', { id: 'forged' }));
		expect(answerOf(reply)).toBe('401 signature_mismatch');
	});

	test("lets a body through that is over nginx's own limit", async () => {
		const body = JSON.stringify({ event_id: `large-${prefix}`, text: 'ก'.repeat(400_000) });
		const reply = await send(through(prefix), tgwitness(SECRET, { id: 'large', body }));
		expect(answerOf(reply)).toBe('202 accepted');
	});

	test('tells the sender to retry a path that is not published', async () => {
		const reply = await send(`${through(prefix)}-not`, tgwitness(SECRET, { id: 'early' }));
		expect([reply.status, reply.headers['retry-after']]).toEqual([503, '5']);
	});

	test("gives Allowed IPs the client's address, whatever the client claims", async () => {
		const settings = { allowedIps: '203.0.113.7' };
		const guarded = await Receiver.create(n8n, { parameters: { settings } });
		const claim = withHeaders(tgwitness(SECRET, { id: 'x' }), { 'x-forwarded-for': '203.0.113.7' });
		expect(answerOf(await send(through(prefix, guarded), claim))).toBe('403 ip_not_allowed');
		// Straight to n8n, the same header stands for what a proxy wrote.
		const direct = n8n[`${prefix}Url`](guarded.path);
		expect(answerOf(await send(direct, claim))).toBe('202 accepted');
		await n8n.unpublish(guarded.workflowId);
	});
});

test('no acknowledged event is lost, and no sender is turned away, across a restart', async () => {
	const senders = PREFIXES.map((prefix) => new PlainSender(prefix, through(prefix)));
	const unprotected = new PlainSender('unprotected', receiver.url);
	try {
		await Promise.all(senders.map((sender) => sender.acknowledges(5)));
		await n8n.main.restart('SIGKILL');
		await Promise.all(senders.map((sender) => sender.acknowledges(5)));
	} finally {
		await Promise.all([...senders, unprotected].map((sender) => sender.stop()));
	}

	// The gap was there to fall into.
	expect([...unprotected.answers].filter((answer) => /^404|starting up/.test(answer))).not.toEqual(
		[],
	);
	for (const { answers } of senders) {
		// A duplicate is the retry of an event that was stored just before the kill.
		answers.delete('200 duplicate');
		expect([...answers].sort()).toEqual(['202 accepted', '503']);
	}
	const acknowledged = senders.flatMap((sender) => sender.acknowledged);
	const notRun = () => acknowledged.filter((id) => !recorder.eventIds().includes(id));
	await waitFor('every acknowledged event to run', () => notRun().length === 0).catch(() => {});
	expect(notRun()).toEqual([]);
});

// A real boot gives its false 200 too briefly for the test above to be sure of meeting it.
test('the 200 of an n8n that is migrating its database does not reach the sender', async () => {
	const migrating = await startRecorder();
	migrating.statusFor = ({ url }) => (url === '/healthz/readiness' ? 503 : 200);
	const proxy = await startNginx(recipeFor('webhook', migrating.url));
	try {
		const reply = await send(`${proxy.url}/webhook/orders`, tgwitness(SECRET, { id: 'early' }));
		expect([reply.status, reply.headers['retry-after']]).toEqual([503, '5']);
		expect(migrating.calls.map(({ url }) => url)).toEqual(['/healthz/readiness']);
	} finally {
		await Promise.all([proxy.stop(), migrating.stop()]);
	}
});
