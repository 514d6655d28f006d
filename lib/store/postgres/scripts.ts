import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { HOUR_MS } from '../../base/time';
import type { PostgresConfig } from '../config';
import { DEFAULT_TIMEOUT_MS, HISTORY, MOST_ENTRIES, NOTES, REQUEST_KINDS } from '../contract';
import { BOUNDS, FORMER_KEEP_FAILED_MS, HIDDEN_TEXT_MARKS, READS } from '../engine';
import { EXPIRING, PHASES } from '../phases';
import { STORY } from '../story';
import { RAISED } from './failures';

/** Raised with each release that changes a function, so that databases get the change. */
export const REVISION = 8;

/** The longest that one step of an upgrade may take, the wait for another process's step included. */
export const UPGRADE_TIMEOUT_MS = HOUR_MS / 2;

export const FUNCTION_FILES = [
	'tallies',
	'records',
	'groups',
	'claims',
	'inboxes',
	'lastValues',
	'add',
	'take',
	'change',
	'list',
	'history',
	'eviction',
	'import',
	'hooks',
	'sweep',
	'run',
] as const;

export const UPGRADE_FILES = [
	'upgrade/lock',
	'upgrade/contents',
	'upgrade/format1',
	'upgrade/format2-start',
	'upgrade/format2-finish',
	'upgrade/format3-start',
	'upgrade/format3-finish',
	'upgrade/former-functions',
	'upgrade/privileges',
] as const;

type SqlFile = (typeof FUNCTION_FILES | typeof UPGRADE_FILES)[number];
type Constant = number | string | readonly string[];

const CONSTANTS: Record<string, Constant> = {
	...RAISED,
	PHASES,
	EXPIRING,
	FORMER_KEEP_FAILED_MS,
	HIDDEN_TEXT_MARKS,
	MOST_NOTES: NOTES.count,
	FEWEST_REFUSED: HISTORY.fewestRefused,
	READS: [...READS],
	HOUR_MS,
	UPGRADE_TIMEOUT_MS,
	LOCK_TIMEOUT_MS: DEFAULT_TIMEOUT_MS,
	MOST_WOKEN: BOUNDS.wake,
	MOST_GROUPS: BOUNDS.groups,
	MOST_SKIPPED: BOUNDS.skip,
	MOST_EVICTED: BOUNDS.evict,
	MOST_SCANNED: BOUNDS.scan,
	PAGE_BYTES: BOUNDS.pageBytes,
	HISTORY_MS: HISTORY.keepMs,
	REQUEST_KINDS,
	LONGEST_STORY: STORY.longest,
	CROWDED_STORY: STORY.crowded,
	STORY_CUT_MARK: STORY.cutMark,
	MOST_ENTRIES: JSON.stringify(MOST_ENTRIES),
};

const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

function literal(value: Constant | undefined): string {
	if (value === undefined) throw new RangeError('The SQL names a constant that does not exist');
	if (typeof value === 'number') return String(value);
	// With E, it reads the same whatever `standard_conforming_strings` is.
	if (typeof value === 'string') return `E'${value.replace(/['\\]/g, '$&$&')}'`;
	return `ARRAY[${value.map(literal).join(', ')}]`;
}

const read = (files: readonly SqlFile[]): string =>
	files.map((file) => readFileSync(join(__dirname, 'sql', `${file}.sql`), 'utf8')).join('\n');

/**
 * The SQL in `sql/`, for one store. There, `{events}` is the store's table, index or function
 * of that name, and `{PAGE_BYTES}` is a constant.
 */
export class Scripts {
	constructor(private readonly config: Pick<PostgresConfig, 'schema' | 'prefix'>) {}

	/** Quoted, with its schema. */
	name(name: string): string {
		return `${quoteName(this.config.schema)}.${quoteName(this.prefixed(name))}`;
	}

	prefixed(name: string): string {
		return `${this.config.prefix}_${name}`;
	}

	/** The names of all that the store has of this kind. */
	created(kind: 'TABLE' | 'FUNCTION'): string[] {
		const creation = new RegExp(`(?<=CREATE (OR REPLACE )?${kind} \\{)\\w+`, 'g');
		const names = read([...UPGRADE_FILES, ...FUNCTION_FILES]).match(creation) ?? [];
		return names.map((name) => this.prefixed(name));
	}

	load(...files: SqlFile[]): string {
		const { schema, prefix } = this.config;
		const constants: Record<string, Constant> = {
			...CONSTANTS,
			SCHEMA: schema,
			PREFIX: prefix,
			TABLES: this.created('TABLE'),
			FUNCTIONS: this.created('FUNCTION'),
		};
		// A name may hold "$$", or any other mark that would end a function's body too soon.
		let tag = 'body';
		while (`${schema} ${prefix}`.includes(tag)) tag += 'y';
		return read(files)
			.replaceAll('$$', () => `$${tag}$`)
			.replace(/(CREATE INDEX )?\{(\w+)\}/g, (_, creation: string | undefined, name: string) => {
				if (name === name.toUpperCase()) return literal(constants[name]);
				// A new index goes in its table's schema, and may not name one.
				return creation ? creation + quoteName(this.prefixed(name)) : this.name(name);
			});
	}
}
