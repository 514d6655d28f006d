import { from, SECRET } from '../support/endpoint';
import {
	deduplicateEvents,
	inviteMember,
	manualTrigger,
	nodeBuilder,
	noOp,
	postItemTo,
	send,
	setJson,
	sharedN8n,
	signedWebhookTrigger,
	startRecorder,
	stopAndError,
	uniquePath,
	waitFor,
	webhookInbox,
	workflow,
	type Credential,
	type N8nClient,
	type Recorder,
} from '../support/n8n';
import { BROWSER_ID } from '../support/n8n/client';
import type { Workflow } from '../support/n8n/workflows';

const n8n = sharedN8n();
let credential: Credential;
let recorder: Recorder;
let member: N8nClient;
let membersCredential: Credential;

beforeAll(async () => {
	credential = await n8n.createCredential('signedWebhookApi', { secret: SECRET });
	member = await inviteMember(n8n);
	membersCredential = await member.createCredential('signedWebhookApi', { secret: SECRET });
});
beforeEach(async () => {
	recorder = await startRecorder();
});
afterEach(() => recorder.stop());

/** A trigger with a named inbox, and the ways to reach both. */
function receiver(settings: object = {}, parameters: object = {}, own = credential) {
	const path = uniquePath();
	const options = { inboxName: path, ...settings };
	const trigger = signedWebhookTrigger(
		{ path, scheme: 'tgwitness', settings: options, ...parameters },
		{ credentials: [own] },
	);
	const post = (id: string, fields: object = {}) =>
		send(
			n8n.webhookUrl(path),
			from.tgwitness(JSON.stringify({ event_id: id, ...fields }), { atMs: Date.now() }),
		);
	return { trigger, inbox: options.inboxName, post };
}

/** Saves a workflow of Webhook Inbox nodes, and gives the function that runs it. */
async function inboxTool(inbox: string, steps: object[], own: Credential | null = credential) {
	const nodes = steps.map((parameters, place) =>
		webhookInbox(
			{ inbox: { __rl: true, mode: 'name', value: inbox }, ...parameters },
			{ name: `Step ${place}`, credentials: own ? [own] : [] },
		),
	);
	const id = await n8n.createWorkflow(workflow([manualTrigger(), ...nodes]));
	return async () => {
		const execution = await n8n.runManually(id);
		const rows = execution.items(`Step ${steps.length - 1}`).map((item) => item.json);
		return { rows, error: execution.error?.message };
	};
}

async function eventsIn(inbox: string, state: string, count = 1, own = credential) {
	const list = await inboxTool(inbox, [{ filters: { state } }], own);
	const enough = async () => {
		const { rows } = await list();
		return rows.length >= count && rows;
	};
	return waitFor(`${count} ${state} events`, enough, { intervalMs: 500 });
}

test('a failed event is listed, and once the workflow is mended Replay runs it once, through Deduplicate Events', async () => {
	const { trigger, inbox, post } = receiver();
	const start = [trigger, setJson('={{ { kept: $json.event.attempt } }}'), deduplicateEvents()];
	const id = await n8n.deploy(workflow([...start, stopAndError({ errorMessage: 'Out of stock' })]));
	await post('order-1', { type: 'order.placed' });

	const [failed] = await eventsIn(inbox, 'failed');
	const [execution] = await n8n.finishedExecutions(id, 1);
	expect(failed).toMatchObject({
		error: 'Stop and Error: Out of stock',
		attempts: 1,
		executionId: execution.id,
		event: { id: 'order-1', type: 'order.placed' },
		body: { event_id: 'order-1' },
	});

	await n8n.updateWorkflow(id, workflow([...start, postItemTo(recorder.url)]));
	await n8n.publish(id);
	const replay = await inboxTool(inbox, [
		{ filters: { state: 'failed' } },
		{ operation: 'replay' },
	]);
	expect((await replay()).rows).toEqual([{ inbox, replayed: 1 }]);
	const [done] = await eventsIn(inbox, 'done');
	expect(done.body).toEqual(failed.body);
	expect(recorder.calls.map((call) => call.json)).toEqual([{ kept: 2 }]);
	expect((await post('order-1')).json).toEqual({ reason: 'duplicate' });
});

