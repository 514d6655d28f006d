import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../base/errors';
import { ThrottledLog } from '../base/log';
import { HOUR_MS } from '../base/time';
import { withoutQuery } from '../http/request';
import { CONFIRM_TIMES, ConfirmedPath, type ConfirmTimes, type Renewal } from './confirmedPath';
import type { ServerContext } from './context';
import { askRouter, isUnread, workflowFoundFor, wrapRouter, type N8nSettings } from './n8nServer';
import { servingRoute, type OwnPath } from './ownPaths';
import type { Exchange } from './responder';
import { hasParams, keyOf, segmentsOf, type Addressee } from './routes';
import { RouteSeeker } from './routeSeeker';
import { StartGuard } from './startGuard';

export interface FastPathOptions extends N8nSettings {
	readonly times?: Partial<ConfirmTimes>;
	/** Set in a process that publishes no trigger. Whether n8n has given this path to a trigger of ours. */
	readonly isOurs?: (addressee: Addressee) => Promise<boolean>;
}

interface Webhook extends Exchange {
	readonly router: RequestListener;
}

/** A request that went to the router. */
interface Routed {
	readonly webhook: Webhook;
	readonly atMs: number;
	/** `reached`: the router brought it to our trigger. `held`: we answered 503 in the router's place. */
	state: 'waiting' | 'reached' | 'held';
}

/** Gets each request before n8n's router. Answers those for our triggers, and turns a 404 or 500 that n8n would give them into a 503. */
export class FastPath {
	private readonly guard: StartGuard;
	private readonly times: ConfirmTimes;
	/** Bounded, since anyone can invent the values of a path's parameters. */
	private readonly confirmedPaths = new LRUCache<string, ConfirmedPath>({ max: 10_000 });
	private readonly routed = new WeakMap<IncomingMessage, Routed>();
	private readonly log = new ThrottledLog();
	private told = new WeakSet<OwnPath>();
	private whyOff: string | undefined;
	private router: RequestListener | undefined;
	private readonly seeker: RouteSeeker | undefined;

	constructor(
		private readonly context: ServerContext,
		private readonly options: FastPathOptions,
	) {
		this.times = { ...CONFIRM_TIMES, ...options.times };
		const { isOurs, webhookPrefix } = options;
		this.seeker =
			isOurs && new RouteSeeker(context.paths, isOurs, webhookPrefix, this.times.validMs);
		this.guard = new StartGuard(
			options,
			() => context.logger.info(`Signed Webhook: the fast path is on at ${options.webhookPrefix}`),
			(why) => this.onOff(why),
		);
		wrapRouter(options.port, (router) => {
			this.guard.state = 'starting';
			this.router = router ?? undefined;
			if (router) return (request, response) => this.dispatch(request, response, router);
			this.guard.turnOff("n8n's server does not have one router, as it does in known versions");
			return null;
		});
	}

	/** The router has brought this request to a trigger of ours. False where it has been answered meanwhile. */
	reach(request: IncomingMessage): boolean {
		const routed = this.routed.get(request);
		if (routed?.state === 'waiting') routed.state = 'reached';
		if (this.guard.state === 'unattached')
			this.guard.turnOff(`n8n's server was not found on port ${this.options.port}, from N8N_PORT`);
		return routed?.state !== 'held';
	}

	/** When the request went to the router, if that is known. */
	routedAtMs(request: IncomingMessage): number | undefined {
		return this.routed.get(request)?.atMs;
	}

	/** The router has brought this request to `own`. For a few seconds, further requests for the same path skip the router. */
	confirm(request: IncomingMessage, own: OwnPath): void {
		const routed = this.routed.get(request);
		if (!routed) return;
		const key = keyOf(routed.webhook);
		const confirmed = this.confirmedPaths.get(key) ?? new ConfirmedPath(own, this.times);
		this.confirmedPaths.set(key, confirmed);
		confirmed.confirm(own);
	}

