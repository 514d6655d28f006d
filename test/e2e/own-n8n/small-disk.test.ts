// n8n's database and the embedded store share a small disk, and no variable or option is set.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { MB } from '../../../lib/base/limits';
import { mountSmallDisk } from '../../store/support/smallDisk';
import * as harness from '../../support/n8n';
import type { N8n } from '../../support/n8n';
import { newRecorder } from '../../support/n8n/jest/fixtures';
import { github, SECRET } from '../../support/signers';
import { sized } from '../../support/size';

const { answerOf, Receiver, waitFor, withHeaders } = harness;

const DISK_MB = 300;
/** What the store allows for its write-ahead log, above the tenth that it leaves to n8n. */
const LOG_MB = 5;

let n8n: N8n;
let disk: ReturnType<typeof mountSmallDisk>;

beforeAll(async () => {
	disk = mountSmallDisk(DISK_MB);
	n8n = await harness.startN8n({ prepare: disk.takeIn, asItComes: true });
});

afterAll(async () => {
	await n8n?.stop();
	disk?.unmount();
});

const filler = () => join(disk.folder, 'filler');
afterEach(() => rmSync(filler(), { force: true }));

/** Other files take all but this much of what the store may use, since each event costs n8n a run. */
function leaveRoom(mb: number): void {
	const left = (DISK_MB / 10 + LOG_MB + mb) * MB;
	writeFileSync(filler(), Buffer.alloc(Math.floor(disk.freeBytes() - left)));
}

test.each(
	sized(
		[[1, 0.2]],
		[
			[1, 1.5],
			[500, 8],
		],
	),
)(
	'events of %d KB fill the disk, a person is told, and each then runs once',
	async (kb, mb) => {
		const work = await newRecorder();
		const post = harness.postItemTo(work.url);
		post.parameters.jsonBody = '={{ JSON.stringify({ event: $json.event }) }}';
		const options = {
			parameters: { scheme: 'github' },
			secrets: { secret: SECRET },
			nodes: [post],
		};
		const receiver = await Receiver.create(n8n, options);
		const acknowledged: string[] = [];
		const deliver = async (id: string) => {
			const event = github({ id, text: 'x'.repeat(kb * 1024) });
			const reply = await receiver.send(withHeaders(event, { 'x-github-delivery': id }));
			if (reply.status === 202) acknowledged.push(id);
			return answerOf(reply);
		};
		work.hold();
		for (const id of ['a', 'b', 'c', 'd', 'e']) await deliver(id);
		await work.waitForCalls(5);
		leaveRoom(mb);

		let answer = '202 accepted';
		for (let sent = 0; answer === '202 accepted'; sent++) answer = await deliver(`evt-${sent}`);
		expect(answer).toMatch(/^503 /);
		expect(acknowledged.length).toBeGreaterThan(10);

		const told = await waitFor('a failed execution', async () =>
			(await n8n.executions(receiver.workflowId)).find(({ status }) => status === 'error'),
		);
		expect((await n8n.execution(told.id)).error?.message).toMatch(/disk/i);
		const other = harness.workflow([harness.manualTrigger(), harness.noOp()]);
		expect((await n8n.runManually(await n8n.createWorkflow(other))).status).toBe('success');

		work.release();
		const notRun = () => acknowledged.filter((id) => !work.eventIds().includes(id));
		await waitFor('every event to run', () => notRun().length === 0, { timeoutMs: 280_000 });
		await n8n.finishedSummaries(receiver.workflowId, acknowledged.length);
		expect(work.eventIds()).toEqual([...new Set(work.eventIds())]);
		await n8n.unpublish(receiver.workflowId);
	},
	600_000,
);
