// Read what is there, compare it with what is wished, and change the difference. Where in doubt, change nothing and tell.
import type { Hook } from '../provider';
import type { HeldHook, HookRecord } from '../record';
import type { Reading } from '../records';
import { survey } from '../survey';
import { isAmong, isSameUrl } from '../urls';
import { doubled, mayBeCopy, repointed, type Trouble } from '../words';
import { adopt, requireMayReplace } from './adopt';
import { checkKey, shownKey } from './keys';
import { Pass, type Job } from './pass';
import { moveIn, removeRetired, retire } from './places';
import { lookForRival } from './rival';
import { settle, type Stock } from './settle';
import { remove } from './writes';

export interface Findings {
	/** What is wrong, and was left so. */
	readonly troubles: readonly Trouble[];
	readonly record: HookRecord | null;
}

/** Rejects where the provider, the store or the settings stop it. It can then be run again. */
export async function reconcile(job: Job): Promise<Findings> {
	const { wish, host, isPublishing } = job;
	const { provider, place, path } = wish;
	await host.records.change((record) => record && { ...record, path, removeAtMs: null });
	const reading = await host.records.read();
	const record = reading.own ?? newRecord(job, reading);
	const [formerBaseUrl] = record.formerBaseUrls;
	if (!reading.own && formerBaseUrl !== undefined && !isPublishing) {
		const subject = { provider, target: place.target };
		return { troubles: [mayBeCopy(subject, formerBaseUrl, record.baseUrl)], record: null };
	}

	await host.requirePermission(Infinity);
	const checked = await lookForRival(job, record);
	if (checked.trouble) return { troubles: [checked.trouble], record: checked.record };
	job.onNoRival?.();

	const secrets = new Set<string>();
	const { api } = await host.open(place, secrets, job.signal);
	const pass = new Pass(job, api, secrets, checked.record);
	let listed = await provider.list(api, place.target);
	await pass.save({
		isReplaceOn: wish.mayReplace,
		wasReplaceOff: record.wasReplaceOff || !wish.mayReplace,
	});
	await moveIn(pass, listed);
	if (pass.record.retired.length > 0) {
		await removeRetired(pass);
		listed = await provider.list(api, place.target);
	}

	const stock = await takeStock(pass, listed);
	if (stock) {
		if (!job.isBrief) await checkKey(pass, stock.hooks);
		await settle(pass, stock);
	}
	return { troubles: pass.troubles, record: pass.record };
}

/** Decides which of the listed hooks are the trigger's. Null where nothing may be changed. */
async function takeStock(pass: Pass, listed: readonly Hook[]): Promise<Stock | null> {
	const { provider, wish } = pass;
	const inTheWay =
		provider.hooks === 'only_one' && listed.find(({ url }) => !isAmong(url, pass.record.urls));
	if (inTheWay) {
		await requireMayReplace(pass, inTheWay);
		await pass.save({ hooks: [], wasWhole: false });
		return { hooks: [], missing: [], strangers: [] };
	}

	const found = survey(pass.record, listed);
	if (found.repointed.length > 0 && !pass.isPublishing) {
		pass.troubles.push(repointed(pass.subject));
		return null;
	}
	// It is no longer the trigger's, or never was: two shops or servers can give out the same ID.
	const isRepointed = ({ id }: HeldHook): boolean => found.repointed.some((hook) => hook.id === id);
	if (found.repointed.length > 0)
		await pass.save({
			hooks: pass.record.hooks.filter((held) => !isRepointed(held)),
			wasWhole: false,
		});
	const hooks = await withLanded(pass, found.present, found.landed);
	const hasOwnUrl = ({ url }: Hook): boolean => isSameUrl(url, wish.url);
	const strangers = listed.filter(
		(hook) => hasOwnUrl(hook) && !found.present.includes(hook) && !found.landed.includes(hook),
	);
	const [stranger, ...more] = strangers;
	if (!stranger || hooks.some(hasOwnUrl)) {
		if (stranger) pass.troubles.push(doubled(pass.subject));
		return { hooks, missing: found.missing, strangers };
	}

	// The trigger's new URL has a hook already, so moving its own there would double that.
	if (hooks.length > 0) {
		await retire(pass);
		await removeRetired(pass);
	}
	return (await adopt(pass, [stranger, ...more]))
		? { hooks: strangers, missing: [], strangers: [] }
		: null;
}

/** Takes on what calls with no reply have made, and removes what a second try has doubled. */
async function withLanded(
	pass: Pass,
	present: readonly Hook[],
	landed: readonly Hook[],
): Promise<Hook[]> {
	const { provider } = pass;
	const hooks = [...present];
	for (const hook of landed) {
		const isDouble = hooks.some(
			({ types }) =>
				provider.hooks !== 'one_per_type' || types.some((type) => hook.types.includes(type)),
		);
		if (isDouble) {
			await remove(pass, hook);
			continue;
		}
		const key = await shownKey(pass, hook);
		const isKeyLost = provider.secret.from === 'provider' && !key;
		const isOurs = pass.record.intent?.isOurs ?? false;
		await pass.save({
			...(key && pass.withKey(key)),
			hooks: pass.hooksWith({ id: hook.id, isOurs, ...(isKeyLost && { isStale: true }) }),
		});
		hooks.push(hook);
	}
	return hooks;
}

function newRecord({ wish, host }: Job, { elsewhere }: Reading): HookRecord {
	const { name } = host.records;
	const baseUrls = [
		...elsewhere.flatMap(({ baseUrl, formerBaseUrls }) => [baseUrl, ...formerBaseUrls]),
		host.publishedBaseUrl ?? name.baseUrl,
	];
	return {
		...name,
		formerBaseUrls: [...new Set(baseUrls)].filter((baseUrl) => baseUrl !== name.baseUrl),
		path: wish.path,
		place: wish.place,
		hooks: [],
		urls: [wish.url],
		intent: null,
		choice: null,
		types: [],
		droppedTypes: [],
		wasWhole: false,
		checkedAtMs: 0,
		damage: null,
		key: null,
		keyAtMs: 0,
		formerKey: null,
		awaitsKeyUntilMs: 0,
		renewals: 0,
		reach: null,
		isReplaceOn: wish.mayReplace,
		wasReplaceOff: elsewhere[0]?.isReplaceOn === false,
		retired: [],
		removeAtMs: null,
	};
}
