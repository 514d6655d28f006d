// Some senders prove themselves with the secret itself, in a header, the query or the body. It must go no further than verifying.
import { parsePath, withoutPath } from '../http/paths';
import type { Content, Reading } from '../http/reading';
import { rawQueryOf, withoutQuery, type Headers, type WebhookRequest } from '../http/request';
import { withoutPair } from '../schemes/blocks/queryFields';
import type { Scheme } from '../schemes/scheme';

/**
 * Removed under every scheme, since a sender may use a token and a signature together. A name that is
 * added here vanishes from the items of saved workflows, and from the IDs that they read.
 */
const SECRET_HEADERS = new Set([
	'authorization',
	'cookie',
	'proxy-authorization',
	'validation-token',
	'verif-hash',
	'verification-token',
	'x-buildkite-token',
	'x-callback-token',
	'x-documenso-secret',
	'x-gitlab-token',
	'x-hotmart-hottok',
	'x-telegram-bot-api-secret-token',
	'x-vapi-secret',
	'x-webhook-secret',
]);

export function withoutSecretHeaders(headers: Headers, { signing }: Scheme): Headers {
	const kept = { ...headers };
	for (const name of Object.keys(kept))
		if (SECRET_HEADERS.has(name) || signing.secretHeaders.includes(name)) delete kept[name];
	return kept;
}

export function carriesSecret({ signing }: Scheme, part: 'query' | 'body'): boolean {
	return (signing.secretFields?.[part]?.length ?? 0) > 0;
}

/** Leaves the body's bytes as they are. Where the scheme `carriesSecret` in the body, those must not be passed on. */
export function withoutSecretQuery(request: WebhookRequest, { signing }: Scheme): WebhookRequest {
	const names = signing.secretFields?.query;
	if (!names?.length) return request;
	// Proxies repeat the URL in headers such as X-Original-URI.
	const headers: Headers = Object.fromEntries(
		Object.entries(request.headers).map(([name, value]) => [
			name,
			value && withoutParameters(value, names),
		]),
	);
	return { ...request, headers, url: withoutParameters(request.url, names) };
}

function withoutParameters(url: string, names: readonly string[]): string {
	const query = rawQueryOf(url);
	const kept = names.reduce(withoutPair, query);
	return kept === query ? url : withoutQuery(url) + (kept && `?${kept}`);
}

/** The scheme's paths may leave out their "body.". */
export function withoutSecretBody(content: Content, { signing }: Scheme): Content {
	const texts = signing.secretFields?.body;
	if (!texts?.length) return content;
	const paths = texts.map((text) =>
		parsePath(/^body[.[]/i.test(text) ? text : `body.${text}`).slice(1),
	);
	const clean = ({ value, files }: Reading): Reading => ({
		value: paths.reduce(withoutPath, value),
		// A part that is no text is a file.
		files: files.filter(({ field }) => !paths.some((path) => path.join('.') === field)),
	});
	const { value, query, fromBytes, format2Reading } = content;
	// The reading for IDs may hold the secret where no path finds it, as in plain text, and so is dropped.
	// Only that of JSON stays: it has the same fields, with numbers as they were sent.
	const isJson = format2Reading?.value === value;
	return {
		...clean(content),
		query,
		lossy: false,
		fromBytes: isJson && fromBytes ? clean(fromBytes) : undefined,
		format2Reading: format2Reading && clean(format2Reading),
	};
}
