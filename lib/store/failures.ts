import { StoreError } from './contract';
import { FORMAT } from './engine';

/** A connection that was open ended before the reply, so the operation may or may not have happened. */
export class ConnectionCut extends StoreError {
	constructor(
		server: string,
		message = `The connection to ${server} was cut`,
		advice = 'Check that the server is running, and that Host and Port in the credential lead to it.',
	) {
		super(message, advice);
	}
}

export class NeedsUpgrade extends StoreError {
	constructor() {
		super(
			`The store is being upgraded to format ${FORMAT}`,
			'This goes on by itself, and loses nothing if it is interrupted. Senders get 503 until it ends.',
		);
	}
}

export function newerFormat(store: string, format: number | string): StoreError {
	return new StoreError(
		`${store} holds format ${format}, and this version of the package reads only format ${FORMAT}`,
		'Update n8n-nodes-signed-webhook to the version that wrote the store, or a later one.',
		'impossible',
	);
}

export const ANOTHER_WAY_ADVICE =
	'If this server keeps its data another way, turn on "Server Keeps Its Data Another Way" in the credential.';
