// Triggers that are set up by hand, and cannot fetch.
import { LoggerProxy } from 'n8n-workflow';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/base/time';
import { schemeWithId } from '../../lib/schemes/registry';
import { processWaysIn } from '../../nodes/host/waysIn';
import { runtime } from '../../nodes/shared/runtime';
import { cleanUps, jump, toldIn } from '../support/catchingUp';
import { embeddedStore, hostedTrigger } from '../support/hostedTrigger';

/** One that has run for a week, and has had this many events. */
async function triggerWith(scheme: string, count: number, parameters = {}) {
	const trigger = hostedTrigger({ parameters: { scheme, ...parameters } });
	const store = await embeddedStore();
	const { inboxName } = trigger;
	let close = await trigger.publish();
	cleanUps.push(() => close());
	const look = async () => {
		for (let looks = 0; looks < 2; looks++) await trigger.look();
		await runtime().history.flush('embedded');
	};
	const accept = (atMs: number, events: number) => {
		const counts = [{ hourMs: atMs - (atMs % HOUR_MS), name: 'accepted', count: events }];
		return store.record([{ inboxName, counts, requests: [], marks: {} }]);
	};
	await close();
	jump(7 * DAY_MS);
	close = await trigger.publish('activate');
	await look();
	await accept(Date.now() - DAY_MS, count);
	return {
		...{ look, accept, gaps: () => toldIn(store, inboxName, 'gap') },
		mark: (marks: object) => store.record([{ inboxName, counts: [], requests: [], marks }]),
		marks: async () => (await store.listInboxes([inboxName]))[0].marks,
		async awayFor(ms: number, mode: 'init' | 'activate' = 'init', meanwhile = () => {}) {
			await close();
			jump(ms);
			meanwhile();
			close = await trigger.publish(mode);
			await look();
		},
	};
}

const ONE_A_MINUTE = 7 * 24 * 60;

it.each(['inbox', 'direct'])(
	'tells of a night without a sender that does not retry, with its times and where to resend (%s)',
	async (delivery) => {
		const trigger = await triggerWith('github', 7 * 24, { delivery });
		const stoppedAtMs = Date.now();
		await trigger.awayFor(8 * HOUR_MS);
		const startedAtMs = Date.now();
		await trigger.awayFor(20 * SECOND_MS);
		const gaps = await trigger.gaps();
		expect(gaps).toEqual([expect.stringMatching(/missed about 8 events.*Recent Deliveries/)]);
		const [from, until] = gaps[0].match(/\d{4}-[\d-]+T[\d:]+Z/g)!.map(Date.parse);
		expect(Math.abs(from - stoppedAtMs) + Math.abs(until - startedAtMs)).toBeLessThan(MINUTE_MS);
	},
);

it.each([
	['a short restart of a busy GitHub trigger', 'github', ONE_A_MINUTE, MINUTE_MS, 'init', 1],
	['its republishing', 'github', 10 * ONE_A_MINUTE, 20 * SECOND_MS, 'activate', 0],
	['its hour spent unpublished', 'github', ONE_A_MINUTE, HOUR_MS, 'activate', 1],
	['a restart of a nearly idle one', 'github', 20, 10 * MINUTE_MS, 'init', 0],
	['a restart of one with no event', 'github', 0, 50 * MINUTE_MS, 'init', 0],
	['an hour of one with no event', 'github', 0, HOUR_MS, 'init', 1],
	['a week unpublished, before any request', 'github', 0, 7 * DAY_MS, 'activate', 0],
	['a night of one with an event a day', 'github', 7, 8 * HOUR_MS, 'init', 1],
	['ten minutes of one with an event an hour', 'github', 7 * 24, 10 * MINUTE_MS, 'init', 1],
	["a night within Stripe's retries", 'stripe', ONE_A_MINUTE, 8 * HOUR_MS, 'init', 0],
	['four days, which are beyond them', 'stripe', ONE_A_MINUTE, 4 * DAY_MS, 'init', 1],
] as const)('after %s', async (_, scheme, count, ms, mode, told) => {
	const trigger = await triggerWith(scheme, count);
	await trigger.awayFor(ms, mode);
	const { kind } = schemeWithId(scheme)!.retries;
	const words = kind === 'never' ? /does not send them again/ : /no longer retries those from/;
	expect(await trigger.gaps()).toEqual(Array(told).fill(expect.stringMatching(words)));
});

it.each([
	[7, /may have missed events\. At its usual rate, the chance of that is about 28%/],
	[0, /may have missed events\. It has had no event in the past week/],
])('says what it knows of a night, after %d events in a week', async (count, words) => {
	const trigger = await triggerWith('github', count);
	await trigger.awayFor(8 * HOUR_MS);
	expect(await trigger.gaps()).toEqual([expect.stringMatching(words)]);
});

