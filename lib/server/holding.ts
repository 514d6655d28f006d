import { LRUCache } from 'lru-cache';
import { LIMITS, MB } from '../base/limits';
import { ThrottledLog } from '../base/log';
import { within } from '../base/within';
import { PROBE_HEADER } from '../http/probe';
import { headOf, newProgress, type Arrival, type HeldRequest } from '../receive/arrival';
import { bodyBudget } from '../receive/body/budget';
import { readSent } from '../receive/body/read';
import type { Loss } from '../receive/held';
import { HeldRoom, HOLD_LIMITS, type HoldLimits, type Share } from './heldRoom';
import type { Logger } from './limits';
import { servingRoute, type OwnPaths } from './ownPaths';
import { keyOf, withParams, type Addressee, type Route } from './routes';

interface Held {
	readonly addressee: Addressee;
	readonly key: string;
	readonly request: HeldRequest;
	readonly bytes: number;
	readonly untilMs: number;
	/** The latest trigger that had its path. */
	route?: Route;
	/** Set where that trigger's secret did not verify it. The secret of the next publication still may. */
	failedToVerify?: boolean;
}

/** After this many fail in a turn, the path's other requests wait for the next. It is above one, so that one bad request holds up no other. */
const MOST_FAILURES = 2;

/** Requests that got 503, kept in memory and received again when the cause has passed. */
export class Holding {
	readonly startedAtMs = Date.now();
	private readonly limits: HoldLimits;
	private readonly room: HeldRoom<Held>;
	private readonly turns = new Map<string, Promise<void>>();
	/** By method and path: how many were dropped before they could be verified. */
	private readonly unverifiedDrops: LRUCache<string, number>;
	private readonly log = new ThrottledLog();
	private timer: NodeJS.Timeout | undefined;
	private isStopping = false;

	constructor(
		private readonly paths: OwnPaths,
		private readonly logger: Logger,
		limits: Partial<HoldLimits> = {},
		/** Called at each turn of a request for whose path this process knows no trigger. */
		private readonly onNoRoute?: (addressee: Addressee) => void,
	) {
		this.limits = { ...HOLD_LIMITS, ...limits };
		this.room = new HeldRoom(this.limits);
		this.unverifiedDrops = new LRUCache({ max: HOLD_LIMITS.requests, ttl: HOLD_LIMITS.holdMs });
	}

	get size(): number {
		return this.room.size;
	}

	/** Whether this trigger would lose a request that may be authentic, if the process ended now. */
	has(workflowId: string, path: string): boolean {
		return this.room
			.entries()
			.some(
				({ route, failedToVerify }) =>
					!failedToVerify && route?.workflowId === workflowId && route.path === path,
			);
	}

	add(addressee: Addressee, request: HeldRequest, failedToVerify = false): void {
		const { head, body } = request;
		// The body may be a part of a much larger buffer, all of which would stay in memory.
		const copy = Buffer.allocUnsafeSlow(body.length);
		body.copy(copy);
		const held: Held = {
			// Not the caller's object, which may lead to the whole connection.
			addressee: {
				method: addressee.method,
				segments: addressee.segments,
				isIntake: addressee.isIntake,
			},
			key: keyOf(addressee),
			request: { ...request, body: copy },
			bytes: body.length + JSON.stringify(head).length,
			untilMs: performance.now() + this.limits.holdMs,
			failedToVerify,
		};
		this.put(held);
		if (this.isStopping) void this.retry();
		this.retryLater();
	}

	/** For a request that no trigger has read. Never rejects. */
	async addUnread(addressee: Addressee, arrival: Arrival): Promise<void> {
		const own = this.paths.find(addressee)?.entry;
		const inbox = own?.route?.inbox;
		if ((own?.route && !inbox) || addressee.method === 'OPTIONS') return;
		// Received later, it would count as a refused request.
		if (arrival.headers[PROBE_HEADER] !== undefined) return;
		const allowance = bodyBudget.allow(`held ${own?.path ?? ''}`);
		try {
			const { stream, headers } = arrival;
			const sent = allowance && (await readSent(stream, headers, LIMITS.bodyMb * MB, allowance));
			if (!sent?.ok) {
				if (sent && sent.reason !== 'busy') return;
				if (inbox) inbox.reportBusy(arrival);
				else this.noteUnverifiedDrop(keyOf(addressee));
				return;
			}
			const request = {
				head: headOf(arrival),
				body: sent.value,
				progress: newProgress(Date.now()),
			};
			const found = await inbox?.inspect(this.addressed(request, addressee) ?? request);
			this.add(addressee, request, found === 'refused');
		} finally {
			allowance?.release();
		}
	}

