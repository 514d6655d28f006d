// The check that n8n makes as an execution starts, for a trigger that reads with its credential before any has.
import type { ITriggerFunctions } from 'n8n-workflow';
import { fromN8n } from './ownContext';

/** True only where n8n refuses the node. Where it cannot be asked, its check of each execution still holds. */
export async function namesOthersCredential(context: ITriggerFunctions): Promise<boolean> {
	try {
		const load = fromN8n();
		const { CredentialsPermissionChecker } = load('../dist/executions/pre-execution-checks');
		const checker = load('@n8n/di').Container.get(CredentialsPermissionChecker);
		await checker.check(context.getWorkflow().id, [context.getNode()]);
		return false;
	} catch (error) {
		return error instanceof Error && 'node' in error;
	}
}
