// The ways into a trigger that skip n8n's router: the fast path and the intake port.
import {
	LoggerProxy,
	NodeHelpers,
	type IHookFunctions,
	type ITriggerFunctions,
	type IWebhookFunctions,
} from 'n8n-workflow';
import { readText } from '../../lib/input';
import { processFastPath, processIntake } from '../../lib/intake/process';
import type { Route } from '../../lib/intake/routes';
import { warning } from '../../lib/outcomes/outcome';
import type { Notice } from '../../lib/receive/endpoint';
import { receive } from '../../lib/receive/receive';
import { refusalReply } from '../../lib/receive/refusal';
import { installation } from '../shared/installation';
import type { TriggerEndpoint } from './endpoint';
import { noticeData } from './notice';
import { mayBeOfferedSecret } from './usableSecrets';

type Context = ITriggerFunctions | IWebhookFunctions;

/** Made as n8n loads the package, which is before its server listens. */
const fastPath = processFastPath(LoggerProxy);

/** The URL of each trigger whose path n8n has registered. It may have refused one that another workflow has. */
const registeredUrls = new Map<string, string | undefined>();

export function triggerIdOf(context: Context | IHookFunctions): string {
	return JSON.stringify([context.getWorkflow().id, context.getNode().id]);
}

export function noteRegistration(context: IHookFunctions): void {
	if (fastPath && context.getMode() !== 'manual')
		registeredUrls.set(triggerIdOf(context), context.getNodeWebhookUrl('default'));
}

/** Gives the function that closes the routes, and resolves when their requests in flight are answered. */
export function openRoutes(
	context: ITriggerFunctions,
	endpoint: TriggerEndpoint,
): () => Promise<unknown> {
	const intake = processIntake(context.logger);
	if (!intake && !fastPath) return async () => {};
	const triggerId = triggerIdOf(context);
	const route: Route = {
		path: webhookPathOf(context),
		methods: ['POST', ...(endpoint.scheme.extraMethods ?? [])],
		answer: answerFor(endpoint, (notice) => context.emit(noticeData(notice))),
	};
	const hindrance = hindranceOf(endpoint);
	if (hindrance && endpoint.delivery === 'inbox') {
		const ways = [fastPath && 'by the fast path', intake && 'at the intake port'].filter(Boolean);
		endpoint.report(warning('needs_router', `is not served ${ways.join(' or ')}, ${hindrance}`));
	}
	const url = (): string | undefined => registeredUrls.get(triggerId);
	const isServed = !needsRouter(endpoint);
	const closeFast = fastPath?.publish(route, isServed ? { ...route, url } : undefined);
	const closeIntake = isServed ? intake?.serve(route) : undefined;
	return () => {
		registeredUrls.delete(triggerId);
		return Promise.all([closeFast?.(), closeIntake?.()]);
	};
}

/** Lets the fast path answer this trigger's next requests, also in a process where it is never published. */
export async function vouchForRoute(
	context: IWebhookFunctions,
	endpoint: TriggerEndpoint,
	url: string | undefined,
): Promise<void> {
	if (!fastPath || endpoint.delivery === 'test') return;
	const request = context.getRequestObject();
	const path = webhookPathOf(context);
	if (needsRouter(endpoint) || (await mayBeOfferedSecret(endpoint)))
		return fastPath.vouch(request, path);
	const answer = answerFor(endpoint);
	fastPath.vouch(request, path, { path, methods: [request.method], answer, url: () => url });
}

function needsRouter(endpoint: TriggerEndpoint): boolean {
	return endpoint.delivery !== 'inbox' || hindranceOf(endpoint) !== undefined;
}

/** Why only n8n's router can serve a trigger with Inbox delivery, as the end of a log line. */
function hindranceOf({ settings, isPerRequest }: TriggerEndpoint): string | undefined {
	if (settings.isDirect)
		return `which cannot give the workflow's answer to "Direct Types". It works at n8n's own URL, at n8n's usual speed.`;
	return isPerRequest ? 'which cannot evaluate its expression on the request.' : undefined;
}

function answerFor(endpoint: TriggerEndpoint, show?: (notice: Notice) => void): Route['answer'] {
	return async (arrival) => {
		if (installation() === 'removed') return refusalReply('not_served');
		const { reply, notice } = await receive(endpoint, arrival);
		if (notice && !show) return refusalReply('not_served');
		if (notice) show?.(notice);
		return reply;
	};
}

/** What follows `/webhook/` in n8n's own URL. */
function webhookPathOf(context: Context): string {
	const path = readText(context.getNodeParameter('path', ''));
	const workflowId = context.getWorkflow().id ?? '';
	return NodeHelpers.getNodeWebhookUrl('', workflowId, context.getNode(), path, true);
}
