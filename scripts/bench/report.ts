import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';

import { format, resolveConfig } from 'prettier';

import manifest from '../../package.json';
import { marksOf, pageOf } from './pages';
import { figure, type Samples } from './samples';

export function table(head: string[], rows: string[][]): string {
	return [head, head.map(() => '---'), ...rows]
		.map((cells) => `| ${cells.join(' | ')} |`)
		.join('\n');
}

export type Target = [name: string, bound: 'at most' | 'at least', limit: number];

export function targetTable(samples: Samples, targets: Target[]): string {
	const rows = targets.map(([name, bound, limit]) => {
		const isMet =
			bound === 'at most' ? samples.median(name) <= limit : samples.median(name) >= limit;
		return [name, samples.text(name), `${bound} ${figure(limit)}`, isMet ? 'yes' : '**no**'];
	});
	return table(['Measure', 'Result', 'Target', 'Met'], rows);
}

/** Prints a part's tables, and puts them between its two marks. */
export async function writeSection(part: string, blocks: string[]): Promise<void> {
	const machine = `${cpus().length} cores (${cpus()[0]!.model}), ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.versions.node}`;
	const text = [
		...blocks,
		`\`npm run bench -- ${part}\`, version ${manifest.version}, on ${machine}.`,
	].join('\n\n');
	console.log(`\n${text}\n`);
	const filepath = pageOf(part);
	const page = readFileSync(filepath, 'utf8').replace(
		marksOf(part),
		(_all, start, end) => `${start}\n\n${text}\n\n${end}`,
	);
	writeFileSync(filepath, await format(page, { ...(await resolveConfig(filepath)), filepath }));
}
