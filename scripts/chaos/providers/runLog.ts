import { openSync, readFileSync } from 'node:fs';

import type { Run } from './observations';
import { keyOf } from './tally';

/** Follows the file that the workflows' work appends to. */
export class RunLog {
	readonly runs: Run[] = [];
	private readonly keys = new Set<string>();
	private readonly descriptor: number;
	private unfinishedLine = '';

	constructor(readonly file: string) {
		this.descriptor = openSync(file, 'a+');
	}

	/** How many pairs of an event and a workflow have run. */
	get size(): number {
		return this.keys.size;
	}

	has(key: string): boolean {
		return this.keys.has(key);
	}

	readOn(): void {
		const lines = (this.unfinishedLine + readFileSync(this.descriptor, 'utf8')).split('\n');
		this.unfinishedLine = lines.pop()!;
		for (const line of lines) {
			const run: Run = JSON.parse(line);
			this.runs.push(run);
			this.keys.add(keyOf(run));
		}
	}
}
