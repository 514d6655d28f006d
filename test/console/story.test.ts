import { noteSource } from '../../lib/feed/cursors';
import { feedOf } from '../../lib/feed/feed';
import { markSubscribed } from '../../lib/feed/presence';
import { AuditTrail, readAuditTrail } from '../../lib/manage/audit';
import { InboxManager } from '../../lib/manage/manager';
import type { Store } from '../../lib/store/contract';
import { allEngines, useEngine } from '../store/support/engines';
import { timePasses } from '../store/support/samples';
import * as fill from '../support/console/inboxes';
import { linkIn, plain, rowsIn, storyIn } from '../support/console/rows';
import { consoleOn, storeNamed } from '../support/console/site';
import { temporaryStore } from '../support/stores';

const { DONE, failedWith, inboxIn } = fill;
const EVENT = 'inbox=shop&event=evt_1';
const NODE = {
	kind: 'node',
	name: 'Clean up › Webhook Inbox',
	workflowId: 'w9',
	executionId: '77',
} as const;

describe.each(allEngines("an event's story"))('on the %s store', (engine) => {
	const fresh = useEngine(engine);

	test('a story has each copy, attempt and change, and outlasts the list of requests', async () => {
		const { store } = fresh();
		const [shop, site] = [
			await inboxIn(store, { name: 'shop', workflowId: 'w1' }),
			consoleOn(store),
		];
		for (const step of [
			() => shop.send('evt_1'),
			() => shop.run(failedWith('No account for Ann'), '1'),
			() => shop.send('evt_1'),
			() => site.confirm(`${EVENT}&do=replay`),
			() => shop.run(DONE, '2'),
			() => site.confirm(`${EVENT}&do=replay`),
		]) {
			await step();
			await timePasses();
		}
		const story = [
			expect.stringMatching(/^Received from [\d.]+, and answered with 202$/),
			'Attempt 1 failed · Execution 1 No account for Ann',
			expect.stringMatching(/^A copy came from [\d.]+, and did not run$/),
			'Replayed by ann',
			'Attempt 2 succeeded · Execution 2',
			'Replayed by ann',
			'It waits for its turn',
		];
		const { body } = await site.ask(EVENT);
		expect(storyIn(body)).toEqual(story);
		expect(body.match(/(?<=workflow\/w1\/executions\/)\d/g)).toEqual(['1', '2']);

		const other = {
			kind: 'accepted',
			receivedAtMs: Date.now(),
			status: 202,
			address: null,
		} as const;
		await shop.report(...Array(1000).fill({ ...other, eventId: 'other', eventType: null }));
		await site.confirm(`${EVENT}&do=erase`);
		expect(storyIn((await site.ask(EVENT)).body)).toEqual([
			'Received',
			'Attempt 1 failed · Execution 1',
			...story.slice(2, -1),
			'Erased by ann',
		]);
	});

	test('the audit trail has a line for a change of many events that has not ended', async () => {
		const { store } = fresh();
		const [shop, site] = [await inboxIn(store, { name: 'shop' }), consoleOn(store)];
		await Promise.all(['evt_1', 'evt_2'].map((id) => shop.send(id)));
		const rows = async () => rowsIn((await site.ask('view=audit')).body);
		const trail = new AuditTrail(NODE);
		const manager = new InboxManager(store, 'shop', undefined, trail);
		await manager.apply('delete', { matching: { states: ['pending'] } });
		// A restart would come here.
		expect(await rows()).toEqual([expect.stringMatching(/Began .*Delete.*, which has not ended/)]);
		await trail.write();
		expect(await rows()).toEqual([expect.stringMatching(/Deleted 2 events/)]);
	});

	test("the audit trail has a person's and a node's changes, and a busy node pushes out no person's", async () => {
		const { store } = fresh();
		const [shop, site] = [
			await inboxIn(store, { name: 'shop', workflowName: 'Shop' }),
			consoleOn(store),
		];
		await Promise.all(
			Array.from({ length: 23 }, (_, index) => shop.send(`evt_${index}`, { name: 'Lee' })),
		);
		await site.confirm('inbox=shop&do=pause');
		await timePasses();
		const trail = new AuditTrail(NODE);
		const manager = new InboxManager(store, 'shop', undefined, trail);
		for (let index = 0; index < 22; index++)
			await manager.apply('markDone', { event: `evt_${index}` });
		await manager.apply('delete', { matching: { search: 'nobody' } });
		await trail.write();
		await timePasses();
		await site.confirm('inbox=shop&search=lee&state=pending&do=delete');

		const { body } = await site.ask('view=audit');
		expect(rowsIn(body)).toEqual([
			expect.stringMatching(/Deleted 1 event in Shop \(shop\) evt_22 ann$/),
			expect.stringMatching(
				/Marked 22 events done in .* evt_0 .* evt_19 and 2 more Clean up › Webhook Inbox$/,
			),
			expect.stringMatching(/Paused the inbox in .* ann$/),
		]);
		expect(body).toContain('workflow/w9/executions/77');
		expect(storyIn((await site.ask(linkIn(body, 'evt_3'))).body)).toContain(
			`Marked done by ${NODE.name}`,
		);

		const [entry] = await store.latestRequests('shop', 'byNode', 1);
		const requests = Array(1100).fill({ kind: 'byNode', atMs: Date.now(), entry });
		await store.record([{ inboxName: 'shop', counts: [], marks: {}, requests }]);
		const lines = (await site.ask('inbox=shop&view=audit&download=jsonl')).body.trim().split('\n');
		expect([lines.length, lines.filter((line) => JSON.parse(line).by === 'ann').length]).toEqual([
			1002, 2,
		]);
		expect(lines.join()).not.toMatch(/lee/i);
	});
});

