import { CONDITIONS } from '../health/finding';
import { totalOf } from '../manage/summary';
import { REFUSAL_REASONS } from '../receive/refusal';
import { SECOND_MS } from '../base/time';
import type { InboxStatus, StoreStatus } from './status';
import { totalsOf, type Total } from './totals';

// Prometheus's text format. A label's value is a name that the user chose, or one from a closed list.

type Sample = readonly [value: number, labels?: Readonly<Record<string, string>>];

/** `totals` is absent where the store has just failed. A missing sample is no reset, as a lower one would be. */
type Counted = InboxStatus & { readonly totals?: readonly Total[] };
type Samples = (inbox: Counted) => Sample[];

interface Metric {
	readonly name: string;
	readonly help: string;
	readonly samples: Samples;
}

const REQUEST_OUTCOMES = ['accepted', 'duplicate', 'ignored', 'refused'] as const;
const RUN_OUTCOMES = ['done', 'retried', 'interrupted', 'failed'] as const;

function byLabel<Value extends string>(
	label: string,
	values: readonly Value[],
	valueOf: (inbox: Counted, value: Value) => number,
): Samples {
	return (inbox) => values.map((value) => [valueOf(inbox, value), { [label]: value }]);
}

function counter<Value extends string>(
	label: string,
	values: readonly Value[],
	nameOf: (value: Value) => Parameters<typeof totalOf>[1],
): Samples {
	return ({ totals }) =>
		totals ? values.map((value) => [totalOf(totals, nameOf(value)), { [label]: value }]) : [];
}

const METRICS: readonly Metric[] = [
	{
		name: 'condition',
		help: 'Whether a condition that needs a person holds.',
		samples: byLabel('condition', CONDITIONS, ({ findings }, wanted) =>
			Number(findings.some(({ condition }) => condition === wanted)),
		),
	},
	{
		name: 'events',
		help: 'Events that the inbox holds.',
		samples: byLabel(
			'state',
			['pending', 'running', 'done', 'failed'],
			({ counts }, state) => counts[state],
		),
	},
	{
		name: 'done_events',
		help: 'Done events, by how they came to be done.',
		samples: byLabel('as', ['ran', 'parked', 'marked', 'erased'], ({ doneAs }, as) => doneAs[as]),
	},
	{
		name: 'kept_requests',
		help: 'Requests that are kept for a recheck.',
		samples: byLabel('state', ['refused', 'ignored'], ({ counts }, state) => counts[state]),
	},
	{
		name: 'oldest_pending_age_seconds',
		help: 'How long the oldest pending event has waited, or 0.',
		samples: ({ oldestPendingAgeMs }) => [[(oldestPendingAgeMs ?? 0) / SECOND_MS]],
	},
	{
		name: 'last_received_timestamp_seconds',
		help: 'When the latest authentic request came.',
		samples: ({ marks: { receivedAt } }) => (receivedAt ? [[receivedAt / SECOND_MS]] : []),
	},
	{
		name: 'stored_bytes',
		help: 'What counts against Max Stored: content, and the IDs and types of events.',
		samples: ({ bytes, idBytes }) => [[bytes + idBytes]],
	},
	{
		name: 'published',
		help: "Whether the inbox's trigger is published.",
		samples: ({ published }) => [[Number(published)]],
	},
	{
		name: 'paused',
		help: 'Whether the inbox is paused, by hand or by failures.',
		samples: ({ pause }) => [[Number(pause !== null)]],
	},
	{
		name: 'recent_requests',
		help: 'Requests in this hour and the 24 before it. A batch counts as its events.',
		samples: byLabel('outcome', REQUEST_OUTCOMES, ({ lastDay }, outcome) => lastDay[outcome]),
	},
	{
		name: 'requests_total',
		help: 'Requests. A batch counts as its events.',
		samples: counter('outcome', REQUEST_OUTCOMES, (name) => name),
	},
	{
		name: 'refusals_total',
		help: 'Refused requests.',
		samples: counter('reason', REFUSAL_REASONS, (reason) => `refused:${reason}`),
	},
	{
		name: 'attempts_total',
		help: "Events' attempts that have ended.",
		samples: counter('outcome', RUN_OUTCOMES, (name) => name),
	},
];

const escaped = (text: string): string =>
	text.replace(/[\\"]/g, '\\$&').replace(/\r?\n|\r/g, '\\n');

function family(name: string, help: string, samples: readonly Sample[]): string {
	const fullName = `signed_webhook_${name}`;
	const lines = samples.map(([value, labels = {}]) => {
		const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
		return `${fullName}${pairs.length > 0 ? `{${pairs.join()}}` : ''} ${value}\n`;
	});
	const type = name.endsWith('_total') ? 'counter' : 'gauge';
	return `# HELP ${fullName} ${help}\n# TYPE ${fullName} ${type}\n${lines.join('')}`;
}

export const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

export async function metricsText(
	{ inboxes, storesDown, lostReach }: StoreStatus,
	nowMs: number,
): Promise<string> {
	const counted: Counted[] = [];
	for (const [store, ofStore] of Map.groupBy(inboxes, (inbox) => inbox.store)) {
		const totals = await totalsOf(store, ofStore, nowMs).catch(() => []);
		counted.push(...ofStore.map((inbox, index) => ({ ...inbox, totals: totals[index] })));
	}
	const ofAllInboxes = (samples: Samples): Sample[] =>
		counted.flatMap((inbox) => {
			const names = { inbox: inbox.name, workflow: inbox.owner.workflowName };
			return samples(inbox).map(([value, labels]): Sample => [value, { ...names, ...labels }]);
		});
	// Among the conditions, so that rules which were written for those fire.
	const ofConsole: Record<string, Sample[]> = lostReach
		? { condition: [[1, { condition: 'noInbox' }]] }
		: {};
	return [
		family('store_up', 'Whether the store can be read and written.', [
			[Number(storesDown.length === 0)],
		]),
		family('inboxes', 'Inboxes that the console reaches.', [[inboxes.length]]),
		...METRICS.map(({ name, help, samples }) =>
			family(name, help, [...ofAllInboxes(samples), ...(ofConsole[name] ?? [])]),
		),
	].join('');
}
