// `npm run soak` keeps one n8n under mixed traffic for two hours; `npm run soak -- 5` tries it for five minutes.
// Each minute is a day on the clock, so that what the defaults keep for weeks expires within the soak.
import { setTimeout as sleep } from 'node:timers/promises';

import { DAY_MS, MINUTE_MS } from '../../lib/base/time';
import { table } from '../bench/report';
import { runScript } from '../toolchain/script';
import { liveDay, REQUESTS_A_DAY } from './day';
import { takeReading, type Reading } from './reading';
import { openSite } from './site';
import { judge } from './verdict';

runScript(async () => {
	const minutes = Number(process.argv[2] ?? 120);
	if (!(minutes >= 5)) throw new Error('Give the minutes: 5 or more.');
	await using site = await openSite();
	const readings: Reading[] = [];
	const endMs = performance.now() + minutes * MINUTE_MS;
	for (let day = 1; performance.now() < endMs; day++) {
		const minute = sleep(MINUTE_MS);
		await site.clock.skip(DAY_MS);
		await liveDay(site, day);
		await minute;
		readings.push(await takeReading(site));
		console.error(`Day ${day}: ${JSON.stringify(readings.at(-1))}`);
	}
	const { head, rows, isFlat } = judge(readings);
	const days = readings.length;
	console.log(`${days * REQUESTS_A_DAY} requests in ${days} days.\n\n${table(head, rows)}`);
	return isFlat;
});
