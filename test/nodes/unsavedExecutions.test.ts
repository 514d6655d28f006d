// Where n8n cannot save an execution that has ended, it keeps the status and puts its database's error into the run.
import { emitFailure } from '../../nodes/host/emit';
import { resultOfRun } from '../../nodes/host/runResult';

const unsaved = (status: string, runData = {}): any => ({
	status,
	data: { resultData: { error: { message: 'Transaction commit failed' }, runData } },
});

test.each([
	['success', { end: 'succeeded' }],
	['error', { end: 'failed' }],
	// n8n cannot resume what it has not saved.
	['waiting', { end: 'failed' }],
])('a run with the status %s has %j', (status, result) => {
	expect(resultOfRun(unsaved(status), true)).toMatchObject(result);
});

test('an execution that failed in order to tell has not told', async () => {
	const error: any = { description: 'This execution ran no event' };
	const context: any = {
		helpers: { createDeferredPromise: () => Promise.withResolvers() },
		getNode: () => ({ name: 'Trigger' }),
		emit: (_input, _answer, done) => done.resolve(unsaved('error', { Trigger: [{ error }] })),
	};
	expect(await emitFailure(context, [[]], error, true)).toBe(false);
});
