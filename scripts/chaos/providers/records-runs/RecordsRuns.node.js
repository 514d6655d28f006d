// The cheapest work that leaves a trace outside n8n: one line in a file for each item.
const { appendFileSync } = require('node:fs');

exports.RecordsRuns = class {
	description = {
		displayName: 'Records Runs',
		name: 'recordsRuns',
		group: ['output'],
		version: 1,
		description: 'Appends each event to a file',
		defaults: { name: 'Records Runs' },
		inputs: ['main'],
		outputs: ['main'],
		properties: [{ displayName: 'File', name: 'file', type: 'string', default: '' }],
	};

	async execute() {
		for (const { json } of this.getInputData()) {
			const run = {
				workflow: this.getWorkflow().name,
				id: json.event.id,
				attempt: json.event.attempt,
				wasFetched: json.event.origin === 'fetched',
				text: json.body.data?.text,
				executionId: this.getExecutionId(),
				atMs: Date.now(),
			};
			appendFileSync(this.getNodeParameter('file', 0), `${JSON.stringify(run)}\n`);
		}
		return [[]];
	}
};
