import type {
	IExecuteFunctions,
	INodeExecutionData,
	INodeType,
	INodeTypeDescription,
	ITriggerFunctions,
	ITriggerResponse,
	IWebhookFunctions,
	IWebhookResponseData,
} from 'n8n-workflow';
import { explain } from '../../lib/base/errors';
import { signedWebhookApiTest } from '../shared/credentials';
import { nodeError } from '../shared/errors';
import { codexOf } from '../shared/properties/codex';
import { storeCredentialTests } from '../shared/storeCredentialTests';
import { openBuiltInConsole } from './builtIn/open';
import { onExecute, onPublish } from './check';
import { onRequest } from './onRequest';
import { credentials, properties, webhooks } from './properties';

openBuiltInConsole();

export class WebhookConsole implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Webhook Console',
		name: 'webhookConsole',
		icon: {
			light: 'file:../../icons/webhookConsole.svg',
			dark: 'file:../../icons/webhookConsole.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		subtitle: '={{ $parameter.readOnly ? "Read-only" : "" }}',
		description: 'Serves metrics, a health URL, and the console for people who have no n8n account',
		eventTriggerDescription: 'The console has no test mode: publish the workflow',
		activationMessage: "You can now open the console at the node's production URL.",
		triggerPanel: {
			header: 'The console opens at its production URL',
			executionsHelp:
				'The console needs no other node, and a page starts no execution. You will see one short execution at each publishing or restart, and one a day, in which n8n checks the credentials.',
			activationHint: {
				inactive: 'Once it is published, open the first Production URL from "Webhook URLs".',
				active: 'The console is live. Open the first Production URL from "Webhook URLs".',
			},
		},
		defaults: { name: 'Webhook Console' },
		codex: codexOf('monitoring', [
			'dashboard',
			'status page',
			'metrics',
			'prometheus',
			'health',
			'uptime',
			'replay',
		]),
		inputs: [],
		outputs: [],
		credentials,
		webhooks,
		properties,
	};

	methods = { credentialTest: { signedWebhookApiTest, ...storeCredentialTests } };

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return await onRequest(this);
	}

	async trigger(this: ITriggerFunctions): Promise<ITriggerResponse> {
		// On publishing, n8n shows only the message, so the advice goes there too.
		return await onPublish(this).catch((error: unknown) => {
			throw nodeError(this.getNode(), explain(error));
		});
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await onExecute(this);
	}
}
