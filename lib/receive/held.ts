// Receiving a request that got 503 and was held in memory. Nobody waits for the answer any more.
import { fail, ok, type Result } from '../base/result';
import { contentOf, readEvents } from '../event/read';
import type { Incident, Refused } from '../history/outcome';
import { readAddress } from '../http/addresses';
import { authenticate } from '../verify/authenticate';
import { answerEarlyHandshake, answerSignedHandshake } from '../verify/handshake';
import { accept } from './accept';
import type { HeldRequest, RequestHead } from './arrival';
import { bodyBudget, type Allowance } from './body/budget';
import { reserveForParsing } from './body/memory';
import { BUSY, unpack } from './body/read';
import type { Endpoint } from './endpoint';
import { incomingOf, type AuthenticRequest, type Incoming } from './incoming';
import { keepForRecheck, keepRefused } from './kept/keep';
import { mayRunUnasked } from './kept/recheck';
import { markedIfLikeSender } from './likeSender';
import { refusalFor, refusalReply, type Refusal } from './refusal';
import { addressRefusal, isTemporary, outcomeOf, refuseUnread } from './refuse';

const LOSSES = {
	full: 'were dropped, because more were waiting than n8n holds in memory',
	expired: 'were dropped, because they could not be stored within 15 minutes',
	stopped: 'were not stored yet when n8n stopped',
	unverified:
		'were dropped before they could be verified, because more were waiting than n8n holds in memory',
	refused: 'were dropped, because the trigger was changed meanwhile and no longer takes them',
	no_id: 'were not run, because they have no event ID and could not be kept for Recheck',
};

export type Loss = keyof typeof LOSSES;

/** What a held request turned out to be. `no_event` is a handshake, or has only events of "Direct Types". */
type Examined =
	| { readonly kind: 'events'; readonly incoming: AuthenticRequest; readonly lacksId: boolean }
	| { readonly kind: 'no_event' }
	| { readonly kind: 'refused'; readonly refusal: Refusal; readonly incoming?: Incoming };

const ANSWERED_503 = fail(
	'not_served',
	'It could not be stored when it came, and was told to try again',
);

/** What a trigger does with the requests that `server/holding.ts` holds for it. None of its methods rejects. */
export class HeldReceiver {
	constructor(private readonly endpoint: Endpoint) {}

	/** `settled`: the request is stored or kept, or never will be, and need not be held any longer. */
	receiveAgain(held: HeldRequest): Promise<'settled' | 'later'> {
		return this.withExamined(held, async (found) => {
			if (found.kind === 'no_event') return 'settled';
			if (found.kind === 'refused') return this.refuse(held, found.refusal, found.incoming);
			const stored = await this.store(held, found.incoming, found.lacksId).catch(refusalFor);
			return stored.ok ? 'settled' : this.refuse(held, stored);
		});
	}

	/** Says whether a request is authentic, and touches no store. `unknown`: it cannot be verified at the moment. */
	inspect(held: HeldRequest): Promise<Examined['kind'] | 'unknown'> {
		return this.withExamined(held, (found) =>
			found.kind === 'refused' && isWorthWaitingFor(found.refusal, held) ? 'unknown' : found.kind,
		);
	}

	/** The request has been held for as long as it may be. If it could never be verified, it is kept as refused. */
	giveUp(held: HeldRequest): Promise<void> {
		return this.withExamined(held, (found) => {
			if (held.progress.isAuthentic) return this.reportLoss('expired');
			if (found.kind === 'refused' && found.incoming && isWorthWaitingFor(found.refusal, held))
				this.keepAndReport(held, found.refusal, found.incoming);
		});
	}

	reportLoss(loss: Loss, count = 1): void {
		this.reportGap({
			cause: `held_${loss}`,
			problem: `Requests that were answered with 503 ${LOSSES[loss]}`,
			advice:
				'Unless the sender retries by itself, have it resend the deliveries that it lists as failed.',
			count,
		});
	}

	reportGap(words: Omit<Incident, 'kind' | 'condition'>): void {
		this.endpoint.report({ kind: 'incident', condition: 'gap', ...words });
	}

	reportBusy(head: RequestHead): void {
		refuseUnread(this.endpoint, head, BUSY);
	}

