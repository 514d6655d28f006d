import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';

import { build } from 'esbuild';

import { freePort, LOOPBACK, SECRET } from '../../../test/support/n8n';
import { PROJECT_FOLDER } from '../../../test/support/n8n/package';
import { Workspace } from '../../../test/support/n8n/workspace';
import type { Release } from '../../../test/support/release';
import type { Fault } from '../faults';
import type { Options } from '../options';
import { embeddedSite, ServerSite } from '../storeSite';
import type { StoreSite } from '../storeSite';
import { INBOX, settingsOf } from '../system';
import type { System } from '../system';
import { tempoOf } from '../tempo';
import { HostProcess } from './process';

/** Into one file, which starts several times faster than its modules. Gives its path. */
async function bundle(folder: string, release?: Release): Promise<string> {
	const source = release?.folder ?? PROJECT_FOLDER;
	const isFirst = release?.format === 1;
	// Later releases bring their own wiring, which obeys the same commands.
	const entry = isFirst
		? join(__dirname, 'release.mjs')
		: join(source, 'scripts/chaos/bare/current.ts');
	const outfile = join(folder, 'host.cjs');
	await build({
		entryPoints: [entry],
		outfile,
		bundle: true,
		platform: 'node',
		alias: { release: source },
		logLevel: 'error',
	});
	// The engines read their scripts from beside their code.
	for (const scripts of isFirst ? [] : ['redis/lua', 'postgres/sql'])
		cpSync(join(source, 'lib/store', scripts), join(folder, basename(scripts)), {
			recursive: true,
		});
	return outfile;
}

/** The intake and the scheduler in a process of their own, with no n8n. */
export class BareSystem implements System {
	readonly hasStartUpGap = false;
	readonly url: string;
	readonly processes: System['processes'];

	private constructor(
		private readonly host: HostProcess,
		readonly store: StoreSite,
	) {
		this.url = `http://${LOOPBACK}:${host.settings.port}/intake/${INBOX}`;
		this.processes = { main: host };
	}

	static async start(options: Options, workUrl: string, release?: Release): Promise<System> {
		const workspace = new Workspace();
		const { folder } = workspace;
		const program = await bundle(join(folder, 'current'));
		const first = release ? await bundle(join(folder, 'release'), release) : program;

		const site =
			options.store === 'embedded'
				? embeddedSite(join(folder, 'store'))
				: await ServerSite.start(options.store);
		const settings = {
			port: await freePort(),
			store: site.config,
			workUrl,
			options: { ...settingsOf(tempoOf(options)), keepContentDays: 1 },
			credential: { secret: SECRET },
		};
		const host = new HostProcess(workspace, settings, first, program);
		await host.start();
		return new BareSystem(host, site);
	}

	/** A process that lives on keeps its runs, however long it or the store was away. */
	cutsRunsShort({ action, target }: Fault): boolean {
		return target === 'main' && action !== 'freeze';
	}

	republish(): Promise<void> {
		return this.host.tell('publish');
	}

	setSecrets(credential: Record<string, string>): Promise<void> {
		this.host.settings = { ...this.host.settings, credential };
		return this.host.tell('configure');
	}

	/** By a kill, so that this version finds the release's leases. */
	async upgrade(whileDown: () => Promise<void>): Promise<void> {
		await this.host.kill();
		await whileDown();
		await this.host.start();
	}

	dropNextRun(): Promise<void> {
		return this.host.tell('drop next run');
	}
}
