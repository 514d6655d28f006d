import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { SECOND_MS } from '../base/time';
import { within } from '../base/within';
import type { Headers, Reply } from './request';

export function headersOf({ headers }: IncomingMessage): Headers {
	// Node joins every repeated header but this one.
	const cookies = headers['set-cookie'];
	return (cookies ? { ...headers, 'set-cookie': cookies.join(', ') } : headers) as Headers;
}

/** Replies share their origin with n8n's editor, so no browser may take one for a page that can act there. */
const REPLY_GUARDS = Object.entries({
	'x-content-type-options': 'nosniff',
	'content-security-policy': "sandbox; default-src 'none'",
});

const UPLOAD_ENDS_WITHIN_MS = 10 * SECOND_MS;

export function sendReply(response: ServerResponse, { status, headers, body }: Reply): void {
	response.statusCode = status;
	for (const [name, value] of REPLY_GUARDS) response.setHeader(name, value);
	for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
	// From 429 on the sender tries again, and a busy server must be free to hang up.
	const isFinalRefusal = status >= 400 && status < 429;
	if (isFinalRefusal && !response.shouldKeepAlive && !response.req.complete)
		void sendDuringUpload(response, body);
	else response.end(body);
}

/** Node hangs up as the reply ends, and a sender that is still writing would get a broken pipe in its place. */
async function sendDuringUpload(response: ServerResponse, body: Reply['body']): Promise<void> {
	response.setHeader('content-length', Buffer.byteLength(body));
	response.write(body);
	await within(UPLOAD_ENDS_WITHIN_MS, finished(response.req.resume())).catch(() => {});
	response.end();
}
