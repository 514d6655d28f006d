import { explain, SettingError } from '../base/errors';
import type { ConsoleContext, ConsoleRequest, NodeConsole } from './context';
import { PasswordDoor } from './door/password';
import { urlOf } from './door/url';
import { healthReply } from './health';
import type { LoginLimiter } from './loginLimiter';
import { METRICS_TYPE, metricsText } from './metrics';
import { answerPage } from './pageRequest';
import { linkTo, readPageQuery } from './query';
import { redirect, reply, textReply, withHeaders, type ConsoleReply } from './replies';
import type { Signer } from './signer';
import { readStoreStatus } from './status';

// Anyone can read these, so they say nothing of the inboxes or the store.
const NOT_CHECKED = `The console is closed until n8n has started its workflow once, which shows that the workflow may use its credentials. That takes a moment after publishing.
If this stays, open the workflow's latest execution in n8n. In queue mode, also check that a worker is running and that the store is up.`;
const NO_LOGIN =
	'The console is closed, because its Basic Auth credential has no user or no password, or cannot be read. Fill in both, in the Webhook Console node.';

/** For a Webhook Console node. Never rejects. */
export async function serveConsole(
	node: NodeConsole,
	request: ConsoleRequest,
	limiter: LoginLimiter,
): Promise<ConsoleReply> {
	try {
		if (!(await node.hasPermit()))
			return withHeaders(textReply(503, NOT_CHECKED), { 'retry-after': '5' });
		const login = await node.login().catch(() => null);
		if (!login?.user.trim() || !login.password.trim()) return textReply(503, NO_LOGIN);
		const door = new PasswordDoor(node, login, limiter);
		const detour = intoOwnFolder(request) ?? (await door.replyTo(request));
		const viewer = { kind: 'password', id: node.id, name: login.user } as const;
		return detour ?? (await answer({ ...node, viewer }, request, door.signer));
	} catch (error) {
		return errorReply(error, node.warn);
	}
}

export function errorReply(error: unknown, warn: ConsoleContext['warn']): ConsoleReply {
	if (error instanceof SettingError) return textReply(400, explain(error));
	warn('request', `could not answer a request: ${explain(error)}`);
	return textReply(500, "The console could not answer. n8n's log says why.");
}

/** The console's links and cookies are for the folder that its address ends in. */
function intoOwnFolder(request: ConsoleRequest): ConsoleReply | null {
	const { endpoint, method, headers } = request;
	const { pathname: path, search } = urlOf(request);
	const isBrowsing = endpoint === 'page' && method === 'GET' && headers.accept?.includes('html');
	if (!isBrowsing || path.endsWith('/')) return null;
	return redirect(`./${path.split('/').at(-1)}/${search && linkTo(readPageQuery(search))}`);
}

/** For a viewer who has signed in, at either console. */
export async function answer(
	context: ConsoleContext,
	request: ConsoleRequest,
	signer: Signer,
): Promise<ConsoleReply> {
	const query = readPageQuery(urlOf(request).search);
	switch (request.endpoint) {
		case 'metrics':
			return reply(
				200,
				METRICS_TYPE,
				await metricsText(await readStoreStatus(context), context.clock()),
			);
		case 'health':
			return await healthReply(context, query);
		case 'page':
			return await answerPage({ ...request, context, query, signer });
	}
}
