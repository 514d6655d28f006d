import { RightOfWay } from '../../lib/receive/rightOfWay';

let nowMs = 0;
let way: RightOfWay;
const waitsOf = (length: number) => Array.from({ length }, () => way.nextWaitMs());

beforeEach(() => void (way = new RightOfWay(() => nowMs)));

test('beside authentic requests, a hundred refusals pass at once, and the rest in turn within a second', () => {
	way.noteAuthentic();
	expect(waitsOf(103).slice(98)).toEqual([0, 0, 10, 20, 30]);
	expect(waitsOf(1000).at(-1)).toBe(1000);
});

test('with no authentic request to make way for, no refusal waits', () => {
	expect(new Set(waitsOf(1000))).toEqual(new Set([0]));
	way.noteAuthentic();
	waitsOf(1000);
	nowMs += 100;
	expect(new Set(waitsOf(1000))).toEqual(new Set([0]));
});
