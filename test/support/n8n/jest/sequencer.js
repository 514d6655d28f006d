const { default: Sequencer } = require('@jest/test-sequencer');

/** These wait for minutes, so each would hold up the end of a run if it began late. */
const LONGEST_FIRST = [
	'queue-mode',
	'own-n8n/told',
	'own-n8n/flow',
	'own-n8n/held',
	'stalls',
	'own-n8n/',
	'editor',
];

function rank({ path }) {
	const place = LONGEST_FIRST.findIndex((name) => path.includes(name));
	return place < 0 ? LONGEST_FIRST.length : place;
}

module.exports = class extends Sequencer {
	async sort(tests) {
		return (await super.sort(tests)).sort((one, other) => rank(one) - rank(other));
	}
};
