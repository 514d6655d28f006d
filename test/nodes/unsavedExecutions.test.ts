// Where n8n cannot save an execution that has ended, it puts its database's error into the run.
import { emitFailure } from '../../nodes/host/emit';

const unsaved = (runData: object): any => ({
	status: 'error',
	data: { resultData: { error: { message: 'Transaction commit failed' }, runData } },
});

test('an execution that failed in order to tell has not told', async () => {
	const error: any = { description: 'This execution ran no event' };
	const context: any = {
		helpers: { createDeferredPromise: () => Promise.withResolvers() },
		getNode: () => ({ name: 'Trigger' }),
		emit: (_input, _answer, done) => done.resolve(unsaved({ Trigger: [{ error }] })),
	};
	expect(await emitFailure(context, [[]], error, true)).toBe(false);
});
