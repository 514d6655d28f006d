import type { Json, JsonObject } from './json';
import type { BodyFile, Multipart } from './multipart';

/** A body's fields and files. */
export interface Reading {
	readonly value: Json;
	readonly files: readonly BodyFile[];
}

/** The body as its content type describes it. `value` is the item's `body`. */
export interface Content extends Reading {
	/** Whether `value` and `files` cannot hold these bytes, so that they must travel beside them. */
	readonly lossy: boolean;
	/** Why `value` is not all that was sent, or is only text. For the user. */
	readonly note?: string;
	/** Set where `value` lacks fields that the body may have: all of them, or those that are no text. */
	readonly unread?: 'all' | 'some';
	/** Set where it was read as UTF-8, though it declares another character set. */
	readonly isCharsetInDoubt?: true;
	/** The body as its bytes alone describe it, where that may differ. IDs are read from this: see `idReading.ts`. */
	readonly fromBytes?: Reading;
	/** Set where the bytes are multipart, whatever the content type says. */
	readonly boundary?: string;
	/** The `value` that the IDs in stores of format 1 were read from, where it differs. */
	readonly format1Value?: Json;
	/** What the IDs in stores of format 2 were read from, where it differs. */
	readonly format2Reading?: Reading;
	/** The query with its nested names, where it is read as the stock Webhook node does. */
	readonly query?: JsonObject;
}

/** A body's bytes, with the work that reading it by its content type and reading it for IDs share. */
export interface Body {
	readonly bytes: Buffer;
	/** Its text, if it is UTF-8. */
	readonly utf8: string | null;
	readonly mostValues: number;
	partsAt(boundary: string): Promise<Multipart | null>;
}
