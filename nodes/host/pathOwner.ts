// A webhook processor publishes no trigger, so it asks n8n's database whose a path is.
import type { Addressee } from '../../lib/server/routes';
import { fromDatabase, triggersOfVersions } from './savedWorkflows';

interface WebhookRow {
	readonly workflowId: string;
	/** The node's name. */
	readonly node: string;
}

/** Whether n8n's router can bring this request only to a Signed Webhook Trigger. */
export async function isOurPath({ method, segments }: Addressee): Promise<boolean> {
	const where = [
		{ method, webhookPath: segments.join('/') },
		// A path with parameters begins with its node's webhook ID.
		{ method, webhookId: segments[0], pathLength: segments.length - 1 },
	];
	const rows = await fromDatabase((all) => all.find<WebhookRow>('WebhookEntity', { where }));
	return rows.length > 0 && (await Promise.all(rows.map(isOurNode))).every(Boolean);
}

async function isOurNode({ workflowId: id, node }: WebhookRow): Promise<boolean> {
	const workflows = await fromDatabase((all) =>
		all.find<{ activeVersionId: string | null }>('WorkflowEntity', {
			where: { id },
			select: { id: true, activeVersionId: true },
			loadEagerRelations: false,
		}),
	);
	const versionIds = workflows.flatMap(({ activeVersionId }) => activeVersionId ?? []);
	return (await triggersOfVersions(versionIds)).flat().some(({ name }) => name === node);
}
