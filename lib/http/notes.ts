import { LIMITS } from '../base/limits';

/** Why an item's `body` is not all that was sent, or is only text. */
export const NOTES = {
	notText:
		'The body is not text in UTF-8, or in a character set that it declares, so "body" is empty.',
	someNotText:
		'Some values are not text in UTF-8, or in a character set that the body declares, so they are null.',
	partNotText:
		'Some fields are not text in the character set that they declare, or in UTF-8, so they are binary fields.',
	otherCharset:
		'The body was read as UTF-8, which it fits, though it declares another character set.',
	digits: 'A number has more digits than n8n can hold, and is rounded.',
	repeated_name: 'An object has a name twice, and "body" has only the last value.',
	not_json: 'The body is not valid JSON, so "body" has it as text.',
	too_deep: `The body is more than ${LIMITS.jsonDepth} levels deep, so "body" has it as text.`,
	notMultipart: 'The body is not valid multipart, so "body" has it as text.',
	oddParts:
		'The multipart body holds more than named parts with the usual headers and transfer encodings.',
	notXml:
		'The body is not valid XML with one root element, or has an element named "_", so "body" has it as text.',
	spaces: 'Runs of spaces and line breaks in the XML became one space, as in the Webhook node.',
} as const;
