// While n8n starts, nothing else says which paths are ours.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { SECOND_MS } from '../base/time';
import type { RoutePath } from './routes';

export interface RememberedPath extends RoutePath {
	readonly workflowId: string;
}

const MOST_PATHS = 2000;

function isRemembered(value: Partial<RememberedPath> | null): value is RememberedPath {
	return typeof value?.path === 'string' && Array.isArray(value.methods);
}

/** Remembers our triggers' paths across a restart. Without the file, requests held for them are dropped as readily as those for unknown paths. */
export class PathFile {
	private written = '';
	private timer: NodeJS.Timeout | undefined;

	constructor(
		private readonly file: string,
		private readonly delayMs = SECOND_MS,
	) {}

	read(): RememberedPath[] {
		try {
			this.written = readFileSync(this.file, 'utf8');
			return (JSON.parse(this.written) as Partial<RememberedPath>[]).filter(isRemembered);
		} catch {
			return [];
		}
	}

	writeSoon(current: () => RememberedPath[]): void {
		if (this.timer) return;
		const write = (): void => {
			this.timer = undefined;
			process.off('exit', write);
			this.write(current().slice(-MOST_PATHS));
		};
		this.timer = setTimeout(write, this.delayMs).unref();
		process.once('exit', write);
	}

	private write(paths: readonly RememberedPath[]): void {
		const text = JSON.stringify(paths, ['path', 'methods', 'workflowId', 'schemeId']);
		if (text === this.written) return;
		try {
			writeFileSync(`${this.file}.new`, text, { mode: 0o600 });
			renameSync(`${this.file}.new`, this.file);
			this.written = text;
		} catch {
			// The disk is full or cannot be written. The next change tries again.
		}
	}
}
