import { setTimeout as sleep } from 'node:timers/promises';

import { SECRET } from '../../test/support/n8n';
import type { Release } from '../../test/support/release';
import { nameOf } from './faults';
import type { Fault } from './faults';
import type { Inspector } from './inspector';
import type { Attempt } from './observations';
import type { RetryingSender } from './sender';
import type { System, Victim } from './system';
import type { Work } from './work';

export interface Scene {
	readonly system: System;
	readonly inspector: Inspector;
	readonly sender: RetryingSender;
	readonly work: Work;
	/** Set where the campaign begins on it. */
	readonly release?: Release;
}

type Lane = 'processes' | 'store';

function lanesOf({ action, target }: Fault): Lane[] {
	if (action === 'upgrade') return ['processes', 'store'];
	return [target === 'store' ? 'store' : 'processes'];
}

/** Deals the faults. The store suffers one at a time, and so do the processes, but the two overlap. */
export class Striker {
	readonly dealt: string[] = [];
	readonly inFlight: Attempt[] = [];
	/** That one has no groups, and keeps no content. */
	isFirstRelease: boolean;
	private secret = SECRET;
	private readonly lanes: Partial<Record<Lane, Promise<void>>> = {};

	constructor(private readonly scene: Scene) {
		this.isFirstRelease = scene.release?.format === 1;
	}

	/** Resolves when the faults that this one must wait for are over, or with none, all faults. */
	async ready(fault?: Fault): Promise<void> {
		const lanes = fault ? lanesOf(fault) : (['processes', 'store'] as const);
		await Promise.all(lanes.map((lane) => this.lanes[lane]));
		if (fault?.target === 'store') return;
		// The next kill would hide a crash that the product caused itself.
		for (const [name, victim] of Object.entries(this.scene.system.processes))
			if (victim && !victim.isRunning) throw new Error(`The ${name} process ended by itself.`);
	}

	strike(fault: Fault): void {
		this.dealt.push(nameOf(fault));
		const over = this.deal(fault);
		// `ready` gives the error.
		over.catch(() => {});
		for (const lane of lanesOf(fault)) this.lanes[lane] = over;
	}

	private async deal(fault: Fault): Promise<void> {
		const { system, work, inspector, release } = this.scene;
		const { action, target } = fault;
		if (action === 'fail' || action === 'time out') return void work.faults.push(action);
		if (action === 'drop') return await system.dropNextRun?.();
		if (action === 'republish') return await system.republish();
		if (action === 'roll secret') return await this.rollSecret();
		if (action === 'upgrade') {
			await system.upgrade(async () => {
				this.inFlight.push(...(await inspector.runningIn(release!)));
			});
			this.isFirstRelease = false;
		} else if (target === 'store') {
			await this.noteRuns(fault);
			await system.store.suffer(fault);
			await this.noteRuns(fault);
		} else await this.takeDown(system.processes[target as 'main' | 'worker']!, fault);
	}

	private async takeDown(victim: Victim, fault: Fault): Promise<void> {
		const { action, downMs } = fault;
		if (action === 'freeze') victim.freeze();
		else await (action === 'kill' ? victim.kill() : victim.shutDown());
		// The process can record no more, so this is the exact set.
		await Promise.all([this.noteRuns(fault), sleep(downMs)]);
		if (action === 'freeze') victim.thaw();
		else await victim.start();
	}

	private async noteRuns(fault: Fault): Promise<void> {
		const { system, inspector } = this.scene;
		if (system.cutsRunsShort(fault)) this.inFlight.push(...(await inspector.inState('running')));
	}

	private async rollSecret(): Promise<void> {
		const previousSecret = this.secret;
		this.secret = `${SECRET}-${this.dealt.length}`;
		await this.scene.system.setSecrets({ secret: this.secret, previousSecret });
		await this.scene.sender.switchSecret(this.secret);
	}
}
