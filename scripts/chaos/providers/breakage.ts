import { appendFileSync } from 'node:fs';
import { join } from 'node:path';

import manifest from '../../../package.json';
import type { Options } from '../options';

/** Each is a method that then does nothing. */
const METHODS = {
	'catch-up': ['lib/upstream/catchUp/schedule.js', 'Schedule.prototype.isDue'],
	held: ['lib/server/holding.js', 'Holding.prototype.add'],
} as const;

/** Breaks a part of the installed copy, to show that the campaign notices. */
export function breakInstalled(dataFolder: string, part: NonNullable<Options['broken']>): void {
	const [file, method] = METHODS[part];
	appendFileSync(
		join(dataFolder, 'nodes/node_modules', manifest.name, 'dist', file),
		`\nif (!${method}) throw new Error('${method} has gone');\n${method} = () => {};\n`,
	);
}
