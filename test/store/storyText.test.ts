import fc from 'fast-check';

import { decodeStory, encodeStep, STORY, withoutQuotes, withStep } from '../../lib/store/story';
import { propertyOptions, textFrom } from '../support/property';

test('a story gives back its latest steps, whatever their text, and says when it lacks some', () => {
	const text = textFrom('\n', '\t', '"', '\\', '-', '\u2028', '\ud800', 'x'.repeat(30));
	const step = fc.record({
		facts: fc.tuple(fc.nat(), text),
		quote: text.map((each) => `!${each}`),
	});
	fc.assert(
		fc.property(fc.array(step, { maxLength: 150, size: 'max' }), (steps) => {
			const story = steps.map(encodeStep).reduce(withStep, '');
			const read = decodeStory(story);
			const latest = steps.slice(steps.length - read.steps.length);
			expect(story.length).toBeLessThanOrEqual(STORY.longest + STORY.cutMark.length);
			expect(read.steps).toEqual(latest);
			if (latest.length < steps.length) expect(read.mayLackSteps).toBe(true);
			expect(decodeStory(withoutQuotes(story)).steps).toEqual(
				latest.map(({ facts }) => ({ facts })),
			);
		}),
		propertyOptions,
	);
});
