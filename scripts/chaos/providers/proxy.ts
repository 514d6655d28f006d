import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

import { LOOPBACK, send } from '../../../test/support/n8n';

export const DROPS = ['answers 200 itself', 'answers 502', 'loses the reply'] as const;

/** Stands between the providers and n8n. A 503 through it is always n8n's own. */
export class ReverseProxy {
	/** n8n's address. */
	target = '';
	/** While set, it happens to three requests in four. */
	drop: (typeof DROPS)[number] | undefined;
	private requests = 0;
	private readonly server = createServer((request, response) => {
		this.statusFor(request).then(
			(status) => (status === null ? response.destroy() : response.writeHead(status).end()),
			() => response.writeHead(502).end(),
		);
	});

	/** Gives its address. */
	async listen(): Promise<string> {
		await once(this.server.listen(0, LOOPBACK), 'listening');
		return `http://${LOOPBACK}:${(this.server.address() as AddressInfo).port}`;
	}

	private async statusFor(request: IncomingMessage): Promise<number | null> {
		const { method, url, headers } = request;
		const body = await buffer(request);
		const drop = ++this.requests % 4 === 0 ? undefined : this.drop;
		if (drop === 'answers 200 itself') return 200;
		if (drop === 'answers 502') return 502;
		const { status } = await send(this.target + url, { method, headers, body });
		return drop === 'loses the reply' ? null : status;
	}
}
