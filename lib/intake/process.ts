import { explain } from '../errors';
import { readChoice, readFlag, readNumber, readText } from '../input';
import { n8nNumber, n8nSetting, unquoted } from '../n8nSettings';
import { FastPath } from './fastPath';
import { IntakeServer, type Logger } from './server';

// Kept outside this module: when n8n reloads the package, the earlier copy still holds the port, and its place ahead of the router.
const INTAKE = Symbol.for('n8n-nodes-signed-webhook.intake');
const FAST_PATH = Symbol.for('n8n-nodes-signed-webhook.fastPath');
const shared = globalThis as {
	[INTAKE]?: Pick<IntakeServer, 'serve'> | null;
	[FAST_PATH]?: Pick<FastPath, 'publish' | 'vouch'> | null;
};

/** The process's one intake server, opened on first use. Null unless the operator has set its port. */
export function processIntake(logger: Logger): Pick<IntakeServer, 'serve'> | null {
	if (shared[INTAKE] === undefined) shared[INTAKE] = openIntake(process.env, logger);
	return shared[INTAKE];
}

/** The process's one fast path, opened on first use. Null unless the operator has turned it on. */
export function processFastPath(logger: Logger): Pick<FastPath, 'publish' | 'vouch'> | null {
	// A worker takes no webhooks, but its health check has n8n's default port.
	if (shared[FAST_PATH] === undefined)
		shared[FAST_PATH] = process.argv[2] === 'worker' ? null : openFastPath(process.env, logger);
	return shared[FAST_PATH];
}

export function openIntake(env: NodeJS.ProcessEnv, logger: Logger): IntakeServer | null {
	const label = 'SIGNED_WEBHOOK_INTAKE_PORT';
	if (readText(env[label]) === '') return null;
	try {
		return new IntakeServer({
			port: readNumber(env[label], { label, fallback: 0, min: 1, max: 65_535, whole: true }),
			host: readText(env.SIGNED_WEBHOOK_INTAKE_HOST) || '127.0.0.1',
			proxyHops: n8nNumber('N8N_PROXY_HOPS', 0, env),
			logger,
		});
	} catch (error) {
		logger.warn(`Signed Webhook: the intake port stays closed. ${explain(error)}`);
		return null;
	}
}

export function openFastPath(env: NodeJS.ProcessEnv, logger: Logger): FastPath | null {
	const label = 'SIGNED_WEBHOOK_FAST_PATH';
	const choices = ['false', 'true', '0', '1', 'no', 'yes'] as const;
	try {
		if (!readFlag(readChoice(unquoted(env[label]), label, choices))) return null;
		return new FastPath({
			port: n8nNumber('N8N_PORT', 5678, env),
			webhookPrefix: `/${n8nSetting('N8N_ENDPOINT_WEBHOOK', env) || 'webhook'}/`,
			healthPath: (n8nSetting('N8N_ENDPOINT_HEALTH', env) || 'healthz').replace(/^\/?/, '/'),
			proxyHops: n8nNumber('N8N_PROXY_HOPS', 0, env),
			logger,
		});
	} catch (error) {
		logger.warn(`Signed Webhook: the fast path stays off. ${explain(error)}`);
		return null;
	}
}
