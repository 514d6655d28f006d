import { BURST, measureDrain, measureMemory, measureUnderBacklog, MEMORY_GROWTH } from './backlog';
import { table, targetTable, type Target } from './report';
import {
	atIntake,
	atN8n,
	contendersOn,
	measureRequests,
	ONLY_ANSWERS,
	RECIPE,
	STOCK,
	type Contender,
} from './requests';
import { Samples } from './samples';
import { setStage } from './stage';
import { ENGINE_NAMES, ENGINES } from './storeHosts';

const ROUNDS = 3;

/** Through n8n's router, and at the intake port. */
export async function benchN8n(): Promise<string[]> {
	await using stage = await setStage({ SIGNED_WEBHOOK_FAST_PATH: 'false' });
	const samples = new Samples();
	const contenders = contendersOn(stage);
	await measureRequests(stage, contenders, ROUNDS, samples);
	await measureMemory(stage, ROUNDS, samples);
	for (const engine of ENGINES) {
		console.error(`Backlogs on ${engine}`);
		await measureDrain(stage, engine, samples);
		await measureUnderBacklog(stage, engine, samples);
	}

	return [targetTable(samples, targets(samples)), ...tables(samples, contenders)];
}

function targets(samples: Samples): Target[] {
	const ratio = (label: string, measure: string, over: string, under: string) =>
		samples.addRatio(label, `${over} ${measure}`, `${under} ${measure}`);
	const p99 = 'p99 time to acknowledge at the intake port, with 5,000 waiting (ms)';
	samples.add(p99, samples.median('embedded intake p99'));
	const refusals = ['duplicate', 'forged'] as const;
	return [
		...refusals.map((kind): Target => [
			ratio(
				`CPU for a ${kind} request, over a trigger that only answers`,
				'cpu',
				atN8n(kind),
				ONLY_ANSWERS,
			),
			'at most',
			1.1,
		]),
		[
			ratio('Events acknowledged a second, over the stock Webhook', 'rate', atN8n('new'), STOCK),
			'at least',
			0.9,
		],
		[ratio('The same, over the stock recipe', 'rate', atN8n('new'), RECIPE), 'at least', 1.4],
		[
			ratio(
				'The same in a burst at the intake port, over the stock Webhook',
				'rate',
				atIntake('embedded', 'new'),
				STOCK,
			),
			'at least',
			50,
		],
		...refusals.map((kind): Target => [
			ratio(
				`The stock Webhook's CPU, over a ${kind} request's at the intake port`,
				'cpu',
				STOCK,
				atIntake('embedded', kind),
			),
			'at least',
			50,
		]),
		[p99, 'at most', 1000],
		[MEMORY_GROWTH, 'at most', 50],
	];
}

function tables(samples: Samples, contenders: Contender[]): string[] {
	const requests = contenders.map(({ name }) => [
		name,
		samples.text(`${name} rate`),
		samples.text(`${name} cpu`),
	]);
	const backlog = Object.entries({
		ran: `Events that ran, of a burst of ${BURST}`,
		'drain rate': 'Runs a second while it drains',
		'drain cpu': 'CPU for each event with its run (ms)',
		'intake p99': 'Backlog and a stream at the intake port: p99 to acknowledge (ms)',
		'intake runs': 'Runs a second meanwhile',
		'n8n p99': "Backlog and a stream through n8n's router: p99 to acknowledge (ms)",
		'n8n runs': 'Runs a second meanwhile',
	}).map(([name, label]) => [label, ...ENGINES.map((engine) => samples.text(`${engine} ${name}`))]);
	return [
		table(['Request', 'Answered a second', 'CPU each, with any run (ms)'], requests),
		table(['Store', ...ENGINES.map((engine) => ENGINE_NAMES[engine])], backlog),
	];
}