describe("n8n's own Retry", () => {
	const retry = (executionId: string) => n8n.rest('POST', `/executions/${executionId}/retry`, {});

	test('makes a failed event done, also as the retry of a retry', async () => {
		const { trigger, inbox, post } = receiver();
		const id = await n8n.deploy(workflow([trigger, postItemTo(recorder.url)]));
		recorder.statusFor = () => 500;
		await post('by-hand');
		const [{ executionId }] = await eventsIn(inbox, 'failed');
		const again = await retry(executionId);
		recorder.statusFor = () => 200;
		const last = await retry(again.id);
		expect(await eventsIn(inbox, 'done')).toMatchObject([
			{ doneAs: 'ran', executionId: last.id, error: null },
		]);
		expect(last.data.resultData.runData[trigger.name]).toHaveLength(1);
		for (const needless of [executionId, again.id])
			expect((await retry(needless)).data.resultData.error.message).toMatch(/has done this event/);
		expect(recorder.calls.map(({ status }) => status)).toEqual([500, 500, 200]);
		await n8n.unpublish(id);
	});

	test('does nothing while a replay runs, or once that has succeeded', async () => {
		const { trigger, inbox, post } = receiver();
		const id = await n8n.deploy(workflow([trigger, postItemTo(recorder.url)]));
		recorder.failNext();
		await post('replayed');
		const [{ executionId }] = await eventsIn(inbox, 'failed');
		const replay = await inboxTool(inbox, [{ operation: 'replay', target: 'allFailed' }]);
		recorder.hold();
		await replay();
		await recorder.waitForCalls(2);
		const early = await retry(executionId);
		recorder.release();
		expect(early.data.resultData.error.message).toMatch(/is running this event/);
		await eventsIn(inbox, 'done');
		expect((await retry(early.id)).data.resultData.error.message).toMatch(/has done this event/);
		expect(recorder.calls).toHaveLength(2);
		await n8n.unpublish(id);
	});

	test('keeps a replay that waits from doing the work again, also where n8n saves no successes', async () => {
		const { trigger, inbox, post } = receiver();
		const settings = { saveDataSuccessExecution: 'none' } as const;
		const id = await n8n.deploy(workflow([trigger, postItemTo(recorder.url)], { settings }));
		recorder.failNext();
		await post('by-hand');
		const [{ executionId }] = await eventsIn(inbox, 'failed');
		await n8n.unpublish(id);
		await retry(executionId);
		await (
			await inboxTool(inbox, [{ operation: 'replay', target: 'allFailed' }])
		)();
		await n8n.publish(id);
		await eventsIn(inbox, 'done');
		expect(recorder.calls.map(({ status }) => status)).toEqual([500, 200]);
		await n8n.unpublish(id);
	});
});

test('Erase matches whole words, any ID can be given, a replay waits anew, and IDs count as stored', async () => {
	const { trigger, inbox, post } = receiver({ holdSeconds: 3600, maxStoredMb: 0.01 });
	const id = await n8n.deploy(workflow([trigger, noOp()]));
	const odd = 'jo\ud83d';
	await post('ann', { to: 'Ann <ann@example.com>' });
	await post(odd, { to: 'joann@example.com' });
	const arrivedBy = Date.now();
	const run = async (...steps: object[]) => (await (await inboxTool(inbox, steps))()).rows;

	const erase = {
		operation: 'erase',
		target: 'allMatching',
		filters: { search: 'ann@example.com' },
	};
	expect(await run(erase)).toMatchObject([
		{ erased: 1, note: expect.stringMatching(/longer word: 1/) },
	]);
	expect(
		await run(
			{ filters: { state: 'pending' } },
			{ operation: 'get', event: '={{ $json.eventId }}' },
		),
	).toMatchObject([{ eventId: odd }]);

	await waitFor('the event to be two seconds old', () => Date.now() > arrivedBy + 2000);
	const replay = await inboxTool(inbox, [
		{ operation: 'pause' },
		{ operation: 'markDone', event: 'jo\ufffd' },
		{ operation: 'replay', event: odd },
		{ operation: 'count' },
	]);
	const replayedAfter = Date.now();
	const [counts] = (await replay()).rows;
	expect(counts).toMatchObject({ pending: 1 });
	expect(counts.oldestPendingSeconds).toBeLessThanOrEqual((Date.now() - replayedAfter) / 1000);

	// Each is erased at once, so that only its ID and type stay.
	const answers: string[] = [];
	for (let round = 0; round < 2; round++) {
		for (const number of [1, 2, 3, 4, 5, 6, 7, 8])
			answers.push(
				(await post(`${round}${number}`.padEnd(250, 'x'), { type: 'y'.repeat(250) })).json.reason,
			);
		await run({ operation: 'erase', target: 'allMatching', filters: { type: 'y*' } });
	}
	const taken = (from: number) =>
		answers.slice(from, from + 8).filter((reason) => reason === 'accepted').length;
	expect(taken(8)).toBeLessThan(taken(0));
	await n8n.unpublish(id);
});

