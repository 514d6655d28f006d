import { judge } from '../../scripts/soak/verdict';

const STEADY = { heapMb: 200, residentMb: 400, handles: 17, filesMb: 50, rows: 40_000 };
const daysOf = (changeOn: (day: number) => object) =>
	Array.from({ length: 120 }, (_, day) => ({ ...STEADY, logMb: 4, ...changeOn(day) }));

test('a store that fills in its first weeks is flat', () => {
	expect(judge(daysOf((day) => ({ rows: 1000 * Math.min(day, 40) }))).isFlat).toBe(true);
});

test.each(Object.entries(STEADY))('%s that go on growing are not', (key, start) => {
	const { isFlat, rows } = judge(daysOf((day) => ({ [key]: start * (1 + day / 300) })));
	expect([isFlat, rows.filter((row) => row.at(-1) !== 'yes').length]).toEqual([false, 1]);
});

test('a log that was empty at some readings is flat, and one that was ever too large is not', () => {
	expect(judge(daysOf((day) => ({ logMb: day > 60 && day < 96 ? 0 : 4 }))).isFlat).toBe(true);
	expect(judge(daysOf((day) => ({ logMb: day === 50 ? 9 : 4 }))).isFlat).toBe(false);
});
