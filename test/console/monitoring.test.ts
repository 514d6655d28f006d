import { readThresholds } from '../../lib/health/thresholds';
import { StoreError, type Store } from '../../lib/store/contract';
import { DAY_MS, HOUR_MS } from '../../lib/base/time';
import { failedWith, FORGED, inboxIn, type TestInbox } from '../support/console/inboxes';
import { consoleOn } from '../support/console/site';
import { temporaryStore } from '../support/stores';

let store: Store;
let shop: TestInbox;

beforeEach(async () => {
	store = temporaryStore();
	shop = await inboxIn(store, { name: 'shop', workflowName: 'The "A\\B"\nshop' });
});
afterEach(() => store.close());

const LABELS = String.raw`inbox="shop",workflow="The \"A\\B\"\nshop"`;
const away = { open: () => Promise.reject(new StoreError('It is away', 'Start it.', 'settings')) };

async function metrics(options = {}): Promise<string[]> {
	return (await consoleOn(store, options).ask('', { endpoint: 'metrics' })).body.split('\n');
}

async function health(query = '', options = {}) {
	const { status, body } = await consoleOn(store, options).ask(query, { endpoint: 'health' });
	return [status, ...JSON.parse(body).reasons.map(({ condition }: any) => condition)];
}

describe('/metrics', () => {
	test('has the same series whatever senders send', async () => {
		const series = async () => (await metrics()).map((line) => line.replace(/ \S+$/, ''));
		await shop.send('evt_0');
		const before = await series();
		await shop.send('evt_1', { type: 'order.new' });
		await shop.send('evt_2', { type: 'ping' });
		await shop.send('evt_3', {}, FORGED);
		await shop.run(failedWith('It broke'));
		expect(await series()).toEqual(before);
		expect(await metrics()).toEqual(
			expect.arrayContaining([
				`signed_webhook_events{${LABELS},state="failed"} 2`,
				`signed_webhook_condition{${LABELS},condition="failed"} 1`,
				`signed_webhook_recent_requests{${LABELS},outcome="ignored"} 1`,
				`signed_webhook_kept_requests{${LABELS},state="refused"} 1`,
			]),
		);
	});

	test('a counter loses nothing at midnight, nor when the store forgets an hour', async () => {
		const midnightMs = Date.now() - (Date.now() % DAY_MS) - 10 * DAY_MS;
		const add = (hour: number, count: number) => {
			const counts = [{ hourMs: midnightMs + hour * HOUR_MS, name: 'accepted', count }];
			return store.record([{ inboxName: 'shop', counts, requests: [], marks: {} }]);
		};
		const totalAt = async (hour: number) => {
			const lines = await metrics({ clock: () => midnightMs + hour * HOUR_MS });
			const start = `signed_webhook_requests_total{${LABELS},outcome="accepted"} `;
			return Number(lines.find((line) => line.startsWith(start))!.slice(start.length));
		};
		// As an earlier release counted, so that an upgrade shows no jump.
		await Promise.all([add(-1, 100), add(0, 5)]);
		expect(await totalAt(23)).toBe(5);
		await add(23, 2);
		expect(await totalAt(24)).toBe(7);
		await Promise.all([add(23, 1), add(30, 10)]);
		expect(await Promise.all([totalAt(80), totalAt(80), totalAt(120)])).toEqual([18, 18, 18]);
		jest.spyOn(store, 'hourlyCounts').mockResolvedValue([[]]);
		expect(await totalAt(121)).toBe(18);
	});

	test('says when the store is down', async () => {
		expect(await metrics()).toContain('signed_webhook_store_up 1');
		expect(await metrics(away)).toContain('signed_webhook_store_up 0');
	});
});

describe('/health', () => {
	test('gives 503 with the reasons, of the conditions and the inbox that are asked for', async () => {
		await inboxIn(store, { name: 'calm' });
		expect(await health()).toEqual([200]);
		await shop.send('evt_1');
		await shop.run(failedWith('It broke'));
		await store.setPaused('shop', true);
		expect(await health()).toEqual([503, 'failed', 'paused']);
		expect(await health('conditions=Paused,+refused')).toEqual([503, 'paused']);
		expect(await health('inbox=calm')).toEqual([200]);
		const thresholds = readThresholds({ failedEvents: 2 });
		expect(await health('', { settings: { thresholds } })).toEqual([503, 'paused']);
	});

	test('counts silence only once its option is set', async () => {
		const clock = () => Date.now() + 2 * DAY_MS;
		expect(await health('', { clock })).toEqual([200]);
		const settings = { thresholds: readThresholds({ silenceHours: 24 }) };
		expect(await health('', { clock, settings })).toEqual([503, 'silence']);
	});

	test('fails while SIGNED_WEBHOOK_OPEN_INBOXES is set and no longer opens some inbox', async () => {
		await inboxIn(store, { name: 'own', credentialId: 'mine' });
		const caller = { credentialId: 'mine' };
		expect(await health('', { caller })).toEqual([200]);
		process.env.SIGNED_WEBHOOK_OPEN_INBOXES = 'TRUE';
		try {
			expect(await health('', { caller })).toEqual([503, 'noInbox']);
			expect(await consoleOn(store, { caller }).read()).toMatch(
				/Not all inboxes are shown.*OPERATOR_TOKEN/,
			);
			expect(await metrics({ caller })).toContain(
				'signed_webhook_condition{condition="noInbox"} 1',
			);
			expect([await health('inbox=own', { caller }), await health()]).toEqual([[200], [200]]);
			await shop.unpublish();
			await store.deleteInbox('shop', 10);
			expect(await health('', { caller })).toEqual([200]);
		} finally {
			delete process.env.SIGNED_WEBHOOK_OPEN_INBOXES;
		}
	});

	test('never looks well when it watches nothing', async () => {
		expect(await health('inbox=misspelt')).toEqual([503, 'noInbox']);
		expect(await health('conditions=refused', away)).toEqual([503, 'storeDown']);
		const reply = await consoleOn(store).ask('conditions=faild', { endpoint: 'health' });
		expect([reply.status, reply.body]).toEqual([400, expect.stringMatching(/Choose one of/)]);
	});
});
