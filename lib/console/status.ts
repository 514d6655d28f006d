import { explain, SettingError } from '../base/errors';
import { storeDownFinding, type Finding } from '../health/finding';
import { checkWritable, readHealth } from '../health/read';
import { summarise, type InboxSummary } from '../manage/summary';
import type { Store } from '../store/contract';
import type { ConsoleContext, ConsoleStore } from './context';
import { inboxesIn, type VisibleInbox } from './openInbox';

export type InboxStatus = InboxSummary &
	VisibleInbox & {
		readonly store: Store;
		/** The most urgent first. None means that no fault is known. */
		readonly findings: readonly Finding[];
	};

export interface StoreStatus {
	readonly inboxes: readonly InboxStatus[];
	/** One for each store that cannot be used. If it can still be read, its inboxes are there too. */
	readonly storesDown: readonly Finding[];
	/** Set where the console's own set-up lets it reach no inbox. */
	readonly whyNoInboxes?: string;
	/** Set where it misses inboxes that its user expects it to show. */
	readonly lostReach?: string | null;
}

type Choice = (all: VisibleInbox[]) => VisibleInbox[];

export async function statusesOf(
	{ settings, clock }: ConsoleContext,
	store: Store,
	inboxes: readonly VisibleInbox[],
): Promise<InboxStatus[]> {
	const nowMs = clock();
	const [summaries, health] = await Promise.all([
		summarise(store, inboxes, nowMs),
		readHealth(store, inboxes, { ...settings, nowMs }),
	]);
	return inboxes.map((inbox, index) => ({
		...inbox,
		...(summaries[index] as InboxSummary),
		store,
		findings: health[index]?.findings ?? [],
	}));
}

/** Of all inboxes that the viewer may see, or of those that are chosen in each store. Never rejects. */
export async function readStoreStatus(
	context: ConsoleContext,
	choose: Choice = (all) => all,
): Promise<StoreStatus> {
	const each = await Promise.all(context.stores.map((one) => statusOfStore(context, one, choose)));
	return {
		inboxes: each.flatMap(({ inboxes }) => inboxes),
		storesDown: each.flatMap(({ storesDown }) => storesDown),
		whyNoInboxes: each.find(({ whyNoInboxes }) => whyNoInboxes)?.whyNoInboxes,
		lostReach: each.find(({ lostReach }) => lostReach)?.lostReach,
	};
}

async function statusOfStore(
	context: ConsoleContext,
	source: ConsoleStore,
	choose: Choice,
): Promise<StoreStatus> {
	const downFor = (error: unknown): Finding[] => {
		const found = storeDownFinding(error, { nowMs: context.clock(), zone: context.settings.zone });
		return [source.name ? { ...found, problem: `${source.name}: ${found.problem}` } : found];
	};
	try {
		const access = await source.open();
		const [inboxes, storesDown, lostReach] = await Promise.all([
			inboxesIn(source, access).then((all) =>
				statusesOf(context, access.store, choose(all.map(({ info }) => info))),
			),
			checkWritable(access.store).then(() => [], downFor),
			access.lostReach?.(),
		]);
		return { inboxes, storesDown, lostReach };
	} catch (error) {
		// Among several stores, one that is set up wrongly must not hide behind the inboxes of the others.
		if (error instanceof SettingError && !source.name)
			return { inboxes: [], storesDown: [], whyNoInboxes: explain(error) };
		return { inboxes: [], storesDown: downFor(error) };
	}
}