test('with no option set, an order that has run is found by its number', async () => {
	const { trigger, post } = receiver({ inboxName: undefined });
	const id = await n8n.deploy(workflow([trigger, noOp()]));
	for (const order of [48151, 62342]) await post(`evt_${order % 10}`, { order });
	const inbox = `${id}:${trigger.id}`;
	await eventsIn(inbox, 'done', 2);

	const search = await inboxTool(inbox, [{ filters: { search: '62342' } }]);
	expect((await search()).rows).toMatchObject([{ state: 'done', body: { order: 62342 } }]);
});

test('with three attempts allowed, work that fails once runs twice', async () => {
	const { trigger, inbox, post } = receiver({ maxAttempts: 3, retryDelaySeconds: 1 });
	await n8n.deploy(workflow([trigger, postItemTo(recorder.url)]));
	recorder.failNext();
	await post('flaky');

	await eventsIn(inbox, 'done');
	const [first, second] = recorder.calls.map((call) => call.json.event);
	expect(recorder.calls).toHaveLength(2);
	expect([first.attempt, second]).toEqual([1, { ...first, attempt: 2 }]);
});

test('a run that outlasts its lease, and a republishing, is not started again', async () => {
	const { trigger, inbox, post } = receiver();
	const id = await n8n.deploy(workflow([trigger, postItemTo(recorder.url)]));
	recorder.hold();
	await post('slow');
	const [call] = await recorder.waitForCalls(1);

	await n8n.unpublish(id);
	await n8n.publish(id);
	await waitFor('the first lease of 30 s to be over', () => Date.now() > call.receivedAt + 33_000);
	await post('later');
	await recorder.waitForCalls(2);
	recorder.release();

	await eventsIn(inbox, 'done', 2);
	expect(recorder.eventIds()).toEqual(['slow', 'later']);
});

test('unpublishing lets the run in flight settle, and the rest wait; direct delivery then drains them', async () => {
	const { trigger, inbox, post } = receiver({ concurrency: 1 });
	const work = postItemTo(recorder.url);
	const unnamed = {
		...trigger,
		parameters: { ...trigger.parameters, settings: { concurrency: 1 } },
	};
	const id = await n8n.deploy(workflow([unnamed, work]));
	const name = `${id}:${trigger.id}`;
	recorder.hold();
	await post('first');
	await post('second');
	await recorder.waitForCalls(1);
	await n8n.unpublish(id);
	recorder.release();

	await eventsIn(name, 'done');
	const count = await inboxTool(name, [{ operation: 'count' }]);
	expect((await count()).rows).toMatchObject([
		{
			inbox: name,
			pending: 1,
			running: 0,
			done: 1,
			failed: 0,
			oldestPendingSeconds: expect.any(Number),
		},
	]);

	const direct = {
		...trigger,
		parameters: { path: inbox, scheme: 'tgwitness', delivery: 'direct' },
	};
	await n8n.updateWorkflow(id, workflow([direct, work]));
	await n8n.publish(id);
	await eventsIn(name, 'done', 2);
	expect(recorder.eventIds()).toEqual(['first', 'second']);
});

test('a named inbox is drained after a switch to direct delivery too', async () => {
	const { trigger, inbox, post } = receiver({ holdSeconds: 3600 });
	const work = postItemTo(recorder.url);
	const id = await n8n.deploy(workflow([trigger, work]));
	await post('left');

	const parameters = { ...trigger.parameters, delivery: 'direct', settings: { inboxName: inbox } };
	await n8n.updateWorkflow(id, workflow([{ ...trigger, parameters }, work]));
	await n8n.publish(id);
	await eventsIn(inbox, 'done');
	expect(recorder.eventIds()).toEqual(['left']);
});

test('a run stopped by hand is kept as failed, with no retry', async () => {
	const { trigger, inbox, post } = receiver({ maxAttempts: 3, retryDelaySeconds: 0 });
	const id = await n8n.deploy(workflow([trigger, postItemTo(recorder.url)]));
	recorder.hold();
	await post('stopped');
	await recorder.waitForCalls(1);
	const [running] = await n8n.executions(id);
	await n8n.stopExecution(running.id);

	expect(await eventsIn(inbox, 'failed')).toMatchObject([
		{ attempts: 1, executionId: running.id, error: expect.stringMatching(/manually/) },
	]);
});

