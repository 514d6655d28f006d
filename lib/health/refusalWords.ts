import { LIKE_A_SENDER, OWN_FAULTS } from '../history/entries';
import type { RefusalReason } from '../receive/refusal';
import type { Provider } from '../upstream/provider';
import { finding, PASSES_WITHIN_MS, type Finding } from './finding';
import type { RefusalSeries } from './refusals';
import { countText, numberText, timeText, type Viewpoint } from '../base/wording';

interface Explanation {
	/** Follows a colon. */
	readonly cause: string;
	readonly advice: string;
}

/** When a provider changes all its customers' secrets, one line for each would bury everything else. */
const MOST_FINDINGS = 10;

const SEE_REQUESTS = 'Get Requests in the Webhook Inbox node shows each cause.';

const REPEATED: Explanation = {
	cause: 'they repeat requests that came before',
	advice: 'Check whether a proxy sends requests twice, or someone is sending captured ones again.',
};

const SOME_MISMATCH: Explanation = {
	cause: 'their signature does not match',
	advice:
		'If they are from your sender, it has a second secret or account that the credential lacks. Otherwise they are forgeries, and did no harm.',
};

const UNSIGNED: Explanation = {
	cause: "they have a provider's headers, but no signature that the trigger can read",
	advice: `Check that the webhook has a secret at the sender, and that the trigger's "Provider" is that sender. Then have it send them again.`,
};

/** The trigger has made the secret itself, so there is none to copy. */
const AUTOMATIC_MISMATCH: Explanation = {
	cause: 'the secret probably changed',
	advice:
		'Delete the webhook at the provider. The trigger makes a new one within an hour, or at once when you unpublish and publish the workflow.',
};

/** Deleting the webhook would take its log along, from which the refused events may be fetched. */
const LOGGED_MISMATCH: Explanation = {
	cause: 'the secret probably changed',
	advice:
		"Leave the webhook as it is. If the provider's log shows these as its own, the trigger tells you within an hour that it has repaired it, or what to do.",
};

/** The reader's time, and the provider where the trigger has set up its webhook itself. */
type Terms = Viewpoint & { readonly provider?: Provider };

const EXPLANATIONS: Partial<Record<RefusalReason, Explanation>> = {
	signature_mismatch: {
		cause: 'the secret probably changed',
		advice: "Copy the sender's present secret into the trigger's credential.",
	},
	stale_timestamp: {
		cause: "their time is too far from this server's clock",
		advice: 'Check both clocks, or raise "Timestamp Tolerance (Seconds)" in the trigger.',
	},
	ip_not_allowed: {
		cause: 'their address is not in "Allowed IPs"',
		advice: `Check whether the sender's addresses have changed. ${SEE_REQUESTS}`,
	},
	body_too_large: {
		cause: 'they are too large',
		advice: `If they are from your sender, raise "Max Body Size (MB)". ${SEE_REQUESTS}`,
	},
	busy: {
		cause: 'too many large requests were arriving at once',
		advice: `Check that the sender has sent them again since. ${SEE_REQUESTS}`,
	},
	nonce_reused: REPEATED,
	replayed: REPEATED,
};

/** Some causes name an address or a time that a stranger chose. Those come with no advice, and are told by their reason. */
function explain(
	{ latest: { reason, cause, advice, code }, isAmongPasses }: RefusalSeries,
	{ provider }: Terms,
): Explanation {
	if (code === LIKE_A_SENDER) return UNSIGNED;
	if (cause && OWN_FAULTS.includes(reason)) {
		const whose = reason === 'inbox_full' ? 'the inbox is full. ' : '';
		return { cause: whose + cause, advice: advice ?? SEE_REQUESTS };
	}
	if (isAmongPasses && reason === 'signature_mismatch') return SOME_MISMATCH;
	if (provider && reason === 'signature_mismatch')
		return provider.lastDelivery ? LOGGED_MISMATCH : AUTOMATIC_MISMATCH;
	if (cause && advice) return { cause, advice };
	const known = EXPLANATIONS[reason as RefusalReason];
	return known ?? { cause: `the reason is ${reason}`, advice: SEE_REQUESTS };
}

function keptText({
	latest: { reason },
	hasKept,
	notKept,
	isAmongPasses,
}: RefusalSeries): string | false {
	if (reason === 'inbox_full' || reason === 'store_unavailable')
		return 'Afterwards, check that the sender has sent them again.';
	if (reason === 'body_too_large') return 'They were not kept, so have the sender send them again.';
	if (!hasKept) {
		const isNews = reason === 'signature_mismatch' && notKept === 0 && !isAmongPasses;
		return isNews && 'They were not kept, so have the sender send them again.';
	}
	return reason === 'stale_timestamp'
		? 'To run those that were kept, raise the tolerance and use Recheck.'
		: 'Once that is corrected, those that were kept run by themselves, or after a Recheck if they have no event ID.';
}

function findingOf(series: RefusalSeries, terms: Terms): Finding {
	const { count, heldSinceMs, passedAtMs, isAmongPasses, latest } = series;
	const { cause, advice } = explain(series, terms);
	const requests = `${series.roughly ?? ''} ${countText(count, 'request')}`.trim();
	const account = latest.account === undefined ? '' : ` for the account "${latest.account}"`;
	const isAlone = series.isFew && latest.reason !== 'body_too_large';
	const none = isAlone ? ', and no request has passed since' : '';
	const others = isAmongPasses ? ', while others passed' : none;
	return {
		...finding(
			'refused',
			count,
			`${requests}${account} refused since ${timeText(series.sinceMs, terms)}${others}: ${cause}`,
			advice,
			keptText(series),
			series.notKept > 0 &&
				`${numberText(series.notKept)} could not be kept: have the sender send them again.`,
		),
		cause: series.cause,
		mustLastMs: PASSES_WITHIN_MS,
		heldSinceMs,
		renewedAtMs: passedAtMs,
		isAmongPasses,
		mayHitHost: latest.code === 'store_full' || latest.code === 'credential_unreadable',
	};
}

export function refusalFindings(allSeries: readonly RefusalSeries[], terms: Terms): Finding[] {
	const findings = allSeries.slice(0, MOST_FINDINGS).map((series) => findingOf(series, terms));
	const rest = allSeries.slice(MOST_FINDINGS);
	if (rest.length === 0) return findings;
	const count = rest.reduce((sum, series) => sum + series.count, 0);
	const problem = `${countText(count, 'more request')} refused, for other accounts or causes`;
	const more = finding('refused', count, problem, SEE_REQUESTS);
	return [...findings, { ...more, cause: 'more', mustLastMs: PASSES_WITHIN_MS }];
}

/** One finding for all, so that varying a forgery gains a stranger no further telling. */
export function fewFindings(allSeries: readonly RefusalSeries[], terms: Terms): Finding[] {
	if (allSeries.length === 0) return [];
	const each = allSeries.slice(0, MOST_FINDINGS).map((series) => findingOf(series, terms));
	const words = finding(
		'refused',
		allSeries.reduce((sum, series) => sum + series.count, 0),
		each.map(({ problem }) => problem).join('. '),
		...new Set(each.map(({ advice }) => advice)),
		'If your sender lists no failed delivery for that time, they were forgeries, and did no harm.',
	);
	return [{ ...words, cause: 'few', isFew: true }];
}
