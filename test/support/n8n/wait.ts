import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Polls until the check gives something truthy, and gives that. An error from the check ends the wait. */
export async function waitFor<T>(
	what: string,
	check: () => T | Falsy | Promise<T | Falsy>,
	{ timeoutMs = 90_000, intervalMs }: { timeoutMs?: number; intervalMs?: number } = {},
): Promise<T> {
	const startedAt = performance.now();
	for (;;) {
		const result = await check();
		if (result) return result;
		const waitedMs = performance.now() - startedAt;
		if (waitedMs > timeoutMs) throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${what}.`);
		// A question may cost n8n 20 ms, so a long wait asks less and less often.
		await sleep(intervalMs ?? Math.min(100 + waitedMs / 5, 1000));
	}
}
