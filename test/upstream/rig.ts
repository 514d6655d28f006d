// The core on a real store, against a fake or a real provider, with a clock that only the test moves.
import { randomUUID } from 'node:crypto';

import { MINUTE_MS } from '../../lib/base/time';
import type { Incident, Outcome } from '../../lib/history/outcome';
import { PROBE_HEADER } from '../../lib/http/probe';
import { readSecrets } from '../../lib/secrets/secrets';
import type { Store } from '../../lib/store/contract';
import type { Transport } from '../../lib/upstream/api/transport';
import { fieldsOf } from '../../lib/upstream/connect';
import { HookKeeper, type KeeperHost } from '../../lib/upstream/keeper';
import { answerProbe, probe, type Prober } from '../../lib/upstream/probe';
import type { HookKey } from '../../lib/upstream/provider';
import type { Wish } from '../../lib/upstream/reconcile/pass';
import type { Place } from '../../lib/upstream/record';
import { HookRecords } from '../../lib/upstream/records';
import { markForRemoval, removeIfDue } from '../../lib/upstream/removal';
import { copyOf, hookSecrets, keyIn } from '../../lib/upstream/secrets';
import { temporaryStore } from '../support/stores';
import { serve, type Fake, type FakeCredential } from './fakes/frame';

export const BASE_URL = 'https://n8n.example.com/webhook';
export const COPY_URL = 'https://copy.example.com/webhook';
export const NEIGHBOUR = 'https://other.example.com/hook';

export interface Settings {
	path: string;
	types: string[];
	target: string;
	/** Its name in `world.credentials`. */
	credential: string;
	/** What the attached Signed Webhook credential holds. */
	manual?: HookKey;
	manualId: string;
	publicUrl?: string;
	mayReplace: boolean;
	mayRepair: boolean;
}

export interface Identity {
	workflowId: string;
	baseUrl: string;
	store: Store;
	publishedBaseUrl?: string;
}

const cleanUps: (() => Promise<unknown>)[] = [];
let shared: Store | undefined;

afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));
afterAll(() => shared?.close());

export type World = Awaited<ReturnType<typeof worldOf>>;
export type Trigger = ReturnType<World['trigger']>;

