import type { ITriggerFunctions } from 'n8n-workflow';
import { adviceOf, messageOf } from '../../lib/errors';
import type { HistoryTarget } from '../../lib/outcomes/history';
import { logFor } from './reporting';

/** Sees to it that a person hears of a trigger's faults, from its publishing on. */
export interface Telling {
	/** The trigger runs. This ends `notStarted`. */
	started(endpoint: Omit<HistoryTarget, 'log'> & { readonly needsStore: boolean }): void;
	/** n8n has the workflow published, and the trigger cannot run. May be called for each try. */
	notStarted(error: unknown): void;
	stop(): void;
}

/** Never throws. Takes the place of this trigger's earlier telling. */
export function startTelling(context: ITriggerFunctions): Telling {
	const log = logFor(context);
	return {
		started() {},
		notStarted(error) {
			const words = { problem: messageOf(error), advice: adviceOf(error) };
			log({ kind: 'incident', condition: 'notStarted', cause: 'start', ...words });
		},
		stop() {},
	};
}