it('notes the latest time that it was away, also where nobody is told', async () => {
	const trigger = await triggerWith('github', 7);
	await trigger.awayFor(10 * MINUTE_MS);
	const { awayFrom, awayUntil } = await trigger.marks();
	expect([Math.round((awayUntil - awayFrom) / MINUTE_MS), await trigger.gaps()]).toEqual([10, []]);
});

describe('a sender that falls quiet', () => {
	/** It had an event at each of these hours before its last, which was `quietHours` ago. */
	async function quietAfter(hours: number[], quietHours: number, awayMs = SECOND_MS) {
		const trigger = await triggerWith('stripe', 0);
		const receivedAt = Date.now() + awayMs - quietHours * HOUR_MS;
		for (const hour of hours) await trigger.accept(receivedAt - hour * HOUR_MS, 1);
		await trigger.mark({ receivedAt });
		await trigger.awayFor(awayMs);
		return trigger;
	}
	const hoursOf = (days: number, isActive: (hour: number) => boolean) =>
		Array.from({ length: days * 24 }, (_, hour) => hour).filter(isActive);
	const hourly = hoursOf(9, () => true);
	const atWork = hoursOf(21, (hour) => hour % 24 < 8 && hour % 168 < 120);

	it.each([
		['an hourly one, for four hours', hourly, 4, 1],
		['an hourly one, for two', hourly, 2, 0],
		['one that rests at weekends, for a long weekend', atWork, 90, 0],
		['the same, for six days', atWork, 144, 1],
		['one that has not had a weekend yet', hoursOf(5, () => true), 64, 0],
		['one with an event every other day', hoursOf(20, (hour) => hour % 48 === 0), 200, 0],
	])('%s', async (_, hours, quietHours, told) => {
		const { gaps } = await quietAfter(hours, quietHours);
		const words = /^No event has come since .* longest pause .*still switched on/;
		expect(await gaps()).toEqual(Array(told).fill(expect.stringMatching(words)));
	});

	it('is not told of where n8n was down for that time', async () => {
		expect(await (await quietAfter(hourly, 9, 8 * HOUR_MS)).gaps()).toEqual([]);
	});

	it('is told of once, also across a restart', async () => {
		const { awayFor, marks } = await quietAfter(hourly, 4);
		const { quietToldAt } = await marks();
		await awayFor(SECOND_MS);
		expect([quietToldAt > 0, (await marks()).quietToldAt]).toEqual([true, quietToldAt]);
	});
});

describe('requests that were held', () => {
	/** Gives the gaps after a start that finds this holding in the inbox's marks. */
	async function gapsAfter(scheme: string, isEnded: boolean, isSameProcess = false) {
		const trigger = await triggerWith(scheme, 0);
		const { holding } = processWaysIn(LoggerProxy);
		Object.assign(holding, { startedAtMs: 0 });
		const has = jest.spyOn(holding, 'has').mockReturnValue(true);
		await trigger.look();
		jump(10 * SECOND_MS);
		has.mockReturnValue(!isEnded);
		await trigger.look();
		// As after a kill, the next publication finds that nothing is held.
		await trigger.awayFor(20 * SECOND_MS, 'init', () => {
			has.mockRestore();
			if (!isSameProcess) Object.assign(holding, { startedAtMs: Date.now() });
		});
		const gaps = await trigger.gaps();
		await trigger.awayFor(20 * SECOND_MS);
		expect(await trigger.gaps()).toEqual(gaps);
		return gaps;
	}

	it('are told once n8n is back, whatever the rate', async () => {
		expect(await gapsAfter('github', false)).toEqual([
			expect.stringMatching(/^n8n stopped while it held requests.*Recent Deliveries/),
		]);
	});

	it.each([
		['they were stored in the end', 'github', true, false],
		['the process lives on', 'github', false, true],
		['their sender retries', 'stripe', false, false],
	])('are not told where %s', async (_, scheme, isEnded, isSameProcess) => {
		expect(await gapsAfter(scheme, isEnded, isSameProcess)).toEqual([]);
	});
});

it('tells of a machine that was asleep', async () => {
	const trigger = await triggerWith('github', ONE_A_MINUTE);
	jump(HOUR_MS);
	await trigger.look();
	expect(await trigger.gaps()).toEqual([expect.stringContaining('missed about 60 events')]);
});

it('tells nothing where webhook processors took the events meanwhile', async () => {
	const trigger = await triggerWith('github', ONE_A_MINUTE);
	for (let hour = 1; hour < 8; hour++) await trigger.accept(Date.now() + hour * HOUR_MS, 60);
	await trigger.awayFor(8 * HOUR_MS);
	expect(await trigger.gaps()).toEqual([]);
});
