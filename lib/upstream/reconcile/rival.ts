// A restored copy that has kept production's address. Only an answer from the other n8n shows that.
import { SECOND_MS } from '../../base/time';
import { whoIsAt, type Answerer } from '../probe';
import type { HookRecord } from '../record';
import { sharesUrl, type Trouble } from '../words';
import type { Job } from './pass';

/** Longer than any process goes on with a route or a credential that has changed. */
const FORMER_STORE_MS = 6 * SECOND_MS;

/** Gives the record as it then is, and the trouble while nothing may be changed or fetched. */
export async function lookForRival(
	job: Job,
	record: HookRecord,
): Promise<{ record: HookRecord; trouble?: Trouble }> {
	const { wish, host } = job;
	const answerer = await ask(job, record);
	const save = (changes: Partial<HookRecord>): Promise<HookRecord> =>
		host.records.change((stored) => ({ ...(stored ?? record), ...changes }));
	const trouble = sharesUrl({ provider: wish.provider, target: wish.place.target });
	if (answerer === 'another_n8n') {
		const rival = { seenAtMs: host.clock(), isThere: true };
		return { record: await save({ rival, reach: { isShown: false } }), trouble };
	}
	if (!record.rival?.isThere) return { record };
	// Production may only be restarting. Its silence does not make the copy its heir.
	if (answerer === 'nobody' && !record.reach?.isShown && !job.hasJustPublished)
		return { record, trouble };
	return { record: await save({ rival: { ...record.rival, isThere: false }, reach: null }) };
}

async function ask({ wish, host }: Job, record: HookRecord): Promise<Answerer> {
	const hasHooks = record.hooks.length > 0 || record.intent !== null;
	// A trigger that is published for the first time is in no other n8n, and need not wait for an answer.
	const wasPublished = host.publishedBaseUrl !== undefined || record.formerBaseUrls.length > 0;
	if (!hasHooks && !wasPublished && !record.rival) return 'nobody';
	const urls = hasHooks ? record.urls : [wish.url];
	const answerer = await whoIsAt(urls, host.probe);
	if (answerer !== 'another_n8n' || record.rival?.isThere) return answerer;
	// Another process of this n8n may still be using the store that the trigger had a moment ago.
	await host.spread(FORMER_STORE_MS);
	return (await whoIsAt(urls, host.probe)) === 'this_n8n' ? 'this_n8n' : answerer;
}
