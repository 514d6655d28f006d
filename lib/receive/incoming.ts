import type { Received } from '../history/outcome';
import type { WebhookRequest } from '../http/request';
import { possibleUrls } from '../http/urls';
import { AccountLookup } from '../verify/accountLookup';
import type { Authentic, Verification } from '../verify/authenticate';
import type { Progress, RequestHead } from './arrival';
import type { Allowance } from './body/budget';
import type { Endpoint } from './endpoint';

/** A request whose body has been read, ready to be verified. */
export interface Incoming extends Verification {
	readonly address: string | null;
	/** The values of the path's `:name` parts. */
	readonly params: RequestHead['params'];
}

/** A request whose signature has passed, just now or after it was held or kept. */
export interface AuthenticRequest extends Incoming {
	readonly authentic: Authentic;
	/** Tells it from every other request, equal ones included. */
	readonly requestId: string;
	/** Absent for a kept request. */
	readonly progress?: Progress;
	/** Absent for a kept request. Those are read one at a time, and so need no share of the memory. */
	readonly allowance?: Allowance;
	/** Set for a held or kept request: the status that its sender got, and the time now. */
	readonly recovery?: Required<Pick<Received, 'status' | 'recoveredAtMs'>>;
}

/** `sent` is the body as it came, and `body` the same once `Content-Encoding` is undone. */
export function incomingOf(
	endpoint: Endpoint,
	head: RequestHead,
	{ sent, body }: { sent: Buffer; body: Buffer },
	facts: Pick<Incoming, 'address' | 'nowMs'>,
): Incoming {
	const { settings, ownAddress } = endpoint;
	const { method, headers, params } = head;
	const [url, ...otherUrls] = possibleUrls(head, settings.publicUrl, ownAddress);
	// A sender that calls the test URL signs that one, whatever is registered for production.
	if (endpoint.delivery === 'test') otherUrls.push(...possibleUrls(head, null, ownAddress));
	const packed = sent === body ? undefined : sent;
	const request = { method, url, headers, body, packed, maxBodyBytes: settings.maxBodyBytes };
	return { request, otherUrls, params, ...facts, ...verifyingTerms(endpoint, request, params) };
}

/** What an endpoint verifies a request against. */
export function verifyingTerms(
	{ scheme, settings, secrets, delivery, keyServers, ownAddress }: Endpoint,
	request: WebhookRequest,
	params: Incoming['params'],
): Omit<Verification, 'request' | 'nowMs'> {
	const { accountPath: path, parseLikeWebhook, toleranceSeconds } = settings;
	const quotesName = delivery === 'test';
	const account =
		path &&
		new AccountLookup({ scheme, secrets, path, parseLikeWebhook, quotesName }, request, params);
	return {
		scheme,
		secrets: account?.secrets ?? secrets,
		account,
		keyServers,
		ownAddress,
		toleranceSeconds,
	};
}