	/** For a held request whose trigger this process does not know, and that no other request may follow. Never rejects. */
	async seek(addressee: Addressee): Promise<void> {
		const { router, guard, seeker } = this;
		if (!router || !seeker) return;
		if (guard.state === 'starting') await guard.check(router);
		if (guard.state !== 'on') return;
		const { method, segments } = addressee;
		// It counts as answered, so its trigger gives its route and does nothing else.
		const send: RequestListener = (request, response) => {
			const webhook = { request, response, router, method, segments };
			this.routed.set(request, { webhook, atMs: performance.now(), state: 'held' });
			router(request, response);
		};
		await seeker
			.seek(addressee, send)
			.catch((error: unknown) =>
				this.note('seek', `cannot look up a held request's path yet: ${messageOf(error)}`, 'warn'),
			);
	}

	reportIfOff(own: OwnPath): void {
		if (this.whyOff === undefined || this.told.has(own)) return;
		this.told.add(own);
		servingRoute(own)?.inbox?.reportGap({
			cause: 'fast_path_off',
			problem: `Events that come while n8n starts or republishes can be lost. The fast path stays off, because ${this.whyOff}`,
			advice:
				'Update this package, and report your version of n8n if that does not help. To do without the fast path, set SIGNED_WEBHOOK_FAST_PATH=false.',
		});
	}

	private dispatch(
		request: IncomingMessage,
		response: ServerResponse,
		router: RequestListener,
	): void {
		const { guard } = this;
		if (guard.state === 'off') return router(request, response);
		const segments = this.segmentsIn(request.url ?? '');
		const webhook = segments && {
			request,
			response,
			router,
			segments,
			method: request.method ?? '',
		};
		if (guard.state === 'on') return webhook ? this.serve(webhook) : router(request, response);

		const checked = guard.check(router);
		if (!webhook) return router(request, response);
		void checked.then(() => {
			if (guard.state === 'starting') this.hold(webhook, 'n8n is not ready yet');
			else this.serve(webhook);
		});
	}

	/** Null for anything but a production webhook, read as Express and n8n read it. */
	private segmentsIn(target: string): string[] | null {
		const { webhookPrefix } = this.options;
		const path = withoutQuery(target).replace(/^https?:\/\/[^/]*/i, '');
		if (path.slice(0, webhookPrefix.length).toLowerCase() !== webhookPrefix.toLowerCase())
			return null;
		try {
			return segmentsOf(decodeURIComponent(path.slice(webhookPrefix.length)));
		} catch {
			return null;
		}
	}

	/** If choosing throws, the request goes to the router, as if there were no fast path. */
	private serve(webhook: Webhook): void {
		let next = (): void => webhook.router(webhook.request, webhook.response);
		try {
			if (this.guard.state === 'on') next = this.choose(webhook);
		} catch (error) {
			this.note('fault', `left a request to n8n. Please report this: ${messageOf(error)}`, 'warn');
		}
		next();
	}

	/** Gives what to do with a request: answer it, hand it to the router, or wait for the router's answer to another. */
	private choose(webhook: Webhook): () => void {
		const match = this.context.paths.find(webhook);
		const own = match?.entry;
		const route = own?.route;
		// Only the router knows which CORS headers a browser should get.
		const isBrowser = webhook.request.headers.origin !== undefined;
		if (!match || !own || !route?.answer || route.url() === undefined || isBrowser)
			return () => this.toRouter(webhook, own);

		const answer = (): void => this.context.responder.respond(webhook, route, match.params);
		// Where the path has parameters, another workflow may have a more exact one, which only the router knows.
		if (own.isPublished && !hasParams(own.path)) return answer;
		const confirmed = this.confirmedPaths.get(keyOf(webhook));
		if (confirmed?.own !== own) return () => this.toRouter(webhook, own);
		// The router fails once n8n has closed its database.
		if (this.context.isStopping() && servingRoute(own)) return answer;
		if (confirmed.needsRenewal)
			return () => this.toRouter(webhook, own, confirmed.renewWith(webhook));
		const { renewal } = confirmed;
		return confirmed.isValid || !renewal ? answer : () => void this.waitFor(renewal, webhook, own);
	}

