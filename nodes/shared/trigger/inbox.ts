import type { FunctionsBase } from 'n8n-workflow';
import { defaultInboxName } from '../../../lib/event/identity';
import type { Inbox, Store } from '../../../lib/store/contract';
import { projectIdOf } from '../../host/project';
import { cachedCredentialReader, credentialIdOf, SECRET_CREDENTIAL } from '../credentials';
import { storeIdOf, storeOpener, type CredentialReader } from '../store';

type Context = Pick<FunctionsBase, 'getWorkflow' | 'getNode' | 'getCredentials'>;

/** An inbox, and the way to its store. */
export interface InboxTarget {
	readonly inbox: Inbox;
	readonly storeId: string;
	openStore(): Promise<Store>;
}

/** With an empty `name`, the trigger's own inbox. */
export function inboxTargetOf(
	context: Context,
	engine: string,
	name: string,
	readCredential: CredentialReader = cachedCredentialReader(context),
): InboxTarget {
	const { id: workflowId = '', name: workflowName = '' } = context.getWorkflow();
	const node = context.getNode();
	return {
		inbox: {
			name: name || defaultInboxName(workflowId, node.id),
			owner: {
				workflowId,
				workflowName,
				nodeId: node.id,
				nodeName: node.name,
				credentialId: credentialIdOf(context, SECRET_CREDENTIAL),
				projectId: projectIdOf(context),
			},
		},
		storeId: storeIdOf(engine, node),
		openStore: storeOpener(engine, readCredential),
	};
}
