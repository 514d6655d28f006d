// What an endpoint has of automatic set-up, in any process. Reading it makes no call to the provider.
import type { FunctionsBase, INode, ITriggerFunctions, IWebhookFunctions } from 'n8n-workflow';
import { explain, SettingError } from '../../../lib/base/errors';
import { readFlag, readText, type RawValues } from '../../../lib/base/input';
import { invisibleIn } from '../../../lib/base/slips';
import { valueAt } from '../../../lib/http/paths';
import type { Headers } from '../../../lib/http/request';
import type { ReceiveSettings } from '../../../lib/receive/settings/read';
import { CredentialUnreadable, readSecrets, type SecretSource } from '../../../lib/secrets/secrets';
import type { Store } from '../../../lib/store/contract';
import { credentialOf, fieldsOf } from '../../../lib/upstream/connect';
import type { Provider } from '../../../lib/upstream/provider';
import { noteArrival } from '../../../lib/upstream/reach';
import type { Wish } from '../../../lib/upstream/reconcile/pass';
import { HookRecords, type Reading } from '../../../lib/upstream/records';
import { providerWithId } from '../../../lib/upstream/registry';
import {
	hookSecrets,
	recordInUse,
	unlessRefused,
	type ManualCredential,
} from '../../../lib/upstream/secrets';
import { showingCredentialsFor } from '../../host/otherNode';
import { sealingKeyOf } from '../../host/sealingKey';
import { webhookBaseUrl } from '../../host/webhookRoutes';
import { CredentialCache } from '../../shared/credentialCache';
import {
	cachedSecrets,
	cachedSecretsIn,
	readCredential,
	SECRET_CREDENTIAL,
} from '../../shared/credentials';
import { triggerIdOf } from '../../shared/triggerId';
import { webhookPathOf } from '../properties/webhookDescription';
import { placeOf } from './access';

type Context = IWebhookFunctions | ITriggerFunctions;

export interface HookSetup {
	readonly records: HookRecords;
	readonly secrets: SecretSource;
	/** Whether the provider has a list from which to catch up. */
	readonly hasFeed: boolean;
	/** While one is attached. */
	readonly manual: ManualCredential | undefined;
	/** Throws a `SettingError`. Apart from the rest, so that a wrong target does not stop the events of a working hook. */
	wish(): Wish;
	/** For each request, before it is received. */
	noteArrival(headers: Headers): Promise<void>;
}

export interface SetupSources {
	readonly storeId: string;
	openStore(this: void): Promise<Store>;
	readonly settings: ReceiveSettings;
	readonly options: RawValues;
	/** The parameter's value. */
	readonly target: unknown;
}

const LONGEST_LABEL = 100;

const recentReadings = new CredentialCache<Reading>();

export function recordsOf(
	context: Pick<FunctionsBase, 'getWorkflow' | 'getNode'>,
	openStore: () => Promise<Store>,
): HookRecords {
	const sealingKey = sealingKeyOf(context);
	if (!sealingKey) {
		throw new SettingError(
			"This version of n8n gives no key with which to seal the webhook's secret",
			'Update n8n, or set "Set Up" to By Hand.',
		);
	}
	const { id: workflowId = '' } = context.getWorkflow();
	const name = { workflowId, nodeId: context.getNode().id, baseUrl: webhookBaseUrl(context) };
	return new HookRecords(openStore, sealingKey, name);
}

export function hookSetupOf(context: Context, sources: SetupSources): HookSetup {
	const node = context.getNode();
	const provider = providerWithId(node.parameters.scheme);
	const { scheme } = provider;
	const records = recordsOf(context, sources.openStore);
	const key = JSON.stringify([sources.storeId, triggerIdOf(context), records.name.baseUrl]);
	const read = (maxAgeMs?: number): Promise<Reading> =>
		recentReadings.get(key, () => records.read().catch(throwUnreadable), maxAgeMs);

	const manual = manualCredentialOf(context, node);
	const inCredential = secretsInApiCredential(context, provider, node);
	const listener = {
		scheme,
		records,
		readRecord: async () => recordInUse(await read(), scheme.id),
	};
	// As n8n's table of routes has it.
	const path = webhookPathOf(context).slice('/'.length);
	const label = `n8n: ${context.getWorkflow().name ?? ''}`;
	return {
		records,
		manual,
		hasFeed: provider.feed !== undefined,
		secrets: hookSecrets({ scheme, read, manual, inCredential, clock: Date.now }),
		noteArrival: (headers) => noteArrival(listener, headers),
		wish: () => ({
			provider,
			place: placeOf(node, readTarget(provider, sources.target)),
			url: urlOf(records.name.baseUrl, path, sources.settings),
			path,
			patterns: sources.settings.typePatterns,
			label: [...label].slice(0, LONGEST_LABEL).join(''),
			mayReplace: readFlag(sources.options.replaceWebhook),
			mayRepair: readFlag(sources.options.repairWebhook ?? true),
		}),
	};
}

/** The request is then held until the store is back. */
function throwUnreadable(error: unknown): never {
	throw new CredentialUnreadable("The store did not give the webhook's secret", explain(error));
}

function manualCredentialOf(
	context: Context,
	{ credentials }: INode,
): ManualCredential | undefined {
	const id = credentials?.[SECRET_CREDENTIAL]?.id;
	if (!id) return undefined;
	const byHand = showingCredentialsFor(context, { setup: 'manual' });
	return { id, secrets: unlessRefused(cachedSecrets(byHand)) };
}

function secretsInApiCredential(
	context: Context,
	provider: Provider,
	{ parameters }: INode,
): SecretSource | undefined {
	const { secret } = provider;
	if (secret.from !== 'credential') return undefined;
	const { type } = credentialOf(provider, parameters.apiCredential);
	return cachedSecretsIn(context, type, async () =>
		readSecrets({ secret: secret.read(fieldsOf(await readCredential(context, type)), type) }),
	);
}

function readTarget({ target: kind }: Provider, value: unknown): string {
	if (!kind) return '';
	const typed = readText(valueAt(value, ['value']) ?? value);
	const target = kind.read(typed);
	if (target !== null) return target;
	const slip = invisibleIn(typed);
	if (slip) throw new SettingError(`"${kind.label}" ${slip.problem}`, slip.advice);
	throw new SettingError(
		typed === '' ? `"${kind.label}" is empty` : `"${kind.label}" cannot be "${typed}"`,
		`Choose one from the list, or enter it as in ${kind.example}.`,
	);
}

function urlOf(baseUrl: string, path: string, { publicUrl, accountPath }: ReceiveSettings): string {
	if (accountPath || /(^|\/):/.test(path)) {
		throw new SettingError(
			`Automatic set-up is for one account at one URL, and the trigger has ${accountPath ? '"Account Path"' : 'a ":" in its Path'}`,
			'Remove that, and use a trigger for each account. Or set "Set Up" to By Hand.',
		);
	}
	return new URL(publicUrl ?? `${baseUrl}/${path}`).href;
}
