import { createHmac } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../base/digest';
import { ownerIdOf } from '../base/inboxId';
import { deriveKey, seal, unseal } from '../secrets/seal';
import { StoreError, type Store } from '../store/contract';
import type { Prober } from './probe';
import type { HookRecord } from './record';

/** Says which record: a trigger's, in the n8n at one address. */
export type RecordName = Pick<HookRecord, 'workflowId' | 'nodeId' | 'baseUrl'>;

export interface Reading {
	readonly own: HookRecord | null;
	/** The same trigger's, from an n8n at another address. The latest is first. */
	readonly elsewhere: readonly HookRecord[];
}

const WRITE_TRIES = 10;

/** A trigger's record in its store. The seal also keeps whoever can write there from naming a credential or a hook. */
export class HookRecords {
	private readonly key: Buffer;
	/** Installations that share a store do not see each other's records. */
	private readonly prefix: string;
	readonly prober: Prober;

	constructor(
		private readonly openStore: () => Promise<Store>,
		sealingKey: Buffer,
		readonly name: RecordName,
	) {
		this.prober = { sealingKey, owner: name, openStore };
		this.key = deriveKey(sealingKey, 'hooks');
		const installation = createHmac('sha256', deriveKey(sealingKey, 'names of hooks'));
		this.prefix = `${installation.digest('hex').slice(0, 16)}:`;
	}

	async read(): Promise<Reading> {
		const records = await this.list(this.prefixOf(this.name));
		const isOwn = ({ baseUrl }: HookRecord): boolean => baseUrl === this.name.baseUrl;
		return {
			own: records.find(isOwn) ?? null,
			elsewhere: records
				.filter((record) => !isOwn(record))
				.sort((one, other) => other.checkedAtMs - one.checkedAtMs),
		};
	}

	/** Of every trigger that uses this store. */
	async readAll(): Promise<HookRecord[]> {
		return await this.list(this.prefix);
	}

	/** Calls `edit` again if another process has written meanwhile. Null stands for no record. */
	async change<Changed extends HookRecord | null>(
		edit: (record: HookRecord | null) => Changed,
		name = this.name,
	): Promise<Changed> {
		const store = await this.openStore();
		const key = this.keyOf(name);
		for (let tries = 0; tries < WRITE_TRIES; tries++) {
			const [stored] = await store.listHooks(key);
			const before = stored ? this.open(key, stored.text) : null;
			const after = edit(before);
			if (isDeepStrictEqual(after, before)) return after;
			const text = after && seal(this.key, JSON.stringify(after));
			if (await store.replaceHook(key, { text, replaces: stored?.text ?? null })) return after;
		}
		throw new StoreError("The webhook's record keeps changing", 'It is tried again soon.');
	}

	private async list(prefix: string): Promise<HookRecord[]> {
		const stored = await (await this.openStore()).listHooks(prefix);
		return stored.flatMap(({ key, text }) => this.open(key, text) ?? []);
	}

	/** Null also for a record that was copied from under another trigger's key. */
	private open(key: string, text: string): HookRecord | null {
		const record = JSON.parse(unseal(this.key, text) ?? 'null') as HookRecord | null;
		return record && this.keyOf(record) === key ? record : null;
	}

	private prefixOf(name: RecordName): string {
		return `${this.prefix}${digestOf([ownerIdOf(name)])}:`;
	}

	private keyOf(name: RecordName): string {
		return this.prefixOf(name) + digestOf([name.baseUrl]);
	}
}
