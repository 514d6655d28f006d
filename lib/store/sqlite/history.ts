import { HOUR_MS } from '../../base/time';
import { HISTORY, MOST_ENTRIES, type RequestKind } from '../contract';
import type { Database, Steps } from './database';
import { findInbox, inboxNumber } from './rows';

const NEWEST_FIRST = 'ORDER BY at DESC, rowid DESC';

const ENTRIES_ON_FULL_DISK = 50;

/** How long the list may be after this write. On a disk that is nearly full, a long list does not grow. */
function mostEntries(db: Database, inbox: number, kind: RequestKind, refusedInAll: number): number {
	const countOf = (rows: string, ...values: (string | number)[]): number =>
		db.one<{ count: number }>(`SELECT count(*) AS count FROM ${rows}`, ...values).count;
	const bounds = [MOST_ENTRIES[kind]];
	if (kind === 'refused')
		bounds.push(Math.max(Math.floor(refusedInAll / countOf('inboxes')), HISTORY.fewestRefused));
	if (db.disk.isScarce())
		bounds.push(
			Math.max(countOf('requests WHERE inbox = ? AND kind = ?', inbox, kind), ENTRIES_ON_FULL_DISK),
		);
	return Math.min(...bounds);
}

export const historySteps: Steps<'record' | 'counts' | 'requests'> = {
	record(db, { inboxes, refusedInAll }) {
		for (const { inbox: id, owner, counts, requests, marks } of inboxes) {
			const inbox = findInbox(db, id);
			if (!inbox || (owner !== '' && owner !== inbox.owner)) continue;
			for (const { hour, name, count } of counts) {
				db.run(
					'INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count',
					...[inbox.number, hour, name, count],
				);
			}
			for (const { name, value } of marks) {
				db.run(
					'INSERT INTO marks VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = max(value, excluded.value)',
					...[inbox.number, name, value],
				);
			}
			for (const [kind, ofKind] of Map.groupBy(requests, (request) => request.kind)) {
				const most = mostEntries(db, inbox.number, kind, refusedInAll);
				for (const { at, entry } of ofKind.slice(-most))
					db.run('INSERT INTO requests VALUES (?, ?, ?, ?)', inbox.number, kind, at, entry);
				db.run(
					`DELETE FROM requests WHERE rowid IN (SELECT rowid FROM requests
						WHERE inbox = ? AND kind = ? ${NEWEST_FIRST} LIMIT -1 OFFSET ?)`,
					...[inbox.number, kind, most],
				);
			}
		}
		return true;
	},

	counts: (db, { inboxes, fromHour }, now) =>
		inboxes.map((id) =>
			db.all(
				'SELECT hour, name, count FROM counts WHERE inbox = ? AND hour >= ?',
				...[inboxNumber(db, id), Math.max(fromHour, Math.floor((now - HISTORY.keepMs) / HOUR_MS))],
			),
		),

	requests: (db, { inbox, kind, limit }, now) =>
		db
			.all<{ entry: string }>(
				`SELECT entry FROM requests WHERE inbox = ? AND kind = ? AND at >= ? ${NEWEST_FIRST} LIMIT ?`,
				...[inboxNumber(db, inbox), kind, now - HISTORY.keepMs, limit],
			)
			.map(({ entry }) => entry),
};
