import fc from 'fast-check';
import { DateTime, FixedOffsetZone } from 'luxon';

import { isoTime, parseDateTime, parseInstant, parseTypedTime } from '../../lib/base/time';
import { propertyOptions, textFrom } from '../support/property';

const moment = Date.UTC(2027, 0, 31, 18);

test.each([
	'2027-01-31T18:00:00Z',
	' 2027-01-31t18:00:00.000000000z ',
	'2027-01-31 18:00',
	'2027/01/31 18:00:00',
	'2027-02-01 01:00:00 +07:00',
	'2027-01-31 18:00:00 UTC',
	'20270131T180000Z',
	'Sun, 31 Jan 2027 18:00:00 GMT',
	'1801418400',
	1801418400000,
])('reads %j', (text) => {
	expect(parseInstant(text)).toBe(moment);
});

test.each(['', '18:00', '2027', '01/02/2027', '2027-02-30', 'tomorrow'])(
	'does not guess at %j',
	(text) => {
		expect(parseDateTime(text)).toBeNull();
	},
);

test('uses the given zone only where the text names none, and keeps microseconds', () => {
	expect(parseTypedTime('1 Feb 2027 1am', 'Asia/Bangkok')).toBe(moment);
	expect(parseTypedTime('31 Jan 2027 6pm UTC', 'Asia/Bangkok')).toBe(moment);
	expect(parseDateTime('2027-02-01T01:00:00', 'Asia/Bangkok')).toBe(moment);
	expect(parseDateTime('2027-01-31T18:00:00.000250Z', 'Asia/Bangkok')).toBe(moment + 0.25);
});

test('whatever it reads can be written again', () => {
	const dates = fc.date({ noInvalidDate: true }).map((date) => date.toISOString());
	fc.assert(
		fc.property(fc.oneof(fc.jsonValue(), dates, fc.bigInt().map(String)), (value) => {
			expect(() => isoTime(parseInstant(value) ?? 0)).not.toThrow();
		}),
		propertyOptions,
	);
});

test('any typed text is a time that can be written, or is none', () => {
	const pieces = '2027 01 31 1st Jan - / : T Z 18:00 6 pm +07:00 UTC Asia/Bangkok at , ( .'.split(
		' ',
	);
	fc.assert(
		fc.property(
			fc.constantFrom('', '2027-01-31', '31 Jan 2027 '),
			textFrom(...pieces, ' ', ' '),
			(day, rest) => {
				for (const read of [parseTypedTime, parseDateTime])
					expect(() => isoTime(read(day + rest) ?? 0)).not.toThrow();
			},
		),
		propertyOptions,
	);
});

test('a time is read back in each usual way of typing it, with any offset', () => {
	const minute = fc.integer({ min: 0, max: 100 * 365 * 1440 });
	const format = fc.constantFrom(
		'yyyy-MM-dd HH:mm ZZ',
		'd MMM yyyy H:mm ZZZ',
		"MMMM d, yyyy 'at' h:mm a 'GMT'Z",
	);
	fc.assert(
		fc.property(minute, fc.integer({ min: -48, max: 56 }), format, (minutes, quarters, how) => {
			const zone = FixedOffsetZone.instance(quarters * 15);
			const text = DateTime.fromMillis(minutes * 60_000, { zone, locale: 'en-US' }).toFormat(how);
			expect([text, parseTypedTime(text)]).toEqual([text, minutes * 60_000]);
		}),
		propertyOptions,
	);
});
