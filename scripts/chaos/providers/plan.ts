import { MINUTE_MS } from '../../../lib/base/time';
import type { Options } from '../options';
import { draw, seededRandom, type Random } from '../plan';
import type { Range } from '../tempo';
import { PROVIDERS, type ProviderName } from './observations';

/** With how often each is in the deck, and how long it lasts. A campaign with few faults takes them in this order. */
const KINDS = {
	kill: { weight: 3, ms: [0, 2000] },
	'frozen store': { weight: 2, ms: [3000, 12_000] },
	'deleted hook': { weight: 2, ms: [0, 1] },
	'dropping proxy': { weight: 3, ms: [2000, 6000] },
	'full disk': { weight: 2, ms: [3000, 12_000] },
	downtime: { weight: 1, ms: [3 * MINUTE_MS, 45 * MINUTE_MS] },
	'changed secret': { weight: 2, ms: [0, 1] },
	'locked database': { weight: 2, ms: [3000, 12_000] },
	'republished source': { weight: 2, ms: [0, 2000] },
	'republished subscriber': { weight: 2, ms: [0, 2000] },
} satisfies Record<string, { weight: number; ms: Range }>;

export type Kind = keyof typeof KINDS;

export interface Fault {
	readonly kind: Kind;
	/** For a kind that hits only one. */
	readonly provider: ProviderName;
	/** Chooses among a kind's forms, such as which subscriber. */
	readonly variant: number;
	readonly forMs: number;
	/** Set on a downtime that passes by putting the clock forward. */
	readonly isSkipped: boolean;
}

/** A fault, and the provider of each event that comes before it and during it. */
export interface Step {
	readonly before: readonly ProviderName[];
	readonly fault?: Fault;
	readonly during: readonly ProviderName[];
}

const FAULTS_PER_ROUND = 10;
/** It meets sound hooks, so that even a small campaign has requests that must be held. */
const FIRST: Kind = 'frozen store';
/** These outlast a lease, and the time after which a person is told. */
const LONG_OUTAGE = {
	oneIn: 8,
	ms: 35_000,
	kinds: ['frozen store', 'full disk', 'locked database'],
};
const REAL_DOWNTIME = { oneIn: 3, ms: 2 * MINUTE_MS };

/** GitHub's log goes with its hook, so what had failed and was not fetched yet would be beyond any product. */
export const needsAllSettled = ({ kind, provider }: Fault): boolean =>
	kind === 'deleted hook' && provider === 'github';

function planFaults(count: number, random: Random): Fault[] {
	const deck = Object.entries(KINDS)
		.flatMap(([kind, { weight }]) => Array.from({ length: weight }, (_, turn) => ({ kind, turn })))
		.sort((one, other) => one.turn - other.turn);
	const dealt = new Map<Kind, number>();
	const cards = draw(deck, count, random);
	cards.unshift(
		...cards.splice(
			cards.findIndex(({ kind }) => kind === FIRST),
			1,
		),
	);
	return cards.map((card) => {
		const kind = card.kind as Kind;
		const number = (dealt.get(kind) ?? 0) + 1;
		dealt.set(kind, number);
		const isReal = kind === 'downtime' && number % REAL_DOWNTIME.oneIn === 0;
		const isLong = LONG_OUTAGE.kinds.includes(kind) && number % LONG_OUTAGE.oneIn === 0;
		return {
			kind,
			provider: PROVIDERS[(number - 1) % PROVIDERS.length]!,
			variant: random(0, 12),
			forMs: isReal ? REAL_DOWNTIME.ms : isLong ? LONG_OUTAGE.ms : random(...KINDS[kind].ms),
			isSkipped: kind === 'downtime' && !isReal,
		};
	});
}

/** After each round all must settle, with no further fault or traffic to help it. */
export function planRounds({ events, faults, seed }: Options): Step[][] {
	const random = seededRandom(seed);
	const all = draw(PROVIDERS, events, random);
	if (faults === 0) return [[{ before: all, during: [] }]];

	const steps = planFaults(faults, random).map((fault, index) => {
		const [from, to] = [index, index + 1].map((at) => Math.floor((at * events) / faults));
		const share = all.slice(from, to);
		const at = random(Math.floor(share.length / 5), Math.floor(share.length / 2) + 1);
		return { before: share.slice(0, at), fault, during: share.slice(at) };
	});
	const rounds = Map.groupBy(steps, (_, index) => Math.floor(index / FAULTS_PER_ROUND));
	const rank = (step: (typeof steps)[number]) =>
		step === steps[0] ? 0 : needsAllSettled(step.fault) ? 1 : 2;
	return [...rounds.values()].map((round) => round.sort((one, other) => rank(one) - rank(other)));
}
