import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';

import { MB } from '../../lib/base/limits';
import { jsonReply } from '../../lib/http/request';
import { sendReply } from '../../lib/http/send';

const BODY = Buffer.alloc(30 * MB);

const server = createServer((request, response) =>
	sendReply(response, jsonReply(Number(request.url!.slice(1)), { reason: 'refusé' })),
);
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close());
afterEach(() => jest.useRealTimers());

function begin(status: number, connection: string) {
	const socket = connect((server.address() as AddressInfo).port, '127.0.0.1');
	const headers = `host: h\r\nconnection: ${connection}\r\ncontent-length: ${BODY.length}`;
	socket.write(`POST /${status} HTTP/1.1\r\n${headers}\r\n\r\n`);
	return socket;
}

describe('a refusal that comes before the end of the upload', () => {
	test.each([
		[413, 'close'],
		[403, 'close'],
		[413, 'keep-alive'],
	])(
		'reaches a sender that reads only when it has sent all: %i, %s',
		async (status, connection) => {
			const socket = begin(status, connection).on('error', () => {});
			await promisify(socket.write).call(socket, BODY);
			const reply = await text(socket.end());
			expect(reply).toMatch(new RegExp(`^HTTP/1.1 ${status} .*\r\n\r\n{"reason":"refusé"}$`, 's'));
			expect(reply).toMatch(/content-length: 20\r/i);
		},
	);

	test('is sent at once, and a sender that stalls loses its connection', async () => {
		jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
		const socket = begin(413, 'close');
		expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413.*}$/s);
		jest.advanceTimersByTime(10_000);
		await once(socket, 'close');
	});
});
