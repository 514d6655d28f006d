// Changes the difference between the trigger's hooks and its wish.
import { HOUR_MS } from '../../base/time';
import { isFault } from '../api/errors';
import { covers, namesAskedFor, withoutRepeats } from '../eventTypes';
import type { Hook } from '../provider';
import type { Damage, HeldHook } from '../record';
import { isSameUrl } from '../urls';
import * as words from '../words';
import type { Pass } from './pass';
import { create, remove, replace, update } from './writes';

export interface Stock {
	/** The trigger's hooks at the provider. */
	readonly hooks: readonly Hook[];
	/** Those in the record that the provider no longer has. */
	readonly missing: readonly HeldHook[];
	/** Other hooks with the trigger's URL. */
	readonly strangers: readonly Hook[];
}

/** One hook that there should be. */
interface Slot {
	readonly hook: Hook | undefined;
	/** It must have these. */
	readonly types: readonly string[];
	/** Set where the user has changed Event Types, so that it must have no others. */
	readonly isExact: boolean;
}

/** After this, a call that had no reply is taken never to land. */
const INTENT_LASTS_MS = HOUR_MS;

export async function settle(pass: Pass, stock: Stock): Promise<void> {
	const { record, provider } = pass;
	const isNewChoice = record.choice !== pass.choice || record.types.length === 0;
	const own = isNewChoice ? (await pass.subscription()).names : record.types;
	const gained = await typesForSubscribers(
		pass,
		isNewChoice ? own : [...own, ...record.droppedTypes],
	);
	const needed = withoutRepeats(provider.types, [...own, ...gained]);
	const { slots, unneeded } =
		provider.hooks === 'one_per_type'
			? slotsByType(pass, stock, needed, isNewChoice)
			: { slots: [{ hook: stock.hooks[0], types: needed, isExact: isNewChoice }], unneeded: [] };

	const settled: (Hook | null)[] = [];
	const refusals: unknown[] = [];
	for (const slot of slots) {
		// A topic that the credential has no right to must not keep the others from being repaired.
		await settleSlot(pass, slot, stock).then(
			(hook) => settled.push(hook),
			(error: unknown) => {
				if (!isFault(error, 'missing_right') && !isFault(error, 'refused')) throw error;
				refusals.push(error);
			},
		);
	}
	if (refusals.length > 0) throw refusals[0];
	for (const hook of unneeded) await remove(pass, hook);

	const { damage, checkedAtMs } = pass.record;
	if (damage && settled.some((hook) => hook !== null)) {
		const { announce, catchUp } = pass.host;
		announce('hook_repaired', words.repaired(pass.subject, damage, checkedAtMs, Boolean(catchUp)));
		await catchUp?.onRepaired(damage, checkedAtMs);
		// Until the news is stored, only the record's damage would outlive a kill.
		await pass.host.flushHistory();
	}
	const hooks = settled.filter((hook) => hook !== null);
	if (hooks.length < slots.length) await pass.save({ damage: null });
	else await saveAsWhole(pass, hooks, { needed, gained, isNewChoice, stock });
}

/** A subscriber only ever adds types. So its coming takes nothing from a hook that a person has chosen types for. */
async function typesForSubscribers(
	{ provider, api, wish }: Pass,
	known: readonly string[],
): Promise<string[]> {
	if (!wish.subscribersPatterns?.length) return [];
	const names = await namesAskedFor(provider, api, wish.subscribersPatterns);
	return names.filter((name) => !covers(provider.types, known, name));
}

function slotsByType(
	pass: Pass,
	{ hooks }: Stock,
	needed: readonly string[],
	isNewChoice: boolean,
): { slots: Slot[]; unneeded: Hook[] } {
	const slots: Slot[] = needed.map((type) => ({
		hook: hooks.find(({ types }) => types.includes(type)),
		types: [type],
		isExact: false,
	}));
	const others = hooks.filter((hook) => !slots.some((slot) => slot.hook === hook));
	const unneeded = others.filter(({ id }) => isNewChoice && pass.held(id)?.isOurs);
	// Those that stay must still follow the trigger's URL and secret.
	for (const hook of others)
		if (!unneeded.includes(hook) && hook.state === 'active')
			slots.push({ hook, types: hook.types, isExact: false });
	return { slots, unneeded };
}

