// A Jest reporter that names the slowest files of a run.
const { relative } = require('node:path');

const SHOWN = 10;

module.exports = class {
	onRunComplete(_contexts, { testResults }) {
		if (testResults.length <= SHOWN) return;
		const lines = testResults
			.map(({ testFilePath, perfStats }) => ({ file: relative('.', testFilePath), ...perfStats }))
			.sort((one, other) => other.runtime - one.runtime)
			.slice(0, SHOWN)
			.map(({ file, runtime }) => `${(runtime / 1000).toFixed(0).padStart(5)} s  ${file}`);
		process.stderr.write(`\nThe slowest files:\n${lines.join('\n')}\n`);
	}
};
