// When a finding is worth a person's attention. Alerts and failed executions follow the same rules.
import { DAY_MS, HOUR_MS } from '../base/time';
import type { Condition, Finding } from '../health/finding';

/** These lose or hold up events, so they are told again each day. */
export const URGENT: readonly Condition[] = [
	'notStarted',
	'storeDown',
	'provider',
	'refused',
	'gap',
	'filter',
	'backlog',
];

/**
 * A stranger can make refusals begin as often as requests pass, so one cause is told once an hour. A few
 * tellings may come ahead of their hour, or a flood of forgeries would hide a real change of the secret.
 */
const USUAL = { everyMs: HOUR_MS, atOnce: 3 };
const MAY_BE_FORGED = { everyMs: DAY_MS, atOnce: 1 };

/**
 * A token bucket for one cause, whose whole state is `restoredAtMs`, the time at which it is full again.
 * Takes one telling from it and gives the new time, or null where it is empty.
 */
export function spendTelling(finding: Finding, restoredAtMs: number, nowMs: number): number | null {
	const { everyMs, atOnce } = finding.isAmongPasses || finding.isFew ? MAY_BE_FORGED : USUAL;
	const next = Math.max(restoredAtMs, nowMs) + everyMs;
	return next - nowMs <= atOnce * everyMs ? next : null;
}

/** Follows how long findings have held, from one look to the next. */
export class Durations {
	private before = new Map<string, number>();
	private seen = new Map<string, number>();

	/** A key that the last look did not ask about starts again from zero. */
	beginLook(): void {
		this.before = this.seen;
		this.seen = new Map();
	}

	hasLasted(key: string, forMs: number, nowMs: number): boolean {
		const sinceMs = this.before.get(key) ?? nowMs;
		this.seen.set(key, sinceMs);
		return nowMs - sinceMs >= forMs;
	}

	isWorthTelling(key: string, finding: Finding, nowMs: number): boolean {
		const { mustLastMs = 0, heldSinceMs = nowMs, renewedAtMs = 0 } = finding;
		const hasLasted = this.hasLasted(`${key} holds ${renewedAtMs}`, mustLastMs, nowMs);
		return hasLasted || nowMs - heldSinceMs >= mustLastMs;
	}
}