describe('on the embedded store', () => {
	let store: Store;
	let shop: fill.TestInbox;
	beforeEach(async () => {
		store = temporaryStore();
		shop = await inboxIn(store, { name: 'shop', workflowName: 'Shop' });
	});
	afterEach(() => store.close());

	test('an event from before stories says so, and still leads to its execution', async () => {
		await shop.send('evt_1');
		const settle = store.settle;
		store.settle = (name, token, settlement) =>
			settle(name, token, { ...settlement, step: undefined });
		await shop.run(failedWith('It broke'));
		const { body } = await consoleOn(store).ask(EVENT);
		expect(storyIn(body).at(-1)).toBe('Its latest run · Execution 4711');
		expect(plain(body)).toMatch(/It broke.*Some steps may be missing.*It has had 1 attempt/);
	});

	describe('with subscribers', () => {
		beforeEach(async () => {
			const infoOf = async (name: string) => (await store.listInboxes([name]))[0]!;
			Object.assign(shop.endpoint, { mayBeSource: true });
			await markSubscribed(store, await infoOf('shop'));
			await shop.send('evt_1', { email: 'ann@example.com' });
			for (const name of ['billing', 'private', 'slow']) {
				const subscriber = await inboxIn(store, {
					name,
					workflowName: name,
					settings: { source: 'shop' },
				});
				await noteSource(store, await infoOf(name), 'shop');
				if (name !== 'slow') await subscriber.send('evt_1', { email: 'ann@example.com' });
				if (name === 'billing') await subscriber.run(failedWith('It broke'));
				if (name === 'private') await subscriber.send('evt_own', { email: 'ann@example.com' });
			}
		});
		const siteOf = () =>
			consoleOn(store, {
				stores: [storeNamed('a', store, (name) => (name === 'private' ? null : {}))],
			});

		test('an event leads to what became of it in each that the viewer may see, and back', async () => {
			const { body } = await siteOf().ask('inbox=a/shop&event=evt_1');
			expect(plain(body)).toMatch(
				/Subscribers billing \(billing, a\) Failed slow \(slow, a\) Not copied yet Body/,
			);
			expect(await siteOf().read(linkIn(body, 'billing (billing, a)'))).toMatch(
				/It broke.*Source: +Shop .* Pending/s,
			);
		});

		test('erasing everywhere counts each copy once, and searches no inbox that the viewer may not see', async () => {
			const asked = 'search=ann@example.com&do=erase';
			expect(plain((await siteOf().ask(asked)).body)).toMatch(
				/Erase 2 events in 2 inboxes\?.*billing, a\) 1 failed Shop \(shop, a\) 1 pending, 1 subscriber's copy/,
			);
			await siteOf().confirm(asked);
			const withContent = async (name: string) =>
				(await store.list(name, { limit: 9 })).events
					.filter(({ bytes }) => bytes > 0)
					.map(({ id }) => id);
			const names = ['shop', feedOf({ name: 'shop' }).name, 'billing', 'private'];
			expect(await Promise.all(names.map(withContent))).toEqual([[], [], [], ['evt_own']]);
			expect(await readAuditTrail(store, 'private')).toMatchObject([
				{ change: 'erase', events: 1 },
			]);
		});
	});

	describe('the second click of a double click shows the result', () => {
		test('after the inbox was deleted', async () => {
			await shop.unpublish();
			const site = consoleOn(store);
			const { query, body } = await site.form('inbox=shop&do=deleteInbox');
			await site.ask(query, { body });
			expect(await site.noticeAfter(await site.ask(query, { body }))).toMatch(
				/^Deleted the inbox and 0 events\. The form was sent twice/,
			);
		});

		test('in another process', async () => {
			await shop.send('evt_1');
			await shop.run(DONE);
			let consoleElsewhere = consoleOn;
			jest.isolateModules(
				() => ({ consoleOn: consoleElsewhere } = jest.requireActual('../support/console/site')),
			);
			const sites = [consoleOn(store), consoleElsewhere(store)];
			const { query, body } = await sites[0]!.form(`${EVENT}&do=replay`);
			const notices = await Promise.all(
				sites.map(async (site) => site.noticeAfter(await site.ask(query, { body }))),
			);
			expect(notices.sort()).toEqual([
				'Replayed 1 event.',
				expect.stringMatching(/^Replayed 1 event\. The form was sent twice/),
			]);
			expect(await store.latestRequests('shop', 'byPerson', 9)).toHaveLength(1);
		});
	});

	test("an inbox's page says what is known of its provider, and offers Catch up only where that works", async () => {
		const site = consoleOn(store);
		expect(await site.read('inbox=shop')).toMatch(
			/Set up by hand.*cannot fetch them.*Gaps None is known/,
		);
		await shop.report({ kind: 'was_away', span: { fromMs: 1e12, untilMs: 1e12 + 60_000 } });
		expect(await site.read('inbox=shop')).toMatch(/Gaps Last not listening from .*2001.* to /);
		expect(await site.read('inbox=shop&do=catchUp&since=2020-01-01')).toMatch(
			/cannot fetch events/,
		);

		const stripe = await inboxIn(store, {
			name: 'stripe',
			settings: { isAutomatic: true, catchesUp: true },
		});
		expect(await site.read('inbox=stripe')).toMatch(
			/No check has found it in order yet.*has not been read/,
		);
		await stripe.report({ kind: 'hook_in_order' });
		const [fromMs, untilMs] = [Date.parse('2020-02-03T04:05Z'), Date.parse('2020-02-04T04:05Z')];
		const value = {
			account: 'a',
			startedAtMs: untilMs,
			readUntilMs: untilMs,
			unpublished: [{ fromMs, untilMs }],
		};
		await store.setNote('stripe', { name: 'catchUp', value });
		const { body } = await site.ask('inbox=stripe');
		expect(plain(body)).toMatch(
			/Last found in order: Today.*read up to 4 Feb 2020.*Not published from 3 Feb 2020 05:05:00/,
		);
		expect(await site.read(linkIn(body, 'Catch up from then'))).toMatch(
			/Fetch what was missed since 3 Feb 2020 05:05\?/,
		);
	});
});
