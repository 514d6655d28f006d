import type { IncomingMessage } from 'node:http';
import type { Arrival, HeldRequest } from '../receive/arrival';
import type { ServerContext } from './context';
import { FastPath, type FastPathOptions } from './fastPath';
import type { HoldLimits } from './heldRoom';
import { Holding } from './holding';
import { IntakeServer, type IntakeOptions } from './intakeServer';
import { INTAKE_LIMITS, type IntakeLimits, type Logger } from './limits';
import { OwnPaths } from './ownPaths';
import type { PathFile } from './pathFile';
import { Responder } from './responder';
import { patternOf, type Addressee, type Route } from './routes';

export interface WaysInOptions {
	readonly logger: Logger;
	/** How many proxies in front may be believed about the client's address. */
	readonly proxyHops: number;
	readonly fastPath?: FastPathOptions;
	readonly intake?: IntakeOptions;
	readonly pathFile?: PathFile;
	readonly limits?: Partial<IntakeLimits>;
	readonly holdLimits?: Partial<HoldLimits>;
	readonly graceMs?: number;
}

/**
 * Joins one process's triggers to the fast path, the intake port and the held requests. It outlives a reload of the
 * package, so a later version's nodes may call it, and hand it their `Route`.
 */
export class WaysIn {
	readonly fastPath: FastPath | undefined;
	readonly intake: IntakeServer | undefined;
	readonly holding: Holding;
	private readonly context: ServerContext;
	private stopping: Promise<void> | undefined;

	constructor(options: WaysInOptions) {
		const { logger, proxyHops } = options;
		const limits = { ...INTAKE_LIMITS, ...options.limits };
		const paths = new OwnPaths(options.pathFile, options.graceMs);
		const seek = (addressee: Addressee): void => void this.fastPath?.seek(addressee);
		const holding = (this.holding = new Holding(paths, logger, options.holdLimits, seek));
		const responder = new Responder(paths, holding, proxyHops, limits);
		const isStopping = (): boolean => this.isStopping;
		this.context = { paths, holding, responder, limits, logger, isStopping };
		this.fastPath = options.fastPath && new FastPath(this.context, options.fastPath);
		this.intake = options.intake && new IntakeServer(this.context, options.intake);
	}

	get isStopping(): boolean {
		return this.stopping !== undefined;
	}

	/** Gives the function that closes the route, and resolves when its requests in flight are answered. */
	publish(route: Route): () => Promise<void> {
		const { paths, responder } = this.context;
		const own = paths.open(route);
		this.fastPath?.reportIfOff(own);
		this.intake?.noteTrigger();
		void this.holding.retry();
		return async () => {
			// A trigger that closes with n8n is still published, so its events are stored for the next start.
			if (!this.stopping) paths.close(own);
			await Promise.all([responder.drain(route), this.stopping]);
		};
	}

	/** The router has brought this request to a trigger of ours. False where it has been answered meanwhile. */
	reach(request: IncomingMessage): boolean {
		return this.fastPath?.reach(request) ?? true;
	}

	/** Gives the route of the trigger that the router brought this request to. A webhook processor learns routes in no other way. */
	learn(request: IncomingMessage, route: Route): void {
		const askedAtMs = this.fastPath?.routedAtMs(request) ?? performance.now();
		const own = this.context.paths.learn(route, askedAtMs);
		if (!own) return;
		this.fastPath?.reportIfOff(own);
		this.fastPath?.confirm(request, own);
	}

	/** For a request that the router brought to the trigger with this path. */
	hold(path: string, request: HeldRequest): void {
		this.holding.add(addresseeOf(path, request.head), request);
	}

	/** n8n has begun to shut down. */
	stop(): Promise<void> {
		return (this.stopping ??= this.holding.stop());
	}
}

function addresseeOf(
	path: string,
	{ method, params }: Pick<Arrival, 'method' | 'params'>,
): Addressee {
	const segments = patternOf(path).map(
		(part) => (part.startsWith(':') ? params[part.slice(1)] : part) ?? part,
	);
	return { method, segments };
}
