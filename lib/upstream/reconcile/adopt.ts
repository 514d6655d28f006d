// A hook that the trigger did not make, and that has its URL or is in the way of it.
import { leavesOut } from '../../event/typeFilter';
import { namesAskedFor, namesMatching, withoutRepeats } from '../eventTypes';
import type { Hook } from '../provider';
import type { HookRecord, StoredKey } from '../record';
import { isAmong, isUnder } from '../urls';
import { awaitsRequest, doubled, takenBy } from '../words';
import { shownKey } from './keys';
import type { Pass } from './pass';

/** Makes them the trigger's hooks, in the record alone. False where that must wait, with the trouble noted. */
export async function adopt(pass: Pass, hooks: readonly [Hook, ...Hook[]]): Promise<boolean> {
	const { provider, host, record, wish } = pass;
	if (provider.hooks !== 'one_per_type' && hooks.length > 1) {
		pass.troubles.push(doubled(pass.subject));
		return false;
	}
	// A restored copy has the same "Public URL" as the n8n that it was made from.
	const mayBeShared = record.formerBaseUrls.length > 0 && !isUnder(wish.url, record.baseUrl);
	if (mayBeShared && !(await isReached(pass))) return false;

	const former = await formerHolder(pass, hooks);
	const key = (await shownKey(pass, hooks[0])) ?? former?.key ?? (await manualKey(pass));
	const isUnknown = !key && provider.secret.from !== 'credential';
	if (isUnknown && !((await isReached(pass)) && (await pass.mayRepair('unknown_secret'))))
		return false;

	const held = hooks.map(({ id }) => ({
		id,
		isOurs: former?.hooks.find((hook) => hook.id === id)?.isOurs ?? false,
		...(isUnknown && { isStale: true as const }),
	}));
	const isByHand = held.some(({ isOurs }) => !isOurs);
	const types = isByHand
		? { choice: pass.choice, types: await typesToKeep(pass, hooks) }
		: { choice: null };
	await pass.save({ ...pass.withKey(key), ...types, hooks: held, wasWhole: false, reach: null });

	// Else that trigger would take the hook along when it is next published at another path.
	if (former?.baseUrl === record.baseUrl)
		await host.records.change((now) => now && { ...now, hooks: [], wasWhole: false }, former);
	return true;
}

/** Where a provider allows one hook, and it has another URL. Throws unless the user has just asked to replace it. */
export async function requireMayReplace(pass: Pass, { url }: Hook): Promise<void> {
	const { record, wish, host, isPublishing } = pass;
	const elsewhere = (await host.records.readAll()).filter(
		({ baseUrl }) => baseUrl !== record.baseUrl,
	);
	const isFormerSelf =
		record.formerBaseUrls.some((baseUrl) => isUnder(url, baseUrl)) ||
		elsewhere.some(({ baseUrl, urls }) => isUnder(url, baseUrl) || isAmong(url, urls));
	// In a restored copy, the option may be on only because production needed it once.
	const isInherited = isFormerSelf && !record.wasReplaceOff;
	if (!wish.mayReplace || !isPublishing || isInherited)
		throw takenBy(pass.subject, url, isInherited && wish.mayReplace);
}

/** The record of a trigger that had these hooks at this URL, as one that was deleted and added again. */
async function formerHolder(pass: Pass, hooks: readonly Hook[]): Promise<HookRecord | undefined> {
	const { place, url } = pass.wish;
	const { workflowId, nodeId, baseUrl } = pass.record;
	return (await pass.host.records.readAll()).find(
		(other) =>
			!(other.workflowId === workflowId && other.nodeId === nodeId && other.baseUrl === baseUrl) &&
			other.place.provider === place.provider &&
			other.place.target === place.target &&
			isAmong(url, other.urls) &&
			hooks.every(({ id }) => other.hooks.some((held) => held.id === id && !held.isStale)),
	);
}

async function manualKey({ host, provider }: Pass): Promise<StoredKey | null> {
	return provider.secret.from === 'credential' ? null : await host.manualKey();
}

/** A hook made by hand gains only what Event Types names and it wholly lacks. More would start runs that nobody expects. */
async function typesToKeep(pass: Pass, hooks: readonly Hook[]): Promise<readonly string[]> {
	const { provider, api, wish } = pass;
	const { types } = provider;
	const current = withoutRepeats(
		types,
		hooks.flatMap((hook) => hook.types),
	);
	const included = wish.patterns.filter((pattern) => !leavesOut(pattern));
	if (included.length === 0) return current;
	if (types.everything && current.includes(types.everything))
		return (await pass.subscription()).names;
	const kept = included.map((pattern) => namesMatching(types, current, pattern));
	const unmet = included.filter((_, index) => kept[index]?.length === 0);
	const added = unmet.length > 0 ? await namesAskedFor(provider, api, unmet) : [];
	return withoutRepeats(types, [...kept.flat(), ...added]);
}

async function isReached(pass: Pass): Promise<boolean> {
	const { host, wish } = pass;
	if (pass.record.reach?.isShown) return true;
	await pass.save({ reach: { isShown: false } });
	if ((await host.probe(wish.url)) === 'this_n8n') {
		await pass.save({ reach: { isShown: true } });
		return true;
	}
	pass.troubles.push(awaitsRequest(pass.subject, wish.url));
	return false;
}
