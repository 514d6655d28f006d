export const MB = 1024 * 1024;

/** What one request or credential may bring. Each is well above what real senders and users need. */
export const LIMITS = {
	/** A deeper body is passed on as text: n8n walks items recursively. */
	jsonDepth: 200,
	signaturesPerRequest: 32,
	eventsPerRequest: 10_000,
	multipartParts: 1_000,
	formFields: 10_000,
	/** The most that `maxBodyMb` may be set to. */
	bodyMb: 64,
	/** Each event of a batch repeats the headers and the envelope, so their sum is bounded too. */
	batchMb: 128,
	/** Of the envelope, counted once for each event. A copied field takes far more memory than its text. */
	batchFields: 1_000_000,
	/** Of the credential's "Accounts", which is read anew every few seconds. */
	accountLines: 20_000,
	accountsMb: 4,
	accountName: 200,
} as const;

/** A request passed one of the limits. The message is for the user, never for the sender. */
export class LimitError extends Error {}
