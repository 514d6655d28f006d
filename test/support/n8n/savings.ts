// Settings that spare the end-to-end tests about half of n8n's CPU. The long run, the benchmarks and the demo have none.
import manifest from '../../../package.json';
import { DISABLED_MODULES, type Environment } from './process';

/** A test that needs another of n8n's own nodes adds it here. */
const STOCK_NODES =
	`aggregate convertToFile errorTrigger executeWorkflow executeWorkflowTrigger extractFromFile filter
	githubTrigger httpRequest if limit manualTrigger noOp respondToWebhook scheduleTrigger set splitInBatches splitOut
	stickyNote stopAndError switch telegram telegramTrigger wait webhook xml`.split(/\s+/);

const UNUSED_MODULES =
	`breaking-changes external-secrets insights ldap log-streaming mcp n8n-packages
	oauth-server otel provisioning source-control sso-oidc sso-saml workflow-builder`.split(/\s+/);

const OUR_NODES = manifest.n8n.nodes.map((file) =>
	file.replace(/.*\/(\w)(\w+)\.node\.js/, (_, first, rest) => first.toLowerCase() + rest),
);

export function savings(hasEditor = false, otherNodes: string[] = []): Environment {
	return {
		// The default engine builds a V8 isolate for each request and each execution.
		N8N_EXPRESSION_ENGINE: 'legacy',
		// No test has a Code node, so n8n need not start a process for them.
		N8N_RUNNERS_MODE: 'external',
		N8N_RUNNERS_AUTH_TOKEN: 'for-throw-away-instances-only',
		N8N_DISABLE_UI: String(!hasEditor),
		N8N_DISABLED_MODULES: [DISABLED_MODULES, ...UNUSED_MODULES].join(),
		NODES_INCLUDE: JSON.stringify([
			...STOCK_NODES.map((name) => `n8n-nodes-base.${name}`),
			...OUR_NODES.map((name) => `${manifest.name}.${name}`),
			...otherNodes,
		]),
	};
}
