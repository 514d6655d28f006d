import type { ClientBase } from 'pg';

import { StoreError } from '../contract';
import { FORMAT } from '../engine';
import { newerFormat } from '../failures';
import { FUNCTION_FILES, REVISION } from './scripts';
import type { Scripts } from './scripts';

interface Stored {
	format: number;
	/** Of its functions. 0 or 1 while its tables are on the way to the format that it claims. */
	revision: number;
	tables: string[];
	canRun: boolean;
}

async function inspect(client: ClientBase, scripts: Scripts): Promise<Stored> {
	const contents = await client.query<Stored>(scripts.load('upgrade/contents'));
	const found = { format: 0, revision: 0, tables: [], canRun: false, ...contents.rows[0] };
	if (!found.tables.some((table) => table === scripts.prefixed('format'))) return found;
	const version = await client.query<Stored>(
		`SELECT format, revision FROM ${scripts.name('format')}`,
	);
	return { ...found, ...version.rows[0] };
}

/** Empty for a store that is up to date. */
function nextStep(stored: Stored, scripts: Scripts, server: string): string {
	if (stored.format > FORMAT) throw newerFormat(server, stored.format);
	if (stored.format < FORMAT)
		return [
			stored.format < 2 ? scripts.load('upgrade/format1', 'upgrade/format2-start') : '',
			scripts.load('upgrade/format3-start', 'upgrade/privileges'),
		].join('\n');

	const missing = scripts.created('TABLE').find((table) => !stored.tables.includes(table));
	if (missing)
		throw new StoreError(
			`${server} has lost the store's table ${missing}`,
			'Restore it from a backup, or choose another Prefix to start an empty store.',
			'settings',
		);
	if (stored.revision >= REVISION && stored.canRun) return '';
	return [
		stored.revision === 0 ? scripts.load('upgrade/format2-finish') : '',
		stored.revision <= 1 ? scripts.load('upgrade/format3-finish') : '',
		scripts.load('upgrade/former-functions', ...FUNCTION_FILES, 'upgrade/privileges'),
		`UPDATE ${scripts.name('format')} SET revision = ${REVISION};`,
	].join('\n');
}

/** Takes one step, in a transaction of its own. True if the store is then up to date. */
export async function takeUpgradeStep(
	client: ClientBase,
	scripts: Scripts,
	server: string,
): Promise<boolean> {
	await client.query(scripts.load('upgrade/lock'));
	const stored = await inspect(client, scripts);
	// The commit goes with the step, so that no table stays locked for a process that has died.
	await client.query(`${nextStep(stored, scripts, server)}\nCOMMIT;`);
	return stored.format === FORMAT;
}
