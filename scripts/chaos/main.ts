// `npm run chaos`: deals faults to real processes and stores under traffic, and checks what was promised.
import { runScript } from '../toolchain/script';
import { Campaign } from './campaign';
import { commandFor, readOptions, USAGE } from './options';
import { runFromProviders } from './providers/run';
import {
	printBreaches,
	printCounts,
	printFigures,
	printLogs,
	printTotals,
	storyOf,
} from './report';
import { tally } from './tally';

runScript(async () => {
	const options = readOptions(process.argv.slice(2));
	console.log(options ? commandFor(options) : USAGE);
	if (!options) return true;
	if (options.providers) return await runFromProviders(options);

	const campaign = await Campaign.start(options);
	const { system, sender } = campaign.scene;
	const seen = await campaign.run().catch((error: unknown) => {
		printLogs(system);
		throw error;
	});
	const { figures, breaches } = tally(seen);
	const { dealt } = campaign.striker;
	printFigures({ Faults: dealt.length, ...figures });
	printTotals('Faults', dealt);
	printCounts('Replies', sender.replies);
	if (options.url === 'webhook') {
		console.log(
			`  False 200s from a booting n8n: ${sender.falseAcknowledgements}. ` +
				'This sender retried them, and any 404; a real one would not.',
		);
	}
	if (!seen.halt && Object.keys(breaches).length === 0) return true;

	printLogs(system);
	printBreaches(breaches, (id) => storyOf(id, seen));
	console.log(seen.halt === 'deadline' ? '\nFAILED: time ran out. See --minutes.' : '\nFAILED');
	return false;
});
