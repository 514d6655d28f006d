import { BOUNDS } from '../engine';
import type { Input, NewRow } from '../engine';
import type { Database, Steps } from './database';
import { saveInbox } from './inbox';
import { LastValues } from './lastValues';
import { dropContent, IS_EVENT, tallyOf, UNEXPIRED, type InboxRecord } from './rows';

type Target = Pick<InboxRecord, 'number' | 'owner' | 'last_of_format_1'>;
type Usage = Record<'count' | 'bytes' | 'stored', number>;

/** Reads only the columns that an add needs, since every request pays for each. */
function findTarget(db: Database, id: string): Target | undefined {
	return db.get('SELECT number, owner, last_of_format_1 FROM inboxes WHERE id = ?', id);
}

const RECEIPT_OF_KEY = `SELECT iif(${UNEXPIRED}, receipt, NULL) AS receipt FROM events INDEXED BY events_key
	WHERE inbox = ? AND key = unhex(?) AND sequence <= ? AND received_at >= ?`;

/** Gives the receipt of the stored copy, if any. `hasRow` is also true where that row has expired and waits for a sweep. */
function lookUp(
	db: Database,
	inbox: Target,
	{ key, former }: NewRow,
	now: number,
): { receipt: string | undefined; hasRow: boolean } {
	const recordOf = (
		wanted: string,
		last: number,
		since = 0,
	): { receipt: string | null } | undefined =>
		db.get(RECEIPT_OF_KEY, now, inbox.number, wanted, last, since);
	const same = recordOf(key, Number.MAX_SAFE_INTEGER);
	const receipt =
		same?.receipt ??
		former?.keys
			.map((each) => recordOf(each, inbox.last_of_format_1, former.since)?.receipt)
			.find(Boolean);
	return { receipt: receipt ?? undefined, hasRow: same !== undefined };
}

/** Drops kept content, the oldest first, and gives how many records lost theirs. */
function evict(db: Database, inbox: number, excessBytes: number, newBytes: number): number {
	let [freed, count, extra] = [0, 0, 0];
	while (freed < excessBytes && extra < BOUNDS.evict) {
		const oldest = db.get<{ sequence: number; bytes: number }>(
			`SELECT sequence, bytes FROM events INDEXED BY events_kept
			WHERE inbox = ? AND content_until > 0 ORDER BY sequence LIMIT 1`,
			inbox,
		);
		if (!oldest) break;
		dropContent(db, oldest.sequence);
		if (freed >= newBytes) extra++;
		freed += oldest.bytes;
		count++;
	}
	return count;
}

function insert(db: Database, inbox: number, row: NewRow, input: Input<'add'>, now: number): void {
	const until = input.keepMs > 0 ? now + input.keepMs : 0;
	// We roll the whole transaction back on any failure, so OR FAIL can spare SQLite the journal that undoes one statement.
	db.run(
		`INSERT OR FAIL INTO events (inbox, key, phase, until, content_until, received_at,
			order_key, group_id, receipt, id, type, bytes)
		VALUES (?, unhex(?), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		...[inbox, row.key, input.phase, until, until, now],
		...[row.orderKey, row.group, row.receipt, row.id, row.type, row.bytes],
	);
	db.run('INSERT INTO payloads VALUES (last_insert_rowid(), ?)', row.payload);
}

/** The count and the bytes of the phases in the first parameter, and all that the inbox stores. One row is quicker to read than one for each phase. */
const USAGE = `SELECT total(iif(instr(?1, phase), count, 0)) AS count, total(iif(instr(?1, phase), bytes, 0)) AS bytes,
	total(bytes + iif(${IS_EVENT}, id_bytes, 0)) AS stored FROM tallies WHERE inbox = ?2`;

/** The bytes that must be evicted for new records, or why the inbox's limits refuse them. */
function excessOf(
	db: Database,
	inbox: number,
	{ most, maxBytes, evicts }: Input<'add'>,
	newBytes: number,
): number | 'full' | 'no_room' {
	const { count, bytes, stored } = db.one<Usage>(USAGE, most.phases.join(), inbox);
	if (count >= most.count || bytes + newBytes > most.bytes) return 'full';
	const excessBytes = stored + newBytes - maxBytes;
	return excessBytes > 0 && excessBytes > tallyOf(db, inbox, evicts).bytes
		? 'no_room'
		: excessBytes;
}

export const addSteps: Steps<'add'> = {
	add(db, input, now) {
		const inbox = findTarget(db, input.inbox) ?? saveInbox(db, input, 0, now);
		if (inbox.owner !== input.owner) return { status: 'not_owner' };
		const fresh = new Map<string, NewRow>();
		const expiredKeys = new Set<string>();
		const lastValues = new LastValues(db, inbox.number, now);
		const results = input.events.map((row) => {
			const known = lookUp(db, inbox, row, now);
			const receipt = fresh.get(row.key)?.receipt ?? known.receipt;
			if (receipt !== undefined) return receipt === row.receipt ? 'stored' : 'duplicate';
			if (!lastValues.isChange(row)) return 'unchanged';
			fresh.set(row.key, row);
			if (known.hasRow) expiredKeys.add(row.key);
			return 'stored';
		});
		const records = fresh.size + lastValues.unsavedCount;
		if (records === 0) return { status: 'added', results, evicted: 0 };

		const sizeOf = ({ bytes, id, type }: NewRow): number =>
			bytes + (input.phase === 'ready' ? Buffer.byteLength(id + type) : 0);
		const newBytes = [...fresh.values()].reduce((sum, row) => sum + sizeOf(row), 0);
		const excessBytes = fresh.size === 0 ? 0 : excessOf(db, inbox.number, input, newBytes);
		if (typeof excessBytes === 'string') return { status: excessBytes };
		const lacking = db.disk.lackingFor(records, newBytes);
		if (lacking > 0) return { status: 'short', bytes: lacking };
		db.disk.noteAdded(records, newBytes);
		lastValues.save();
		const evicted = evict(db, inbox.number, excessBytes, newBytes);
		for (const key of expiredKeys)
			db.run('DELETE FROM events WHERE inbox = ? AND key = unhex(?)', inbox.number, key);
		for (const row of fresh.values()) insert(db, inbox.number, row, input, now);
		return { status: 'added', results, evicted };
	},
};
