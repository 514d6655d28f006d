// After a start without this package, n8n marks its workflows as failed, and leaves them so when the package is back.
import { setTimeout as sleep } from 'node:timers/promises';
import { LoggerProxy } from 'n8n-workflow';
import { messageOf } from '../../lib/base/errors';
import { fromN8n, isMainProcess } from './ownContext';

interface TriggerStatusRow {
	readonly workflowId: string;
	readonly errorMessage: string | null;
}

const PACKAGE_WAS_MISSING = 'Unrecognized node type: n8n-nodes-signed-webhook.';
/** Short, so that n8n finds the work as it starts its other workflows. */
const LOOK_EVERY_MS = 100;

/** Null on a version that starts each published workflow at each boot, and outside n8n. */
function publishingParts() {
	try {
		const load = fromN8n();
		const [{ Container }, db] = [load('@n8n/di'), load('@n8n/db')];
		return db.WorkflowPublicationTriggerStatusRepository ? { Container, db } : null;
	} catch {
		return null;
	}
}

/**
 * Asks n8n to start their published versions, as it does for other workflows at a boot. Resolves once n8n has opened
 * its database, with whether there were any. Never rejects.
 */
export async function restartStranded(): Promise<boolean> {
	const parts = isMainProcess() && publishingParts();
	if (!parts) return false;
	const { Container, db } = parts;
	let ids: string[] = [];
	try {
		while (!Container.get(db.DbConnection).connectionState.migrated)
			await sleep(LOOK_EVERY_MS, undefined, { ref: false });
		const statuses = Container.get(db.WorkflowPublicationTriggerStatusRepository);
		const failed: TriggerStatusRow[] = await statuses.findBy({ status: 'failed' });
		const stranded = failed.filter((row) => row.errorMessage?.includes(PACKAGE_WAS_MISSING));
		ids = [...new Set(stranded.map(({ workflowId }) => workflowId))];
		if (ids.length === 0) return false;
		const outbox = Container.get(db.WorkflowPublicationOutboxRepository);
		await outbox.enqueueByWorkflowIds(ids, db.WorkflowPublicationReason.Startup);
		LoggerProxy.warn(
			`Signed Webhook: n8n had stopped these workflows while the package was missing, and now starts them again: ${ids.join(', ')}`,
		);
	} catch (error) {
		const which = ids.join(', ') || 'any that use it';
		LoggerProxy.warn(
			`Signed Webhook: if n8n has run without this package, publish these workflows again: ${which}. They could not be started: ${messageOf(error)}`,
		);
	}
	return ids.length > 0;
}
