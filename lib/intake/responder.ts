import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import proxyAddress from 'proxy-addr';
import { headersOf, sendReply } from '../request/http';
import type { IntakeLimits } from './limits';
import type { Route, RouteMatch } from './routes';

/** Has routes answer requests, within the limits that the intake port and the fast path share. */
export class Responder {
	private readonly inFlight = new Map<Promise<void>, Route>();

	constructor(
		/** How many proxies in front may be believed about the client's address. */
		private readonly proxyHops: number,
		private readonly limits: IntakeLimits,
	) {}

	respond(
		match: RouteMatch,
		request: IncomingMessage,
		response: ServerResponse,
		configuredUrl?: string,
	): void {
		const answered = this.answer(match, request, response, configuredUrl);
		this.inFlight.set(answered, match.route);
		void answered.then(() => this.inFlight.delete(answered));
	}

	/** Resolves when the route's requests in flight are answered, or have had their time. */
	async drain(route: Route): Promise<void> {
		const answers = [...this.inFlight].filter(([, each]) => each === route).map(([each]) => each);
		await Promise.race([
			Promise.all(answers),
			sleep(this.limits.closeMs, undefined, { ref: false }),
		]);
	}

	/** Never rejects. */
	private async answer(
		{ route, params }: RouteMatch,
		request: IncomingMessage,
		response: ServerResponse,
		configuredUrl?: string,
	): Promise<void> {
		try {
			const reply = await route.answer({
				method: request.method ?? '',
				target: request.url ?? '',
				headers: headersOf(request),
				configuredUrl,
				address: this.addressOf(request),
				params,
				stream: request,
			});
			if (response.headersSent) return;
			// An upload that was cut off must give up its connection too.
			if (reply.status === 503 && !request.complete) response.setHeader('connection', 'close');
			sendReply(response, reply);
		} catch {
			response.destroy();
		}
	}

	private addressOf(request: IncomingMessage): string {
		return proxyAddress(request, (_address, hop) => hop < this.proxyHops) ?? '';
	}
}
