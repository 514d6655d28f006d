import { NOTES } from '../../../lib/store/contract';
import { createStore } from '../../../lib/store/open';
import type { Subject } from '../support/engines';
import { INBOX, inboxOf, inboxOn, numbered } from '../support/samples';

export function noteTests(fresh: () => Subject) {
	test('a note keeps any JSON, whoever writes it, until it or its inbox is removed', async () => {
		const { store } = fresh();
		const notes = async () => (await inboxOn(store).info())?.notes;
		const value = { text: 'a\0"😀\ud800', list: [], nothing: {}, at: 1_790_000_000_123.5 };
		expect(await store.setNote(INBOX.name, { name: 'a', value })).toBe('absent');
		expect(await store.setNote(INBOX, { name: 'a', value })).toBe('written');
		await store.setNote(inboxOf(INBOX.name, 'stranger'), { name: 'told:b', value: false });
		expect(await inboxOn(store).info()).toMatchObject({ published: false, owner: INBOX.owner });
		expect(await notes()).toEqual({ a: value, 'told:b': false });

		await store.setNote(INBOX.name, { name: 'a', value: null });
		expect(await notes()).toEqual({ 'told:b': false });
		await store.deleteInbox(INBOX.name, 9);
		await inboxOn(store).add('a');
		expect(await notes()).toEqual({});
	});

	test('of writers that have read the same note, one replaces it', async () => {
		const { store, config } = fresh();
		await inboxOn(store).add('a');
		const writers = numbered(4).map(() => createStore(config));
		try {
			for (const round of [1, 2]) {
				const replaces = (await inboxOn(store).info())?.notes.told ?? null;
				const results = await Promise.all(
					writers.map((writer, index) =>
						writer.setNote(INBOX.name, { name: 'told', value: { round, index }, replaces }),
					),
				);
				expect(results.toSorted()).toEqual(['changed', 'changed', 'changed', 'written']);
				expect((await inboxOn(store).info())?.notes).toEqual({
					told: { round, index: results.indexOf('written') },
				});
			}
		} finally {
			await Promise.all(writers.map((writer) => writer.close()));
		}
	});

	test('notes are bounded in number and size', async () => {
		const { store } = fresh();
		await Promise.all(
			numbered(NOTES.count).map((name) => store.setNote(INBOX, { name, value: 1 })),
		);
		expect(await store.setNote(INBOX, { name: 'more', value: 1 })).toBe('too_many');
		expect(await store.setNote(INBOX, { name: 'e0', value: 2 })).toBe('written');
		const value = 'é'.repeat(NOTES.bytesEach / 2);
		await expect(store.setNote(INBOX, { name: 'e0', value })).rejects.toThrow(RangeError);
	});
}