test('a time-out is a failed run, which uses an attempt', async () => {
	const { trigger, inbox, post } = receiver({ maxAttempts: 2, retryDelaySeconds: 0 });
	await n8n.deploy(
		workflow([trigger, postItemTo(recorder.url)], { settings: { executionTimeout: 3 } }),
	);
	recorder.hold();
	await post('too-slow');

	expect(await eventsIn(inbox, 'failed')).toMatchObject([
		{ attempts: 2, error: expect.stringMatching(/timed out/) },
	]);
});

test('a run that n8n parks in a Wait node is done', async () => {
	const { trigger, inbox, post } = receiver();
	const wait = nodeBuilder('n8n-nodes-base.wait', 'Wait', 1.1)({ amount: 1, unit: 'days' });
	const id = await n8n.deploy(workflow([trigger, wait]));
	await post('parked');

	await eventsIn(inbox, 'done');
	expect(await n8n.executions(id)).toMatchObject([{ status: 'waiting' }]);
});

describe('a workflow that n8n refuses to start', () => {
	/** n8n checks before each run that the workflow's credentials are still its owner's, unless that is n8n's owner. */
	async function brokenWorkflow(parameters: object) {
		const parts = receiver({}, parameters, membersCredential);
		const doomed = await member.createCredential('httpHeaderAuth', { name: 'x-key', value: 'v' });
		const work = postItemTo(recorder.url, { credentials: [doomed] });
		Object.assign(work.parameters, {
			authentication: 'genericCredentialType',
			genericAuthType: 'httpHeaderAuth',
		});
		const id = await member.deploy(workflow([parts.trigger, work]));
		await member.deleteCredential(doomed);
		return { ...parts, id };
	}

	test('leaves its events pending, with no attempt used, until it is mended', async () => {
		const { trigger, inbox, post, id } = await brokenWorkflow({});
		expect((await post('patient')).status).toBe(202);
		await n8n.finishedExecutions(id, 2);
		expect(await eventsIn(inbox, 'pending', 1, membersCredential)).toMatchObject([{ attempts: 0 }]);
		expect(n8n.log()).toMatch(new RegExp(`${id}.*n8n does not start the workflow`));

		await member.updateWorkflow(id, workflow([trigger, postItemTo(recorder.url)]));
		await member.publish(id);
		const [call] = await recorder.waitForCalls(1);
		expect(call.json.event).toMatchObject({ id: 'patient', attempt: 1 });
	});

	test.each(['immediately', 'whenFinished', 'lastNode'])(
		'gives no 2xx with direct delivery and respond: %s',
		async (respond) => {
			const { post } = await brokenWorkflow({ delivery: 'direct', respond });
			expect((await post('unkept')).status).toBeGreaterThanOrEqual(500);
		},
	);
});

test('events sent in reverse within the hold run by their time, then by arrival', async () => {
	const { trigger, post } = receiver({ order: 'occurredAt', holdSeconds: 8 });
	await n8n.deploy(workflow([trigger, postItemTo(recorder.url)]));
	await post('read', { timestamp: '2026-01-01T10:00:03Z' });
	await post('b-delivered', { timestamp: '2026-01-01T10:00:02Z' });
	await post('a-delivered', { timestamp: '2026-01-01T17:00:02+07:00' });
	await post('message', { timestamp: '2026-01-01T10:00:01Z' });

	await recorder.waitForCalls(4);
	expect(recorder.eventIds()).toEqual(['message', 'b-delivered', 'a-delivered', 'read']);
});

test('a full inbox refuses a new event, and still knows a duplicate', async () => {
	const { trigger, post } = receiver({ maxPending: 1, holdSeconds: 3600 });
	await n8n.deploy(workflow([trigger, noOp()]));
	await post('kept');

	expect(await post('over')).toMatchObject({
		status: 503,
		json: { reason: 'inbox_full' },
		headers: { 'retry-after': '5' },
	});
	expect((await post('kept')).json).toEqual({ reason: 'duplicate' });
});

