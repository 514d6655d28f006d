import type {
	FunctionsBase,
	ILoadOptionsFunctions,
	INodeCredentialDescription,
	INodeListSearchResult,
	INodeProperties,
	ITriggerFunctions,
} from 'n8n-workflow';
import { SettingError } from '../../lib/base/errors';
import { readText } from '../../lib/base/input';
import {
	isOperatorToken,
	operatorTokenProblem,
	reachableInboxes,
	rightToAdopt,
	type Caller,
} from '../../lib/manage/access';
import type { InboxInfo, Store } from '../../lib/store/contract';
import { isSubWorkflow, trustedProjectOf } from '../host/project';
import {
	cachedCredentialReader,
	cachedSecrets,
	credentialIdOf,
	credentialReader,
	SECRET_CREDENTIAL,
	secretCredential,
	secretsOf,
} from './credentials';
import { nodeError } from './errors';
import { storeCredentials } from './properties/store';
import { runtime } from './runtime';
import { openStore, storeIdOf } from './store';

/** What a node needs to reach inboxes. */
export const accessCredentials: INodeCredentialDescription[] = [
	// With a `show` for every store, the editor would take Store for a way to sign in, and hide it.
	{
		...secretCredential,
		displayName: 'Credential for Other Inboxes (Optional)',
		required: false,
		displayOptions: { hide: { store: ['postgres', 'redis'] } },
	},
	...storeCredentials,
];

/** Stands above the credential, which the embedded store does not need. */
export function credentialNotice(text: string): INodeProperties {
	return {
		displayName: text,
		name: 'credentialNotice',
		type: 'notice',
		default: '',
		displayOptions: { show: { store: ['embedded'] } },
	};
}

/** `placeholder` is what the list shows while no inbox is chosen. */
export const inboxModes = (placeholder?: string): INodeProperties['modes'] => [
	{
		displayName: 'From List',
		name: 'list',
		type: 'list',
		placeholder,
		typeOptions: {
			searchListMethod: 'searchInboxes',
			searchable: true,
			// Otherwise the editor asks for a credential, which the embedded store does not have.
			skipCredentialsCheckInRLC: true,
		},
	},
	{ displayName: 'By Name', name: 'name', type: 'string', placeholder: 'e.g. payments' },
];

export interface Access {
	readonly store: Store;
	readonly storeId: string;
	readonly caller: Caller;
}

/** Any of n8n's contexts: an execution, a trigger, a webhook or the editor's. */
type Context = Pick<
	FunctionsBase,
	'getCredentials' | 'getExecutionContext' | 'getMode' | 'getNode' | 'getWorkflow' | 'logger'
>;

/** As it was saved, since an expression could lead to a credential that n8n has not checked. */
export function engineOf(context: Pick<Context, 'getNode'>): string {
	return readText(context.getNode().parameters.store) || 'embedded';
}

/** `cached` is for callers outside an execution, where each read of a credential is costly. */
export async function accessOf(context: Context, { cached = false } = {}): Promise<Access> {
	const engine = engineOf(context);
	const store = await openStore(
		engine,
		(cached ? cachedCredentialReader : credentialReader)(context),
	);
	const caller =
		engine === 'embedded' ? await embeddedCallerOf(context, cached) : { reachesAll: true };
	return { store, storeId: storeIdOf(engine, context.getNode()), caller };
}

async function embeddedCallerOf(context: Context, cached: boolean): Promise<Caller> {
	const project = trustedProjectOf(context);
	const credentialId = credentialIdOf(context, SECRET_CREDENTIAL);
	if (credentialId === null) {
		if (!isSubWorkflow(context)) return { project };
		throw new SettingError(
			"In a sub-workflow, an inbox on the embedded store needs its trigger's credential",
			'Choose the credential that the Signed Webhook Trigger uses, or move this node to the calling workflow, where it needs none.',
		);
	}
	const problem = operatorTokenProblem();
	if (problem)
		runtime().log.note('operator_token', `Signed Webhook: ${problem}`, (line) =>
			context.logger.warn(line),
		);
	// Naming a credential is not holding it: n8n must be willing to open it for this caller.
	const { current } = await (cached ? cachedSecrets(context)() : secretsOf(context));
	return { project, credentialId, reachesAll: isOperatorToken(current?.secret ?? '') };
}

/** What lets a trigger have an inbox that was another's. For a credential, an execution must still show that it may use it. */
export async function rightToInbox(
	context: ITriggerFunctions,
	inbox: InboxInfo,
): ReturnType<typeof rightToAdopt> {
	const project = trustedProjectOf(context);
	const isEmbedded = engineOf(context) === 'embedded';
	const caller = isEmbedded
		? // A credential that cannot be read must not keep a trigger from its own project's inbox.
			await embeddedCallerOf(context, true).catch(() => ({ project }))
		: { project, reachesAll: true };
	return await rightToAdopt(inbox, caller);
}

/** By where n8n has the inbox's workflow now. No credential counts, on a server's store either. */
export async function isInOwnProject(context: Context, inbox: InboxInfo): Promise<boolean> {
	return (await rightToAdopt(inbox, { project: trustedProjectOf(context) })) === 'project';
}

export async function searchInboxes(
	this: ILoadOptionsFunctions,
	filter = '',
): Promise<INodeListSearchResult> {
	try {
		const { store, caller } = await accessOf(this);
		const results = (await reachableInboxes(store, caller))
			.map(({ name, owner, published }) => ({
				name: `${owner.workflowName} › ${owner.nodeName}${name.endsWith(owner.nodeId) ? '' : ` (${name})`}${published ? '' : ', not published'}`,
				value: name,
			}))
			.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
		return { results: results.sort((one, other) => one.name.localeCompare(other.name)) };
	} catch (error) {
		throw nodeError(this.getNode(), error);
	}
}
