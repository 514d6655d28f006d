import { MINUTE_MS, type Clock } from '../base/time';
import type { Api } from './api/client';
import { isFault } from './api/errors';
import { whoIsAt, type Answerer } from './probe';
import type { Hook, Provider } from './provider';
import type { Holding, HookRecord, Place } from './record';
import type { HookRecords } from './records';
import { survey } from './survey';

/** n8n does not say whether it unpublishes or republishes, and a hook that is removed takes its pending retries along. */
export const REMOVE_AFTER_MS = 10 * MINUTE_MS;

/** A provider's API, through the credential of one place. */
export interface Opened {
	readonly provider: Provider;
	readonly api: Api;
}

export async function removeHook(
	{ provider, api }: Opened,
	target: string,
	hook: Hook,
): Promise<void> {
	await provider.remove(api, target, hook).catch((error: unknown) => {
		if (!isFault(error, 'not_found')) throw error;
	});
}

/** Removes the hooks that we made and that still have our URL. Gives those that a person made, which stay. */
export async function removeHolding(opened: Opened, holding: Holding): Promise<Hook[]> {
	const { place, hooks, intent } = holding;
	const { present, landed } = survey(holding, await opened.provider.list(opened.api, place.target));
	const isOurs = ({ id }: Hook): boolean =>
		hooks.find((held) => held.id === id)?.isOurs ?? intent?.isOurs ?? false;
	const found = [...present, ...landed];
	for (const hook of found.filter(isOurs)) await removeHook(opened, place.target, hook);
	return found.filter((hook) => !isOurs(hook));
}

/** For when n8n takes the trigger's URL away. The trigger's next start takes the mark off. */
export async function markForRemoval(records: HookRecords, nowMs: number): Promise<void> {
	await records.change(
		(record) => record && { ...record, removeAtMs: record.removeAtMs ?? nowMs + REMOVE_AFTER_MS },
	);
}

/**
 * `releasedAtMs` is when n8n took the URL away in this process, which it also does after a publishing that failed.
 * An earlier unpublishing has left its mark on the record, or has had the hooks removed.
 */
export function unpublishedAt(
	record: HookRecord | null,
	releasedAtMs?: number,
): number | undefined {
	if (!record?.wasWhole || releasedAtMs === undefined) return undefined;
	return Math.min(releasedAtMs, (record.removeAtMs ?? Infinity) - REMOVE_AFTER_MS);
}

export interface RemovalTerms {
	readonly records: HookRecords;
	readonly clock: Clock;
	open(place: Place): Promise<Opened>;
	/** Whether n8n has any workflow published at this path. */
	isServed(path: string): Promise<boolean>;
	probe(this: void, url: string): Promise<Answerer>;
}

/**
 * For a trigger that does not run in this process. Gives when to ask again, `served` where another process
 * runs it, `rival` where the hook is left to another n8n, or `over` where nothing is left to do.
 */
export async function removeIfDue(
	terms: RemovalTerms,
): Promise<number | 'served' | 'rival' | 'over'> {
	const { records, clock } = terms;
	// Only the record for this n8n's address: a restored copy has none for production's hook.
	const { own } = await records.read();
	if (!own) return 'over';
	const { removeAtMs } = own;
	if (removeAtMs !== null && clock() < removeAtMs) return removeAtMs;

	const isUnchanged = (record: HookRecord | null): record is HookRecord =>
		record?.removeAtMs === removeAtMs;
	if (await terms.isServed(own.path)) {
		if (removeAtMs === null) return 'served';
		// A trigger that is set up by hand, or another workflow, now has the URL and may rely on the hook.
		// A hook that appears there from now on is a person's.
		await records.change((record) =>
			isUnchanged(record) ? { ...record, removeAtMs: null, intent: null } : record,
		);
		return 'over';
	}
	if (removeAtMs === null) {
		// It was unpublished while n8n was not running.
		await markForRemoval(records, clock());
		return clock() + REMOVE_AFTER_MS;
	}

	// This n8n does not serve the path, so whoever answers is another, even one that shares the store.
	if (
		own.rival?.isThere ||
		(own.hooks.length > 0 && (await whoIsAt(own.urls, terms.probe)) !== 'nobody')
	) {
		await records.change((record) =>
			isUnchanged(record) ? { ...record, removeAtMs: null } : record,
		);
		return 'rival';
	}

	// The present place first, since a former one's credential is likelier to have gone.
	for (const holding of [own, ...own.retired]) {
		const mayHaveOurs = holding.intent !== null || holding.hooks.some(({ isOurs }) => isOurs);
		if (mayHaveOurs) await removeHolding(await terms.open(holding.place), holding);
	}
	await records.change((record) => (isUnchanged(record) ? afterRemoval(record) : record));
	return 'over';
}

/** A hook that a person made stays, and so does its secret, which the next publishing needs. */
function afterRemoval(record: HookRecord): HookRecord | null {
	const hooks = record.hooks.filter(({ isOurs }) => !isOurs);
	const rest = { ...record, hooks, intent: null, retired: [], removeAtMs: null, wasWhole: false };
	if (hooks.length > 0) return rest;
	// A copy must go on knowing that it is one.
	return record.formerBaseUrls.length > 0 ? { ...rest, key: null, formerKey: null } : null;
}
