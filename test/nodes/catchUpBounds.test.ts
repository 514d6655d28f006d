// What catch-up must leave alone, and how a person hears of what it cannot bring.
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../lib/base/time';
import { utcText } from '../../lib/base/wording';
import { keyForId } from '../../lib/event/identity';
import { incidentsOf } from '../../lib/history/incidents';
import { incidentFinding } from '../../lib/health/finding';
import { HookRecords } from '../../lib/upstream/records';
import { gitlab } from '../../lib/upstream/providers/gitlab';
import { catchingUp, cleanUps, jump, removeHooksAfter } from '../support/catchingUp';
import { address, changeCredential, credentialOf } from '../support/host';
import { embeddedStore } from '../support/hostedTrigger';
import { respond } from '../support/n8n/slackApp';
import { workflow } from '../support/n8n/workflows';
import { fakeGitHub } from '../upstream/fakes/github';
import { fakeGitLab, fakeOlderGitLab } from '../upstream/fakes/gitlab';
import { ascending, isListCall, numbersOf } from '../upstream/fakes/listing';
import { fakePayPal } from '../upstream/fakes/paypal';
import { fakeResend } from '../upstream/fakes/resend';
import { fakeStripe } from '../upstream/fakes/stripe';

const saying = (words: RegExp) => expect.stringMatching(words);
/** The times that a message names, in hours from now. */
const hoursIn = (text: string) =>
	[...text.matchAll(/\d{4}-[\d-]+T[\d:]+Z/g)].map(
		([time]) => Math.round((Date.parse(time) - Date.now()) / HOUR_MS) + 0,
	);

