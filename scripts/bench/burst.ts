import { connect, type Socket } from 'node:net';

import { requestOf, type Kind } from './load';

const AT_A_TIME = 10;

export interface Burst {
	url: string;
	kind: Kind;
	status: number;
	count: number;
	/** A new connection for each request, as most senders make. */
	reconnects?: boolean;
}

export function bytesOf({ url, kind, reconnects }: Omit<Burst, 'status' | 'count'>): Buffer {
	const { host, pathname } = new URL(url);
	const { headers, body = '' } = requestOf(kind);
	const all = {
		...{ host, ...headers, 'content-length': Buffer.byteLength(body) },
		connection: reconnects ? 'close' : 'keep-alive',
	};
	const lines = Object.entries(all).map(([name, value]) => `${name}: ${String(value)}\r\n`);
	return Buffer.from(`POST ${pathname} HTTP/1.1\r\n${lines.join('')}\r\n${body.toString()}`);
}

/** Gives the whole reply, which must state its length. */
export function exchange(socket: Socket, request: Buffer): Promise<string> {
	return new Promise((resolve, reject) => {
		let reply = '';
		const onClose = () => reject(new Error(`The connection closed after: ${reply}`));
		const onData = (chunk: Buffer) => {
			reply += chunk.toString('latin1');
			const bodyAt = reply.indexOf('\r\n\r\n') + 4;
			const length = Number(/^content-length: (\d+)/im.exec(reply)?.[1]);
			if (bodyAt < 4 || !(reply.length >= bodyAt + length)) return;
			socket.off('data', onData).off('close', onClose);
			resolve(reply);
		};
		socket.on('data', onData).on('close', onClose).write(request);
	});
}

/**
 * Gives the requests answered a second, ten at a time. They are signed beforehand and written as bytes,
 * since Node's own client takes longer over a request than the fast path does. Any other status ends the benchmark.
 */
export async function rateOf(burst: Burst): Promise<number> {
	const { hostname, port } = new URL(burst.url);
	const requests = Array.from({ length: burst.count }, () => bytesOf(burst));
	const open = () => connect({ host: hostname, port: Number(port), noDelay: true });
	const work = async () => {
		let socket: Socket | undefined;
		for (let request = requests.pop(); request; request = requests.pop()) {
			if (!socket || burst.reconnects) socket = open();
			const reply = await exchange(socket, request);
			if (!reply.startsWith(`HTTP/1.1 ${burst.status}`))
				throw new Error(`${burst.url} gave ${reply}`);
		}
		socket?.destroy();
	};
	const startedAt = performance.now();
	await Promise.all(Array.from({ length: AT_A_TIME }, work));
	return burst.count / ((performance.now() - startedAt) / 1000);
}
