import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type IHookFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type ITriggerFunctions,
	type ITriggerResponse,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';
import { explain } from '../../lib/base/errors';
import { SCHEMES } from '../../lib/schemes/registry';
import { restartStranded } from '../host/stranded';
import { signedWebhookApiTest } from '../shared/credentials';
import { failStep, nodeError } from '../shared/errors';
import { codexOf } from '../shared/properties/codex';
import { subtitleOf } from '../shared/properties/layout';
import { schemeProperty } from '../shared/properties/scheme';
import { storeCredentials } from '../shared/properties/store';
import { storeCredentialTests } from '../shared/storeCredentialTests';
import { properties } from './properties';
import { knownTypes } from './properties/eventOptions';
import { setupCredentials } from './properties/setup';
import { webhookDescription } from './properties/webhookDescription';
import { onPublish } from '../shared/trigger/onPublish';
import { guardsRetry } from '../shared/trigger/retryGuard';
import { noteRegistration } from './publish/routes';
import { signedTrigger } from './publish/serving';
import { onRequest } from './request/onRequest';
import { onExecute } from './run/onExecute';
import { searchTargets, signedWebhookProviderApiTest } from './setup/editorMethods';
import { onDeregister, onRegister } from './setup/registration';
import { resumeWatches } from './setup/removals';
import { testItems } from './test/items';
import { isTestWithoutSender, onTestCall, startTest } from './test/start';
import { stopFailedTelling } from '../shared/trigger/telling';

void restartStranded().then(resumeWatches);

export class SignedWebhookTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Signed Webhook Trigger',
		name: 'signedWebhookTrigger',
		icon: {
			light: 'file:../../icons/signedWebhook.svg',
			dark: 'file:../../icons/signedWebhook.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		subtitle: subtitleOf(schemeProperty),
		description:
			'Starts the workflow for each authentic webhook event, and drops forged and repeated ones',
		eventTriggerDescription: 'Waiting for a signed request at the test URL',
		activationMessage:
			'You can now register the production URL with your provider. With Set Up on Automatic, the trigger does that.',
		triggerPanel: {
			header: 'Listen for a test event',
			executionsHelp:
				'<b>While you build</b>, set "Test Event" to Sample and press Execute step. For a real event, give your provider the Test URL from "Webhook URLs", and wait for a request. You see the event here, or why it was refused.<br /><br /><b>Once you publish</b>, give it the Production URL. Those runs are in the <a data-key="executions">executions list</a>.',
			activationHint: {
				inactive:
					'For an event with no provider, set "Test Event" to Sample. The Production URL works once you publish the workflow.',
				active:
					'The Production URL is live. A refused request starts no run, and shows in the n8n log.',
			},
		},
		defaults: { name: 'Signed Webhook Trigger' },
		// So that a search of the node panel for a provider finds this node.
		codex: codexOf('trigger', [
			...['HMAC', 'signature', 'verify', 'secret', 'webhook', 'Facebook', 'Gmail', 'Outlook'],
			...SCHEMES.map((scheme) => scheme.name),
		]),
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: [...setupCredentials, ...storeCredentials],
		webhooks: [webhookDescription],
		properties,
	};

	methods = {
		credentialTest: { signedWebhookApiTest, signedWebhookProviderApiTest, ...storeCredentialTests },
		listSearch: { searchTargets },
		loadOptions: { knownTypes },
	};

	// n8n calls the first of these once the path is this node's. `trigger()` sees to the hook at the provider.
	webhookMethods = {
		default: {
			async checkExists(this: IHookFunctions): Promise<boolean> {
				if (isTestWithoutSender(this)) startTest(this);
				onRegister(this);
				noteRegistration(this);
				return true;
			},
			async create(this: IHookFunctions): Promise<boolean> {
				return true;
			},
			async delete(this: IHookFunctions): Promise<boolean> {
				stopFailedTelling(this);
				await onDeregister(this);
				return true;
			},
		},
	};

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return isTestWithoutSender(this) ? onTestCall(this) : await onRequest(this);
	}

	async trigger(this: ITriggerFunctions): Promise<ITriggerResponse> {
		// On publishing, n8n shows only the message, so the advice goes there too.
		return await onPublish(this, signedTrigger).catch((error: unknown) => {
			throw nodeError(this.getNode(), explain(error));
		});
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][] | null> {
		if (await guardsRetry(this)) return null;
		if (!isTestWithoutSender(this)) return await onExecute(this);
		return [await testItems(this).catch((error: unknown) => failStep(this, error))];
	}
}
