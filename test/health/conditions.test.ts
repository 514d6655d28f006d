import { findingsOf } from '../../lib/health/conditions';
import { DEFAULT_THRESHOLDS } from '../../lib/health/thresholds';
import { storeDownFinding } from '../../lib/health/finding';
import { durationText, timeText } from '../../lib/base/wording';
import { StoreError, type InboxInfo } from '../../lib/store/contract';
import { HOUR, INBOX } from '../store/support/samples';

const NOW = Date.parse('2026-03-02T09:00:00Z');
const MINUTE = 60_000;
const TERMS = { nowMs: NOW, zone: 'Europe/Berlin', thresholds: DEFAULT_THRESHOLDS };
const COUNTS = { pending: 0, running: 0, done: 0, failed: 0, refused: 0, ignored: 0 };
const SETTINGS = {
	...{ scheme: 'github', delivery: 'inbox', keepDoneMs: HOUR, keepContentMs: 0 },
	...{ keepRefused: false, pauseAfterFailures: 5 },
} as const;

function findings(changes: Partial<InboxInfo>, facts = {}, terms = {}) {
	const info = {
		...{ ...INBOX, settings: SETTINGS, published: true, counts: COUNTS, bytes: 0, marks: {} },
		...{ notes: {}, lastFailedAtMs: null, doneAs: { ran: 0, parked: 0, marked: 0, erased: 0 } },
		...{ oldestPendingAgeMs: null, pausedByHand: false, failuresInARow: 0, ...changes },
	};
	return findingsOf(
		{ info, latestRefused: [], hourlyCounts: [], ...facts },
		{ ...TERMS, ...terms },
	);
}

/** The newest first, a second apart, the first of them at 09:12 in Berlin. */
const refusals = (count: number, reason = 'signature_mismatch', more = {}) =>
	Array.from({ length: count }, (_, index) => ({
		receivedAt: new Date(NOW - 48 * MINUTE + (count - 1 - index) * 1000).toISOString(),
		...{ reason, status: 401, address: '203.0.113.9', cause: 'As stored', ...more },
	}));

