// n8n's calls as it adds and removes the trigger's URL. They never call the provider: n8n would drop the URL over an error.
import { setTimeout as sleep } from 'node:timers/promises';
import type { IHookFunctions, ITriggerFunctions } from 'n8n-workflow';
import { LRUCache } from 'lru-cache';
import { HOUR_MS, SECOND_MS } from '../../../lib/base/time';
import { isTestWebhook } from '../../host/webhookRoutes';
import { triggerIdOf } from '../../shared/triggerId';
import { isAutomatic } from '../properties/setup';
import { release } from './removals';

const REGISTERS_WITHIN_MS = 5 * SECOND_MS;
const POLL_MS = 20;

/** The triggers that n8n has given their paths. It refuses a path that another workflow has. */
const registered = new Set<string>();

/** The triggers whose paths n8n has just taken away, and that have not started since, each with the time. */
export const released = new LRUCache<string, number>({ ttl: HOUR_MS, ttlAutopurge: true });

export function onRegister(context: IHookFunctions): void {
	if (isAutomatic(context.getNode()) && context.getMode() !== 'manual')
		registered.add(triggerIdOf(context));
}

export async function onDeregister(context: IHookFunctions): Promise<void> {
	if (!isAutomatic(context.getNode()) || isTestWebhook(context)) return;
	registered.delete(triggerIdOf(context));
	released.set(triggerIdOf(context), released.get(triggerIdOf(context)) ?? Date.now());
	await release(context);
}

export function isRegistered(context: ITriggerFunctions): boolean {
	return registered.has(triggerIdOf(context));
}

/** n8n starts `trigger()` while it is still registering the path. */
export async function waitForRegistration(context: ITriggerFunctions): Promise<void> {
	const endsAt = performance.now() + REGISTERS_WITHIN_MS;
	while (!isRegistered(context) && performance.now() < endsAt) await sleep(POLL_MS);
}