	/** The router has shown that this path is another workflow's, whose requests are never received late. */
	dropOthersRequests(addressee: Addressee): void {
		const key = keyOf(addressee);
		for (const held of this.room.entries())
			if (held.key === key && !held.addressee.isIntake && !held.request.progress.isAuthentic)
				this.room.remove(held);
	}

	/** Resolves when each path has had its turn. Never rejects. */
	async retry(): Promise<void> {
		for (const share of this.room.shares()) {
			const { name } = share;
			if (this.turns.has(name)) continue;
			this.turns.set(
				name,
				this.takeTurn(share).finally(() => this.turns.delete(name)),
			);
		}
		await Promise.all(this.turns.values());
	}

	/** n8n is shutting down. Tries each request once more, and reports the authentic ones that are lost. */
	async stop(): Promise<void> {
		this.isStopping = true;
		await within(this.limits.retryMs, this.retry());
		for (const { request, route } of this.room.entries())
			if (request.progress.isAuthentic) route?.inbox?.reportLoss('stopped');
	}

	private retryLater(): void {
		if (this.room.size === 0) return;
		this.timer ??= setTimeout(() => {
			this.timer = undefined;
			void this.retry();
			this.retryLater();
		}, this.limits.retryMs).unref();
	}

	private put(held: Held): void {
		const own = this.paths.find(held.addressee)?.entry;
		held.route = own?.route ?? held.route;
		const rank = held.request.progress.isAuthentic
			? 'verified'
			: own
				? 'unverified'
				: 'unknownPath';
		if (rank === this.room.rankOf(held)) return;
		for (const dropped of this.room.put(held, rank, own?.path ?? held.key))
			this.reportDrop(dropped, 'full');
	}

	private async takeTurn(share: Share<Held>): Promise<void> {
		let failures = 0;
		for (const held of [...share.entries]) {
			if (this.room.rankOf(held) !== share.rank) continue;
			const own = this.paths.find(held.addressee)?.entry;
			const route = own && servingRoute(own);
			const request = this.addressed(held.request, held.addressee);
			if (route && request) {
				held.route = route;
				const isDue = failures < MOST_FAILURES;
				if (!route.inbox) this.dropForDirectTrigger(held, route);
				else if (isDue && (await route.inbox.receiveAgain(request)) === 'settled')
					this.room.remove(held);
				else failures++;
				this.reportUnverifiedDrops(held);
			} else if (!held.addressee.isIntake) this.onNoRoute?.(held.addressee);
			if (this.room.rankOf(held) !== share.rank) continue;
			if (performance.now() >= held.untilMs) await this.expire(held);
			else if (held.request.progress.isAuthentic) this.put(held);
		}
	}

	private dropForDirectTrigger(held: Held, route: Route): void {
		this.room.remove(held);
		if (held.request.progress.isAuthentic)
			this.warn(`for a trigger of workflow ${route.workflowId}, which now takes no request late`);
	}

	/** The request with the URL and parameters of the trigger that now has its path. Undefined until n8n has given that trigger its URL. */
	private addressed(request: HeldRequest, addressee: Addressee): HeldRequest | undefined {
		const match = this.paths.find(addressee);
		const url = addressee.isIntake ? undefined : match?.entry.route?.url();
		if (!match || (url === undefined && !addressee.isIntake)) return undefined;
		const { params } = match;
		const head = { ...request.head, params, configuredUrl: url && withParams(url, params) };
		return { ...request, head };
	}

	private async expire(held: Held): Promise<void> {
		const { request, addressee, route } = held;
		this.room.remove(held);
		if (route?.inbox)
			return await route.inbox.giveUp(this.addressed(request, addressee) ?? request);
		const own = this.paths.find(addressee)?.entry;
		if (own)
			this.warn(
				`for a trigger of workflow ${own.workflowId}, which this process has not seen since it started`,
			);
	}

	private reportDrop({ request, route, key, failedToVerify }: Held, loss: Loss): void {
		if (request.progress.isAuthentic) route?.inbox?.reportLoss(loss);
		else if (!failedToVerify) this.noteUnverifiedDrop(key);
	}

	private noteUnverifiedDrop(key: string): void {
		this.unverifiedDrops.set(key, (this.unverifiedDrops.get(key) ?? 0) + 1);
		this.warn('before it could be verified, because there was no room');
	}

	/** Reports earlier drops only once an authentic request is held for the same path, so that forgeries alone alert nobody. */
	private reportUnverifiedDrops({ request, route, key }: Held): void {
		const count = request.progress.isAuthentic && this.unverifiedDrops.get(key);
		if (!count) return;
		this.unverifiedDrops.delete(key);
		route?.inbox?.reportLoss('unverified', count);
	}

	private warn(which: string): void {
		const line = `Signed Webhook: dropped a request that got 503 and was held, ${which}.`;
		this.log.note(which, line, (text) => this.logger.warn(text));
	}
}
