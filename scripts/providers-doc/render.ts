import { join } from 'node:path';
import { DEFAULT_TOLERANCE_SECONDS } from '../../lib/receive/settings/read';
import { gapsOf } from '../../lib/schemes/gaps';
import { findScheme, SCHEMES } from '../../lib/schemes/registry';
import { retriesInBrief } from '../../lib/schemes/retries';
import type { Evidence, Scheme } from '../../lib/schemes/scheme';
import { BASES, basisOfId, basisOfRetries, failureFacts, identityFacts } from './conduct';

export const PROVIDERS_DOC = join(__dirname, '../../docs/providers.md');

const CHECKED: Record<Evidence['checked'], [label: string, meaning: string]> = {
	sdk: [
		"Maker's SDK",
		"`npm run test:oracles` exchanges signed requests with the maker's own library.",
	],
	'published-example': [
		'Published example',
		'It verifies a signature that the maker has published.',
	],
	documentation: [
		'Documentation',
		"It follows the maker's documentation or source, and a separate signer in the tests.",
	],
	'second-hand': [
		'Second-hand',
		"It follows someone else's implementation, and a separate signer in the tests.",
	],
};

/** The overview is cut by initial, so that a table's head is never far away. */
const RANGES = ['A-B', 'C-D', 'E-G', 'H-L', 'M-O', 'P-R', 'S', 'T-Z'];
const COLUMNS = [
	'Provider',
	'`scheme`',
	'Signs',
	'Time limit',
	'Event ID',
	'ID rests on',
	'Retries',
	'Retries rest on',
	'Handshake',
	'Checked',
];

export function renderProvidersDoc(): string {
	return `<!-- Written by \`npm run docs:providers\` from lib/schemes/providers. Edit those files instead. -->

# Providers

The trigger knows ${SCHEMES.length} schemes by name. For any other sender, use the [custom scheme](custom-scheme.md) or [add a provider](adding-a-provider.md).

A scheme vouches only for what its sender signs. Headers and the query are unsigned unless its entry says otherwise, so a type that is read from a header is unsigned too.

${RANGES.map((range) => link(titleOf(range))).join(' · ')}

## How they were checked

No scheme was checked against a live delivery, and a provider may have moved its secret to another page.

${table(['Checked', 'Schemes', 'Meaning'], evidenceCounts())}

That is for the signature. What tells a retry from a new event, and what a sender does after a failure, were looked up separately. A test sends each scheme an event, its retry and the next event about the same record, as its entry describes them.

${table(['Rests on', 'IDs', 'Retries', 'Meaning'], basisCounts())}

## Overview

- **Time limit**: how far the signed time may be from this server's clock, by default. Where no time is signed, whoever captures a request can send it again.
- **Event ID**: a signed one stops retries and replays for as long as it is remembered. An unsigned one stops retries, and stops replays only together with a time limit.
- **Retries**: whether, and for about how long, the sender tries again after a failed delivery. One that does not has lost the event, so read its entry and [what to do after a downtime](recovery.md#n8n-was-down). Each entry names its source.

${RANGES.map(overview).join('\n\n')}

## Entries

${SCHEMES.map(section).join('\n\n')}
`;
}

function evidenceCounts(): string[][] {
	return Object.entries(CHECKED).map(([kind, [label, meaning]]) => [
		label,
		String(SCHEMES.filter(({ evidence }) => evidence.checked === kind).length),
		meaning,
	]);
}

function basisCounts(): string[][] {
	return Object.entries(BASES).map(([basis, [label, meaning]]) => [
		label,
		...[basisOfId, basisOfRetries].map((of) =>
			String(SCHEMES.filter((scheme) => of(scheme) === basis).length),
		),
		meaning,
	]);
}

function overview(range: string): string {
	const initial = new RegExp(`^[${range}]`, 'i');
	const rows = SCHEMES.filter(({ name }) => initial.test(name)).map(summary);
	return `### ${titleOf(range)}\n\n${table(COLUMNS, rows)}`;
}

