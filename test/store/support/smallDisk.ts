import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, renameSync, rmSync, statfsSync, symlinkSync } from 'node:fs';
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
		takeTheRest(): void {
			try {
				while (freeBytes() > 0) appendFileSync(other, Buffer.alloc(Math.min(freeBytes(), 2 ** 26)));
			} catch (error) {
				// Another writer took some of it meanwhile.
				if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
			}
		},
		giveBack: () => rmSync(other, { force: true }),
		/** Moves an n8n's `.n8n` folder here, all but its installed packages. */
		takeIn(dataFolder: string): void {
			const former = `${dataFolder}-former`;
			renameSync(dataFolder, former);
			symlinkSync(folder, dataFolder);
			cpSync(former, folder, { recursive: true, filter: (path) => !path.endsWith('/nodes') });
			symlinkSync(join(former, 'nodes'), join(folder, 'nodes'));
		},
		unmount(): void {
			asRoot('umount', '--lazy', folder);
			rmSync(folder, { recursive: true });
		},
	};
}
