import { FORMAT } from '../engine';
import type { Database } from './database';
import { FORMAT_1 } from './format1';
import { FORMAT_2 } from './format2';
import { FORMAT_3 } from './format3';
import type { UpgradeStep } from './upgradeStep';

/** Entry N brings a file of format N to format N + 1. */
const UPGRADES: readonly (readonly UpgradeStep[])[] = [[FORMAT_1], FORMAT_2, FORMAT_3];

/** A file has this table while it is on the way to the format that it already claims. */
function isUpgrading(db: Database): boolean {
	return db.get(`SELECT 1 FROM sqlite_schema WHERE name = 'upgrade'`) !== undefined;
}

export function isUpToDate(db: Database): boolean {
	return db.format() === FORMAT && !isUpgrading(db);
}

/** Takes one step, inside the caller's transaction. */
export function takeUpgradeStep(db: Database): void {
	if (isUpToDate(db)) return;
	if (!isUpgrading(db)) {
		db.exec(`
			PRAGMA user_version = ${db.format() + 1};
			CREATE TABLE upgrade (step INTEGER NOT NULL, cursor INTEGER NOT NULL) STRICT;
			INSERT INTO upgrade VALUES (0, 0);
		`);
	}
	const steps = UPGRADES[db.format() - 1] ?? [];
	const { step, cursor } = db.one<{ step: number; cursor: number }>('SELECT * FROM upgrade');
	const work = steps[step] ?? '';
	const reached = typeof work === 'string' ? void db.exec(work) : work(db, cursor);
	if (reached !== undefined) db.run('UPDATE upgrade SET cursor = ?', reached);
	else if (step + 1 < steps.length) db.run('UPDATE upgrade SET step = step + 1, cursor = 0');
	else db.exec('DROP TABLE upgrade');
}