function summary(scheme: Scheme): string[] {
	const { body, timestamp, url } = scheme.signing.covers;
	const parts = [body ? 'body' : 'some fields', timestamp && 'time', url && 'URL'];
	const [id] = scheme.event.id;
	return [
		link(scheme.name),
		code(scheme.id),
		scheme.signing.keyKind === 'token' ? 'nothing' : parts.filter(Boolean).join(', '),
		timestamp ? timeLimit(scheme) : 'none',
		id ? signedness(id.signed) : 'none',
		BASES[basisOfId(scheme)][0],
		retriesInBrief(scheme.retries),
		BASES[basisOfRetries(scheme)][0],
		scheme.handshakes ? 'yes' : '',
		CHECKED[scheme.evidence.checked][0],
	];
}

function section(scheme: Scheme): string {
	const { secret, credentialFields = {}, event, evidence, nonce, retryHorizonDays } = scheme;
	const ids = event.id.map(
		(source) => `${code(source.description)} (${signedness(source.signed)})`,
	);
	const facts = {
		Secret: [`${secret.name}.`, secret.whereToFind, ...Object.values(credentialFields)].join(' '),
		Signature: signatureOf(scheme),
		Nonce: nonce && `${code(nonce.header)} may be used once in ${nonce.keepSeconds} s.`,
		'Event ID': ids.length > 0 && `${ids.join(', or else ')}.`,
		Repeats: identityFacts(scheme),
		'IDs are kept': retryHorizonDays && `${retryHorizonDays} days by default.`,
		'Event type': exampleType(scheme),
		Batches:
			event.split &&
			`Each event is its own item${ids.length > 0 ? ', and is deduplicated by itself' : ''}.`,
		Compression: scheme.signsCompressed && 'The signature may be of the compressed bytes.',
		Handshake: scheme.handshakes?.map((handshake) => handshake.description).join(' '),
		Reply: [acknowledgement(scheme), refusal(scheme), scheme.readsReply].filter(Boolean).join(' '),
		'Set-up': scheme.equalBodiesAdvice,
		'After a failure': failureFacts(scheme),
		Limits: gapsOf(scheme).join(' '),
		'Checked against': `${evidence.checked === 'sdk' ? code(evidence.source) : evidence.source}.`,
	};
	const lines = Object.entries(facts).flatMap(([label, text]) =>
		text ? `- **${label}:** ${text}` : [],
	);
	return `### ${scheme.name}\n\n${lines.join('\n')}`;
}

/** Many senders only give another name to one of these. */
function signatureOf(scheme: Scheme): string {
	const { description } = scheme.signing;
	const model = ['standard-webhooks', 'svix']
		.map(findScheme)
		.find((other) => other !== scheme && other.signing.description === description);
	return model ? `As for ${link(model.name)}.` : description;
}

function exampleType(scheme: Scheme): string | undefined {
	const { body, headers = {} } = scheme.sample('1', 0);
	const sampled = scheme.event.type?.({
		headers,
		query: {},
		body: scheme.event.split?.(body)?.[0] ?? body,
	});
	const type = sampled ?? scheme.event.knownTypes?.[0];
	return type ? `Such as ${code(type)}.` : undefined;
}

function acknowledgement({ acknowledgement: reply }: Scheme): string | undefined {
	if (typeof reply !== 'object') return reply && `${reply} in place of 202.`;
	return `${reply.status} with ${reply.body ? code(reply.body) : 'no body'}.`;
}

function refusal({ unauthorizedStatus }: Scheme): string | undefined {
	return unauthorizedStatus ? `A refusal gets ${unauthorizedStatus} in place of 401.` : undefined;
}

function link(heading: string): string {
	const anchor = heading
		.toLowerCase()
		.replace(/[^\w -]/g, '')
		.replaceAll(' ', '-');
	return `[${heading}](#${anchor})`;
}

function timeLimit({ toleranceSeconds = DEFAULT_TOLERANCE_SECONDS }: Scheme): string {
	const hours = toleranceSeconds / 3600;
	if (!Number.isInteger(hours)) return `${toleranceSeconds} s`;
	return hours > 24 && hours % 24 === 0 ? `${hours / 24} days` : `${hours} h`;
}

/** Padded as Prettier would pad it. */
function table(head: string[], rows: string[][]): string {
	const widths = head.map((_cell, column) =>
		Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)),
	);
	return [head, widths.map((width) => '-'.repeat(width)), ...rows]
		.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`)
		.join('\n');
}

const titleOf = (range: string): string => range.replace('-', ' to ');
const code = (text: string): string => `\`${text}\``;
const signedness = (signed: boolean): string => (signed ? 'signed' : 'unsigned');
