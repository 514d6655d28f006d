import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

import { temporaryDirectory } from '../../support/stores';

/** Mounting takes root. */
export const canMount = Boolean(process.env.CI) || process.getuid?.() === 0;

function asRoot(...command: string[]): void {
	const [program, ...words] = process.getuid?.() === 0 ? command : ['sudo', '-n', ...command];
	execFileSync(program, words);
}

export function mountSmallDisk(megabytes: number) {
	const folder = temporaryDirectory();
	asRoot(
		'mount',
		'-t',
		'tmpfs',
		'-o',
		`size=${megabytes}m,mode=700,uid=${process.getuid?.()}`,
		'tmpfs',
		folder,
	);
	const other = join(folder, 'other');
	function freeBytes(): number {
		const { bavail, bsize } = statfsSync(folder);
		return bavail * bsize;
	}
	return {
		folder,
		freeBytes,
		/** As another program would. */
		takeTheRest: () => appendFileSync(other, Buffer.alloc(freeBytes())),
		giveBack: () => rmSync(other, { force: true }),
		unmount(): void {
			asRoot('umount', '--lazy', folder);
			rmSync(folder, { recursive: true });
		},
	};
}
