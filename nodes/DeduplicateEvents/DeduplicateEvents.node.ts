import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { GUARDS, type Operation } from '../../lib/deduplicate/ledger';
import { ignoreNodeSettings } from '../host/execution';
import { retryOrderOf } from '../host/runRecords';
import { failItem, nodeError } from '../shared/errors';
import { codexOf } from '../shared/properties/codex';
import { subtitleOf } from '../shared/properties/layout';
import { storeCredentials } from '../shared/properties/store';
import { storeCredentialTests } from '../shared/storeCredentialTests';
import { guardItems } from './guard';
import { operationProperty, properties } from './properties';
import { claimAgain } from './retry';
import { NodeRun, type Route } from './run';
import { completeItems, forgetItems, releaseItems } from './settle';
import { warnOfSettings, warnOfUnansweredRepeats } from './warnings';

const HANDLERS: Record<Operation, (run: NodeRun) => Promise<Route[]>> = {
	once: guardItems,
	filter: guardItems,
	claim: guardItems,
	complete: completeItems,
	release: releaseItems,
	forget: forgetItems,
};

const GUARD_OUTPUTS = JSON.stringify(
	['New', 'Duplicate'].map((displayName) => ({ type: NodeConnectionTypes.Main, displayName })),
);

// eslint-disable-next-line @n8n/community-nodes/node-usable-as-tool -- it routes items between outputs, which a tool does not have
export class DeduplicateEvents implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Deduplicate Events',
		name: 'deduplicateEvents',
		icon: {
			light: 'file:../../icons/deduplicateEvents.svg',
			dark: 'file:../../icons/deduplicateEvents.dark.svg',
		},
		group: ['transform'],
		// Version 1 acts as 2, and 3 differs only in its default operation.
		version: [1, 2, 3],
		defaultVersion: 3,
		subtitle: subtitleOf(operationProperty),
		description: 'Lets one copy of each event through, even when many arrive at the same time',
		defaults: { name: 'Deduplicate Events' },
		codex: codexOf('deduplicate-events', [
			'dedupe',
			'duplicate',
			'idempotency',
			'once',
			'claim',
			'lock',
		]),
		inputs: [NodeConnectionTypes.Main],
		outputs: `={{ ${JSON.stringify(GUARDS)}.includes($parameter.operation) ? ${GUARD_OUTPUTS} : ["main"] }}`,
		credentials: storeCredentials,
		properties,
	};

	methods = { credentialTest: storeCredentialTests };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][] | null> {
		const retryKeys = retryOrderOf(this).deduplicateEventsRetry;
		if (retryKeys) {
			ignoreNodeSettings(this);
			await claimAgain(new NodeRun(this), retryKeys).catch((error) => {
				throw nodeError(this.getNode(), error);
			});
			// n8n then records no run, so expressions still find this node's earlier output.
			return null;
		}
		const items = this.getInputData();
		const routes = await routeItems(this).catch((error: Error) => items.map(() => error));
		const fresh: INodeExecutionData[] = [];
		const duplicates: INodeExecutionData[] = [];
		for (const [item, data] of items.entries()) {
			const route = routes[item];
			if (route === 'new') fresh.push({ ...data, pairedItem: { item } });
			else if (route === 'duplicate') duplicates.push({ ...data, pairedItem: { item } });
			else fresh.push(failItem(this, route, item));
		}
		const isGuard = GUARDS.includes(String(this.getNode().parameters.operation));
		return isGuard ? [fresh, duplicates] : [fresh];
	}
}

async function routeItems(context: IExecuteFunctions): Promise<Route[]> {
	const run = new NodeRun(context);
	warnOfSettings(run);
	const routes = await HANDLERS[run.operation](run);
	warnOfUnansweredRepeats(run, routes.includes('duplicate'));
	return routes;
}