describe('refused', () => {
	test('says how many, since when, why and what to do', () => {
		expect(findings({}, { latestRefused: refusals(14) })).toMatchObject([
			{
				condition: 'refused',
				count: 14,
				message:
					"14 requests refused since 09:12: the secret probably changed. Copy the sender's present secret into the trigger's credential. They were not kept, so have the sender send them again.",
			},
		]);
	});

	test.each([
		['stripe', /^Delete the webhook at the provider(?!.*credential)/],
		// Deleting would take along the log from which the refused events are fetched.
		['github', /^Leave the webhook as it is(?!.*credential)/],
	])('names no credential where the trigger has set up %s itself', (scheme, words) => {
		const settings = { ...SETTINGS, scheme, isAutomatic: true } as const;
		const [{ advice }] = findings({ settings }, { latestRefused: refusals(3) });
		expect(advice).toMatch(words);
	});

	test('takes three in a row, with nothing passed between', () => {
		const latestRefused = refusals(10);
		const after = (index: number) => ({
			marks: { passedAt: Date.parse(latestRefused[index].receivedAt) + 1 },
		});
		expect(findings(after(2), { latestRefused })).toEqual([]);
		expect(findings(after(3), { latestRefused })).toMatchObject([{ count: 3 }]);
	});

	test("is explained by the sender's requests, though a scanner's outnumber them", () => {
		const latestRefused = [...refusals(50, 'missing_header'), ...refusals(3, 'stale_timestamp')];
		expect(findings({}, { latestRefused })[0].problem).toMatch(/^3 .* this server's clock$/);
	});

	test('says how many could not be kept', () => {
		const latestRefused = [
			...refusals(4, undefined, { wasNotKept: true }),
			...refusals(2, undefined, { keptAs: 'key' }),
		];
		const [{ advice }] = findings({ counts: { ...COUNTS, refused: 1000 } }, { latestRefused });
		expect(advice).toMatch(/kept run by themselves.* 4 could not be kept/);
	});

	test('counts a flood by the hours since a request last passed', () => {
		const hourlyCounts = [
			{ hourMs: NOW - 9 * HOUR, name: 'refused:missing_header', count: 7 },
			{ hourMs: NOW - 2 * HOUR, name: 'refused:signature_mismatch', count: 60_000 },
			{ hourMs: NOW - HOUR, name: 'refused:signature_mismatch', count: 40_000 },
			{ hourMs: NOW - HOUR, name: 'not_kept', count: 99_000 },
		];
		const marks = { passedAt: NOW - 5 * HOUR, mismatchAt: NOW };
		const [{ message }] = findings({ marks }, { latestRefused: refusals(1000), hourlyCounts });
		expect(message).toMatch(/^About 100,000 requests refused since 08:00.* 99,000 could not be/);
	});

	test.each(['ip_not_allowed', 'stale_timestamp', 'busy'])('%s quotes no request', (reason) => {
		const [{ message }] = findings({}, { latestRefused: refusals(3, reason) });
		expect(message).not.toMatch(/As stored|203\.0/);
	});
});

const pending = { counts: { ...COUNTS, pending: 2 } };

test.each([
	[
		{ counts: { ...COUNTS, failed: 1 }, lastFailedAtMs: NOW - 24 * HOUR },
		['1 event failed, last at 1 Mar 10:00'],
	],
	[{ ...pending, oldestPendingAgeMs: 15 * MINUTE - 1 }, []],
	[
		{ ...pending, oldestPendingAgeMs: 15 * MINUTE },
		['2 events waiting, the oldest for 15 minutes'],
	],
	[{ ...pending, pausedByHand: true }, ['Paused by hand, with 2 events waiting']],
	[{ failuresInARow: 4 }, []],
	[{ failuresInARow: 7 }, ['Paused after 5 failed runs in a row, with 0 events waiting']],
	[{ failuresInARow: 7, settings: undefined }, []],
])('%j gives %j', (info, problems) => {
	expect(findings(info).map(({ problem }) => problem)).toEqual(problems);
});

describe('silence', () => {
	const thresholds = { ...DEFAULT_THRESHOLDS, silenceMs: HOUR };
	const marks = { receivedAt: NOW - HOUR };

	test('holds only with a threshold', () => {
		expect(findings({ marks })).toEqual([]);
		expect(findings({ marks }, {}, { thresholds, nowMs: NOW - 1 })).toEqual([]);
		expect(findings({ marks }, {}, { thresholds })).toMatchObject([
			{ problem: 'No authentic request since 09:00' },
		]);
	});

	test('of an inbox that is not published holds only for someone who expects requests', () => {
		const info = { marks, published: false };
		expect(findings(info, {}, { thresholds })).toEqual([]);
		const [{ advice }] = findings(info, {}, { thresholds, expectsRequests: true });
		expect(advice).toContain('not published');
	});
});

test('an inbox that is not published matters only for the events that it holds', () => {
	const counts = { ...COUNTS, pending: 1, failed: 1 };
	const info = { published: false, pausedByHand: true, counts, oldestPendingAgeMs: HOUR };
	expect(findings(info, { latestRefused: refusals(3) })).toMatchObject([
		{ condition: 'failed' },
		{ condition: 'backlog', advice: expect.stringContaining('not published') },
	]);
});

test('a store that is down is told with its own advice', () => {
	const error = new StoreError('Redis refused the connection', 'Check that it runs.');
	expect(storeDownFinding(error, TERMS, NOW).message).toMatch(
		/^The store cannot be used since 10:00: Redis refused the connection\. Check that it runs\. /,
	);
});

test('times and durations', () => {
	expect(timeText(NOW, { nowMs: NOW, zone: 'Nowhere/Else' })).toBe('09:00 UTC');
	expect(timeText(NOW - 5 * HOUR, { nowMs: NOW, zone: 'America/New_York' })).toBe('1 Mar 23:00');
	expect([1000, 90 * MINUTE, 47 * HOUR, 72 * HOUR].map(durationText)).toEqual([
		...['1 second', '90 minutes', '47 hours', '3 days'],
	]);
});
