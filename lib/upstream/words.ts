// What a person reads about a hook, in the editor, an alert or the log.
import { SettingError } from '../base/errors';
import { isoTime } from '../base/time';
import { StoreError } from '../store/contract';
import { ProviderError, type Fault } from './api/errors';
import type { Delivery, Provider } from './provider';
import type { Damage } from './record';
import { routeOf } from './urls';

export interface Words {
	/** One sentence without its full stop. */
	readonly problem: string;
	readonly advice: string;
}

/** Something that stays wrong. Each cause is told by itself, so that an old trouble hides no new one. */
export interface Trouble extends Words {
	readonly cause: string;
}

export interface Subject {
	readonly provider: Provider;
	readonly target: string;
}

const PUBLISH_AGAIN = 'unpublish the workflow and publish it again';

/** Without what tells a provider's two schemes apart. */
export function nameOf({ scheme }: Provider): string {
	return scheme.name.replace(/ \(.*\)$/, '');
}

function at({ provider, target }: Subject): string {
	return `at ${nameOf(provider)}${target && ` for ${target}`}`;
}

function adviceFor(fault: Fault, { provider, target }: Subject, url: string): string {
	const name = nameOf(provider);
	const own = provider.advice[fault] ?? '';
	const advice: Record<Fault, string> = {
		wrong_token: `It does not accept the credential's token. ${own || 'Make a new one there, and enter it in the credential.'}`,
		missing_right: `The credential may not manage webhooks. ${own}`,
		refused_url: `It does not accept the URL ${routeOf(url)}. ${own} Have n8n's operator set N8N_WEBHOOK_URL to n8n's public HTTPS address.`,
		too_many_hooks: `It allows no more webhooks. ${own || 'Delete one there that you no longer need.'}`,
		not_found: provider.target
			? `Check that "${target}" is the ${provider.target.label.toLowerCase()}'s present name, and that the credential may manage its webhooks. ${own || provider.advice.missing_right}`
			: own || "Check the credential's token and address.",
		refused: own || 'Check the credential, and the settings of this trigger.',
		passing: `The trigger's URL goes on serving, and ${name} is asked again, with growing waits.`,
	};
	return advice[fault].replace(/ +/g, ' ');
}

/** For any error of a call to the provider, or of what comes before one. */
export function failure(error: unknown, subject: Subject, url: string): Words {
	if (error instanceof ProviderError) {
		const problem = `${nameOf(subject.provider)} ${error.message}`;
		return { problem, advice: adviceFor(error.fault, subject, url) };
	}
	if (error instanceof SettingError || error instanceof StoreError)
		return { problem: error.message, advice: error.advice };
	// The message of an unforeseen error could quote a reply, and so a secret.
	const kind = error instanceof Error ? error.name : typeof error;
	return { problem: `Unexpected ${kind}`, advice: 'Please report this.' };
}

const DAMAGE: Readonly<Record<Damage, { was: string; mended: string }>> = {
	deleted: { was: 'was deleted', mended: 'made again' },
	disabled: { was: 'was disabled', mended: 'enabled again' },
	types: { was: 'had lost event types', mended: 'given them again' },
	secret: { was: 'had another secret than the trigger', mended: 'put right' },
	unknown_secret: { was: 'had a secret that the trigger did not know', mended: 'given a new one' },
};

export function notSetUp(
	subject: Subject,
	stage: Damage | 'new' | 'checked',
	{ problem, advice }: Words,
): Words {
	const state =
		stage === 'new' || stage === 'checked'
			? `cannot be ${stage === 'new' ? 'set up' : 'checked'}`
			: `${DAMAGE[stage].was}, and cannot be repaired`;
	return { problem: `The webhook ${at(subject)} ${state}: ${problem}`, advice };
}

export function repaired(
	subject: Subject,
	damage: Damage,
	checkedAtMs: number,
	catchesUp: boolean,
): Words {
	const fetching = catchesUp
		? ` Those that ${nameOf(subject.provider)} lists are being fetched.`
		: '';
	const { was, mended } = DAMAGE[damage];
	const since =
		checkedAtMs > 0
			? `It was last found in order at ${isoTime(checkedAtMs)}, so events since then`
			: 'Events from before';
	return {
		problem: `The webhook ${at(subject)} ${was}, and has been ${mended}`,
		advice: `${since} may be missing.${fetching} To stop these events for good, unpublish the workflow.`,
	};
}

export function notRepaired(subject: Subject, damage: Damage): Trouble {
	return {
		cause: 'hook_unrepaired',
		problem: `The webhook ${at(subject)} ${DAMAGE[damage].was}, and "Repair Webhook" is off`,
		advice: `Events may be missing. To repair it, ${PUBLISH_AGAIN}.`,
	};
}

