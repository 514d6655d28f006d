import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';

export const USAGE = `Usage: npm run chaos -- [options]

  --providers                       Counts what stand-ins for GitHub and Stripe emit, with no option set. Mounts a disk, so needs root
  --break catch-up|held             With --providers: breaks that in the installed copy, so that the campaign must fail
  --without-n8n                     The intake and the scheduler alone, with short leases
  --store embedded|redis|postgres   Where the inbox is (embedded)
  --queue                           Queue mode, with a worker; needs redis or postgres
  --url webhook|fast|intake         n8n's own URL, the same with the fast path, or the intake port (webhook)
  --upgrade                         Begins on a release, and upgrades as the first fault
  --format 1|2                      With --upgrade: the release that wrote this format (1)
  --events N                        Distinct events to send (300)
  --faults N                        Kills, outages, time-outs and the rest (10)
  --seed N                          Chooses the faults, their moments and the duplicates (random)
  --minutes N                       Gives up after this long (30)`;

export interface Options {
	providers: boolean;
	broken?: 'catch-up' | 'held';
	withoutN8n: boolean;
	store: 'embedded' | 'redis' | 'postgres';
	queue: boolean;
	url: 'webhook' | 'fast' | 'intake';
	upgrade: boolean;
	format: 1 | 2;
	events: number;
	faults: number;
	seed: number;
	minutes: number;
}

function refuse(problem: string): never {
	throw new Error(`${problem}\n\n${USAGE}`);
}

/** Undefined where only the usage is wanted. */
export function readOptions(args: string[]): Options | undefined {
	const { values } = parseArgs({
		args,
		options: {
			providers: { type: 'boolean', default: false },
			break: { type: 'string' },
			'without-n8n': { type: 'boolean', default: false },
			store: { type: 'string', default: 'embedded' },
			queue: { type: 'boolean', default: false },
			url: { type: 'string' },
			upgrade: { type: 'boolean', default: false },
			format: { type: 'string', default: '1' },
			events: { type: 'string', default: '300' },
			faults: { type: 'string', default: '10' },
			seed: { type: 'string', default: String(randomInt(1_000_000)) },
			minutes: { type: 'string', default: '30' },
			help: { type: 'boolean' },
		},
	});
	if (values.help) return undefined;
	const choice = <T extends string>(name: 'store' | 'url' | 'format' | 'break', choices: T[]) =>
		choices.find((each) => each === values[name]) ??
		refuse(`--${name} takes one of ${choices.join(', ')}.`);
	const count = (name: 'events' | 'faults' | 'seed' | 'minutes', least: number) =>
		/^\d+$/.test(values[name]) && Number(values[name]) >= least
			? Number(values[name])
			: refuse(`--${name} takes a whole number, ${least} or more.`);

	const store = choice('store', ['embedded', 'redis', 'postgres']);
	if (values.queue && store === 'embedded') refuse('Queue mode needs --store redis or postgres.');
	const { 'without-n8n': withoutN8n, upgrade, providers } = values;
	if (providers && (withoutN8n || upgrade || values.url || store === 'postgres'))
		refuse('With --providers there is no --without-n8n, --upgrade, --url or --store postgres.');
	if (values.break && !providers) refuse('--break needs --providers.');
	values.url ??= withoutN8n ? 'intake' : 'webhook';
	if (withoutN8n && (values.queue || values.url !== 'intake'))
		refuse('Without n8n there is no queue mode, and no URL but the intake port.');
	const faults = count('faults', upgrade ? 1 : 0);
	return {
		providers,
		broken: values.break === undefined ? undefined : choice('break', ['catch-up', 'held']),
		withoutN8n,
		store,
		queue: values.queue,
		url: choice('url', ['webhook', 'fast', 'intake']),
		upgrade,
		format: choice('format', ['1', '2']) === '1' ? 1 : 2,
		events: count('events', Math.max(faults, 1)),
		faults,
		seed: count('seed', 0),
		minutes: count('minutes', 1),
	};
}

export function commandFor(options: Options): string {
	const { withoutN8n, store, queue, url, upgrade, format, events, faults, seed } = options;
	return [
		'npm run chaos --',
		options.providers ? '--providers' : withoutN8n ? '--without-n8n' : `--url ${url}`,
		options.broken && `--break ${options.broken}`,
		`--store ${store}`,
		queue && '--queue',
		upgrade && `--upgrade --format ${format}`,
		`--events ${events} --faults ${faults} --seed ${seed}`,
	]
		.filter(Boolean)
		.join(' ');
}
