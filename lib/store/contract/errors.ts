/** A time on `performance.now()`. Without one, an operation has `DEFAULT_TIMEOUT_MS`. */
export type Deadline = number;
export const DEFAULT_TIMEOUT_MS = 5000;

/**
 * - `wait`: the store is away, busy or full, and may serve again with no change in n8n.
 * - `settings`: waiting cannot help. The user must mend the credential, or what the server allows it.
 * - `impossible`: no credential helps: the embedded store in queue mode, no `node:sqlite`, a newer format.
 */
export type Remedy = 'wait' | 'settings' | 'impossible';

/** `message` names the cause and `advice` what to do. Neither holds a password or a payload. */
export class StoreError extends Error {
	constructor(
		message: string,
		readonly advice: string,
		readonly remedy: Remedy = 'wait',
	) {
		super(message);
	}
}

/** The store takes no new records, since its disk or memory is short. Those that it has still run. */
export class StoreFull extends StoreError {}

/** A way in which a server may lose what it has acknowledged, or give it away. */
export interface Risk {
	/** Letters and "_". */
	readonly cause: string;
	/** One sentence without its full stop. */
	readonly problem: string;
	readonly advice: string;
	/** `loses`: it can lose events. `unknown`: it would not say whether it can. `minor`: worth a line in the log. */
	readonly level: 'loses' | 'unknown' | 'minor';
}