export function staysDisabled(subject: Subject): Trouble {
	return {
		cause: 'hook_disabled',
		problem: `The webhook ${at(subject)} is disabled, and stays so when asked to enable it`,
		advice: 'Enable or delete it there. No event comes until then.',
	};
}

export function paused(subject: Subject): Trouble {
	return {
		cause: 'hook_paused',
		problem: `The webhook ${at(subject)} is paused, and was left so`,
		advice:
			'No event comes until it is resumed there. If you delete it, the trigger makes a new one.',
	};
}

export function repointed(subject: Subject): Trouble {
	return {
		cause: 'hook_repointed',
		problem: `The webhook ${at(subject)} has been given another URL, and was left so`,
		advice: `Put the trigger's URL back there. Or, for a new webhook beside it, ${PUBLISH_AGAIN}.`,
	};
}

export function doubled(subject: Subject): Trouble {
	return {
		cause: 'hook_doubled',
		problem: `More than one webhook ${at(subject)} has this trigger's URL`,
		advice: 'Events may come twice, or be refused. Delete there those that you do not need.',
	};
}

export function cannotChange(subject: Subject): Trouble {
	return {
		cause: 'hook_unchangeable',
		problem: `The webhook ${at(subject)} was made by hand, lacks event types that the trigger needs, and cannot be changed`,
		advice: `Delete it there, then ${PUBLISH_AGAIN}.`,
	};
}

export function typesDropped(subject: Subject, types: readonly string[]): Trouble {
	return {
		cause: 'hook_types',
		problem: `The webhook ${at(subject)} did not take these event types: ${types.join(', ')}`,
		advice:
			'Check their spelling in "Event Types". If your version or plan lacks them, remove them there.',
	};
}

export function awaitsRequest(subject: Subject, url: string): Trouble {
	return {
		cause: 'hook_unproven',
		problem: `A webhook ${at(subject)} has this trigger's URL already, and is left as it is until a request shows that ${routeOf(url)} leads to this n8n`,
		advice: `That request may be refused. If you have the webhook's secret, select it in the trigger as the "Secret of a Webhook Made by Hand". Or delete the webhook there, then ${PUBLISH_AGAIN}.`,
	};
}

export function mayBeCopy(subject: Subject, formerBaseUrl: string, baseUrl: string): Trouble {
	return {
		cause: 'hook_copy',
		problem: `The webhook ${at(subject)} was set up for ${formerBaseUrl}, and this n8n is at ${baseUrl}. It may be a restored copy, so it neither checks nor changes that webhook`,
		advice: `For a webhook of its own, ${PUBLISH_AGAIN}. The former one is left as it is: if n8n has moved, delete it there.`,
	};
}

export function sharesUrl(subject: Subject): Trouble {
	return {
		cause: 'hook_copy',
		problem: `Another n8n answers at the URL of the webhook ${at(subject)}. This one may be a restored copy, so it neither changes that webhook nor fetches its events`,
		advice: `Give a copy its own WEBHOOK_URL and "Public URL", then ${PUBLISH_AGAIN}. If n8n has moved here, the trigger goes on by itself once the URL leads here.`,
	};
}

export function takenBy(subject: Subject, url: string, isFormerSelf: boolean): SettingError {
	return new SettingError(
		`${nameOf(subject.provider)} allows one webhook, and sends these events to ${routeOf(url)}`,
		isFormerSelf
			? 'That is the n8n that this one was restored or moved from. To take its events away, publish once with "Replace Webhook" under Options off, and then again with it on.'
			: `Use another bot or account for this trigger. To take the events away from that URL, have "Replace Webhook" under Options on, then ${PUBLISH_AGAIN}.`,
	);
}

export function secretRefused(subject: Subject): Trouble {
	return {
		cause: 'hook_secret',
		problem: `The log of the webhook ${at(subject)} shows that its requests get 401`,
		advice: `If a proxy before n8n asks for a login, let webhooks through. Otherwise delete the webhook there, then ${PUBLISH_AGAIN}.`,
	};
}

export function notDelivered(subject: Subject, { atMs, status }: Delivery, url: string): Words {
	const got = status === null ? 'no reply' : `the status ${status}`;
	return {
		problem: `The webhook ${at(subject)} got ${got} for its latest request, at ${isoTime(atMs)}`,
		advice: `Check that ${routeOf(url)} can be reached from the internet. The webhook's page there may let you resend what failed.`,
	};
}

export function leftBehind(subject: Subject, why: string): Words {
	return {
		problem: `The trigger's former webhook ${at(subject)} is still there: ${why}`,
		advice: 'Delete it there, unless something else needs it.',
	};
}

export function privateUrl({ provider }: Subject, url: string): Words {
	return {
		problem: `${routeOf(url)} looks like a private address, which ${nameOf(provider)} may not reach`,
		advice:
			`${provider.advice.refused_url ?? ''} If no event comes, have n8n's operator set N8N_WEBHOOK_URL to n8n's public address.`.trim(),
	};
}