describe('what the owner has turned off', () => {
	it.each([
		['has only just started', true],
		['has not started yet', false],
	])('is not the downtime, where a trigger is republished that %s', async (_, hasStarted) => {
		const trigger = await catchingUp(fakeStripe());
		await trigger.stop();
		const missed = trigger.missedDuring(HOUR_MS, 2);
		await (hasStarted ? trigger.start() : trigger.unpublish());
		await trigger.publish();
		expect([await trigger.ran(), await trigger.told('gap')]).toEqual([numbersOf(missed), []]);
	});

	it('counts from the unpublishing, and not from a publishing that failed since', async () => {
		const trigger = await catchingUp(fakeStripe());
		await trigger.unpublish();
		trigger.missedDuring(HOUR_MS, 2);
		await trigger.deregister();
		await trigger.publish();
		expect(await trigger.ran()).toEqual([]);
		expect((await trigger.told('gap')).map(hoursIn)).toEqual([[-1, 0, -1]]);
	});

	it.each(['activate', 'init'] as const)(
		'leaves the days spent unpublished until a person asks, and all from before the first publish (%s)',
		async (mode) => {
			const trigger = await catchingUp(fakeStripe(), { isDraft: true });
			const since = utcText(Date.now());
			trigger.missedDuring(10 * MINUTE_MS, 2);
			await trigger.publish();
			const before = trigger.missedDuring(MINUTE_MS, 1);
			await trigger.unpublish();
			const unpublished = trigger.missedDuring(2 * DAY_MS, 3);
			await removeHooksAfter(0);
			// With `init`, it was published by n8n's command line.
			await trigger.start(mode);
			await trigger.look();
			await trigger.wait();
			expect(await trigger.ran()).toEqual(numbersOf(before));
			const gaps = await trigger.told('gap');
			expect(gaps).toEqual([saying(/^The workflow was not published from .* use Catch Up/)]);
			expect(hoursIn(gaps[0])).toEqual([-49, -1, -49]);

			expect(await trigger.ask({ operation: 'catchUp', since })).toMatchObject({
				...{ status: 'finished', fetched: 3 },
				note: saying(/^Nothing from before .* was first published/),
			});
			expect(await trigger.ask({ operation: 'catchUp', since })).toMatchObject({ fetched: 0 });
			expect(ascending(await trigger.ran())).toEqual(numbersOf([...before, ...unpublished]));
		},
	);

	it('fetches the minutes of a republishing, but no type from before it was added', async () => {
		const fake = fakeStripe();
		const trigger = await catchingUp(fake);
		trigger.missed('customer.created');
		await trigger.unpublish();
		const meanwhile = trigger.missedDuring(5 * MINUTE_MS, 1);
		await trigger.publish({ eventTypes: 'invoice.paid, customer.*, !customer.updated' });
		const after = trigger.missed('customer.created');
		trigger.missed('customer.updated');
		await trigger.wait();
		expect(ascending(await trigger.ran())).toEqual(numbersOf([...meanwhile, after]));
		expect(await trigger.told('gap')).toEqual([]);
	});

	it('brings back nothing that was deleted, erased or ignored', async () => {
		const trigger = await catchingUp(fakeGitHub(), { settings: { eventTypes: 'issues > opened' } });
		await trigger.ask({ operation: 'pause' });
		const [deleted] = [await trigger.live('issues.opened'), await trigger.live('issues.opened')];
		await trigger.live('issues.closed');
		const idOf = (number: number) => `00000000-0000-4000-8000-00000000000${number}`;
		expect(await trigger.ask({ operation: 'delete', event: idOf(1) })).toMatchObject({
			deleted: 1,
		});
		expect(await trigger.ask({ operation: 'erase', event: idOf(2) })).toMatchObject({ erased: 1 });
		await trigger.ask({ operation: 'resume' });
		const calls = trigger.listCalls();
		await trigger.wait();
		expect([await trigger.ran(), trigger.listCalls() - calls]).toEqual([[], 1]);
		expect((await trigger.counts()).ignored).toBe(1);

		expect(await trigger.send(deleted)).toBe(202);
		expect(await trigger.ran()).toEqual([1]);
	});

	it('skips Direct Types', async () => {
		const settings = { directTypes: 'customer.created' };
		const trigger = await catchingUp(fakeStripe(), { settings, isDraft: true });
		Object.assign(trigger.data, workflow([...trigger.data.nodes, respond()]));
		await trigger.publish();
		trigger.missed('customer.created');
		trigger.missed();
		await trigger.wait();
		expect(await trigger.ran()).toEqual([2]);
	});

	it('fetches nothing that ran with Direct delivery meanwhile', async () => {
		const trigger = await catchingUp(fakeStripe());
		const { parameters } = trigger.data.nodes[0];
		parameters.delivery = 'direct';
		await trigger.publish();
		await trigger.live();
		expect(await trigger.ask({ operation: 'catchUp', since: '2020-01-01' })).toMatch(
			/cannot fetch/,
		);
		jump(MINUTE_MS);
		parameters.delivery = 'inbox';
		await trigger.publish();
		await trigger.wait();
		expect(await trigger.ran()).toEqual([]);
	});

	it('fetches nothing from before a credential led to another account, and goes on with a renewed key', async () => {
		const fake = fakeStripe();
		const trigger = await catchingUp(fake);
		const missed = trigger.missedDuring(MINUTE_MS, 1);
		changeCredential(trigger.credential, fake.renewedCredential.data);
		await trigger.wait();
		expect(await trigger.ran()).toEqual(numbersOf(missed));

		// Another account has other events, and none of the trigger's hooks.
		fake.account.remove(fake.account.hooks[0].id);
		trigger.missedDuring(MINUTE_MS, 1);
		changeCredential(trigger.credential, fake.credential.data);
		await trigger.wait();
		await trigger.wait();
		expect([await trigger.ran(), fake.account.hooks.length]).toEqual([numbersOf(missed), 1]);
	});

	it('fetches nothing from the time in which another n8n answered at its URL, and says so', async () => {
		const trigger = await catchingUp(fakeStripe());
		const { running } = await import('../../nodes/SignedWebhookTrigger/setup/removals');
		const { records } = (running.get(JSON.stringify([trigger.id, 'node'])) as any).setup;
		await trigger.stop();
		trigger.missedDuring(HOUR_MS, 2);
		const rival = { seenAtMs: Date.now(), isThere: true };
		await records.change((record: object) => ({ ...record, rival }));
		const later = trigger.missedDuring(MINUTE_MS, 1);
		await trigger.boot();
		await trigger.wait(MINUTE_MS);
		expect(await trigger.ran()).toEqual([]);

		// The other has gone, and a person has this one take over.
		await trigger.publish();
		await trigger.wait();
		expect(await trigger.ran()).toEqual(numbersOf(later));
		expect(await trigger.told('gap')).toEqual([saying(/may be missing, and are not fetched/)]);
	});

	it('fetches nothing in a restored copy, or while a disabled hook may not be repaired', async () => {
		const fake = fakeStripe();
		const trigger = await catchingUp(fake, { settings: { repairWebhook: false } });
		await trigger.stop();
		trigger.missedDuring(HOUR_MS, 1);
		const [url, calls] = [address.url, trigger.listCalls()];
		cleanUps.push(() => (address.url = url));
		await fake.disableHook!(fake.account.hooks[0].id);
		await trigger.boot();
		await trigger.stop();
		address.url = 'https://copy.example.com';
		await trigger.boot();
		expect([await trigger.ran(), trigger.listCalls()]).toEqual([[], calls]);
	});
});

