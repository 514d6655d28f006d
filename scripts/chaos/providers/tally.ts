import { SECOND_MS, type Span } from '../../../lib/base/time';
import type { Tally } from '../tally';
import { workflowsOf } from './observations';
import type { Emitted, Observations, Run, Told } from './observations';

/** Only these words name a time without a hook. Other messages have times too. */
const GAP = /^Events .* may be missing: the webhook at GitHub was not in order/;
const SPAN = /from (\S+Z) to (\S+Z)/g;

/** Stripe lists all its events, and GitHub only what a hook tried to send. */
export const mustRun = ({ provider, hadHook }: Emitted): boolean =>
	hadHook || provider === 'stripe';

export const keyOf = ({ workflow, id }: { workflow: string; id: string }): string =>
	`${id} in ${workflow}`;

export const keysOf = ({ provider, id }: Emitted): string[] =>
	workflowsOf(provider).map((workflow) => keyOf({ workflow, id }));

function gapsIn(told: readonly Told[]): Span[] {
	return told
		.filter(({ workflow }) => workflow === 'github')
		.flatMap(({ message }) => message.split('\n').filter((line) => GAP.test(line)))
		.flatMap((line) => [...line.matchAll(SPAN)])
		.map(([, from, until]) => ({
			fromMs: Date.parse(from!),
			// A message has whole seconds.
			untilMs: Date.parse(until!) + SECOND_MS,
		}));
}

/** The events that could not run, and that nobody has been told of. */
export function outsideGaps({ emitted, told }: Pick<Observations, 'emitted' | 'told'>): Emitted[] {
	const gaps = gapsIn(told);
	const isInGap = ({ atMs }: Emitted) =>
		gaps.some(({ fromMs, untilMs }) => fromMs <= atMs && atMs < untilMs);
	return emitted.filter((event) => !mustRun(event) && !isInGap(event));
}

export function tally(seen: Observations): Tally {
	const { emitted, runs } = seen;
	const runsOf = Map.groupBy(runs, keyOf);
	const cutShort = new Set(seen.cutShort.map((run) => `${keyOf(run)} ${run.attempt}`));
	const texts = new Map(emitted.flatMap((event) => keysOf(event).map((key) => [key, event.text])));

	/** A second copy of the event would count its attempts anew, and so is never excused. */
	const isExcused = (run: Run, next: Run) =>
		next.attempt > run.attempt && cutShort.has(`${keyOf(run)} ${run.attempt}`);
	const hasUnexcusedRepeat = (all: Run[]) =>
		all.slice(1).some((next, index) => !isExcused(all[index]!, next));

	const due = emitted.filter(mustRun);
	const firstRunOf = ({ provider, id }: Emitted) =>
		runsOf.get(keyOf({ workflow: provider, id }))?.[0];
	const checked = {
		'Never ran': due.flatMap(keysOf).filter((key) => !runsOf.has(key)),
		'Repeated with no cause': [...runsOf]
			.filter(([, all]) => hasUnexcusedRepeat(all))
			.map(([key]) => key),
		'Altered, or never emitted': runs
			.filter((run) => !run.text || run.text !== texts.get(keyOf(run)))
			.map(keyOf),
		'Kept as failed': seen.failed.map(keyOf),
		'With no hook, and in no gap': outsideGaps(seen).map(({ id }) => id),
		'Got 503, and was not held': [...seen.unheld],
	};
	const wasHeld = (event: Emitted) =>
		event.provider === 'github' &&
		event.replies[0] === 503 &&
		firstRunOf(event)?.wasFetched === false;
	return {
		figures: {
			Emitted: emitted.length,
			'By GitHub with no hook': emitted.length - due.length,
			'Ran in every workflow': emitted.filter((event) =>
				keysOf(event).every((key) => runsOf.has(key)),
			).length,
			Fetched: emitted.filter((event) => firstRunOf(event)?.wasFetched).length,
			"GitHub's, run after a 503": emitted.filter(wasHeld).length,
			Runs: runs.length,
			'In flight at a crash': cutShort.size,
			Repeated: runs.length - runsOf.size,
			'Gaps told': new Set(gapsIn(seen.told).map(({ untilMs }) => untilMs)).size,
			...Object.fromEntries(Object.entries(checked).map(([what, found]) => [what, found.length])),
		},
		breaches: Object.fromEntries(Object.entries(checked).filter(([, found]) => found.length > 0)),
	};
}
