import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { AuditTrail } from '../../lib/manage/audit';
import { accessCredentials, accessOf, searchInboxes } from '../shared/access';
import { signedWebhookApiTest } from '../shared/credentials';
import { failItem } from '../shared/errors';
import { codexOf } from '../shared/properties/codex';
import { subtitleOf } from '../shared/properties/layout';
import { storeCredentialTests } from '../shared/storeCredentialTests';
import { actorOf } from './actor';
import { giveUp } from './giveUp';
import { hint, hintAtNotes } from './hints';
import { Inboxes } from './inboxes';
import { runOperation } from './operations';
import { operationProperty, properties } from './properties';

// eslint-disable-next-line @n8n/community-nodes/node-usable-as-tool -- text in an event could talk an agent into deleting or replaying others
export class WebhookInbox implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Webhook Inbox',
		name: 'webhookInbox',
		icon: {
			light: 'file:../../icons/webhookInbox.svg',
			dark: 'file:../../icons/webhookInbox.dark.svg',
		},
		group: ['transform'],
		version: 1,
		subtitle: subtitleOf(operationProperty),
		description:
			"Shows what became of a Signed Webhook Trigger's requests, and replays, pauses or erases its events",
		defaults: { name: 'Webhook Inbox' },
		// The node panel lists Webhook Inbox Trigger under this node, and searches only these words.
		codex: codexOf('webhook-inbox', [
			...['failed events', 'replay', 'retry', 'dead letter', 'queue'],
			...['subscribe', 'fan out', 'route', 'several workflows'],
		]),
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: accessCredentials.map(({ displayOptions, ...credential }) => ({
			...credential,
			displayOptions: {
				...displayOptions,
				hide: { ...displayOptions?.hide, operation: ['giveUp'] },
			},
		})),
		properties,
	};

	methods = {
		listSearch: { searchInboxes },
		credentialTest: { signedWebhookApiTest, ...storeCredentialTests },
	};

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		if (this.getNodeParameter('operation', 0, '') === 'giveUp') giveUp(this);
		const output: INodeExecutionData[] = [];
		const trail = new AuditTrail(actorOf(this));
		let inboxes: Inboxes | undefined;
		try {
			for (const item of this.getInputData().keys()) {
				try {
					inboxes ??= new Inboxes(await accessOf(this), trail);
					for (const result of await runOperation(this, inboxes, item)) {
						output.push({ ...result, pairedItem: { item } });
					}
				} catch (error) {
					output.push(failItem(this, error, item));
				}
			}
		} finally {
			const note = await trail.write();
			if (note) hint(this, note);
		}
		hintAtNotes(this, output);
		return [output];
	}
}
