import fc from 'fast-check';

import { sized } from './size';

/** For `fc.assert`: quick and repeatable, unless FUZZ_RUNS or FUZZ_SEED says otherwise. */
export const propertyOptions = {
	numRuns: Number(process.env.FUZZ_RUNS || sized(40, 100)),
	seed: Number(process.env.FUZZ_SEED || 20261201),
};

/** Text made mostly of these pieces, which reaches a parser's branches far more often than random text does. */
export function textFrom(...pieces: string[]): fc.Arbitrary<string> {
	const piece = { arbitrary: fc.constantFrom(...pieces), weight: 12 };
	const stranger = { arbitrary: fc.string({ unit: 'binary', maxLength: 2 }), weight: 1 };
	return fc.array(fc.oneof(piece, stranger), { maxLength: 12 }).map((all) => all.join(''));
}
