import { randomUUID } from 'node:crypto';
import { digestOf, sha256Hex } from '../base/digest';
import { LimitError, LIMITS } from '../base/limits';
import { asLatin1 } from '../http/charsets';
import { parseContent } from '../http/content';
import { isUtf8Form, parseFormWith, queryOf, type FormFields } from '../http/form';
import type { Json } from '../http/json';
import { readLikeWebhook } from '../http/likeWebhook';
import type { EventView } from '../http/paths';
import type { Content, Reading } from '../http/reading';
import { rawQueryOf, type WebhookRequest } from '../http/request';
import type { IdSource, Scheme } from '../schemes/scheme';
import { accountKey } from '../secrets/accounts/list';
import { withoutSecretBody, withoutSecretHeaders, withoutSecretQuery } from '../secrets/inRequest';
import type { EventKey } from '../store/contract';
import { newReceipt } from '../store/receipt';
import type { Authentic } from '../verify/authenticate';
import { formerIdReader, withFormerMultipart } from './formerKeys';
import { keyForId, keyInAccount } from './identity';

export interface ReceivedEvent {
	readonly view: EventView;
	readonly id: string | null;
	/** Whether someone who captured the request could send it again under another ID, or under one. */
	readonly idIsForgeable: boolean;
	readonly type: string | null;
	/** Undefined where the scheme has no subtypes. */
	readonly subtype?: string | null;
	readonly occurredAtMs: number | null;
	readonly key: EventKey;
	/** The keys that stores of earlier formats would hold for this event, where they are not `key`. */
	readonly formerKeys?: readonly EventKey[];
	readonly receipt: string;
}

/** The events of an authentic request: one, or as many as its batch holds. */
export function readEvents(
	scheme: Scheme,
	idSources: readonly IdSource[],
	sentRequest: WebhookRequest,
	sentContent: Content,
	{ signedAtMs, signedBytes, account }: Authentic,
	requestId: string = randomUUID(),
): ReceivedEvent[] {
	const request = withoutSecretQuery(sentRequest, scheme);
	const content = withoutSecretBody(sentContent, scheme);
	const split = (value: Json): Json[] => scheme.event.split?.(value) ?? [value];
	const bodies = split(content.value);
	if (bodies.length > LIMITS.eventsPerRequest) {
		throw new LimitError(`The batch has more than ${LIMITS.eventsPerRequest} events`);
	}
	const headers = withoutSecretHeaders(request.headers, scheme);
	const query = content.query ?? queryOf(request.url);
	const files = bytesOf(content);
	const exact = exactQuery(request.url);
	const idQuery = exact ? { ...content.query, ...exact } : query;

	/** Gives a function that reads an event's ID. It uses `reading` if there is one, and otherwise the item's own body. */
	const identifier = (sources: readonly IdSource[], reading?: Reading) => {
		const idBodies = reading ? split(reading.value) : bodies;
		const idFiles = reading ? bytesOf(reading) : files;
		return (view: EventView, index: number): Identified => {
			const idView = { headers, query: idQuery, body: idBodies[index] ?? null, files: idFiles };
			const identity = identify(sources, idView);
			if (identity.id !== null || !reading) return identity;
			// The ID shows only when the body is read by its content type, which is not signed. It still stops honest retries.
			const { id } = identify(sources, view);
			return id === null ? identity : { id, idIsForgeable: true };
		};
	};
	// An event with no ID is known by its signed bytes. With no signed time, equal bytes may be separate events, so each request is new.
	let requestKey: string | undefined;
	const keyOf = (id: string | null, index: number): EventKey => {
		if (id === null) requestKey ??= signedAtMs === null ? requestId : sha256Hex(signedBytes);
		const key = id === null ? digestOf(['request', requestKey ?? '', index]) : keyForId(id);
		return account ? keyInAccount(key, accountKey(account)) : key;
	};

	const identityOf = identifier(idSources, content.fromBytes);
	const formerIdsOf = formerIdReader({
		scheme,
		idSources,
		content,
		hasOddQuery: exact !== null,
		hasAccount: Boolean(account),
		identifier,
	});

	return bodies.map((body, index) => {
		const view = { headers, query, body, files, account };
		const identity = identityOf(view, index);
		const key = keyOf(identity.id, index);
		const formerKeys = formerIdsOf(view, index)
			.filter((id) => id !== identity.id && (id !== null || signedAtMs !== null))
			.map((id) => keyOf(id, index));
		return {
			view,
			id: identity.id,
			idIsForgeable: identity.idIsForgeable,
			type: scheme.event.type?.(view) ?? null,
			subtype: scheme.event.subtype?.(view),
			occurredAtMs: scheme.event.occurredAt?.(view) ?? null,
			key,
			receipt: newReceipt(key),
			...(formerKeys.length > 0 && { formerKeys: [...new Set(formerKeys)] }),
		};
	});
}

type Identified = Pick<ReceivedEvent, 'id' | 'idIsForgeable'>;
/** The body of an authentic request. */
export async function contentOf(
	{ scheme, request, authentic }: { scheme: Scheme; request: WebhookRequest; authentic: Authentic },
	{ parseLikeWebhook }: { readonly parseLikeWebhook: boolean },
): Promise<Content> {
	const parsed = authentic.content ?? (await parseContent(request));
	const content = parsed.boundary ? await withFormerMultipart(request, parsed) : parsed;
	if (!parseLikeWebhook) return content;
	return await readLikeWebhook(withoutSecretQuery(request, scheme), content);
}

function bytesOf({ files }: Reading): Buffer[] {
	return files.map((file) => file.bytes);
}

/** A query that is not UTF-8, with each byte as a letter, so that different IDs stay different. Null for any other query. */
function exactQuery(url: string): FormFields | null {
	const query = rawQueryOf(url);
	if (query === '') return null;
	const bytes = Buffer.from(query);
	return isUtf8Form(bytes) ? null : parseFormWith(asLatin1, bytes);
}

function identify(sources: readonly IdSource[], view: EventView): Identified {
	let idIsForgeable = false;
	for (const source of sources) {
		idIsForgeable ||= !source.signed;
		const id = source.read(view);
		if (id !== null) return { id, idIsForgeable };
	}
	return { id: null, idIsForgeable };
}
