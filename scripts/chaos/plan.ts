import { hash } from 'node:crypto';

import { deckOf } from './faults';
import type { Fault, FaultKind } from './faults';
import type { Options } from './options';
import { tempoOf } from './tempo';
import type { Range, Tempo } from './tempo';

export interface PlannedRequest {
	readonly ids: readonly string[];
	readonly group: string | null;
	/** Whether a copy goes at the same moment. */
	readonly hasTwin: boolean;
	/** When a copy follows its acknowledgement. */
	readonly duplicateAfterMs?: number;
	readonly workMs: number;
	readonly pauseMs: number;
}

/** A fault and its share of the traffic, most of which meets the outage. */
export interface Step {
	readonly before: readonly PlannedRequest[];
	readonly fault?: Fault;
	readonly after: readonly PlannedRequest[];
}

/** After each round all must settle, with no further fault or traffic to help it. */
export type Round = readonly Step[];

export type Random = (...range: Range) => number;

const EVENTS_PER_REQUEST: Range = [1, 6];
const UPGRADE: FaultKind = { action: 'upgrade', target: 'main' };
/** The least share of the events around an upgrade, so that the release leaves a backlog. */
const UPGRADE_SHARE = 0.02;

export function seededRandom(seed: number): Random {
	let draws = 0;
	return (least, limit) =>
		least + (hash('sha256', `${seed} ${draws++}`, 'buffer').readUInt32BE() % (limit - least));
}

/** The deck's first cards, from the top again where it has too few, in random order. */
export function draw<Card>(deck: readonly Card[], length: number, random: Random): Card[] {
	const unused = Array.from({ length }, (_, index) => deck[index % deck.length]!);
	return Array.from({ length }, () => unused.splice(random(0, unused.length), 1)[0]!);
}

function planRequests(from: number, to: number, tempo: Tempo, random: Random): PlannedRequest[] {
	const requests: PlannedRequest[] = [];
	for (let next = from; next < to;) {
		const isGrouped = random(0, 20) > 0;
		const length = Math.min(isGrouped ? random(...EVENTS_PER_REQUEST) : 1, to - next);
		const copy = random(0, 6);
		requests.push({
			ids: Array.from({ length }, () => `evt_${++next}`),
			group: isGrouped ? `chat_${random(0, tempo.groups)}` : null,
			hasTwin: copy === 0,
			duplicateAfterMs: copy === 1 ? random(...tempo.duplicateMs) : undefined,
			workMs: random(...(random(0, 100) === 0 ? tempo.longWorkMs : tempo.workMs)),
			pauseMs: random(...tempo.pauseMs),
		});
	}
	return requests;
}

/** A kill would rescue a run that hangs, and so hide a wait that has no bound. So these end their round. */
const leavesRunHanging = ({ action }: FaultKind): boolean =>
	action === 'time out' || action === 'drop';

function planFaults(options: Options, tempo: Tempo, random: Random): Fault[][] {
	const kinds = draw(deckOf(options), options.faults - Number(options.upgrade), random);
	const faults = [...(options.upgrade ? [UPGRADE] : []), ...kinds].map((kind): Fault => {
		const long = tempo.longDown[kind.target === 'store' ? 'store' : 'process'];
		const downMs = random(...(random(0, long.oneIn) === 0 ? long.ms : tempo.downMs));
		return { ...kind, downMs, afterMs: random(...tempo.workMs) };
	});
	const rounds = Map.groupBy(faults, (_, index) => Math.floor(index / tempo.faultsPerRound));
	return [...rounds.values()].map((round) =>
		round.sort((one, other) => Number(leavesRunHanging(one)) - Number(leavesRunHanging(other))),
	);
}

export function planCampaign(options: Options): Round[] {
	const [tempo, random] = [tempoOf(options), seededRandom(options.seed)];
	const { events, faults } = options;
	if (faults === 0) return [[{ before: planRequests(0, events, tempo, random), after: [] }]];

	let [eventsPlanned, faultsLeft] = [0, faults];
	function stepFor(fault: Fault): Step {
		const isUpgrade = fault.action === 'upgrade';
		const eventsLeft = events - eventsPlanned;
		const share = Math.floor(
			Math.max(eventsLeft / faultsLeft, isUpgrade ? events * UPGRADE_SHARE : 0),
		);
		const count = Math.min(share, eventsLeft - --faultsLeft);
		const requests = planRequests(eventsPlanned, (eventsPlanned += count), tempo, random);
		const half = Math.ceil(requests.length / 2);
		// A run's fault needs a run still to come, and any other one that is under way.
		const at = isUpgrade ? half : random(0, half) + Number(fault.target !== 'run');
		return { before: requests.slice(0, at), fault, after: requests.slice(at) };
	}
	return planFaults(options, tempo, random).map((round) => round.map(stepFor));
}
