import { stringify } from 'qs';
import { digestOf } from '../../base/digest';
import { SettingError } from '../../base/errors';
import { SECOND_MS } from '../../base/time';
import { within } from '../../base/within';
import { parseJson } from '../../http/json';
import { isFault, ProviderError } from './errors';
import { errorOfFailure, errorOfReply } from './faults';
import type { ApiResponse, Diagnosis } from './response';
import type { HttpCall, OAuth2Terms, Transport } from './transport';

type Values = Readonly<Record<string, string>>;

/** Where a credential's calls go, and what proves them. */
export interface Connection {
	/** From the credential or the provider's file, never from a node. It may end in a path. */
	readonly baseUrl: string;
	readonly headers?: Values;
	readonly query?: Values;
	/** Set where n8n holds the token, adds it and refreshes it. */
	readonly oAuth2?: OAuth2Terms;
	/** Trades the credential for a token, and gives the headers that carry it. Called once for each `Api`, at most. */
	signIn?(api: Api): Promise<Values>;
}

export interface CallOptions {
	readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
	readonly json?: unknown;
	/** Lists and objects are written with brackets, as in `events[0]`. */
	readonly form?: object;
	readonly headers?: Values;
}

/** Short-lived: one is made for each look at a provider, from the credential as it is then. */
export interface Api {
	/** Of the credential, as trimmed text. */
	readonly fields: Readonly<Record<string, string | undefined>>;
	/** `path` starts with "/" and goes after the base URL. Rejects with a `ProviderError`. */
	call(method: string, path: string, options?: CallOptions): Promise<ApiResponse>;
}

export interface ApiTerms {
	readonly fields: Api['fields'];
	readonly transport: Transport;
	readonly faultOf?: (response: ApiResponse) => Diagnosis | undefined;
	/** The operator's stand-in for the base URL's protocol, host and port. */
	readonly origin?: string;
	/** Kept out of errors. More may be added later. */
	readonly secrets: Set<string>;
	readonly signal?: AbortSignal;
	readonly timeoutMs?: number;
	/** What `signIn` has given before, by credential. It spares an idle trigger a call at each look. */
	readonly signIns?: Map<string, Values>;
}

const TIMEOUT_MS = 20 * SECOND_MS;

export function createApi(connection: Connection, terms: ApiTerms): Api {
	const anonymous = apiWith(async () => ({}));
	const credential = digestOf([JSON.stringify(terms.fields)]);
	let signedIn: Promise<Values> | undefined;

	async function signIn(): Promise<Values> {
		const headers = terms.signIns?.get(credential) ?? (await connection.signIn?.(anonymous)) ?? {};
		if (connection.signIn) terms.signIns?.set(credential, headers);
		for (const value of Object.values(headers)) terms.secrets.add(value.replace(/^\w+ /, ''));
		return headers;
	}

	function apiWith(proof: () => Promise<Values>): Api {
		return {
			fields: terms.fields,
			async call(method, path, options = {}) {
				const { type, body } = bodyOf(options);
				const headers = {
					accept: 'application/json',
					'user-agent': 'n8n-nodes-signed-webhook',
					...(type && { 'content-type': type }),
					...connection.headers,
					...(await proof()),
					...options.headers,
				};
				const url = urlOf(connection, terms.origin, path, options);
				return await send({ method, url, headers, body, oAuth2: connection.oAuth2 }, terms);
			},
		};
	}

	const api = apiWith(() => (signedIn ??= signIn()));
	return {
		fields: terms.fields,
		async call(...call) {
			const hadToken = terms.signIns?.has(credential);
			return await api.call(...call).catch((error: unknown) => {
				const isRefused = isFault(error, 'wrong_token') || isFault(error, 'missing_right');
				if (isRefused) terms.signIns?.delete(credential);
				if (!isRefused || !hadToken) throw error;
				// The token has expired, or is from before the app was given a right.
				signedIn = undefined;
				return api.call(...call);
			});
		},
	};
}

async function send(call: Omit<HttpCall, 'signal'>, terms: ApiTerms): Promise<ApiResponse> {
	const ended = new AbortController();
	const signal = AbortSignal.any([ended.signal, terms.signal ?? ended.signal]);
	try {
		signal.throwIfAborted();
		// Not the signal alone: a request that still waits for a proxy's tunnel does not report being aborted.
		const reply = await within(terms.timeoutMs ?? TIMEOUT_MS, terms.transport({ ...call, signal }));
		if (!reply) throw new ProviderError('passing', 'did not answer in time');
		const response = { ...reply, body: parseJson(reply.text) ?? null };
		const error = errorOfReply(response, terms.faultOf?.(response) ?? {}, terms.secrets);
		if (error) throw error;
		return response;
	} catch (error) {
		ended.abort();
		throw error instanceof SettingError ? error : errorOfFailure(error);
	}
}

function bodyOf({ json, form }: CallOptions): { type?: string; body?: string } {
	if (form) return { type: 'application/x-www-form-urlencoded', body: stringify(form) };
	return json === undefined ? {} : { type: 'application/json', body: JSON.stringify(json) };
}

function urlOf(
	connection: Connection,
	origin: string | undefined,
	path: string,
	options: CallOptions,
): URL {
	const base = new URL(connection.baseUrl);
	const start = (origin ?? base.origin) + base.pathname.replace(/\/+$/, '');
	const url = new URL(start + path);
	// A target comes from a node, and with ".." in it could spend the token on any other call.
	if (!path.startsWith('/') || /(^|\/)(\.|%2e){1,2}(\/|$)|[?#\\]/i.test(path))
		throw new ProviderError('not_found', 'has nothing under such a name');
	for (const [name, value] of Object.entries({ ...connection.query, ...options.query }))
		if (value !== undefined) url.searchParams.set(name, String(value));
	return url;
}
