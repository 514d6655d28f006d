import { hash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cached } from '../../scripts/toolchain/cache';
import { runStep } from '../../scripts/toolchain/command';

export const ORACLES_FOLDER = __dirname;

/** Installs the makers' SDKs into the cache, once for each lock file, and links them beside this file. */
export async function installOracles(): Promise<void> {
	const lock = readFileSync(join(__dirname, 'package-lock.json'));
	const home = await cached(`oracles-${hash('sha256', lock).slice(0, 12)}`, async (cwd: string) => {
		mkdirSync(cwd);
		for (const file of ['.npmrc', 'package.json', 'package-lock.json'])
			copyFileSync(join(__dirname, file), join(cwd, file));
		const args = ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
		await runStep("Installing the makers' SDKs", 'npm', args, { cwd });
	});
	const link = join(__dirname, 'node_modules');
	rmSync(link, { recursive: true, force: true });
	symlinkSync(join(home, 'node_modules'), link);
}
