// `npm run chaos -- --providers`: every event that a provider emitted must run, or a person be told.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { HOUR_MS, isoTime } from '../../../lib/base/time';
import type { Options } from '../options';
import { printBreaches, printFigures, printTotals } from '../report';
import { Campaign } from './campaign';
import type { Observations } from './observations';
import type { Site } from './site';
import { tally } from './tally';

/** All that was seen of one event. */
function storyOf(key: string, { emitted, runs, cutShort }: Observations): string[] {
	const isIt = ({ id }: { id: string }) => id === key.split(' ')[0];
	return [
		...emitted
			.filter(isIt)
			.map(
				({ atMs, replies }) =>
					`Emitted at ${isoTime(atMs)}, with the replies ${JSON.stringify(replies)}`,
			),
		...runs
			.filter(isIt)
			.map(
				({ workflow, attempt, atMs, executionId }) =>
					`Attempt ${attempt} in ${workflow} ran at ${isoTime(atMs)}, as execution ${executionId}`,
			),
		...cutShort
			.filter(isIt)
			.map(
				({ workflow, attempt, fault }) =>
					`Attempt ${attempt} in ${workflow} was in flight at a ${fault}`,
			),
	];
}

function keepEvidence(folder: string, site: Site, seen: Observations): void {
	for (const name of ['emitted', 'cutShort', 'told'] as const)
		writeFileSync(
			join(folder, `${name}.jsonl`),
			seen[name].map((each) => `${JSON.stringify(each)}\n`).join(''),
		);
	cpSync(site.disk.folder, join(folder, 'disk'), {
		recursive: true,
		filter: (path) => !/\/(nodes|other)$/.test(path),
	});
}

export async function runFromProviders(options: Options): Promise<boolean> {
	const folder = mkdtempSync(join(tmpdir(), 'signed-webhook-evidence-'));
	console.log(`  The faults and runs are noted in ${folder}, which stays if the campaign fails.`);
	const campaign = await Campaign.start(options, folder);
	const halt = await campaign.run();
	const { site, clock } = campaign.scene;
	// First, since reading the store may fail too.
	for (const [role, process] of Object.entries(site.processes))
		if (process) cpSync(process.logFile, join(folder, `${role}.log`));
	if (halt) console.log(`\n${halt}`);
	const seen = await campaign.observe();
	const { dealt, crashes } = campaign.striker;
	const { figures, breaches } = tally(seen);
	printFigures({
		Faults: dealt.length,
		'Crashes on a full disk': crashes,
		'Hours skipped': Math.round(clock.aheadMs / HOUR_MS),
		'Failed executions': seen.told.length,
		...figures,
	});
	printTotals('Faults', dealt);
	printTotals(
		'Replies',
		seen.emitted.flatMap(({ replies }) => replies.map((status) => `${status ?? 'none'}`)),
	);
	if (!halt && Object.keys(breaches).length === 0) {
		rmSync(folder, { recursive: true });
		return true;
	}
	printBreaches(breaches, (key) => storyOf(key, seen));
	console.log(`\nFAILED. n8n's log and the evidence are in ${folder}.`);
	keepEvidence(folder, site, seen);
	return false;
}