describe.each([
	['stripe', fakeStripe],
	['github', fakeGitHub],
] as const)('a list that lags, at %s', (_, make) => {
	it('finds an event that shows up most of a day late, and brings back none that is settled', async () => {
		const trigger = await catchingUp(make());
		await trigger.wait(6 * MINUTE_MS);
		for (let sent = 0; sent < 3; sent++) await trigger.live();
		await trigger.ran();
		const [deleted, erased] = trigger.ids();
		await trigger.ask({ operation: 'delete', event: deleted });
		await trigger.ask({ operation: 'erase', event: erased });
		await trigger.wait(10 * HOUR_MS);
		const late = Object.assign(trigger.missed(), { isUnlisted: true });
		for (const hours of [5, 10, 8]) await trigger.wait(hours * HOUR_MS);
		late.isUnlisted = false;
		for (const hours of [8, 9, 1]) await trigger.wait(hours * HOUR_MS);
		expect(await trigger.ran()).toEqual([1, 2, 3, late.number]);
		expect(await trigger.told('provider')).toEqual([saying(/^1 event from .* did not arrive/)]);
		expect(await trigger.told('gap')).toEqual([]);
	});

	it('does not read back to IDs that it has forgotten', async () => {
		const parameters = { keepRefused: false, keepContentDays: 0 };
		const trigger = await catchingUp(make(), { parameters, settings: { retentionDays: 1 } });
		await trigger.live();
		await trigger.ran();
		// The store's clock does not move with the test's.
		await (await embeddedStore()).delete(trigger.inboxName, [keyForId(trigger.ids()[0])]);
		await trigger.stop();
		jump(25 * HOUR_MS);
		await trigger.boot();
		await trigger.wait();
		expect(await trigger.ran()).toEqual([1]);
	});
});

