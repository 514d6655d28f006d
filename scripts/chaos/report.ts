import type { Observations } from './observations';
import type { System } from './system';

const LOG_LINES = 40;
const MOST_NAMED = 10;

export function printFigures(figures: Record<string, number>): void {
	console.log();
	for (const [name, figure] of Object.entries(figures))
		console.log(`  ${name.padEnd(30)}${String(figure).padStart(7)}`);
}

/** Counts how often each name is there. */
export function printTotals(title: string, names: readonly string[]): void {
	const groups = [...Map.groupBy(names, (name) => name)];
	printCounts(
		title,
		groups.map(([name, { length }]) => [name, length]),
	);
}

export function printCounts(title: string, counts: Iterable<[string, number]>): void {
	const parts = [...counts].sort().map(([name, count]) => `${name} × ${count}`);
	console.log(`\n  ${title}: ${parts.join(', ') || 'none'}`);
}

export function printLogs({ processes }: System): void {
	for (const [name, victim] of Object.entries(processes)) {
		const lines = victim?.log().split('\n').slice(-LOG_LINES);
		if (lines) console.log(`\nThe end of the ${name} process's log:\n${lines.join('\n')}`);
	}
}

/** All that was seen of one event. */
export function storyOf(id: string, { calls, inFlight, stored }: Observations): string[] {
	const runs = calls.flatMap(({ events, startedAt, completedAt, fault }) => {
		const attempt = events.find((event) => event.id === id)?.attempt;
		if (attempt === undefined) return [];
		const end = completedAt ? `completed at ${Math.round(completedAt)} ms` : (fault ?? 'hung up');
		const wasHit = inFlight.some((run) => run.id === id && run.attempt === attempt);
		const start = `Attempt ${attempt}, in a run of ${events.length}, began at ${Math.round(startedAt)} ms`;
		return [`${start}: ${end}${wasHit ? ', in flight at a crash' : ''}`];
	});
	const { state = 'absent', error } = stored.get(id) ?? {};
	return [...runs, `In the store: ${state}${error ? `, with "${error}"` : ''}`];
}

export function printBreaches(
	breaches: Record<string, string[]>,
	tell: (id: string) => string[],
): void {
	for (const [what, ids] of Object.entries(breaches)) {
		const more = ids.length > MOST_NAMED ? ` and ${ids.length - MOST_NAMED} more` : '';
		console.log(`\n${what}: ${ids.slice(0, MOST_NAMED).join(', ')}${more}. The first:`);
		for (const line of tell(ids[0]!)) console.log(`  ${line}`);
	}
}
