import type { RequestListener } from 'node:http';
import { LRUCache } from 'lru-cache';
import { HOUR_MS, MINUTE_MS } from '../base/time';
import { askInProcess } from './n8nServer';
import type { OwnPaths } from './ownPaths';
import { keyOf, type Addressee } from './routes';

/** A process that publishes no trigger learns a route only from a request. This sends an empty one through n8n's router. */
export class RouteSeeker {
	private latest: Promise<unknown> = Promise.resolve();
	/** By method and path, those that were asked about lately. */
	private readonly sought = new LRUCache<string, true>({ max: 10_000, ttl: MINUTE_MS });

	constructor(
		private readonly paths: OwnPaths,
		private readonly isOurs: (addressee: Addressee) => Promise<boolean>,
		private readonly webhookPrefix: string,
		private readonly knownForMs: number,
	) {}

	async seek(addressee: Addressee, router: RequestListener): Promise<void> {
		const key = keyOf(addressee);
		if (this.sought.has(key)) return;
		this.sought.set(key, true, { ttl: HOUR_MS });
		// One at a time, since a stranger may have invented thousands of paths.
		const asked = this.latest.then(() => this.ask(addressee, router));
		this.latest = asked.catch(() => {});
		await asked.finally(() => {
			const isKnown = this.paths.find(addressee) !== undefined;
			this.sought.set(key, true, { ttl: isKnown ? this.knownForMs : MINUTE_MS });
		});
	}

	private async ask(addressee: Addressee, router: RequestListener): Promise<void> {
		// Any other workflow would run.
		if (!(await this.isOurs(addressee))) return;
		const url = this.webhookPrefix + addressee.segments.map(encodeURIComponent).join('/');
		await askInProcess(router, { method: addressee.method, url, headers: {} }, 0);
	}
}
