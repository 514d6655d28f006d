// Removes the hooks of triggers that are no longer published. It runs in the main process, with or without any trigger.
import { LoggerProxy } from 'n8n-workflow';
import { explain } from '../../../lib/base/errors';
import { readText } from '../../../lib/base/input';
import { MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { probe } from '../../../lib/upstream/probe';
import type { HookRecords } from '../../../lib/upstream/records';
import { providerWithId } from '../../../lib/upstream/registry';
import { markForRemoval, removeIfDue } from '../../../lib/upstream/removal';
import { CHECK_EVERY_MS, mayPass, waitAfter } from '../../../lib/upstream/waits';
import { failure, nameOf } from '../../../lib/upstream/words';
import { contextForNode, type LastingContext } from '../../host/otherNode';
import { isMainProcess, ownContext } from '../../host/ownContext';
import { transportOf } from '../../host/transports';
import { isPathServed } from '../../host/webhookRoutes';
import { cachedCredentialReader } from '../../shared/credentials';
import { openStore } from '../../shared/store';
import { accessOf, nodeOf, openPlace } from './access';
import { recordsOf } from './hookSetup';
import { forgetKnown, idOf, knownTriggers, saveKnown, type KnownTrigger } from './knownTriggers';

interface Watch extends KnownTrigger {
	/** Any that n8n has given in this process. Without one, one is made from n8n's parts. */
	readonly context?: LastingContext;
	dueAtMs: number;
	failures: number;
}

const LOOK_EVERY_MS = 5 * SECOND_MS;
const RESTART_MS = 5 * MINUTE_MS;
/** About a week, and about three hours. Each start of n8n begins anew. */
const MOST_TRIES = { inAnOutage: 170, whenRefused: 8 };
/** The first tries after a start may come before n8n's database is open. */
const QUIET_FAILURES = 2;

/** The triggers with automatic set-up that run in this process. They look after their own hooks. */
export const running = new Map<string, object>();

const watches = new Map<string, Watch>();
const sweptStores = new Set<string>();
let timer: NodeJS.Timeout | undefined;
let looking: Promise<void> | undefined;

export function recordsFor(context: LastingContext): HookRecords {
	const engine = readText(context.getNode().parameters.store) || 'embedded';
	return recordsOf(context, () => openStore(engine, cachedCredentialReader(context)));
}

/** From now on, the trigger's hook is removed once n8n no longer has it published. */
export function watch(context: LastingContext): void {
	const known = { workflowId: context.getWorkflow().id ?? '', node: accessOf(context.getNode()) };
	add(known, context);
	try {
		saveKnown(known);
	} catch (error) {
		const cause = explain(error);
		warn(known, `may be left at the provider if n8n restarts just after unpublishing: ${cause}`);
	}
}

/** For when n8n takes the trigger's URL away. Never rejects: the watch finds that out by itself too. */
export async function release(context: LastingContext): Promise<void> {
	watch(context);
	try {
		await markForRemoval(recordsFor(context), Date.now());
	} catch (error) {
		context.logger.debug(
			`Signed Webhook: a webhook is not marked for removal yet. ${explain(error)}`,
		);
	}
}

/** Once for each store, finds the removals whose files have gone, as with a container's disk. */
export async function sweep(
	context: LastingContext,
	storeId: string,
	records: HookRecords,
): Promise<void> {
	if (sweptStores.has(storeId)) return;
	for (const { workflowId, place, removeAtMs, baseUrl } of await records.readAll()) {
		const known = { workflowId, node: nodeOf(place) };
		if (removeAtMs !== null && baseUrl === records.name.baseUrl && !watches.has(idOf(known)))
			add(known, context);
	}
	sweptStores.add(storeId);
}

/** As n8n starts. A workflow that it has yet to start again has no path, and must not be taken for unpublished. */
export function resumeWatches(restartsWorkflows = false): void {
	if (!isMainProcess()) return;
	for (const known of knownTriggers())
		if (!watches.has(idOf(known)))
			add(known, undefined, restartsWorkflows ? RESTART_MS : undefined);
}

/** Does what is due. Never rejects. */
export function lookForRemovals(): Promise<void> {
	return (looking ??= lookAtAll().finally(() => (looking = undefined)));
}

function add(known: KnownTrigger, context?: LastingContext, inMs = LOOK_EVERY_MS): void {
	watches.set(idOf(known), { ...known, context, dueAtMs: Date.now() + inMs, failures: 0 });
	timer ??= setInterval(() => void lookForRemovals(), LOOK_EVERY_MS).unref();
}

async function lookAtAll(): Promise<void> {
	for (const [triggerId, each] of watches) {
		if (running.has(triggerId) || Date.now() < each.dueAtMs) continue;
		try {
			const next = await lookAt(each);
			each.failures = 0;
			if (next === 'rival') warn(each, 'is not removed, since another n8n answers at its URL.');
			if (next === 'over' || next === 'rival') end(each);
			else each.dueAtMs = next === 'served' ? Date.now() + CHECK_EVERY_MS : next;
		} catch (error) {
			onFailure(each, error);
		}
	}
	if (watches.size > 0) return;
	clearInterval(timer);
	timer = undefined;
}

async function lookAt({ workflowId, node, context: given }: Watch): ReturnType<typeof removeIfDue> {
	const context = given
		? contextForNode(given, workflowId, node)
		: await ownContext(workflowId, node);
	const records = recordsFor(context);
	return await removeIfDue({
		records,
		probe: (url) => probe(records.prober, transportOf(context), url),
		clock: Date.now,
		open: (place) => openPlace(context, place),
		isServed: (path) => isPathServed(context, path),
	});
}

function end(each: Watch): void {
	// The trigger may have been published again meanwhile.
	if (watches.get(idOf(each)) !== each) return;
	watches.delete(idOf(each));
	forgetKnown(idOf(each));
}

function onFailure(each: Watch, error: unknown): void {
	each.dueAtMs = Date.now() + waitAfter(++each.failures, error);
	const isLast = each.failures >= (mayPass(error) ? MOST_TRIES.inAnOutage : MOST_TRIES.whenRefused);
	if (isLast) watches.delete(idOf(each));
	if (each.failures <= QUIET_FAILURES) return;
	const provider = providerWithId(each.node.parameters.scheme);
	const { problem } = failure(error, { provider, target: '' }, '');
	const next = isLast ? 'Please' : 'It is tried again. You can also';
	warn(each, `cannot be removed: ${problem}. ${next} delete it at ${nameOf(provider)}.`);
}

function warn({ workflowId }: KnownTrigger, message: string): void {
	LoggerProxy.warn(`Signed Webhook: the webhook of a trigger in workflow ${workflowId} ${message}`);
}
