// Keeps a trigger's place in its provider's list in step with its starts, its settings and its hook.
import { digestOf } from '../../base/digest';
import type { InboxMarks } from '../../history/entries';
import type { Endpoint } from '../../receive/endpoint';
import type { InboxInfo } from '../../store/contract';
import type { Api } from '../api/client';
import type { Wish } from '../reconcile/pass';
import { REMOVE_AFTER_MS } from '../removal';
import { beginningAt, isBehind, newState, withSettings, withUnpublished } from './state';
import type { CatchUpState, Settings } from './state';
import * as words from './words';

export interface Start {
	readonly atMs: number;
	/** Whether the workflow was unpublished before, and not only n8n stopped. */
	readonly wasUnpublished: boolean;
	/** Whether the trigger had another inbox before. This one does not know what ran there. */
	readonly hasMoved: boolean;
	/** When it was unpublished, where that is known. The inbox only knows when it last listened, which may be before a downtime. */
	readonly unpublishedAtMs?: number;
}

export function settingsOf({ inbox }: Endpoint, wish: Wish, baseUrl: string): Settings {
	const { provider, target } = wish.place;
	const keepMs = inbox.settings?.keepDoneMs ?? 0;
	return { place: digestOf([provider, target, baseUrl]), patterns: wish.patterns, keepMs };
}

/** Gives the state for this start, and the time for which the workflow was unpublished, if that is a gap. */
export function afterStart(
	before: CatchUpState | null,
	{ marks }: InboxInfo,
	{ provider, settings, start }: { provider: words.Lister; settings: Settings; start: Start },
) {
	if (!before || start.hasMoved || before.place !== settings.place)
		return { state: newState(settings, start.atMs) };
	const state = { ...withSettings(before, settings, start.atMs), startedAtMs: start.atMs };
	const { listenedAt = 0 }: InboxMarks = marks;
	const fromMs = Math.max(listenedAt, before.startedAtMs, start.unpublishedAtMs ?? 0);
	const span = { fromMs, untilMs: start.atMs };
	if (!start.wasUnpublished || span.untilMs - fromMs <= REMOVE_AFTER_MS) return { state };
	// The log of attempts has gone with the hook, also the part that had not been read yet.
	const hasLostLog = provider.feed.lists === 'attempts' && isBehind(before);
	const gap = words.unpublished(
		provider,
		hasLostLog ? { ...span, fromMs: before.readUntilMs } : span,
	);
	return { state: withUnpublished(state, span), gap };
}

/**
 * A changed credential may lead to another account, as from a test key to a live one. That account's earlier
 * events are not the trigger's. It is the same account if it has the same hook.
 */
export async function withAccount(
	state: CatchUpState,
	{ provider, api, hookId }: { provider: words.Lister; api: Api; hookId: string },
	nowMs: number,
): Promise<CatchUpState> {
	const account = digestOf(Object.entries(api.fields).map(String).sort()).slice(0, 12);
	const present = { ...state, account, hookId };
	if (provider.feed.lists === 'attempts' || (state.account ?? account) === account) return present;
	const isSame = (await provider.list(api, '')).some(({ id }) => id === state.hookId);
	if (isSame) return present;
	// A start that came with the new credential has missed nothing.
	const sinceMs = isBehind(state) ? state.startedAtMs : nowMs;
	return { ...beginningAt(present, sinceMs), readUntilMs: sinceMs, isMatched: false };
}