describe('what cannot be fetched', () => {
	it('runs nothing whose ID may be forgotten, also once the memory is made longer', async () => {
		const parameters = { keepRefused: false, keepContentDays: 0 };
		const trigger = await catchingUp(fakeStripe(), { parameters, settings: { retentionDays: 1 } });
		await trigger.live();
		await trigger.ran();
		await trigger.stop();
		const [, recent] = trigger.missedDuring(2 * DAY_MS, 2);
		await trigger.boot();
		const gaps = await trigger.told('gap');
		expect(gaps).toEqual([saying(/can no longer tell which of them have run/)]);
		expect(hoursIn(gaps[0])).toEqual([-48, -24]);

		await trigger.publish({ retentionDays: 30 });
		const { note } = await trigger.ask({ operation: 'catchUp', since: '2020-01-01 8:00' });
		expect([await trigger.ran(), hoursIn(note)]).toEqual([[1, recent.number], [-24]]);
	});

	it("says which part of a gap is older than the provider's list", async () => {
		const trigger = await catchingUp(fakeGitHub());
		await trigger.stop();
		const [, ...listed] = trigger.missedDuring(5 * DAY_MS, 3);
		await trigger.boot();
		expect(ascending(await trigger.ran())).toEqual(numbersOf(listed));
		const gaps = await trigger.told('gap');
		expect(gaps).toEqual([saying(/list at GitHub is only sure to go back 3 days/)]);
		expect(hoursIn(gaps[0])).toEqual([-120, -72]);
	});

	it.each([
		['Stripe', fakeStripe, [1], []],
		['GitHub', fakeGitHub, [], [saying(/what it did not try to send cannot be fetched/)]],
	])('after a deleted hook at %s, fetches or tells', async (_, make, ran, gaps) => {
		const fake = make();
		const trigger = await catchingUp(fake);
		await trigger.wait();
		fake.account.remove(fake.account.hooks[0].id);
		trigger.missed();
		await trigger.wait();
		await trigger.wait(MINUTE_MS);
		expect([await trigger.ran(), await trigger.told('gap')]).toEqual([ran, gaps]);
		expect(await trigger.told('provider')).toEqual([saying(/has been made again/)]);
	});

	async function withHookDeleted() {
		const fake = fakeGitHub();
		const trigger = await catchingUp(fake);
		await trigger.wait();
		const deleteHook = () => fake.account.remove(fake.account.hooks[0].id);
		deleteHook();
		return { trigger, deleteHook };
	}

	it('has stored the gap and the repair before it forgets that a hook was deleted', async () => {
		const { trigger } = await withHookDeleted();
		const { change } = HookRecords.prototype;
		// What a kill just after each write would leave.
		const left: { isDamaged: boolean; causes: string[] }[] = [];
		const spy = jest.spyOn(HookRecords.prototype, 'change');
		cleanUps.push(() => spy.mockRestore());
		spy.mockImplementation(async function (this: HookRecords, ...args) {
			const record = await change.apply(this, args);
			const causes = incidentsOf(await trigger.info()).map(({ cause }) => cause);
			left.push({ isDamaged: Boolean(record?.damage), causes: causes.sort() });
			return record;
		});
		await trigger.wait();
		const repaired = left[left.findLastIndex(({ isDamaged }) => isDamaged) + 1];
		expect(repaired.causes).toEqual(['hook_repaired', 'not_attempted']);
	});

	it('tells of the gap where the store came back only just before the repair', async () => {
		const { trigger } = await withHookDeleted();
		await trigger.stop();
		const { change } = HookRecords.prototype;
		const away = jest.spyOn(HookRecords.prototype, 'read').mockRejectedValue(new Error('Away'));
		const spy = jest.spyOn(HookRecords.prototype, 'change');
		cleanUps.push(() => spy.mockRestore());
		spy.mockImplementation(function (this: HookRecords, ...args) {
			away.mockRestore();
			return change.apply(this, args);
		});
		await trigger.boot();
		expect(await trigger.told('gap')).toEqual([saying(/was not in order/)]);
	});

	it('names an earlier gap with the next, since nobody may have been told of it yet', async () => {
		const { trigger, deleteHook } = await withHookDeleted();
		await trigger.wait(2 * HOUR_MS);
		await trigger.wait(3 * HOUR_MS);
		deleteHook();
		await trigger.wait(2 * HOUR_MS);
		await trigger.told('gap');
		const gap = incidentsOf(await trigger.info()).find(({ condition }) => condition === 'gap')!;
		const { message } = incidentFinding(gap, { nowMs: Date.now(), zone: 'utc' });
		expect(hoursIn(message)).toEqual([-2, 0, -7, -5]);
	});

	it("reads GitLab's log before it replaces a hook that failures have disabled", async () => {
		const fake = fakeGitLab();
		const trigger = await catchingUp(fake);
		const [{ id }] = fake.account.hooks;
		await trigger.stop();
		const logged = trigger.missedDuring(HOUR_MS, 5);
		await fake.disableHook!(id);
		trigger.missedDuring(HOUR_MS, 2);
		await trigger.boot();
		expect(fake.account.hooks[0].id).not.toBe(id);
		expect(ascending(await trigger.ran())).toEqual(numbersOf(logged));
		expect((await trigger.told('gap')).sort()).toEqual([
			saying(/was not in order/),
			saying(/pauses a webhook that keeps failing/),
		]);
	});

	it('tells of a body that GitLab has not kept, and goes on, also where its log has no times', async () => {
		const fake = fakeOlderGitLab(gitlab);
		const trigger = await catchingUp(fake);
		await trigger.stop();
		trigger.missedDuring(HOUR_MS, 1, { text: 'x'.repeat(100_001) });
		const small = trigger.missedDuring(HOUR_MS, 1);
		await trigger.boot();
		await trigger.wait();
		expect(await trigger.ran()).toEqual(numbersOf(small));
		expect(await trigger.told('gap')).toEqual([saying(/^1 event from .* as too large.*Resend/)]);
		expect((await trigger.info()).notes['incident:unreadable_events']).toMatchObject({ count: 1 });
	});

	it('fetches from Resend only once a listed event has matched a live one', async () => {
		const fake = fakeResend();
		const trigger = await catchingUp(fake);
		await trigger.stop();
		trigger.missedDuring(8 * HOUR_MS, 2);
		await trigger.boot();
		expect(await trigger.ran()).toEqual([]);
		expect(await trigger.told('gap')).toEqual([saying(/^Resend lists events .* did not arrive/)]);

		await trigger.live();
		await trigger.look();
		await trigger.wait(2 * MINUTE_MS);
		expect(ascending(await trigger.ran())).toEqual([1, 2, 3]);
	});

	it('fetches for an adopted Stripe hook only its own types, once one has matched', async () => {
		const fake = fakeStripe();
		const secret = credentialOf({});
		const plan = { isDraft: true, credentials: [secret], settings: { eventTypes: '' } };
		const trigger = await catchingUp(fake, plan);
		const url = `${address.url}/webhook/${trigger.path}`;
		changeCredential(secret, await fake.addHook(url, 'invoice.paid'));
		await trigger.publish();
		trigger.missed('customer.created');
		trigger.missed();
		await trigger.wait();
		expect(await trigger.ran()).toEqual([]);
		await trigger.live();
		await trigger.wait();
		expect(ascending(await trigger.ran())).toEqual([2, 3]);
	});

	it('tells at once of a key that may not read the list, and fetches once it may', async () => {
		const trigger = await catchingUp(fakeStripe());
		trigger.served.interfere((request) => (isListCall(request) ? { status: 403 } : undefined));
		trigger.missed();
		await trigger.wait();
		const words = /cannot be fetched yet: Stripe answered 403.*"Read" for Events/;
		expect(await trigger.told('provider')).toEqual([saying(words)]);
		expect(await trigger.ask({ operation: 'catchUp', since: '2020-01-01' })).toMatch(words);

		trigger.served.interfere();
		await trigger.wait();
		expect(await trigger.ran()).toEqual([1]);
		expect(await trigger.told('provider')).not.toContainEqual(saying(words));
	});
});

