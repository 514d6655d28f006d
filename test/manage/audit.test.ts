import { AuditTrail, readAuditTrail } from '../../lib/manage/audit';
import { allEngines, useEngine } from '../store/support/engines';
import { HOUR, inboxOf } from '../store/support/samples';

afterEach(() => jest.restoreAllMocks());

describe.each(allEngines('the audit trail'))('on %s', (engine) => {
	const subject = useEngine(engine);

	test('holds the latest 1,000 changes, also of many events each, and shows none as cut short', async () => {
		const { store } = subject();
		await store.own(inboxOf('shop'), { publishedForMs: HOUR, adopt: 'never' });
		const trail = new AuditTrail({ kind: 'person', name: 'Ann' });
		const fromMs = Date.now() - HOUR;
		for (let number = 1; number <= 1003; number++) {
			const clock = jest.spyOn(Date, 'now').mockReturnValueOnce(fromMs + number);
			if (number === 1003) trail.note(store, 'shop', 'delete');
			else await trail.begin(store, 'shop', 'delete');
			clock.mockRestore();
			trail.note(store, 'shop', 'delete', { requests: number });
			await trail.write();
		}
		const entries = await readAuditTrail(store, 'shop');
		expect(entries.map(({ requests }) => requests)).toEqual(
			Array.from({ length: 1000 }, (_, index) => 1003 - index),
		);
	}, 60_000);
});
