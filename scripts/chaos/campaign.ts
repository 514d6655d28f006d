import { setTimeout as sleep } from 'node:timers/promises';

import { MINUTE_MS } from '../../lib/base/time';
import { unpackRelease } from '../../test/support/release';
import { BareSystem } from './bare/system';
import { Inspector } from './inspector';
import { N8nSystem } from './n8nSystem';
import type { Observations, SentEvent } from './observations';
import type { Options } from './options';
import { planCampaign } from './plan';
import type { PlannedRequest, Round, Step } from './plan';
import { RetryingSender } from './sender';
import { settles } from './stall';
import { Striker } from './striker';
import type { Scene } from './striker';
import { tempoOf } from './tempo';
import type { Tempo } from './tempo';
import { Work } from './work';

export class Campaign {
	readonly striker: Striker;
	private readonly sent: SentEvent[] = [];
	private readonly tempo: Tempo;
	private isOver = false;

	private constructor(
		private readonly options: Options,
		private readonly rounds: Round[],
		readonly scene: Scene,
	) {
		this.striker = new Striker(scene);
		this.tempo = tempoOf(options);
	}

	static async start(options: Options): Promise<Campaign> {
		const rounds = planCampaign(options);
		const requests = rounds.flat().flatMap(({ before, after }) => [...before, ...after]);
		const workMs = new Map(requests.flatMap((each) => each.ids.map((id) => [id, each.workMs])));
		const work = await Work.start((id) => workMs.get(id)!);
		const release = options.upgrade ? unpackRelease(options.format) : undefined;
		if (release) process.once('exit', release.remove);
		const system = await (options.withoutN8n ? BareSystem : N8nSystem).start(
			options,
			work.url,
			release,
		);
		const sender = new RetryingSender(system, tempoOf(options));
		const inspector = new Inspector(system.store);
		return new Campaign(options, rounds, { system, sender, inspector, work, release });
	}

	async run(): Promise<Observations> {
		const deadline = sleep(this.options.minutes * MINUTE_MS, 'deadline' as const);
		const halt = await Promise.race([this.playRounds(), deadline]);
		this.isOver = true;
		const { sender, inspector, work } = this.scene;
		// In this order, so that traffic which goes on after a halt cannot look like a loss.
		const acknowledged = new Set(sender.acknowledged);
		const stored = await inspector.events();
		const { inFlight } = this.striker;
		return { sent: this.sent, acknowledged, stored, calls: work.calls(), inFlight, halt };
	}

	private async playRounds(): Promise<'stall' | undefined> {
		const startedAt = performance.now();
		for (const [index, round] of this.rounds.entries()) {
			for (const step of round) if (!this.isOver) await this.play(step);
			await this.striker.ready();
			if (!(await this.settles())) return 'stall';
			const seconds = Math.round((performance.now() - startedAt) / 1000);
			console.log(`  Round ${index + 1} of ${this.rounds.length} settled at ${seconds} s`);
		}
		await this.scene.sender.duplicatesDelivered();
		return (await this.settles()) ? undefined : 'stall';
	}

	private async play({ before, fault, after }: Step): Promise<void> {
		await this.send(before.slice(0, -1));
		if (fault) await this.striker.ready(fault);
		// A fault proves little unless it meets work, so one request is kept back to make some.
		await this.send(before.slice(-1));
		if (fault && fault.target !== 'run') {
			await this.scene.work.underWay(this.tempo.meetMs);
			await sleep(fault.afterMs);
		}
		if (fault) this.striker.strike(fault);
		await this.send(after);
	}

	private async send(requests: readonly PlannedRequest[]): Promise<void> {
		for (const request of requests) {
			if (this.isOver) return;
			// The first release gives an event no group.
			const { isFirstRelease } = this.striker;
			const group = isFirstRelease ? null : request.group;
			this.sent.push(...request.ids.map((id) => ({ id, group, keepsContent: !isFirstRelease })));
			this.scene.sender.send(request);
			await sleep(request.pauseMs);
		}
	}

	private settles(): Promise<boolean> {
		const { sender, inspector } = this.scene;
		return settles(async () => {
			const isDelivered = sender.waiting === 0;
			const { pending, running, done, failed } = await inspector.counts();
			return {
				isSettled: isDelivered && pending + running === 0,
				progress: sender.acknowledged.size + done + failed,
			};
		}, this.tempo.stallMs);
	}
}
