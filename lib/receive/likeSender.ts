// Tells a real sender's stray from a scanner's. It reads only the names of headers, so that a refusal stays cheap.
import { isStray, LIKE_A_SENDER } from '../history/entries';
import type { Headers } from '../http/request';
import { SCHEMES } from '../schemes/registry';
import type { Refusal } from './refusal';

/** Not `Signature` alone, which crawlers send. */
const SIGNATURE = /-(signature|hmac)/;
/** Proxies and ordinary clients send these too. */
const COMMON = /^(content-type|authorization|idempotency-key|(x-)?(request-id|api-key))$/;

const PROVIDERS_HEADERS = new Set(
	SCHEMES.flatMap((scheme) => [
		...Object.keys(scheme.sample('', 0).headers ?? {}),
		...scheme.signing.secretHeaders,
	]).filter((name) => !COMMON.test(name)),
);

/** Marks the stray of a sender that has stopped signing, or that is another provider than the chosen one. */
export function markedIfLikeSender(refusal: Refusal, headers: Headers): Refusal {
	const isSenders = (name: string): boolean => PROVIDERS_HEADERS.has(name) || SIGNATURE.test(name);
	const isLike = isStray(refusal) && Object.keys(headers).some(isSenders);
	return isLike ? { ...refusal, code: LIKE_A_SENDER } : refusal;
}
