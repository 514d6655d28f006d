import type { Subject } from '../support/engines';
import { done, failed, HOUR, INBOX, inboxOn, keyOf, timePasses } from '../support/samples';

export function endingTests(fresh: () => Subject) {
	test('a done event says how it came to be done, and is counted and listed by that', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.finish(done(HOUR, HOUR), 'ran', 'ran, then erased');
		await inbox.finish({ ...done(HOUR, HOUR), as: 'parked' }, 'parked');
		await inbox.finish(failed(), 'marked');
		await inbox.add('erased', 'expired');
		await store.markDone(INBOX.name, [keyOf('marked')], { keepMs: HOUR, keepContentMs: HOUR });
		await store.markDone(INBOX.name, [keyOf('expired')], { keepMs: 0, keepContentMs: 0 });
		await store.erase(INBOX.name, ['erased', 'ran, then erased'].map(keyOf), HOUR);

		const { events } = await store.list(INBOX.name, { states: ['done'], limit: 9 });
		expect(events.map(({ doneAs }) => doneAs)).toEqual([
			'ran',
			'ran',
			'parked',
			'marked',
			'erased',
		]);
		expect(await inbox.info()).toMatchObject({
			counts: { done: 5 },
			doneAs: { ran: 2, parked: 1, marked: 1, erased: 1 },
		});
		const byHand = await store.list(INBOX.name, { doneAs: ['marked', 'erased'], limit: 9 });
		expect(byHand.events.map(({ id }) => id)).toEqual(['marked', 'erased']);
		expect(await inbox.add('parked', 'marked', 'erased')).toEqual(Array(3).fill('duplicate'));
		expect(await store.sweep(9)).toBe(1);

		await store.replay(INBOX.name, ['marked', 'parked'].map(keyOf), ['done']);
		expect(await inbox.get('marked')).toMatchObject({ state: 'pending', doneAs: null });
		expect(await inbox.take()).toEqual(['parked', 'marked']);
	});

	test('failed events stay, and the inbox knows when the latest of them failed', async () => {
		const { store } = fresh();
		const inbox = inboxOn(store);
		await inbox.add('early', 'late');
		const times: number[] = [];
		for (const id of ['early', 'late']) {
			await timePasses(1);
			await inbox.take({ size: 1 });
			const before = Date.now();
			await inbox.settle(id, failed());
			times.push(Number((await inbox.get(id))?.failedAtMs));
			expect(times.at(-1)).toBeGreaterThanOrEqual(before);
			expect(times.at(-1)).toBeLessThanOrEqual(Date.now());
		}
		await timePasses(1);
		expect(await store.sweep(9)).toBe(0);
		expect(await inbox.info()).toMatchObject({ counts: { failed: 2 }, lastFailedAtMs: times[1] });
		await store.erase(INBOX.name, [keyOf('late')], HOUR);
		expect(await inbox.info()).toMatchObject({ lastFailedAtMs: times[0] });
		await store.replay(INBOX.name, [keyOf('early')], ['failed']);
		expect(await inbox.info()).toMatchObject({ lastFailedAtMs: null });
	});
}
