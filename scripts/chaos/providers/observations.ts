import type { Attempt } from '../observations';

export const PROVIDERS = ['github', 'stripe'] as const;
export type ProviderName = (typeof PROVIDERS)[number];

/** The names of a provider's workflows: its trigger's, and then the subscribers'. */
export const workflowsOf = (provider: ProviderName): string[] => [
	provider,
	`${provider} first subscriber`,
	`${provider} second subscriber`,
];

/** One event, as its provider knows it. */
export interface Emitted {
	readonly provider: ProviderName;
	readonly id: string;
	/** In its body. */
	readonly text: string;
	readonly atMs: number;
	readonly hadHook: boolean;
	/** To each delivery. Null for none in time. */
	readonly replies: Array<number | null>;
}

/** A line that a workflow's work has written. */
export interface Run extends Attempt {
	readonly workflow: string;
	readonly wasFetched: boolean;
	readonly text?: string;
	readonly executionId: string;
	readonly atMs: number;
}

export interface CutShort extends Attempt {
	readonly workflow: string;
	readonly fault: string;
}

/** The error of a failed execution, which is red in n8n's list. */
export interface Told {
	readonly workflow: string;
	readonly message: string;
}

export interface Observations {
	readonly emitted: readonly Emitted[];
	/** In the order in which they were written. */
	readonly runs: readonly Run[];
	/** What the store called running at a fault that ends runs. */
	readonly cutShort: readonly CutShort[];
	/** What the store has as failed. The work never fails, so a person who replayed one would run it twice. */
	readonly failed: ReadonlyArray<{ readonly workflow: string; readonly id: string }>;
	readonly told: readonly Told[];
	/** The IDs that a process answered with 503, and has not run though it lives. */
	readonly unheld: readonly string[];
}