/** Gives the hook as it now is, or null where it was left wrong. */
async function settleSlot(pass: Pass, slot: Slot, stock: Stock): Promise<Hook | null> {
	const { hook } = slot;
	if (!hook) return await fill(pass, slot, stock);
	if (hook.state === 'paused') return leave(pass, words.paused(pass.subject));

	const { provider, wish } = pass;
	const { isOurs = false, isStale = false } = pass.held(hook.id) ?? {};
	const lacking = slot.types.filter((type) => !covers(provider.types, hook.types, type));
	const lacksTypes = lacking.length > 0;
	const hasLostTypes = !slot.isExact && lacking.some((type) => pass.record.types.includes(type));
	const hasMoreTypes = slot.isExact && hook.types.some((type) => !slot.types.includes(type));
	const hasMoved = !isSameUrl(hook.url, wish.url);
	const damage = damageOf(pass, hook, hasLostTypes);
	if (damage && !(await pass.mayRepair(damage))) return null;
	if (!damage && !isStale && !lacksTypes && !hasMoreTypes && !hasMoved) return hook;

	const types = slot.isExact
		? slot.types
		: withoutRepeats(provider.types, [...hook.types, ...slot.types]);
	const { secret } = provider;
	const takesKey = !isStale || (secret.from === 'us' && secret.canBeUpdated);
	if (provider.update && takesKey && hook.state !== 'broken') {
		const updated = await update(pass, hook, types);
		return updated.state === 'active' ? updated : leave(pass, words.staysDisabled(pass.subject));
	}

	const creation = { types, isOurs, knownIds: stock.strangers.map(({ id }) => id) };
	// A hook that a person made is replaced only where it is of no use to anyone as it is.
	if (isOurs || isStale || hook.state !== 'active') return await replace(pass, hook, creation);
	if (!hasMoved) return lacksTypes ? leave(pass, words.cannotChange(pass.subject)) : hook;
	const made = await create(pass, { ...creation, isOurs: true, replaced: hook });
	pass.host.announce('hook_left', words.leftBehind(pass.subject, 'it was made by hand'));
	return made;
}

function damageOf({ record }: Pass, hook: Hook, hasLostTypes: boolean): Damage | null {
	if (hook.state !== 'active') return 'disabled';
	return hasLostTypes && record.wasWhole ? 'types' : null;
}

async function fill(
	pass: Pass,
	{ types }: Slot,
	{ missing, strangers }: Stock,
): Promise<Hook | null> {
	const { record, provider } = pass;
	// It would double another's hook. That there are such has been told.
	if (strangers.some((hook) => hook.types.some((type) => types.includes(type)))) return null;
	const beingReplaced = missing.find(({ isStale }) => isStale);
	const wasThere =
		provider.hooks !== 'one_per_type' || types.some((type) => record.types.includes(type));
	const isLost = record.wasWhole && wasThere && !beingReplaced;
	if (isLost && !(await pass.mayRepair(missing.length > 0 ? 'deleted' : 'types'))) return null;
	const knownIds = strangers.map(({ id }) => id);
	return await create(pass, { types, isOurs: beingReplaced?.isOurs ?? true, knownIds });
}

function leave(pass: Pass, trouble: words.Trouble): null {
	pass.troubles.push(trouble);
	return null;
}

async function saveAsWhole(
	pass: Pass,
	hooks: readonly Hook[],
	{
		needed,
		gained,
		isNewChoice,
		stock,
	}: { needed: readonly string[]; gained: readonly string[]; isNewChoice: boolean; stock: Stock },
): Promise<void> {
	const { record, provider, wish } = pass;
	const nowMs = pass.host.clock();
	const taken = hooks.flatMap(({ types }) => types);
	const isTaken = (type: string): boolean => covers(provider.types, taken, type);
	const required = isNewChoice ? (await pass.subscription()).required : record.droppedTypes;
	const droppedTypes = [...new Set([...required, ...gained])].filter((type) => !isTaken(type));
	if (droppedTypes.length > 0) pass.troubles.push(words.typesDropped(pass.subject, droppedTypes));

	// Where a hook's ID is its bot's or its tag, the new one has the ID of the one that was missing.
	const isThere = ({ id }: HeldHook): boolean =>
		hooks.some((hook) => hook.id === id) || !stock.missing.some((held) => held.id === id);
	const { intent, formerKey } = record;
	await pass.save({
		hooks: record.hooks.filter(isThere),
		urls: [wish.url],
		intent: intent && nowMs - intent.atMs < INTENT_LASTS_MS ? intent : null,
		formerKey: formerKey && nowMs < formerKey.untilMs ? formerKey : null,
		awaitsKeyUntilMs: 0,
		choice: pass.choice,
		// Else one that the provider drops would be asked for again at each check.
		types: needed.filter(isTaken),
		droppedTypes,
		wasWhole: true,
		checkedAtMs: nowMs,
		damage: null,
		reach: null,
	});
}
