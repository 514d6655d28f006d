// n8n's database refuses to save the end of an execution, as it does on a full disk.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

import { sharedN8n } from '../support/n8n';
import { Scene } from '../support/n8n/scene';

const n8n = sharedN8n();

function refuseToSave(workflowId: string): void {
	const file = join(n8n.address.dataFolder, 'database.sqlite');
	const database = new DatabaseSync(file, { timeout: 30_000 });
	database.exec(`CREATE TRIGGER "refuses ${workflowId}" BEFORE UPDATE ON execution_entity
		WHEN NEW."workflowId" = '${workflowId}' AND NEW.status IN ('success', 'error')
		BEGIN SELECT RAISE(ABORT, 'The disk is full'); END`);
	database.close();
}

test('an event whose work succeeded is done, and a failure is told by itself', async () => {
	await using scene = await Scene.publish(n8n, { settings: { concurrency: 1 } });
	refuseToSave(scene.workflowId);
	scene.work.failNext();
	await scene.deliver('bad', 'good');
	expect(await scene.settled(2)).toMatchObject([{ state: 'failed' }, { state: 'done' }]);
	expect(scene.work.eventIds()).toEqual(['bad', 'good']);
	expect(scene.logged()).toMatch(/A run failed, and n8n could not save/);
});