it('signs in to PayPal again when its token has expired', async () => {
	const trigger = await catchingUp(fakePayPal());
	const signIns = () =>
		trigger.served.requests.filter(({ path }) => path.endsWith('/token')).length;
	trigger.served.interfere(({ path }) =>
		signIns() === 1 && !path.endsWith('/token') ? { status: 401 } : undefined,
	);
	trigger.missed();
	await trigger.wait();
	expect([await trigger.ran(), signIns() > 1]).toEqual([[1], true]);
	expect(await trigger.told('provider')).toEqual([]);
});

it('has a changed secret repaired soon after the list has shown an event that did not arrive', async () => {
	const fake = fakeGitHub();
	const trigger = await catchingUp(fake);
	await trigger.wait();
	await trigger.wait();
	await fake.spoilSecret!(fake.account.hooks[0].id, Date.now());
	await trigger.wait();
	await trigger.wait(MINUTE_MS);
	await trigger.live();
	expect(await trigger.ran()).toEqual([1, 2]);
});

it.each([
	['={{ $json.absent }}', /"Since" is empty/],
	['03/04/2027', /"Since" is not a date/],
	['2999-01-01', /"Since" is in the future/],
])('refuses Catch Up since "%s"', async (since, error) => {
	const trigger = await catchingUp(fakeStripe());
	expect(await trigger.ask({ operation: 'catchUp', since })).toMatch(error);
});
