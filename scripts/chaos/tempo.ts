import type { Options } from './options';

/** From the first number up to, but not including, the second. */
export type Range = readonly [least: number, limit: number];

/** The times and sizes of a campaign, which follow the length of a lease. */
export interface Tempo {
	readonly faultsPerRound: number;
	readonly groups: number;
	/** Between requests. */
	readonly pauseMs: Range;
	readonly workMs: Range;
	/** Of one request in a hundred, so that leases must be renewed. */
	readonly longWorkMs: Range;
	/** Before a request that was not acknowledged is sent again. */
	readonly retryMs: Range;
	/** From a request's acknowledgement to its late duplicate. */
	readonly duplicateMs: Range;
	/** How long the sender waits for a reply. */
	readonly replyMs: number;
	/** How long a fault waits for a run to meet. */
	readonly meetMs: number;
	readonly downMs: Range;
	/** The outages that outlast a lease. */
	readonly longDown: Readonly<Record<'process' | 'store', { oneIn: number; ms: Range }>>;
	/** Longer than any wait that the product is allowed. */
	readonly stallMs: number;
	/** The trigger's options. */
	readonly flow: { readonly concurrency: number; readonly [option: string]: number };
}

const IN_N8N: Tempo = {
	faultsPerRound: 6,
	groups: 12,
	pauseMs: [0, 300],
	workMs: [200, 1200],
	longWorkMs: [10_000, 12_000],
	retryMs: [500, 4000],
	duplicateMs: [500, 20_000],
	replyMs: 10_000,
	meetMs: 10_000,
	downMs: [500, 6000],
	longDown: {
		process: { oneIn: 5, ms: [35_000, 36_000] },
		store: { oneIn: 5, ms: [35_000, 36_000] },
	},
	stallMs: 240_000,
	flow: {
		concurrency: 8,
		batchSize: 20,
		batchWaitSeconds: 2,
		quietSeconds: 1,
		rateLimit: 4,
		retryDelaySeconds: 1,
	},
};

const WITHOUT_N8N: Tempo = {
	faultsPerRound: 12,
	groups: 16,
	pauseMs: [0, 6],
	workMs: [0, 40],
	longWorkMs: [150, 500],
	retryMs: [20, 100],
	duplicateMs: [20, 3000],
	replyMs: 3000,
	meetMs: 300,
	downMs: [0, 60],
	// The store's go up to the deadlines of a request and of any other call.
	longDown: { process: { oneIn: 8, ms: [450, 700] }, store: { oneIn: 8, ms: [450, 5500] } },
	stallMs: 15_000,
	flow: {
		concurrency: 12,
		batchSize: 20,
		batchWaitSeconds: 0.06,
		quietSeconds: 0.02,
		rateLimit: 20,
		ratePeriodSeconds: 0.1,
		retryDelaySeconds: 0.05,
		maxRunMinutes: 2 / 60,
	},
};

export const tempoOf = ({ withoutN8n }: Options): Tempo => (withoutN8n ? WITHOUT_N8N : IN_N8N);
