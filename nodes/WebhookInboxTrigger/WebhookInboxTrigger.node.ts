import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type ITriggerFunctions,
	type ITriggerResponse,
} from 'n8n-workflow';
import { explain } from '../../lib/base/errors';
import { MINUTE_MS } from '../../lib/base/time';
import { searchInboxes } from '../shared/access';
import { failStep, nodeError } from '../shared/errors';
import { codexOf } from '../shared/properties/codex';
import { storeCredentials } from '../shared/properties/store';
import { storeCredentialTests } from '../shared/storeCredentialTests';
import { eventsOfRun } from '../shared/trigger/eventsOfRun';
import { onPublish } from '../shared/trigger/onPublish';
import { guardsRetry } from '../shared/trigger/retryGuard';
import { stopFailedTelling } from '../shared/trigger/telling';
import { properties } from './properties';
import { inboxTrigger } from './serving';
import { testEvent } from './testEvent';

/** Enough to tell once. n8n never says when a trigger that failed to start, and has no URL, is unpublished. */
const TELLS_OF_FAILURE_MS = 2 * MINUTE_MS;

export class WebhookInboxTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Webhook Inbox Trigger',
		name: 'webhookInboxTrigger',
		icon: {
			light: 'file:../../icons/webhookInboxTrigger.svg',
			dark: 'file:../../icons/webhookInboxTrigger.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		subtitle: '={{ $parameter.source ? "Subscriber" : "Queue" }}',
		description:
			"Starts the workflow for another trigger's events, or for those that a workflow adds, from an inbox of its own",
		eventTriggerDescription: '',
		activationMessage:
			'Its inbox now takes events: those of its Source, and those that Add in the Webhook Inbox node puts there.',
		defaults: { name: 'Webhook Inbox Trigger' },
		codex: codexOf('routing', ['subscribe', 'fan out', 'route', 'queue', 'several workflows']),
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: storeCredentials,
		properties,
	};

	methods = { credentialTest: storeCredentialTests, listSearch: { searchInboxes } };

	async trigger(this: ITriggerFunctions): Promise<ITriggerResponse> {
		// On publishing, n8n shows only the message, so the advice goes there too.
		return await onPublish(this, inboxTrigger).catch((error: unknown) => {
			setTimeout(() => stopFailedTelling(this), TELLS_OF_FAILURE_MS).unref();
			throw nodeError(this.getNode(), explain(error));
		});
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][] | null> {
		if (await guardsRetry(this)) return null;
		// n8n calls this for Execute step too, with one empty item.
		const isTest = this.getMode() === 'manual';
		if (isTest) return [[await testEvent(this).catch((error: unknown) => failStep(this, error))]];
		return [(await eventsOfRun(this)) ?? []];
	}
}