	/** The body's memory stays reserved until `use` has finished. */
	private async withExamined<Value>(
		held: HeldRequest,
		use: (found: Examined) => Value | Promise<Value>,
	): Promise<Value> {
		const { inbox, settings } = this.endpoint;
		const allowance = bodyBudget.allow(inbox.name);
		try {
			const { head, body: sent } = held;
			if (!allowance) return await use({ kind: 'refused', refusal: BUSY });
			const body = await unpack(sent, head.headers, settings.maxBodyBytes, allowance);
			if (!body.ok) return await use({ kind: 'refused', refusal: body });
			const asRefused = (error: unknown): Examined => ({
				kind: 'refused',
				refusal: refusalFor(error),
			});
			const found = await this.examine(held, body.value, allowance).catch(asRefused);
			if (found.kind !== 'refused') held.progress.isAuthentic = found.kind === 'events';
			return await use(found);
		} finally {
			allowance?.release();
		}
	}

	private async examine(
		{ head, body: sent, progress }: HeldRequest,
		body: Buffer,
		allowance: Allowance,
	): Promise<Examined> {
		const { endpoint } = this;
		const { scheme, settings } = endpoint;
		const address = readAddress(head.address);
		if (!settings.acceptsAddress(address))
			return { kind: 'refused', refusal: addressRefusal(address) };
		const incoming = incomingOf(endpoint, head, { sent, body }, { address, nowMs: progress.atMs });
		const { request, account } = incoming;
		if (!(await reserveForParsing(allowance, request))) return { kind: 'refused', refusal: BUSY };
		if (await answerEarlyHandshake(scheme, request, incoming.secrets)) return { kind: 'no_event' };
		const verified = await authenticate(incoming);
		if (!verified.ok)
			return { kind: 'refused', refusal: account?.named(verified) ?? verified, incoming };

		const authentic = verified.value;
		const content = await contentOf({ scheme, request, authentic }, settings);
		if (answerSignedHandshake(scheme, request, content.value, authentic))
			return { kind: 'no_event' };
		const events = readEvents(scheme, settings.idSources, request, content, authentic).filter(
			({ type, subtype }) => !settings.isDirect?.(type, subtype),
		);
		if (events.length === 0) return { kind: 'no_event' };

		const recovery = { status: this.statusSent, recoveredAtMs: endpoint.clock() };
		const authenticRequest = {
			...incoming,
			// So that a large body is not parsed twice.
			authentic: { ...authentic, content },
			requestId: progress.id,
			progress,
			recovery,
			allowance,
		};
		return {
			kind: 'events',
			incoming: authenticRequest,
			lacksId: events.some(({ id }) => id === null),
		};
	}

	/** An event with no ID may run again by its sender's retry, so it waits for a person unless that sender never retries. */
	private async store(
		held: HeldRequest,
		incoming: AuthenticRequest,
		lacksId: boolean,
	): Promise<Result<unknown, Refusal>> {
		const { endpoint } = this;
		if (!lacksId || (await mayRunUnasked(endpoint, incoming)))
			return await accept(endpoint, incoming);
		const isKept = await keepForRecheck(endpoint, incoming, this.outcomeOf(held, ANSWERED_503));
		if (!isKept) this.reportLoss('no_id');
		return ok(null);
	}

	private refuse(held: HeldRequest, refusal: Refusal, incoming?: Incoming): 'settled' | 'later' {
		if (isWorthWaitingFor(refusal, held)) return 'later';
		// The sender's own retry came first.
		if (refusal.reason === 'nonce_reused' || refusal.reason === 'replayed') return 'settled';
		const { keptAs } = this.keepAndReport(held, refusal, incoming);
		if (held.progress.isAuthentic && keptAs === undefined) this.reportLoss('refused');
		return 'settled';
	}

	private keepAndReport(held: HeldRequest, refusal: Refusal, incoming?: Incoming): Refused {
		const refused = this.outcomeOf(held, refusal);
		const outcome = incoming ? keepRefused(this.endpoint, incoming, refused) : refused;
		this.endpoint.report(outcome);
		return outcome;
	}

	/** 503, or the status that this sender gets in its place. */
	private get statusSent(): number {
		return refusalReply(ANSWERED_503.reason, this.endpoint.scheme).status;
	}

	private outcomeOf({ head, progress }: HeldRequest, refusal: Refusal): Refused {
		const marked = markedIfLikeSender(refusal, head.headers);
		const outcome = outcomeOf(this.endpoint, marked, readAddress(head.address));
		return { ...outcome, status: this.statusSent, receivedAtMs: progress.atMs };
	}
}

function isWorthWaitingFor(refusal: Refusal, { progress }: HeldRequest): boolean {
	return refusal.reason === 'busy' || isTemporary(refusal, progress);
}
