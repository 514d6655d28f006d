import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';
import { manualUrl } from '../lib/base/manual';

// eslint-disable-next-line @n8n/community-nodes/credential-test-required -- `testedBy` is in nodes/SignedWebhookTrigger/properties/setup.ts, where the rule does not look
export class SignedWebhookProviderApi implements ICredentialType {
	name = 'signedWebhookProviderApi';

	displayName = 'Signed Webhook Provider API';

	icon: Icon = {
		light: 'file:../icons/signedWebhook.svg',
		dark: 'file:../icons/signedWebhook.dark.svg',
	};

	documentationUrl = manualUrl('automatic-setup');

	properties: INodeProperties[] = [
		{
			displayName: 'Token',
			name: 'token',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			required: true,
			description:
				'An access token or API key that may manage webhooks. For a Shopify app, its client secret.',
		},
		{
			displayName: 'Base URL',
			name: 'baseUrl',
			type: 'string',
			default: '',
			placeholder: 'e.g. https://git.example.com',
			description:
				'The address of your Gitea or Forgejo server, or of your Shopify shop. Leave it empty for Paddle and Resend.',
		},
		{
			// The editor shows its own label for a field of this name.
			displayName: 'Client ID',
			name: 'clientId',
			type: 'string',
			default: '',
			hint: "Only for Shopify, from the app's settings in its Dev Dashboard",
		},
	];
}
