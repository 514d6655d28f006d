import { commandFor, readOptions } from '../../../scripts/chaos/options';
import { workflowsOf } from '../../../scripts/chaos/providers/observations';
import type { Emitted, Observations, Run } from '../../../scripts/chaos/providers/observations';
import { planRounds } from '../../../scripts/chaos/providers/plan';
import { tally } from '../../../scripts/chaos/providers/tally';
import * as words from '../../../lib/upstream/catchUp/words';
import { github } from '../../../lib/upstream/providers/github';

const NOON = Date.parse('2030-01-01T12:00:00Z');
const SECOND = 'github second subscriber';

const event = (rest: Partial<Emitted> = {}): Emitted => ({
	...{ provider: 'github', id: 'a', text: 'Of a', atMs: NOON, hadHook: true, replies: [202] },
	...rest,
});
const run = (workflow: string, rest: Partial<Run> = {}): Run => ({
	...{ workflow, id: 'a', text: 'Of a', attempt: 1, wasFetched: false, executionId: '1', atMs: 0 },
	...rest,
});
const everywhere = workflowsOf('github').map((workflow) => run(workflow));
const breachesOf = (seen: Partial<Observations>) =>
	tally({
		emitted: [event()],
		runs: everywhere,
		cutShort: [],
		failed: [],
		told: [],
		unheld: [],
		...seen,
	}).breaches;

describe('the tally', () => {
	test('passes an event that ran once in each workflow, and no other', () => {
		expect(breachesOf({})).toEqual({});
		expect(breachesOf({ runs: everywhere.slice(0, 2) })).toEqual({
			'Never ran': [`a in ${SECOND}`],
		});
	});

	test.each([{ text: 'Of b' }, { text: undefined }])('finds a body with %j', (change) => {
		expect(breachesOf({ runs: [...everywhere.slice(0, 2), run(SECOND, change)] })).toEqual({
			'Altered, or never emitted': [`a in ${SECOND}`],
		});
	});

	test("finds an event in another provider's workflow", () => {
		expect(breachesOf({ runs: [...everywhere, run('stripe')] })).toEqual({
			'Altered, or never emitted': ['a in stripe'],
		});
	});

	test('finds a request that was not held, though it has run', () => {
		expect(breachesOf({ unheld: ['a'] })).toEqual({ 'Got 503, and was not held': ['a'] });
	});

	test('finds an event that has run, and is kept as failed', () => {
		expect(breachesOf({ failed: [run(SECOND)] })).toEqual({ 'Kept as failed': [`a in ${SECOND}`] });
	});

	const cut = { workflow: SECOND, id: 'a', attempt: 1, fault: 'kill' };
	const again = (...attempts: number[]) => [
		...everywhere,
		...attempts.map((attempt) => run(SECOND, { attempt })),
	];

	test('excuses the repeat of a run that was cut short', () => {
		expect(breachesOf({ runs: again(2), cutShort: [cut] })).toEqual({});
	});

	test.each([
		['nothing was cut short', [2], []],
		["another workflow's run was", [2], [{ ...cut, workflow: 'github' }]],
		["another event's run was", [2], [{ ...cut, id: 'b' }]],
		['only the repeat was', [2], [{ ...cut, attempt: 2 }]],
		['it ran a third time', [2, 3], [cut]],
		['it was stored twice', [1], [cut]],
	])('excuses no repeat where %s', (_, attempts, cutShort) => {
		expect(breachesOf({ runs: again(...attempts), cutShort })).toEqual({
			'Repeated with no cause': [`a in ${SECOND}`],
		});
	});

	const hookless = { emitted: [event({ hadHook: false, atMs: NOON + 500 })], runs: [] };
	const gap = (fromMs: number, untilMs: number, workflow = 'github', say = words.notAttempted) => ({
		workflow,
		message: say(github as words.Lister, { fromMs: NOON + fromMs, untilMs: NOON + untilMs })
			.problem,
	});

	test('excuses what GitHub emitted with no hook, within a gap that was told', () => {
		expect(breachesOf({ ...hookless, told: [gap(-5000, 600)] })).toEqual({});
	});

	test.each([
		['nothing is told', []],
		['the gaps lie around it', [gap(-5000, -1), gap(1000, 5000)]],
		['another workflow is told', [gap(-5000, 5000, 'stripe')]],
		['something else is told', [gap(-5000, 5000, 'github', words.beyondList)]],
	])('does not where %s', (_, told) => {
		expect(breachesOf({ ...hookless, told })).toEqual({ 'With no hook, and in no gap': ['a'] });
	});

	test.each([{ hadHook: true }, { provider: 'stripe', hadHook: false } as const])(
		'no gap excuses an event with %j',
		(change) => {
			const seen = { emitted: [event(change)], runs: [], told: [gap(-5000, 5000)] };
			expect(breachesOf(seen)['Never ran']).toHaveLength(3);
		},
	);
});

describe('the plan', () => {
	const optionsOf = (flags: string) => readOptions(flags.split(' '))!;

	test.each([
		[20_000, 200],
		[33, 10],
	])('has %d events, and %d faults of all ten kinds', (events, faults) => {
		const options = optionsOf(`--providers --break held --events ${events} --faults ${faults}`);
		const steps = planRounds(options).flat();
		expect(steps.flatMap(({ before, during }) => [...before, ...during])).toHaveLength(events);
		expect(steps).toHaveLength(faults);
		expect(steps[0]!.fault!.kind).toBe('frozen store');
		expect(new Set(steps.map(({ fault }) => fault!.kind)).size).toBe(10);
		const again = optionsOf(commandFor(options).replace('npm run chaos -- ', ''));
		expect(again).toEqual(options);
		expect(planRounds(again).flat()).toEqual(steps);
		expect(planRounds({ ...options, seed: options.seed + 1 }).flat()).not.toEqual(steps);
	});

	test.each(['--break held', '--providers --break all', '--providers --upgrade'])(
		'%s is refused',
		(flags) => expect(() => optionsOf(flags)).toThrow(/--(break|providers)/),
	);
});
