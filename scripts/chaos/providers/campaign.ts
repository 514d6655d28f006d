import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { HOUR_MS, isoTime, MINUTE_MS } from '../../../lib/base/time';
import { within } from '../../../lib/base/within';
import { MovableClock } from '../../../test/support/n8n/clock';
import type { Options } from '../options';
import { Emitter } from './emitter';
import type { Observations, ProviderName } from './observations';
import { needsAllSettled, planRounds, type Fault, type Step } from './plan';
import { ReverseProxy } from './proxy';
import { RunLog } from './runLog';
import { Settler } from './settler';
import { Site } from './site';
import { Striker, trafficMsOf, type Scene } from './striker';
import { outsideGaps } from './tally';

/** Between the events that come before a fault. They are faster than the runs, so that it meets some. */
const PAUSE_MS = 3;
const MEET_WITHIN_MS = 2500;

class Stall extends Error {}

/** The campaign that counts from the providers' side. */
export class Campaign {
	readonly striker: Striker;
	private readonly settler: Settler;

	private constructor(
		private readonly options: Options,
		readonly scene: Scene,
	) {
		this.striker = new Striker(scene);
		this.settler = new Settler(scene);
	}

	static async start(options: Options, folder: string): Promise<Campaign> {
		const clock = new MovableClock(join(folder, 'clock')).alsoForThisProcess();
		const runLog = new RunLog(join(folder, 'runs.jsonl'));
		const proxy = new ReverseProxy();
		const emitters = { github: new Emitter('github', clock), stripe: new Emitter('stripe', clock) };
		const site = await Site.start(options, {
			N8N_WEBHOOK_URL: await proxy.listen(),
			...(await emitters.github.listen()),
			...(await emitters.stripe.listen()),
			...clock.env,
		});
		proxy.target = site.n8n.url;
		const note = (line: string) => {
			const times = `${isoTime(Date.now() - clock.aheadMs)} (${isoTime(Date.now())})`;
			appendFileSync(join(folder, 'faults.log'), `${times} ${line}\n`);
		};
		return new Campaign(options, { site, emitters, proxy, clock, runLog, note });
	}

	/** Gives why it was cut short, if it was. */
	async run(): Promise<string | undefined> {
		const late = () => 'Time ran out. See --minutes.';
		return await within(this.options.minutes * MINUTE_MS, this.playRounds(), late).catch(
			(error: Error) => (error instanceof Stall ? error.message : error.stack),
		);
	}

	async observe(): Promise<Observations> {
		const { site, emitters, runLog } = this.scene;
		this.settler.readRuns();
		return {
			emitted: Object.values(emitters).flatMap(({ emitted }) => emitted),
			runs: [...runLog.runs],
			cutShort: this.striker.cutShort,
			unheld: [...emitters.github.withheld.keys()],
			failed: await site.inState('failed'),
			told: await site.told(),
		};
	}

	private async playRounds(): Promise<undefined> {
		const { site, emitters, runLog, clock } = this.scene;
		for (const { name, fake } of Object.values(emitters))
			await site.publish(name, fake, runLog.file);
		await this.settle();
		const rounds = planRounds(this.options);
		for (const [index, round] of rounds.entries()) {
			for (const step of round) await this.play(step);
			await this.settle();
			const time = isoTime(Date.now() - clock.aheadMs).slice(11, 19);
			const ahead = `the clock ${(clock.aheadMs / HOUR_MS).toFixed(1)} hours ahead`;
			console.log(
				`  ${time} Round ${index + 1} of ${rounds.length} settled: ${runLog.runs.length} runs, ${ahead}`,
			);
		}
		// Two more hours, in which a sweep or one of Stripe's retries could still run an event again.
		const untilMs = Date.now() + 2 * HOUR_MS;
		const { emitted } = emitters.github;
		await this.settle(
			async () =>
				Date.now() > untilMs && outsideGaps({ emitted, told: await site.told() }).length === 0,
		);
	}

	private async play({ before, fault, during }: Step): Promise<void> {
		if (!fault) return await this.emit(before, PAUSE_MS);
		await this.striker.ready(fault);
		// The end of a process excuses what it held, and so would hide that it held nothing.
		const endsProcess = fault.kind === 'kill' || fault.kind === 'downtime';
		if (endsProcess && !this.striker.isStoreFrozen && !(await this.settler.heldHaveRun()))
			throw new Stall('Requests that got 503 did not run.');
		await this.emit(before, PAUSE_MS);
		await (this.mustSettleBefore(fault) ? this.settle() : this.runsUnderWay());
		this.striker.strike(fault);
		await this.emit(during, trafficMsOf(fault) / during.length);
		this.settler.readRuns();
	}

	/** A fault proves little unless it meets work, and runs begin only after a burst. */
	private async runsUnderWay(): Promise<void> {
		const { runLog } = this.scene;
		runLog.readOn();
		const [before, until] = [runLog.size, performance.now() + MEET_WITHIN_MS];
		while (runLog.size === before && performance.now() < until) {
			await sleep(PAUSE_MS);
			runLog.readOn();
		}
	}

	private mustSettleBefore(fault: Fault): boolean {
		const needsHook = fault.kind === 'deleted hook' || fault.kind === 'changed secret';
		return needsAllSettled(fault) || (needsHook && !this.scene.emitters[fault.provider].hook);
	}

	private async emit(providers: readonly ProviderName[], pauseMs: number): Promise<void> {
		for (const provider of providers) {
			this.scene.emitters[provider].emit();
			await sleep(pauseMs);
		}
	}

	private async settle(isAlsoMet?: () => Promise<boolean>): Promise<void> {
		const { site, note } = this.scene;
		await this.striker.ready();
		note('Waits for all to settle');
		if (!(await this.settler.settle(isAlsoMet))) throw new Stall('It stalled.');
		this.striker.undoStripesSecret();
		await site.told();
		note('Settled');
	}
}
