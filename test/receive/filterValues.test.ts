import fc from 'fast-check';

import { plainNumber, sizeOf } from '../../lib/event/filters/values';
import { propertyOptions, textFrom } from '../support/property';

const options = { ...propertyOptions, numRuns: propertyOptions.numRuns * 10 };
const typed = textFrom(...'0 0 1 5 . - + e x ,'.split(' '), ' ');

test("a number's one spelling has its value, and is its own spelling", () => {
	fc.assert(
		fc.property(typed, (text) => {
			const plain = plainNumber(text);
			if (plain === null) return;
			expect(Number(plain) + 0).toBe(Number(text) + 0);
			expect(plainNumber(plain)).toBe(plain);
			expect(plainNumber(plain.includes('.') ? `${plain}0` : `${plain}.00`)).toBe(plain);
		}),
		options,
	);
});

test('any text has its size as a number, or none', () => {
	fc.assert(
		fc.property(typed, (text) => {
			const size = sizeOf(text);
			if (size === null) expect(plainNumber(text)).toBeNull();
			else expect(Number(size) + 0).toBe(Number(text) + 0);
		}),
		options,
	);
});
