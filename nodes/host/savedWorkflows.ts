// What is read in n8n's database where there is no node, and so no context from n8n, as in the built-in console.
import { LRUCache } from 'lru-cache';
import type { INode } from 'n8n-workflow';
import { messageOf } from '../../lib/base/errors';
import { SECOND_MS } from '../../lib/base/time';
import { within } from '../../lib/base/within';
import { HostAway } from '../../lib/console/builtIn/host';
import { textAt } from '../../lib/http/paths';
import type { FindWorkflows } from '../../lib/manage/userAccess';
import { databaseOf, findWorkflows, type Database } from './database';
import { ownInternals } from './ownContext';
import { sealingKeyOf } from './sealingKey';

const ANSWER_WITHIN_MS = 10 * SECOND_MS;
/** Few, since parsing large workflows blocks the process. */
const VERSIONS_PER_QUERY = 20;
const INBOX_TRIGGER = /\.(signedWebhookTrigger|webhookInboxTrigger)$/;

/** By the ID of a workflow's version, whose nodes never change. */
const knownTriggers = new LRUCache<string, INode[]>({ max: 20_000 });

async function withInternals<Value>(read: (internals: object) => Promise<Value>): Promise<Value> {
	const late = (): never => {
		throw new Error('It did not answer in time');
	};
	return await within(ANSWER_WITHIN_MS, ownInternals().then(read), late).catch((error: unknown) => {
		throw new HostAway(`n8n's database cannot be read: ${messageOf(error)}`);
	});
}

function required<Part>(part: Part | undefined): Part {
	if (!part) throw new Error('This version of n8n gives no way to it');
	return part;
}

export function fromDatabase<Value>(read: (database: Database) => Promise<Value>): Promise<Value> {
	return withInternals((internals) => read(required(databaseOf(internals))));
}

export function ownSealingKey(): Promise<Buffer> {
	return withInternals(async (internals) => required(sealingKeyOf(internals)));
}

/** A policy counts whatever n8n's licence says, so that one which runs out reveals nothing. */
export const findWithRedaction: FindWorkflows = (ids) =>
	fromDatabase(async (database) => {
		const [workflows, [floor]] = await Promise.all([
			findWorkflows(database, ids),
			database.find<{ value: string }>('Settings', { where: { key: 'redaction.enforcement' } }),
		]);
		const redactsAll = floor !== undefined && floor.value !== '"off"';
		return new Map(
			[...workflows].map(([id, workflow]) => {
				const policy = textAt(workflow.settings, ['redactionPolicy']) ?? 'none';
				return [id, { ...workflow, isRedacted: redactsAll || policy !== 'none' }];
			}),
		);
	});

/** The triggers with an inbox that these versions have switched on. Any main process knows them so, leader or not. */
export function triggersOfVersions(versionIds: readonly string[]): Promise<INode[][]> {
	return fromDatabase(async (database) => {
		const unknown = versionIds.filter((id) => !knownTriggers.has(id));
		for (let first = 0; first < unknown.length; first += VERSIONS_PER_QUERY) {
			const rows = await database.find<{ versionId: string; nodes: INode[] }>('WorkflowHistory', {
				where: unknown.slice(first, first + VERSIONS_PER_QUERY).map((versionId) => ({ versionId })),
				select: { versionId: true, nodes: true },
			});
			for (const { versionId, nodes } of rows) {
				const triggers = nodes.filter(
					({ type, disabled }) => !disabled && INBOX_TRIGGER.test(type),
				);
				knownTriggers.set(versionId, triggers);
			}
		}
		return versionIds.map((id) => knownTriggers.get(id) ?? []);
	});
}