	/** Waits for the one request that is in the router. So of a burst after a quiet spell, only the first goes through the router. */
	private async waitFor(renewal: Renewal, webhook: Webhook, own: OwnPath): Promise<void> {
		const end = await renewal.ended;
		if (end === 'answered') this.serve(webhook);
		else if (end === 'late' && isForOtherWorkflow(renewal.exchange, own))
			this.toRouter(webhook, own);
		else this.hold(webhook, "n8n's router is slow, or does not have the trigger at the moment");
	}

	private toRouter(webhook: Webhook, own?: OwnPath, renewal?: Renewal): void {
		const { request, response, router } = webhook;
		const routed: Routed = { webhook, atMs: performance.now(), state: 'waiting' };
		this.routed.set(request, routed);
		if (own && renewal) setTimeout(() => this.holdIfStuck(routed, own), this.times.stuckMs).unref();
		if (own || this.context.holding.size > 0)
			response.once('finish', () => this.onRouterAnswer(routed, own, renewal));
		if (own) askRouter(webhook, (status) => this.holdInsteadOfError(status, routed, own, renewal));
		else router(request, response);
	}

	/** The router is about to answer 404 or 5xx. True where the request is ours, and gets 503 and is held instead. */
	private holdInsteadOfError(
		status: number,
		routed: Routed,
		own: OwnPath,
		renewal?: Renewal,
	): boolean {
		const { webhook } = routed;
		if (routed.state === 'reached') return false;
		const isHeld = routed.state === 'held';
		if (!isHeld && (isForOtherWorkflow(webhook, own) || !isUnread(webhook.request))) return false;
		if (status === 404) this.context.paths.markGone(own);
		renewal?.end('failed');
		routed.state = 'held';
		const why =
			status === 404
				? 'its trigger has just been unpublished, or is being published again'
				: "n8n's router failed";
		if (!isHeld) this.hold(webhook, why);
		return true;
	}

	/** Answers 503 for a request that the router has still not looked up. */
	private holdIfStuck(routed: Routed, own: OwnPath): void {
		const { webhook } = routed;
		if (routed.state !== 'waiting' || webhook.response.headersSent) return;
		if (isForOtherWorkflow(webhook, own) || !isUnread(webhook.request)) return;
		routed.state = 'held';
		// The router still has this request, and could later write to the connection while another request is using it.
		webhook.response.setHeader('connection', 'close');
		this.hold(webhook, "n8n's router is slow");
	}

	/** The router's answer shows whether the path is still our trigger's. */
	private onRouterAnswer({ webhook, state }: Routed, own?: OwnPath, renewal?: Renewal): void {
		if (state === 'held') return;
		const key = keyOf(webhook);
		const isOthersPath =
			state === 'waiting' && isForOtherWorkflow(webhook, own) && webhook.response.statusCode < 500;
		const hasNotRenewed =
			renewal !== undefined && this.confirmedPaths.peek(key)?.renewal === renewal;
		if (isOthersPath || hasNotRenewed) this.confirmedPaths.delete(key);
		renewal?.end('answered');
		if (!isOthersPath) return;
		this.context.holding.dropOthersRequests(webhook);
		if (own && !hasParams(own.path)) this.context.paths.forget(own);
	}

	private hold(webhook: Webhook, why: string): void {
		this.note(why, `answered 503 to a webhook, because ${why}.`, 'info');
		this.context.responder.hold(webhook);
	}

	private onOff(why: string): void {
		this.whyOff = why;
		this.context.logger.warn(
			`Signed Webhook: the fast path stays off, because ${why}. n8n answers all requests itself, also while it starts.`,
		);
		const tellAll = (): void => {
			this.told = new WeakSet();
			for (const own of this.context.paths.all()) if (servingRoute(own)) this.reportIfOff(own);
		};
		tellAll();
		// An incident that is not repeated counts as over.
		setInterval(tellAll, HOUR_MS).unref();
	}

	private note(topic: string, message: string, level: 'info' | 'warn'): void {
		this.log.note(topic, `Signed Webhook: the fast path ${message}`, (line) =>
			this.context.logger[level](line),
		);
	}
}

/** Whether the router has found a workflow for the request, and another than our trigger's. */
function isForOtherWorkflow({ response }: Exchange, own?: OwnPath): boolean {
	const found = workflowFoundFor(response);
	return found !== undefined && found !== own?.workflowId;
}
