import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

import { DOCS, pageOf } from '../scripts/bench/pages';
import { buildManual } from '../scripts/manual/build';

const pages = new Map<string, string>();

beforeAll(async () => {
	const folder = mkdtempSync(join(tmpdir(), 'manual-'));
	await buildManual(folder);
	for (const file of readdirSync(folder)) pages.set(file, readFileSync(join(folder, file), 'utf8'));
	rmSync(folder, { recursive: true });
});

test('every link between pages leads to a page and a heading', () => {
	const broken: string[] = [];
	for (const [file, text] of pages) {
		for (const [link, page, heading] of text.matchAll(/href="([\w-]+\.svg)?(?:#([^"]+))?"/g)) {
			const target = pages.get(page ?? file);
			if (!target || (heading && !target.includes(`id="${heading}"`)))
				broken.push(`${file}: ${link}`);
		}
		// The build leaves a link without its address where the file is not in the package.
		for (const [link, words] of text.matchAll(/<a>(.*?)<\/a>/g))
			if (words !== 'Contributing') broken.push(`${file}: ${link}`);
	}
	expect(broken).toEqual([]);
});

test('the README lists every page', () => {
	const index = pages.get('index.svg')!;
	const unlisted = [...pages.keys()].filter(
		(file) => !/^(index\.|example-)/.test(file) && !index.includes(`href="${file}"`),
	);
	expect(unlisted).toEqual([]);
});

test("the users' pages have at most 25,000 words", () => {
	const uncounted = [
		'adding-a-provider',
		'architecture',
		'benchmarks',
		'providers',
		'store-format',
	];
	const files = readdirSync(DOCS).filter(
		(file) => file.endsWith('.md') && !uncounted.includes(basename(file, '.md')),
	);
	const text = ['../README.md', ...files].map((file) => readFileSync(join(DOCS, file), 'utf8'));
	// Counted as `wc -w` does.
	expect(text.join('\n').match(/\S+/g)!.length).toBeLessThanOrEqual(25_000);
});

test("a benchmark's tables go to the page that has its marks", () => {
	for (const part of ['fast', 'batches', 'stores'])
		expect(basename(pageOf(part))).toBe('benchmarks.md');
	expect(() => pageOf('unknown')).toThrow('exactly one page');
});