/** An account at a provider, and an n8n with its store. */
export async function worldOf<Kind extends Fake>(fake: Kind, ownStore?: Store) {
	const served = await serve(fake);
	cleanUps.push(served.close);
	const { provider } = fake;
	// Each world has a key of its own, and so sees no other's records.
	const sealingKey = Buffer.from(randomUUID());
	const world = {
		fake,
		served,
		store: ownStore ?? (shared ??= temporaryStore()),
		nowMs: Date.now(),
		credentials: { first: fake.credential } as Record<string, FakeCredential>,
		/** The paths that n8n's router has. */
		routes: new Set<string>(),
		/** Whether a request to a trigger's own URL comes back to it. */
		isReachable: true,
		leadsTo: new Map<string, Prober>(),
		isPermitted: true,
		timeoutMs: undefined as number | undefined,
		/** Counts down before and after each call and each write. From 0 on, the process is as good as dead. */
		fuse: Infinity,
		trigger,

		/** A store that holds what this world's holds now. */
		async backUp(): Promise<Store> {
			const copy = temporaryStore();
			cleanUps.push(copy.close);
			for (const { key, text } of await world.store.listHooks(''))
				await copy.replaceHook(key, { text, replaces: null });
			return copy;
		},
	};
	const clock = () => world.nowMs;

	async function mortal<Value>(step: () => Promise<Value>): Promise<Value> {
		if (--world.fuse < 0) throw new Error('Killed');
		const value = await step();
		if (--world.fuse < 0) throw new Error('Killed');
		return value;
	}

	function trigger(initial: Partial<Settings> = {}, who: Partial<Identity> = {}) {
		const { workflowId = randomUUID(), baseUrl = BASE_URL, store = world.store } = who;
		const settings: Settings = {
			...{ path: 'in', types: [fake.types[0]], target: fake.target, credential: 'first' },
			...{ manualId: 'first', mayReplace: false, mayRepair: true, ...initial },
		};
		const replaceHook: Store['replaceHook'] = (...args) => mortal(() => store.replaceHook(...args));
		const name = { workflowId, nodeId: 'node', baseUrl };
		const records = new HookRecords(async () => ({ ...store, replaceHook }), sealingKey, name);
		const transport: Transport = (call) => mortal(() => served.transport(call));
		const outcomes: Outcome[] = [];
		const url = () => settings.publicUrl ?? `${baseUrl}/${settings.path}`;
		const manual = () =>
			settings.manual && {
				id: settings.manualId,
				secrets: async () => readSecrets({ ...settings.manual }),
			};
		let keeper: HookKeeper | undefined;

		const open = async ({ credentialId }: Place, secrets?: Set<string>, signal?: AbortSignal) => {
			const terms = { transport, secrets, signal, timeoutMs: world.timeoutMs };
			return { provider, api: served.apiFor(world.credentials[credentialId], terms) };
		};
		/** Through a proxy that leads each URL to the first n8n that has published a trigger there. */
		const ask = (to: string) =>
			probe(
				records.prober,
				async ({ headers }) => {
					const there = world.isReachable && world.leadsTo.get(to);
					const reply = there && (await answerProbe(there, headers[PROBE_HEADER]));
					return { status: reply ? 200 : 404, headers: {}, text: reply ? String(reply.body) : '' };
				},
				to,
			);
		const host: KeeperHost = {
			...{ records, clock, open, publishedBaseUrl: who.publishedBaseUrl },
			report: (outcome) => void outcomes.push(outcome),
			async requirePermission() {
				if (!world.isPermitted) throw new Error('Not permitted');
			},
			manualKey: () => copyOf(manual(), provider.scheme),
			probe: ask,
			spread: async () => {},
			flushHistory: async () => {},
		};

		function wish(): Wish {
			const { path, types: patterns, target, credential: credentialId } = settings;
			const place = { provider: provider.scheme.id, target, credentialId, access: null };
			return { ...settings, provider, place, url: url(), path, patterns, label: 'n8n: Orders' };
		}

		/** Closing a trigger ends what it has told. */
		async function close(): Promise<void> {
			await keeper?.stop();
			keeper?.withdraw();
			keeper = undefined;
		}

		async function start(isPublishing: boolean) {
			await close();
			world.routes.add(`${baseUrl}/${settings.path}`);
			if (!world.leadsTo.has(url())) world.leadsTo.set(url(), records.prober);
			keeper = new HookKeeper(wish(), host, isPublishing);
			return await keeper.check();
		}

		async function unpublish(): Promise<void> {
			await close();
			world.routes.delete(`${baseUrl}/${settings.path}`);
			if (world.leadsTo.get(url()) === records.prober) world.leadsTo.delete(url());
			await markForRemoval(records, clock());
		}

		function secrets() {
			const { secret } = provider;
			const { type, data } = world.credentials[settings.credential];
			const inCredential =
				secret.from === 'credential'
					? async () => readSecrets({ secret: secret.read(fieldsOf(data), type) })
					: undefined;
			const read = () => records.read();
			const sources = { read, clock, inCredential, manual: manual() };
			return hookSecrets({ ...sources, scheme: provider.scheme });
		}

		/** What a request that was signed with this key would get. */
		async function statusFor({ secret = '', endpointId = '' }: HookKey): Promise<number> {
			const passes = async (maxAgeMs?: number) => {
				const all = await secrets()(maxAgeMs, true);
				const isIt = (key: HookKey | null) =>
					key?.secret === secret && key.endpointId === endpointId;
				return isIt(keyIn(all, provider.scheme)) || isIt(all.previous);
			};
			if (await passes().catch(() => false)) return 200;
			return await passes(1000).then(
				(isAuthentic) => (isAuthentic ? 200 : 401),
				() => 503,
			);
		}

		const incidents = () => outcomes.filter((each): each is Incident => each.kind === 'incident');
		const inWords = ({ problem, advice }: Incident) => `${problem}. ${advice}`;
		const ownHooks = async () => (await fake.hooks()).filter((hook) => hook.url === url());
		return {
			...{ workflowId, settings, records, outcomes, url, ownHooks, statusFor, unpublish },
			/** As a user does, with these changes. Gives what the editor would show. */
			async publish(changes: Partial<Settings> = {}) {
				if (keeper) await unpublish();
				Object.assign(settings, changes);
				const problem = await start(true);
				return problem && { ...problem, text: `${problem.problem}. ${problem.advice}` };
			},
			restart: () => start(false),
			/** Lets time pass, and then does what is due. */
			async wait(ms: number): Promise<void> {
				world.nowMs += ms;
				if (keeper) return await keeper.look();
				const isServed = async (path: string) => world.routes.has(`${baseUrl}/${path}`);
				await removeIfDue({ records, clock, open, isServed, probe: ask });
			},
			/** The status of each request that the provider would now send to its URL for such an event. */
			async answersTo(type = fake.types[0]): Promise<number[]> {
				const receivers = (await fake.receivers(type)).filter((each) => each.url === url());
				return await Promise.all(receivers.map(({ key }) => statusFor(key)));
			},
			news: () => incidents().flatMap((each) => (each.isOneOff ? inWords(each) : [])),
			/** What a person has been told, and has not been taken back. */
			trouble(): string | null {
				const open = new Map<string, string>();
				for (const each of outcomes) {
					if (each.kind === 'incident' && !each.isOneOff) open.set(each.cause, inWords(each));
					if (each.kind === 'incident_ended') open.delete(each.cause);
				}
				return [...open.values()].join('\n') || null;
			},
		};
	}

	return world;
}

export const REMOVED_MS = 10 * MINUTE_MS;
