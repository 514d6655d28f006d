import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

import { waitFor } from '../../test/support/n8n';
import type { Site } from './site';

const MB = 2 ** 20;

export type Reading = Record<
	'heapMb' | 'residentMb' | 'handles' | 'filesMb' | 'logMb' | 'rows',
	number
>;

function rowsIn(directory: string): number {
	using database = new DatabaseSync(join(directory, 'events.sqlite'), { readOnly: true });
	const tables = database.prepare(`SELECT name FROM sqlite_schema WHERE type = 'table'`).all();
	return tables
		.map(({ name }) => database.prepare(`SELECT count(*) AS rows FROM "${name}"`).get()!.rows)
		.reduce((sum: number, rows) => sum + Number(rows), 0);
}

export async function takeReading({ n8n, memoryFile, directory }: Site): Promise<Reading> {
	rmSync(memoryFile, { force: true });
	process.kill(n8n.main.pid!, 'SIGUSR2');
	await waitFor("n8n's memory", () => existsSync(memoryFile));
	const { heapUsed, external, rss, handles } = JSON.parse(readFileSync(memoryFile, 'utf8'));
	const sizeMb = (isLog: boolean) =>
		readdirSync(directory)
			.filter((name) => name.endsWith('-wal') === isLog)
			.reduce((sum, name) => sum + statSync(join(directory, name)).size / MB, 0);
	return {
		heapMb: (heapUsed + external) / MB,
		residentMb: rss / MB,
		handles,
		filesMb: sizeMb(false),
		logMb: sizeMb(true),
		rows: rowsIn(directory),
	};
}
