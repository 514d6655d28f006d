// The ways into a trigger that skip n8n's router: the fast path and the intake port.
import {
	LoggerProxy,
	type IHookFunctions,
	type ITriggerFunctions,
	type IWebhookFunctions,
} from 'n8n-workflow';
import type { ListeningTerms } from '../../../lib/health/listening';
import { warning } from '../../../lib/history/outcome';
import type { HeldRequest } from '../../../lib/receive/arrival';
import type { Notice } from '../../../lib/receive/verdict';
import { HeldReceiver } from '../../../lib/receive/held';
import { processWaysIn } from '../../host/waysIn';
import type { Holding } from '../../../lib/server/holding';
import type { Route } from '../../../lib/server/routes';
import { refusalReply } from '../../../lib/receive/refusal';
import { installation } from '../../shared/installation';
import { triggerIdOf } from '../../shared/triggerId';
import type { TriggerEndpoint } from '../endpoint/build';
import { receiveAt } from '../endpoint/receiveAt';
import { mayBeOfferedSecret } from '../endpoint/usableSecrets';
import { webhookPathOf } from '../properties/webhookDescription';
import { noticeData } from '../../shared/trigger/notice';

type Context = ITriggerFunctions | IWebhookFunctions;

/** Made as n8n loads the package, which is before its server listens. */
const waysIn = processWaysIn(LoggerProxy);

/** The URL of each trigger whose path n8n has registered. It may have refused one that another workflow has. */
const registeredUrls = new Map<string, string | undefined>();

export function noteRegistration(context: IHookFunctions): void {
	if (context.getMode() !== 'manual')
		registeredUrls.set(triggerIdOf(context), context.getNodeWebhookUrl('default'));
}

/** Gives the function that closes the routes, and resolves when their requests in flight are answered. */
export function openRoutes(
	context: ITriggerFunctions,
	endpoint: TriggerEndpoint,
): () => Promise<unknown> {
	const triggerId = triggerIdOf(context);
	const reason = whyOnlyRouter(endpoint);
	if (waysIn.intake && reason && endpoint.delivery === 'inbox')
		endpoint.report(warning('needs_router', `is not served at the intake port, ${reason}`));
	const answer = answerFor(endpoint, (notice) => context.emit(noticeData(notice)));
	const close = waysIn.publish(
		routeOf(context, endpoint, () => registeredUrls.get(triggerId), answer),
	);
	return () => {
		const closed = close();
		if (!waysIn.isStopping) registeredUrls.delete(triggerId);
		return closed;
	};
}

/** Tells the fast path that the router has brought this request. False if that took so long that it has been answered. */
export function reachTrigger(context: IWebhookFunctions): boolean {
	return context.getMode() === 'manual' || waysIn.reach(context.getRequestObject());
}

/** Lets the fast path answer this trigger's next requests, also in a process where it is never published. */
export async function vouchForRoute(
	context: IWebhookFunctions,
	endpoint: TriggerEndpoint,
	url: string | undefined,
): Promise<void> {
	if (endpoint.delivery === 'test') return;
	const answer = (await mayBeOfferedSecret(endpoint)) ? undefined : answerFor(endpoint);
	waysIn.learn(
		context.getRequestObject(),
		routeOf(context, endpoint, () => url, answer),
	);
}

export function heldFor(context: ITriggerFunctions): ListeningTerms['held'] {
	// It may be that of an earlier version of the package, which n8n has reloaded.
	const holding: Partial<Holding> = waysIn.holding;
	const [workflowId, path] = [context.getWorkflow().id ?? '', webhookPathOf(context)];
	return {
		sinceMs: () => holding.startedAtMs ?? 0,
		hasAny: () => holding.has?.(workflowId, path) ?? false,
	};
}

export function holdRequest(
	context: IWebhookFunctions,
	endpoint: TriggerEndpoint,
	request: HeldRequest,
): void {
	if (canHold(endpoint)) waysIn.hold(webhookPathOf(context), request);
}

function routeOf(
	context: Context,
	endpoint: TriggerEndpoint,
	url: Route['url'],
	answer: Route['answer'],
): Route {
	const needsRouter = endpoint.delivery !== 'inbox' || whyOnlyRouter(endpoint) !== undefined;
	return {
		path: webhookPathOf(context),
		methods: ['POST', ...(endpoint.scheme.extraMethods ?? [])],
		workflowId: context.getWorkflow().id ?? '',
		schemeId: endpoint.scheme.id,
		url,
		answer: needsRouter ? undefined : answer,
		inbox: canHold(endpoint) ? new HeldReceiver(endpoint) : undefined,
	};
}

/** A held request is received again without the router, which alone can evaluate an expression in "Allowed IPs". */
function canHold({ delivery, hasRefusedExpression }: TriggerEndpoint): boolean {
	return delivery === 'inbox' && !hasRefusedExpression;
}

/** Why only n8n's router can serve a trigger with Inbox delivery, as the end of a log line. */
function whyOnlyRouter({ settings, hasRefusedExpression }: TriggerEndpoint): string | undefined {
	if (settings.isDirect)
		return `which cannot give the workflow's answer to "Direct Types". It works at n8n's own URL, at n8n's usual speed.`;
	return hasRefusedExpression ? 'which cannot evaluate its expression on the request.' : undefined;
}

function answerFor(endpoint: TriggerEndpoint, show?: (notice: Notice) => void): Route['answer'] {
	return async (arrival) => {
		if (installation() === 'removed') return { reply: refusalReply('not_served', endpoint.scheme) };
		const verdict = await receiveAt(endpoint, arrival);
		if (verdict.notice && !show) return { reply: refusalReply('not_served', endpoint.scheme) };
		if (verdict.notice) show?.(verdict.notice);
		return verdict;
	};
}
