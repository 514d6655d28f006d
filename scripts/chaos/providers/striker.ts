import { setTimeout as sleep } from 'node:timers/promises';

import { MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { waitFor } from '../../../test/support/n8n';
import type { MovableClock } from '../../../test/support/n8n/clock';
import { ServerSite } from '../storeSite';
import type { Emitter } from './emitter';
import { workflowsOf, type CutShort, type ProviderName } from './observations';
import type { Fault, Kind } from './plan';
import { DROPS, type ReverseProxy } from './proxy';
import type { RunLog } from './runLog';
import type { Site } from './site';

export interface Scene {
	readonly site: Site;
	readonly emitters: Record<ProviderName, Emitter>;
	readonly proxy: ReverseProxy;
	readonly clock: MovableClock;
	readonly runLog: RunLog;
	/** Keeps a line for the evidence. */
	note(line: string): void;
}

type Role = 'main' | 'worker';

/** A downtime that is skipped passes in steps, so that its events have different times. */
const SKIPPED_DOWNTIME = { steps: 5, stepMs: 400 };
/** From the start of a process until its triggers run. */
const BOOT_MS = 6 * SECOND_MS;

const BESIDE_N8N: readonly Kind[] = [
	'frozen store',
	'dropping proxy',
	'deleted hook',
	'changed secret',
];
const laneOf = ({ kind }: Fault) => (BESIDE_N8N.includes(kind) ? 'beside' : 'n8n');

/** For how long events must come to meet all of it. Where that is less, the next fault overlaps it. */
export function trafficMsOf({ kind, forMs, isSkipped }: Fault): number {
	if (isSkipped) return SKIPPED_DOWNTIME.steps * SKIPPED_DOWNTIME.stepMs + BOOT_MS;
	if (kind === 'kill' || kind === 'downtime') return forMs + BOOT_MS;
	return Math.max(forMs / 2, 2 * SECOND_MS);
}

/** Deals the faults, and undoes each and nothing else. n8n suffers one at a time, and so does all beside it, but the two overlap. */
export class Striker {
	readonly dealt: string[] = [];
	readonly cutShort: CutShort[] = [];
	/** How often a process did not survive a full disk. */
	crashes = 0;
	isStoreFrozen = false;
	private readonly lanes: Partial<Record<ReturnType<typeof laneOf>, Promise<void>>> = {};
	private restoreSecret: (() => void) | undefined;

	constructor(private readonly scene: Scene) {}

	/** Resolves when the fault that this one must wait for is over, or with none, all faults. */
	async ready(fault?: Fault): Promise<void> {
		if (fault && laneOf(fault) === 'beside') return await this.lanes.beside;
		await Promise.all([this.lanes.n8n, !fault && this.lanes.beside]);
		// The next kill would hide a crash that the product caused itself.
		const [ended] = this.endedRoles();
		if (ended) throw new Error(`The ${ended} process ended by itself.`);
	}

	strike(fault: Fault): void {
		const { note } = this.scene;
		this.dealt.push(fault.kind);
		note(`Begins: ${JSON.stringify(fault)}`);
		const over = this.deal(fault).then(() => note(`Ends: ${fault.kind}`));
		// `ready` gives the error.
		over.catch(() => {});
		this.lanes[laneOf(fault)] = over;
	}

	/** Stripe neither shows nor takes a secret, so no product can repair it. All must have run before this is called. */
	undoStripesSecret(): void {
		this.restoreSecret?.();
		this.restoreSecret = undefined;
	}

	private async deal(fault: Fault): Promise<void> {
		const { site, emitters, proxy } = this.scene;
		const { kind, provider, variant, forMs } = fault;
		const emitter = emitters[provider];
		switch (kind) {
			case 'kill':
			case 'downtime':
				return await this.takeDown(fault);
			case 'full disk':
				return await this.fillDisk(forMs);
			case 'locked database':
				return await site.lockDatabase(forMs);
			case 'republished source':
				return await this.republish(provider, fault);
			case 'republished subscriber':
				return await this.republish(workflowsOf(provider)[variant < 6 ? 1 : 2]!, fault);
			case 'frozen store':
				this.isStoreFrozen = true;
				await site.store.suffer({ action: 'freeze', downMs: forMs });
				this.isStoreFrozen = false;
				return;
			case 'dropping proxy':
				proxy.drop = DROPS[variant % DROPS.length];
				await sleep(forMs);
				proxy.drop = undefined;
				return;
			case 'deleted hook':
				return emitter.fake.account.remove(emitter.hook!.id);
			case 'changed secret': {
				const undo = emitter.changeSecret();
				if (provider === 'stripe') this.restoreSecret ??= undo;
			}
		}
	}

	private async takeDown({ kind, variant, forMs, isSkipped }: Fault): Promise<void> {
		const { site, clock } = this.scene;
		const all: Role[] = site.processes.worker ? ['main', 'worker'] : ['main'];
		const roles = kind === 'kill' ? [all[variant % all.length]!] : all;
		const isOrderly = kind === 'downtime' && variant % 2 === 0;
		for (const role of roles) await site.processes[role]![isOrderly ? 'shutDown' : 'kill']();
		const wait = async () => {
			if (!isSkipped) return await sleep(forMs);
			const { steps, stepMs } = SKIPPED_DOWNTIME;
			for (let step = 0; step < steps; step++)
				await Promise.all([clock.skip(forMs / steps), sleep(stepMs)]);
		};
		await Promise.all([this.noteEnded(roles, kind), wait()]);
		await this.start(roles);
	}

	private async fillDisk(forMs: number): Promise<void> {
		const { disk, store } = this.scene.site;
		// What others free meanwhile is taken too.
		for (const until = performance.now() + forMs; performance.now() < until; await sleep(100))
			disk.takeTheRest();
		disk.giveBack();
		// Redis ends itself where it cannot write.
		if (store instanceof ServerSite) await store.startAgain();
		await sleep(SECOND_MS);
		const roles = this.endedRoles();
		this.crashes += roles.length;
		await this.noteEnded(roles, 'full disk');
		await this.start(roles);
	}

	/** By unpublishing, or with another name for the trigger, since n8n restarts only one that has changed. */
	private async republish(name: string, { variant, forMs }: Fault): Promise<void> {
		const { site, note } = this.scene;
		const { n8n } = site;
		const { id, definition } = site.workflows.get(name)!;
		// Whoever sees an error in the editor presses the button again.
		const press = (button: string, action: () => Promise<void>) => {
			const noteError = ({ message }: Error) => note(`${button} failed for ${name}: ${message}`);
			const works = () => action().then(() => true, noteError);
			return waitFor(`${button} to work for ${name}`, works, { timeoutMs: 3 * MINUTE_MS });
		};
		if (variant % 2 === 0) {
			await press('Unpublish', () => n8n.unpublish(id));
			await sleep(forMs);
		} else {
			const [trigger] = definition.nodes;
			const newName = `Trigger ${this.dealt.length}`;
			definition.connections = { [newName]: definition.connections[trigger!.name]! };
			trigger!.name = newName;
			await press('Save', () => n8n.updateWorkflow(id, definition));
		}
		await press('Publish', () => n8n.publish(id));
	}

	private endedRoles(): Role[] {
		const { processes } = this.scene.site;
		return (['main', 'worker'] as const).filter((role) => processes[role]?.isRunning === false);
	}

	/** The process that ran them can record no more, so these are exactly the runs that it may have left unrecorded. */
	private async noteEnded(roles: Role[], fault: Kind): Promise<void> {
		const { site, emitters } = this.scene;
		if (roles.includes('main')) emitters.github.noteProcessEnded();
		if (!roles.includes(site.processes.worker ? 'worker' : 'main')) return;
		for (const run of await site.inState('running')) this.cutShort.push({ ...run, fault });
	}

	private async start(roles: Role[]): Promise<void> {
		await Promise.all(roles.map((role) => this.scene.site.processes[role]!.start()));
	}
}
