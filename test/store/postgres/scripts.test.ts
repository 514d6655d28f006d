import { readdirSync } from 'node:fs';
import { join } from 'node:path';

import { digestOf } from '../../../lib/base/digest';
import {
	FUNCTION_FILES,
	REVISION,
	Scripts,
	UPGRADE_FILES,
} from '../../../lib/store/postgres/scripts';

const FILES = [...UPGRADE_FILES, ...FUNCTION_FILES];
const sql = new Scripts({ schema: 's', prefix: 'p'.repeat(40) }).load(...FILES);

// Databases keep the functions that they have until the revision rises. When the SQL changes,
// raise REVISION and put its digest here.
test('the SQL is what its revision stands for', () => {
	const statements = sql.replace(/--.*/g, '').replace(/\s+/g, ' ');
	expect([REVISION, digestOf([statements])]).toEqual([8, 'b910b1982eaf27183049af9169bec710']);
});

test('every file of SQL is loaded', () => {
	const files = readdirSync(join(__dirname, '../../../lib/store/postgres/sql'), {
		recursive: true,
	});
	expect(files.toSorted()).toEqual([...FILES.map((file) => `${file}.sql`), 'upgrade'].sort());
});

test('no name is cut short under the longest prefix', () => {
	const lengths = sql.match(/p{40}_\w+/g)?.map((name) => name.length) ?? [];
	expect(lengths).not.toEqual([]);
	expect(Math.max(...lengths)).toBeLessThanOrEqual(63);
});