test('claim, work and complete: a failure gives 5xx, the retry succeeds, and a later copy does no work', async () => {
	const { trigger, post } = receiver({}, { delivery: 'direct', respond: 'whenFinished' });
	const step = (operation: string) => deduplicateEvents({ operation }, { name: operation });
	const work = postItemTo(recorder.url, { onError: 'continueErrorOutput' });
	const release = step('release');
	await n8n.deploy(
		workflow([trigger, step('claim'), work, step('complete')], {
			branches: [
				[work, release, 1],
				[release, stopAndError({ errorMessage: 'The work failed' })],
			],
		}),
	);

	recorder.failNext();
	expect((await post('paid')).status).toBe(500);
	recorder.hold();
	const retry = post('paid');
	await recorder.waitForCalls(2);
	expect((await post('paid')).status).toBe(500);
	recorder.release();
	expect(await retry).toMatchObject({ status: 200, text: '' });
	expect(await post('paid')).toMatchObject({ status: 200, text: '' });
	expect(recorder.calls.map((call) => call.status)).toEqual([500, 200]);
});

describe('on the embedded store, an inbox belongs to its project', () => {
	const byName = (value: string) => ({ __rl: true, mode: 'name', value });
	const subWorkflowStart = nodeBuilder('n8n-nodes-base.executeWorkflowTrigger', 'Called');
	const executeWorkflow = nodeBuilder('n8n-nodes-base.executeWorkflow', 'Call', 1.1);
	const projectOf = async (user: N8nClient) => (await user.rest('GET', '/projects/personal')).id;

	/** What the editor's list offers this user, who sends these IDs along. */
	async function offeredTo(user: N8nClient, ids: object): Promise<string[]> {
		const { results } = await user.rest(
			'POST',
			'/dynamic-node-parameters/resource-locator-results',
			{
				nodeTypeAndVersion: { name: webhookInbox().type, version: 1 },
				path: 'parameters.inbox',
				methodName: 'searchInboxes',
				currentNodeParameters: { store: 'embedded' },
				...ids,
			},
		);
		return results.map(({ value }: { value: string }) => value);
	}

	/** Saves a workflow whose node has no credential, and gives the function that runs it. */
	async function listerOf(user: N8nClient) {
		const node = webhookInbox({ operation: 'listInboxes' });
		const id = await user.createWorkflow(workflow([manualTrigger(), node]));
		return async () => {
			const run = await user.runManually(id);
			expect(run.error).toBeUndefined();
			return run.items(node.name).map(({ json }) => json.inbox);
		};
	}

	let own: ReturnType<typeof receiver>;
	let ownId: string;
	let list: Record<'owner' | 'member', () => Promise<string[]>>;

	beforeAll(async () => {
		own = receiver();
		ownId = await n8n.deploy(workflow([own.trigger, stopAndError({ errorMessage: 'No' })]));
		await own.post('private');
		await eventsIn(own.inbox, 'failed');
		list = { owner: await listerOf(n8n), member: await listerOf(member) };
	});

	test("whose workflows need no credential, while another user's reach nothing", async () => {
		expect((await (await inboxTool(own.inbox, [{}], null))()).rows).toMatchObject([
			{ eventId: 'private' },
		]);
		expect(await list.owner()).toContain(own.inbox);
		expect(await list.member()).not.toContain(own.inbox);

		const attempts = [
			{ operation: 'getAll' },
			{ operation: 'count' },
			{ operation: 'get', event: 'private' },
			{ operation: 'replay', target: 'allFailed' },
			{ operation: 'delete', event: 'private' },
		].map((parameters, place) =>
			webhookInbox(
				{ inbox: byName(own.inbox), ...parameters },
				{
					name: `Step ${place}`,
					onError: 'continueRegularOutput',
					credentials: place % 2 ? [membersCredential] : [],
				},
			),
		);
		const run = await member.runManually(
			await member.createWorkflow(workflow([manualTrigger(), ...attempts])),
		);
		for (const { name } of attempts)
			expect(run.items(name)).toMatchObject([
				{ json: { error: expect.stringMatching(/No inbox named/) } },
			]);
	});

	test("the editor's list shows it to no other user, whichever project or workflow they name", async () => {
		for (const ids of [{ projectId: await projectOf(n8n) }, { workflowId: ownId }]) {
			expect(await offeredTo(n8n, ids)).toContain(own.inbox);
			expect(await offeredTo(member, ids)).toEqual([]);
		}
	});

	test("an inline sub-workflow that poses as the inbox's workflow reaches nothing, even when its owner retries it", async () => {
		const posing = {
			...workflow([subWorkflowStart(), webhookInbox({ inbox: byName(own.inbox) })], {
				settings: { callerPolicy: 'any' },
			}),
			id: ownId,
		};
		const call = executeWorkflow({ source: 'parameter', workflowJson: JSON.stringify(posing) });
		const run = await member.runManually(
			await member.createWorkflow(workflow([manualTrigger(), call])),
		);
		expect(run.error?.message).toMatch(/^In a sub-workflow/);

		// n8n has believed the ID, and lists the execution as one of that workflow.
		const posed = (await n8n.finishedExecutions(ownId, 2)).find(
			({ mode }) => mode === 'integrated',
		)!;
		await expect(member.rest('POST', `/executions/${posed.id}/retry`, {})).rejects.toThrow(
			/gave 40[34]/,
		);
		const retry = await n8n.rest('POST', `/executions/${posed.id}/retry`, {});
		expect([retry.mode, retry.data.resultData.error?.message]).toEqual([
			'retry',
			expect.stringMatching(/^In a sub-workflow/),
		]);
	});

	test('it follows a workflow that is moved while unpublished', async () => {
		const moveTo = async (user: N8nClient) =>
			await send(`${n8n.url}/rest/workflows/${ownId}/transfer`, {
				method: 'PUT',
				headers: {
					'content-type': 'application/json',
					'browser-id': BROWSER_ID,
					cookie: n8n.address.cookie,
				},
				body: JSON.stringify({ destinationProjectId: await projectOf(user) }),
			});
		const heir = receiver({ inboxName: own.inbox });
		const heirId = await n8n.createWorkflow(workflow([heir.trigger, noOp()]));
		await expect(n8n.publish(heirId)).rejects.toThrow(/unpublish the workflow that owns it/);
		await Promise.all([heirId, ownId].map((id) => n8n.unpublish(id)));

		expect((await moveTo(member)).status).toBe(200);
		expect(await list.owner()).not.toContain(own.inbox);
		expect(await list.member()).toContain(own.inbox);
		expect((await moveTo(n8n)).status).toBe(200);
	});

	test("once its workflow is deleted, another user can neither adopt it nor add to it with that workflow's IDs", async () => {
		await n8n.deleteWorkflow(ownId);
		const namesake = await member.createWorkflow({
			...workflow([own.trigger, noOp()]),
			id: ownId,
		} as Workflow);
		expect(namesake).toBe(ownId);
		// The trigger names its former credential, which this user may not use.
		await expect(member.publish(namesake)).rejects.toThrow(
			/only once n8n has started this workflow/,
		);
		expect((await own.post('planted')).status).toBe(503);
		await member.unpublish(namesake);

		const thief = receiver({ inboxName: own.inbox }, {}, membersCredential);
		await expect(member.deploy(workflow([thief.trigger, noOp()]))).rejects.toThrow(
			/belongs to another trigger/,
		);
		expect((await thief.post('planted')).status).toBe(503);
		expect(await list.member()).not.toContain(own.inbox);
	});

	test('but a trigger of its project adopts it, with any credential', async () => {
		const another = await n8n.createCredential('signedWebhookApi', { secret: SECRET });
		const heir = receiver({ inboxName: own.inbox }, {}, another);
		await n8n.deploy(workflow([heir.trigger, postItemTo(recorder.url)]));
		await (
			await inboxTool(own.inbox, [{ operation: 'replay', target: 'allFailed' }], null)
		)();
		await eventsIn(own.inbox, 'done');
		expect(recorder.eventIds()).toEqual(['private']);
	});
});

test("a user who only names another's credential gets neither a run nor the list of inboxes", async () => {
	const { trigger, inbox } = receiver();
	await n8n.deploy(workflow([trigger, noOp()]));
	const node = webhookInbox({ operation: 'listInboxes' }, { credentials: [credential] });
	const search = (user: N8nClient) =>
		user.rest('POST', '/dynamic-node-parameters/resource-locator-results', {
			nodeTypeAndVersion: { name: node.type, version: 1 },
			path: 'parameters.inbox',
			methodName: 'searchInboxes',
			currentNodeParameters: { store: 'embedded' },
			credentials: node.credentials,
		});

	expect((await search(n8n)).results).toContainEqual(expect.objectContaining({ value: inbox }));
	await expect(search(member)).rejects.toThrow(/gave 40[03]/);
	const run = await member.runManually(
		await member.createWorkflow(workflow([manualTrigger(), node])),
	);
	expect([run.status, run.items(node.name)]).toEqual(['error', []]);
});
