// Opens the fast path and the intake port to suit this n8n process: its command, its settings and its signals.
import { explain } from '../../lib/base/errors';
import { readChoice, readFlag, readNumber, readText } from '../../lib/base/input';
import { n8nFlag, n8nNumber, n8nSetting, unquoted } from '../../lib/base/n8nSettings';
import { defaultDirectory } from '../../lib/store/sqlite/engine';
import type { FastPathOptions } from '../../lib/server/fastPath';
import type { Logger } from '../../lib/server/limits';
import { PathFile } from '../../lib/server/pathFile';
import type { IntakeOptions } from '../../lib/server/intakeServer';
import { WaysIn, type WaysInOptions } from '../../lib/server/waysIn';
import { isOurPath } from './pathOwner';

// Kept outside this module: when n8n reloads the package, the earlier copy still holds the port, and its place ahead of the router.
const WAYS_IN = Symbol.for('n8n-nodes-signed-webhook.waysIn');

const shared = globalThis as { [WAYS_IN]?: WaysIn };

/** One for the whole process, opened on first use. */
export function processWaysIn(logger: Logger): WaysIn {
	if (shared[WAYS_IN]) return shared[WAYS_IN];
	const options = optionsFor(process.argv[2] ?? 'start', process.env, logger);
	const waysIn = (shared[WAYS_IN] = new WaysIn(options));
	for (const signal of ['SIGTERM', 'SIGINT'] as const) {
		// Only if n8n listens too: a listener of ours alone would keep the signal from ending the process.
		if (options.pathFile && process.listenerCount(signal) > 0)
			process.prependOnceListener(signal, () => void waysIn.stop());
	}
	return waysIn;
}

/** `command` is n8n's own. A worker, or a command such as `export:workflow`, opens nothing. */
export function optionsFor(command: string, env: NodeJS.ProcessEnv, logger: Logger): WaysInOptions {
	const isMain = command === 'start';
	if (!isMain && command !== 'webhook') return { logger, proxyHops: 0 };
	const takesWebhooks = !isMain || !n8nFlag('N8N_DISABLE_PRODUCTION_MAIN_PROCESS', false, env);
	return {
		logger,
		proxyHops: n8nNumber('N8N_PROXY_HOPS', 0, env),
		fastPath:
			takesWebhooks && wantsFastPath(env, logger) ? fastPathOptions(env, isMain) : undefined,
		intake: isMain ? intakeOptions(env, logger) : undefined,
		pathFile: new PathFile(`${defaultDirectory()}-paths-${command}.json`),
	};
}

function intakeOptions(env: NodeJS.ProcessEnv, logger: Logger): IntakeOptions | undefined {
	const label = 'SIGNED_WEBHOOK_INTAKE_PORT';
	if (readText(env[label]) === '') return undefined;
	try {
		return {
			port: readNumber(env[label], { label, fallback: 0, min: 1, max: 65_535, whole: true }),
			host: readText(env.SIGNED_WEBHOOK_INTAKE_HOST) || '127.0.0.1',
		};
	} catch (error) {
		logger.warn(`Signed Webhook: the intake port stays closed. ${explain(error)}`);
		return undefined;
	}
}

export const isFastPathSwitchedOff = (): boolean => !wantsFastPath(process.env);

function wantsFastPath(env: NodeJS.ProcessEnv, logger?: Logger): boolean {
	const label = 'SIGNED_WEBHOOK_FAST_PATH';
	const choices = ['true', 'false', '1', '0', 'yes', 'no'] as const;
	try {
		return readFlag(readChoice(unquoted(env[label]), label, choices));
	} catch (error) {
		logger?.warn(`Signed Webhook: the fast path is used, as by default. ${explain(error)}`);
		return true;
	}
}

function fastPathOptions(env: NodeJS.ProcessEnv, isMain: boolean): FastPathOptions {
	return {
		...(!isMain && { isOurs: isOurPath }),
		port: n8nNumber('N8N_PORT', 5678, env),
		webhookPrefix: `/${n8nSetting('N8N_ENDPOINT_WEBHOOK', env) || 'webhook'}/`,
		healthPath: (n8nSetting('N8N_ENDPOINT_HEALTH', env) || 'healthz').replace(/^\/?/, '/'),
	};
}
