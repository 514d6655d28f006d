// For `node --require`: on SIGUSR2, collects the garbage and writes what the process still holds.
const { renameSync, writeFileSync } = require('node:fs');

process.on('SIGUSR2', () => {
	globalThis.gc();
	const file = process.env.TEST_MEMORY_FILE;
	const held = { ...process.memoryUsage(), handles: process.getActiveResourcesInfo().length };
	writeFileSync(`${file}.new`, JSON.stringify(held));
	renameSync(`${file}.new`, file);
});
