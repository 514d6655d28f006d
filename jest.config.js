const { availableParallelism } = require('node:os');

const { filesLeftOut } = require('./test/support/servers/left-out');

module.exports = {
	testEnvironment: 'node',
	testMatch: ['<rootDir>/test/**/*.test.ts'],
	testPathIgnorePatterns: ['/node_modules/', '<rootDir>/test/(e2e|oracles)/', ...filesLeftOut()],
	transform: { '\\.tsx?$|/node_modules/jose/.*\\.js$': '<rootDir>/test/support/transform.js' },
	// Jest cannot require an ES module, as Node does, so jose is compiled like our own code.
	transformIgnorePatterns: ['/node_modules/(?!jose/)'],
	// Jest would leave one core idle, and the stores' tests wait for their servers.
	maxWorkers: availableParallelism() + 1,
	reporters: ['default', '<rootDir>/test/support/slowest.js'],
	testSequencer: '<rootDir>/test/support/sequencer.js',
	testTimeout: 30_000,
};
