import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { HISTORY, MOST_ENTRIES, NOTES, REQUEST_KINDS } from '../contract';
import { BOUNDS, FORMAT, FORMER_KEEP_FAILED_MS, HIDDEN_TEXT_MARKS } from '../engine';
import type { OperationName } from '../engine';
import { EXPIRING, PHASES } from '../phases';
import { STORY } from '../story';

/** Payloads beyond this, in one request or reply, travel on a connection that small calls do not share. */
export const LARGE_BYTES = 1024 * 1024;

/** The allocator rounds sizes up by as much as a quarter. */
export const WEIGHT = { perByte: 1.25, perRecord: 1000 } as const;

const CONSTANTS = {
	HIDDEN_TEXT_MARKS,
	FORMAT,
	BOUNDS,
	HISTORY,
	MOST_ENTRIES,
	NOTES,
	REQUEST_KINDS,
	STORY,
	PHASES,
	EXPIRING,
	LARGE_BYTES,
	WEIGHT,
	FORMER_KEEP_FAILED_MS,
};

/** Each file may use what those before it define. */
const INBOX_FILES = ['indexes', 'records', 'opening'];

/** Redis defines a script's functions anew at each call, so a call goes through only the files that it needs. */
const BRANCHES: [operations: (OperationName | 'upgrade')[], files: string[]][] = [
	[
		['add', 'room'],
		['memory', 'lastValues', 'add'],
	],
	[['evictable', 'evict'], ['eviction']],
	[['importRows'], ['import']],
	[['change'], ['change']],
	[['take'], ['mending', 'groups', 'take']],
	[
		['list', 'get'],
		['search', 'reading'],
	],
	[
		['own', 'pulse', 'inboxes', 'pause', 'note', 'drop', 'record', 'counts', 'requests', 'sweep'],
		['mending', 'history', 'inbox', 'sweep'],
	],
	[['upgrade'], ['upgrade']],
];

interface Script {
	readonly source: string;
	readonly sha: string;
}

function asLua(value: unknown): string {
	if (typeof value !== 'object' || value === null) return JSON.stringify(value);
	const items = Array.isArray(value)
		? value.map(asLua)
		: Object.entries(value).map(([name, item]) => `${name} = ${asLua(item)}`);
	return `{ ${items.join(', ')} }`;
}

const read = (name: string): string => readFileSync(join(__dirname, 'lua', `${name}.lua`), 'utf8');

const isOneOf = (names: string[]): string =>
	names.map((name) => `operation == '${name}'`).join(' or ');

function assemble(): Script {
	const source = [
		...Object.entries(CONSTANTS).map(([name, value]) => `local ${name} = ${asLua(value)}`),
		read('prelude'),
		`if ${isOneOf(['claim', 'complete', 'release', 'forget'])} then`,
		read('claims'),
		`elseif ${isOneOf(['hooks', 'replaceHook'])} then`,
		read('hooks'),
		'else',
		...INBOX_FILES.map(read),
		...BRANCHES.flatMap(([names, files]) => [
			`if ${isOneOf(names)} then`,
			...files.map(read),
			'end',
		]),
		'end',
		read('main'),
	].join('\n');
	return { source, sha: createHash('sha1').update(source).digest('hex') };
}

/**
 * Takes the key of the format, then the prefix, the operation's name, its input as JSON, and any payloads.
 * It is read now, since an update of the package replaces the files under a running n8n.
 */
export const SCRIPT = assemble();

/** Lua cannot tell an empty list from an empty object, and no result holds the latter. */
function withEmptyLists(value: unknown): unknown {
	if (typeof value !== 'object' || value === null) return value;
	const members = value as Record<string, unknown>;
	const names = Object.keys(members);
	for (const name of names) members[name] = withEmptyLists(members[name]);
	return names.length === 0 ? [] : value;
}

// With a reviver, parsing takes several times as long.
export const parseResult = (json: string): unknown => withEmptyLists(JSON.parse(json));
