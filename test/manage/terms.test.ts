import fc from 'fast-check';

import { folded, phraseOf, termsOf, textsIn } from '../../lib/manage/terms';
import { indexOfWholeWords } from '../../lib/manage/wholeWords';
import { propertyOptions, textFrom } from '../support/property';

const options = { ...propertyOptions, numRuns: propertyOptions.numRuns * 10 };
const typed = textFrom(
	...`0 1 50 000 . , ' ’ - # € " “ ” „ ; @ a Σ é İ 田 🙂`.split(' '),
	' ',
	' ',
);

test('any search gives terms with some text, and a store is asked only for what each form of a term holds', () => {
	fc.assert(
		fc.property(typed, (search) => {
			const texts = textsIn(search);
			termsOf(search).forEach(({ text, numbers = [], inCents = text }, index) => {
				expect(text).not.toBe('');
				for (const form of [text, ...numbers, inCents]) expect(form).toContain(texts[index]);
			});
			for (const { text } of phraseOf(search)) expect(text).not.toBe('');
		}),
		options,
	);
});

test('an amount is the same number in each way of writing it', () => {
	const locale = fc.constantFrom('en', 'de', 'de-CH');
	fc.assert(
		fc.property(fc.integer(), locale, fc.boolean(), (cents, where, useGrouping) => {
			const text = (cents / 100).toLocaleString(where, { minimumFractionDigits: 2, useGrouping });
			const [term] = termsOf(text);
			expect(term).toMatchObject({ numbers: [`${cents / 100}`], inCents: `${cents}` });
		}),
		options,
	);
});

test('a phrase between spaces is found as whole words, and whatever is found is the phrase', () => {
	fc.assert(
		fc.property(typed, typed, typed, (before, typedPhrase, after) => {
			const phrase = folded(typedPhrase);
			fc.pre(phrase !== '');
			expect(indexOfWholeWords(`${before} ${phrase} ${after}`, phrase)).toBeGreaterThanOrEqual(0);
			const text = before + phrase + after;
			const at = indexOfWholeWords(text, phrase);
			if (at >= 0) expect(text.startsWith(phrase, at)).toBe(true);
		}),
		options,
	);
});
