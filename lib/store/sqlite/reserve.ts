import { randomBytes } from 'node:crypto';
import { appendFileSync, statSync, truncateSync } from 'node:fs';

const CHUNK_BYTES = 256 * 1024;

export const sizeOf = (file: string): number =>
	statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** A file that only holds disk space, for when something else has taken the rest. Finishing an event needs some. */
export class Reserve {
	constructor(private readonly file: string) {}

	size(): number {
		return sizeOf(this.file);
	}

	/** As far as the disk allows. */
	grow(bytes: number): void {
		// Zeros would take no space on a file system that compresses.
		const chunk = randomBytes(Math.ceil(Math.min(Math.max(bytes, 0), CHUNK_BYTES)));
		try {
			for (let left = bytes; left >= 1; left -= chunk.length)
				appendFileSync(this.file, chunk.subarray(0, left), { mode: 0o600 });
		} catch {
			// What is missing counts against the room for new events.
		}
	}

	/** False if there was nothing to give. */
	release(bytes: number): boolean {
		const size = this.size();
		if (size > 0) truncateSync(this.file, Math.floor(Math.max(size - bytes, 0)));
		return size > 0;
	}
}
