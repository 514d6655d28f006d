import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { cpuMs, LOOPBACK } from '../../test/support/n8n';
import { rateOf, type Burst } from './burst';
import { barChart } from './chart';
import { cpuOnceIdle } from './load';
import { DOCS } from './pages';
import { table, targetTable, type Target } from './report';
import { STOCK } from './requests';
import { figure, rotated, Samples } from './samples';
import { setStage, type Stage } from './stage';
import { ENGINE_NAMES, ENGINES, isTrial, scaled, type Engine } from './storeHosts';

const ROUNDS = scaled(5);
const COLD_ROUNDS = scaled(3);

const FLOOR = 'Floor: HMAC and a synced file';
const RECONNECTING = ', a new connection each';
const fast = (engine: Engine) => `Fast path, ${ENGINE_NAMES[engine]}`;
const COLD = `${fast('embedded')}, cold`;
const INTAKE = 'Intake port, embedded';

const overStock = (name: string) => `${name}, over the stock Webhook`;
const overFloor = (name: string) => `${name}, over the floor`;

const TARGETS: Target[] = [
	[overFloor(fast('embedded')), 'at least', 0.5],
	[overStock(fast('embedded')), 'at least', 120],
	[overStock(COLD), 'at least', 60],
	[overStock(fast('embedded') + RECONNECTING), 'at least', 60],
	[overStock(fast('redis')), 'at least', 50],
	[overStock(fast('postgres')), 'at least', 50],
];

interface Contender extends Burst {
	name: string;
	/** Whose CPU counts. */
	pid: number;
	engine?: Engine;
}

/** With the fast path on, against the stock Webhook in the same n8n and a server that does the least. */
export async function benchFast(): Promise<string[]> {
	await using stage = await setStage({});
	const floor = fork(join(__dirname, 'floor.ts'), [join(stage.n8n.address.dataFolder, 'floor')]);
	const samples = new Samples();
	try {
		const [port] = await once(floor, 'message');
		const contenders = contendersOn(stage, `http://${LOOPBACK}:${port}/`, floor.pid!);
		await measureWarm(stage, contenders, samples);
		await measureCold(stage, samples);
		const names = [...contenders.map(({ name }) => name), COLD];
		if (!isTrial) drawChart(samples);
		return [targetTable(samples, TARGETS), ratesTable(samples, names)];
	} finally {
		floor.kill();
	}
}

function contendersOn({ n8n, pid }: Stage, floorUrl: string, floorPid: number): Contender[] {
	const burst = { kind: 'new', status: 202, count: 2000, pid } as const;
	const on = (engine: Engine) => ({ ...burst, url: n8n.webhookUrl(engine), engine });
	const floor = { ...burst, url: floorUrl, pid: floorPid };
	return [
		{ ...burst, name: STOCK, url: n8n.webhookUrl('stock'), status: 200, count: 100 },
		...ENGINES.map((engine) => ({ ...on(engine), name: fast(engine) })),
		{ ...on('embedded'), name: fast('embedded') + RECONNECTING, reconnects: true },
		{ ...on('embedded'), name: `${fast('embedded')}, forged`, kind: 'forged', status: 401 },
		{ ...on('embedded'), name: INTAKE, url: n8n.intakeUrl('embedded') },
		{ ...floor, name: FLOOR },
		{ ...floor, name: FLOOR + RECONNECTING, reconnects: true },
	];
}

/** A first round only warms up. Each backlog is thrown away, since only the acknowledgement is measured. */
async function measureWarm(stage: Stage, contenders: Contender[], samples: Samples) {
	for (let round = 0; round <= ROUNDS; round++) {
		console.error(round === 0 ? 'Warming up' : `Round ${round} of ${ROUNDS}`);
		for (const contender of rotated(contenders, round)) {
			const { name, pid, count, engine } = contender;
			await cpuOnceIdle(stage.pid);
			const cpuBefore = cpuMs(pid);
			const rate = await rateOf(contender);
			if (round > 0) samples.add(`${name} rate`, rate);
			if (round > 0) samples.add(`${name} cpu`, (cpuMs(pid) - cpuBefore) / count);
			if (engine) await stage.discardBacklog(engine);
		}
	}
	for (const { name } of contenders)
		samples.addRatio(overStock(name), `${name} rate`, `${STOCK} rate`);
	samples.addRatio(overFloor(fast('embedded')), `${fast('embedded')} rate`, `${FLOOR} rate`);
}

/** The first requests that a new process sees. The others' figures are still the warm ones. */
async function measureCold(stage: Stage, samples: Samples) {
	const { n8n } = stage;
	const burst = { url: n8n.webhookUrl('embedded'), kind: 'new', status: 202, count: 400 } as const;
	for (let round = 1; round <= COLD_ROUNDS; round++) {
		console.error(`Cold start ${round} of ${COLD_ROUNDS}`);
		await n8n.main.restart('SIGTERM');
		await stage.published('embedded');
		const cpuBefore = await cpuOnceIdle(n8n.main.pid!);
		const rate = await rateOf(burst);
		samples.add(`${COLD} cpu`, (cpuMs(n8n.main.pid!) - cpuBefore) / burst.count);
		samples.add(`${COLD} rate`, rate);
		samples.add(overStock(COLD), rate / samples.median(`${STOCK} rate`));
		await stage.discardBacklog('embedded');
	}
}

function ratesTable(samples: Samples, names: string[]): string {
	return table(
		['Request', 'Answered a second', 'CPU each (ms)'],
		names.map((name) => [
			name,
			samples.text(`${name} rate`),
			figure(samples.median(`${name} cpu`)),
		]),
	);
}

function drawChart(samples: Samples): void {
	const bars = [STOCK, ...ENGINES.map(fast), COLD, INTAKE, FLOOR].map((label) => ({
		label,
		value: samples.median(`${label} rate`),
		isOurs: label !== STOCK && label !== FLOOR,
	}));
	writeFileSync(
		join(DOCS, 'images', 'performance.svg'),
		barChart('New events acknowledged a second (logarithmic scale)', bars),
	);
}
