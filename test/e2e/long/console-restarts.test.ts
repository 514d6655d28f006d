// What the console's counters and its audit trail keep across midnight and a kill.
import { join } from 'node:path';

import { DAY_MS } from '../../../lib/base/time';
import type { Store } from '../../../lib/store/contract';
import { createStore } from '../../../lib/store/open';
import { publishConsole, publishShop, reachOf } from '../../support/console/published';
import type { PublishedConsole, Shop } from '../../support/console/published';
import * as harness from '../../support/n8n';
import { MovableClock } from '../../support/n8n/clock';
import { inboxNode } from '../../support/n8n/inboxNode';
import { temporaryDirectory } from '../../support/stores';
import { inParallel } from '../../support/inParallel';

const { waitFor } = harness;
const clock = new MovableClock(join(temporaryDirectory(), 'clock'));
let n8n: harness.N8n;
let secret: harness.Credential;
let shop: Shop;
let site: PublishedConsole;
let store: Store;

beforeAll(async () => {
	n8n = await harness.startN8n({ env: clock.env });
	const reach = await reachOf(n8n);
	[secret] = reach.credentials;
	[shop, site] = [await publishShop(n8n, reach), await publishConsole(n8n, reach)];
	shop.work.statusFor = () => 200;
	const directory = join(n8n.address.dataFolder, 'signed-webhook');
	store = createStore({ engine: 'embedded', directory });
}, 600_000);

afterAll(() => Promise.all([store?.close(), n8n?.stop(), shop?.work.stop()]));

async function accepted(): Promise<number> {
	const { text } = await site.ask('/metrics');
	return Number(/^signed_webhook_requests_total\{.*"accepted"\} (\d+)$/m.exec(text)?.[1]);
}

test('a bulk change that a kill cuts short has its line in the audit trail', async () => {
	const ask = inboxNode(n8n, 'embedded', secret, shop.inbox);
	await ask({ operation: 'pause' });
	await inParallel(8000, 16, (index) => shop.order(index + 1));
	const pending = async () => (await store.listInboxes([shop.inbox]))[0].counts.pending;
	const all = await pending();
	ask({ operation: 'delete', target: 'allMatching', filters: { state: 'pending' } }).catch(
		() => {},
	);
	await waitFor('the change to begin', async () => (await pending()) < all, { intervalMs: 5 });
	await n8n.main.kill();
	expect(await pending()).toBeGreaterThan(0);
	await n8n.main.start();
	await waitFor('the line', async () =>
		/Began .*Delete/.test((await site.ask('?view=audit')).text),
	);
}, 600_000);

test("a counter has what came after the day's last scrape, also days later", async () => {
	const before = await waitFor('a count', accepted);
	expect(await shop.order(0)).toBe(202);
	await clock.skip(DAY_MS);
	await waitFor('the next count', async () => (await accepted()) === before + 1);
	await clock.skip(3 * DAY_MS);
	await waitFor('the closed days to be carried', async () => {
		expect(await accepted()).toBe(before + 1);
		const [{ notes }] = await store.listInboxes([shop.inbox]);
		return (notes.totals as any).counts.accepted === before + 1;
	});
}, 600_000);
