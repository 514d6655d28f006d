import type { ICredentialDataDecryptedObject, INode } from 'n8n-workflow';
import type { StoreConfig } from '../../lib/store/config';
import { StoreError, type Store } from '../../lib/store/contract';
import { sharedStore } from '../../lib/store/open';
import { postgresConfigFrom, redisConfigFrom } from '../../lib/store/settings';
import { defaultDirectory } from '../../lib/store/sqlite/engine';

const SERVERS = [
	{
		engine: 'postgres',
		name: 'PostgreSQL',
		type: 'eventStorePostgresApi',
		configFrom: postgresConfigFrom,
	},
	{ engine: 'redis', name: 'Redis', type: 'eventStoreRedisApi', configFrom: redisConfigFrom },
];

export type CredentialReader = (
	type: string,
) => Promise<{ id: string; data: ICredentialDataDecryptedObject }>;

/** The same for all nodes that use one store through one credential. */
export function storeIdOf(engine: string, { credentials }: Pick<INode, 'credentials'>): string {
	const type = SERVERS.find((server) => server.engine === engine)?.type;
	return type ? `${engine} ${credentials?.[type]?.id ?? ''}` : engine;
}

/** For people. */
export function storeNameOf(engine: string, { credentials }: Pick<INode, 'credentials'>): string {
	const server = SERVERS.find((candidate) => candidate.engine === engine);
	if (!server) return engine === 'embedded' ? 'Embedded' : engine;
	return `${server.name} "${credentials?.[server.type]?.name ?? ''}"`;
}

/** Spares each request the parsing of a CA certificate. */
const lastRead = new Map<string, { fields: string; config: StoreConfig }>();

/** The store and its connections are shared. */
export async function openStore(engine: string, readCredential: CredentialReader): Promise<Store> {
	const { storeId, config } = await storeConfigOf(engine, readCredential);
	return sharedStore(storeId, config);
}

/** For a caller that opens the store for each request. Only a server's settings can change meanwhile. */
export function storeOpener(
	engine: string,
	readCredential: CredentialReader,
): () => Promise<Store> {
	const open = (): Promise<Store> => openStore(engine, readCredential);
	let embedded: Promise<Store> | undefined;
	return engine === 'embedded' ? () => (embedded ??= open()) : open;
}

export async function storeConfigOf(
	engine: string,
	readCredential: CredentialReader,
): Promise<{ storeId: string; config: StoreConfig }> {
	if (engine === 'embedded')
		return { storeId: engine, config: { engine, directory: defaultDirectory() } };
	const server = SERVERS.find((candidate) => candidate.engine === engine);
	if (!server)
		throw new StoreError(`There is no store called "${engine}"`, 'Choose a Store.', 'impossible');

	const { id, data } = await readCredential(server.type).catch(() => {
		throw new StoreError(
			"The store's credential cannot be read",
			'Select an Event Store credential in the node, and check that the workflow may use it.',
		);
	});
	const storeId = `${engine} ${id}`;
	const fields = JSON.stringify(data);
	let known = lastRead.get(storeId);
	if (known?.fields !== fields) {
		known = { fields, config: server.configFrom(data) };
		lastRead.set(storeId, known);
	}
	return { storeId, config: known.config };
}
