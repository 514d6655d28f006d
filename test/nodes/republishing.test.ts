import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

import { hostedTrigger } from '../support/hostedTrigger';
// After the host, which sets the user folder.
import { published } from '../../nodes/shared/trigger/registry';

test('a trigger keeps none of its earlier publications in memory', async () => {
	const trigger = hostedTrigger({});
	const all: WeakRef<object>[] = [];
	for (let times = 0; times < 8; times++) {
		const close = await trigger.publish();
		all.push(new WeakRef((published.get(JSON.stringify([trigger.id, 'node'])) as any).serving));
		await close();
	}
	await nextTurn();
	setFlagsFromString('--expose-gc');
	runInNewContext('gc')();
	// The last may still be in a timer or a log.
	expect(all.slice(0, -1).filter((each) => each.deref()).length).toBe(0);
});
