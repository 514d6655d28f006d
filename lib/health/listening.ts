import { MINUTE_MS, SECOND_MS } from '../base/time';
import type { InboxMarks } from '../history/entries';
import type { Endpoint } from '../receive/endpoint';
import type { Pulse } from '../store/contract';
import { gapOf, heldGapOf, type Absence } from './absence';
import { SuddenQuiet } from './suddenQuiet';

export interface ListeningTerms {
	/** False where n8n started the trigger by itself, as at a boot. */
	readonly isByUser: boolean;
	/** Since when this process has had its memory for held requests, and whether the trigger has any there. */
	readonly held: { sinceMs(): number; hasAny(): boolean };
	/** Called once the store has answered, before anything is recorded. */
	onFirstLook(): Promise<void>;
}

/** All triggers record it in the same minute, so that their store gets one write. */
const RECORD_EVERY_MS = MINUTE_MS;
const UNSURE_MS = RECORD_EVERY_MS + 10 * SECOND_MS;
/** The first held request came up to a look before it was recorded. */
const NOTICED_WITHIN_MS = 10 * SECOND_MS;
/** Requests are held while a trigger is republished. */
const REPUBLISHED_WITHIN_MS = MINUTE_MS;
/** With no look for this long, the machine was asleep. */
const ASLEEP_AFTER_MS = 2 * MINUTE_MS;

/** Records until when a published trigger was listening, and tells where it may have missed events since. */
export class Listening {
	private readonly startedAtMs: number;
	private inboxCreatedAtMs: number | undefined;
	/** Set while the inbox's marks say that requests are held. */
	private holdingSinceMs: number | undefined;
	private absence: Absence | undefined;
	private lookedAtMs: number;
	private recordedAtMs: number | undefined;
	private readonly quiet: SuddenQuiet;
	private marks: InboxMarks = {};
	private work: Promise<void> | undefined;

	constructor(
		private readonly endpoint: Endpoint,
		private readonly terms: ListeningTerms,
	) {
		this.startedAtMs = this.lookedAtMs = endpoint.clock();
		this.quiet = new SuddenQuiet(endpoint);
	}

	onPulse({ marks, createdAtMs }: Extract<Pulse, { status: 'owned' }>): void {
		const isFirst = this.inboxCreatedAtMs === undefined;
		this.inboxCreatedAtMs = createdAtMs;
		this.marks = marks;
		const { listenedAt: fromMs, holdingAt, holdingEndedAt = 0 }: InboxMarks = marks;
		if (isFirst && (holdingAt ?? -1) >= holdingEndedAt) this.holdingSinceMs = holdingAt;
		if (!isFirst || fromMs === undefined) return;
		const { isByUser: wasUnpublished } = this.terms;
		if (!wasUnpublished || this.startedAtMs - fromMs > REPUBLISHED_WITHIN_MS)
			this.absence = { fromMs, untilMs: this.startedAtMs, wasUnpublished };
	}

	/** For every few seconds. Never rejects. */
	look(): Promise<void> {
		const [fromMs, untilMs] = [this.lookedAtMs, this.endpoint.clock()];
		this.lookedAtMs = untilMs;
		if (untilMs - fromMs > ASLEEP_AFTER_MS)
			this.absence ??= { fromMs, untilMs, wasUnpublished: false };
		// A store that is away is told of by itself. The next look tries again.
		return (this.work ??= this.judgeAndRecord()
			.catch(() => {})
			.finally(() => (this.work = undefined)));
	}

	stop(): void {
		if (this.recordedAtMs === undefined) return;
		this.recordHolding();
		if (!this.absence) this.record();
	}

	private async judgeAndRecord(): Promise<void> {
		const { endpoint, absence, inboxCreatedAtMs, recordedAtMs } = this;
		const { scheme, inbox } = endpoint;
		if (inboxCreatedAtMs === undefined) return;
		if (recordedAtMs === undefined) await this.terms.onFirstLook();
		// A trigger that catches up knows what it has missed.
		if (absence && !inbox.settings?.catchesUp) {
			const facts = {
				inboxName: inbox.name,
				inboxCreatedAtMs,
				hasHadRequest: this.marks.receivedAt !== undefined,
			};
			const terms = { ...facts, scheme, unsureMs: UNSURE_MS };
			const gap = await gapOf(await endpoint.openStore(), absence, terms);
			if (gap) endpoint.report(gap);
			endpoint.report({ kind: 'was_away', span: absence });
		}
		this.recordHolding();
		if (this.absence === absence) this.absence = undefined;
		const turnOf = (atMs = 0): number => Math.floor(atMs / RECORD_EVERY_MS);
		if (turnOf(endpoint.clock()) !== turnOf(recordedAtMs)) this.record();
		await this.quiet.judge(this.marks, absence);
	}

	/** A process that is killed cannot say what it held, so the next one does. */
	private recordHolding(): void {
		const { endpoint, holdingSinceMs: fromMs, startedAtMs: untilMs } = this;
		const { held } = this.terms;
		const isLost = fromMs !== undefined && fromMs < held.sinceMs();
		if (isLost && !endpoint.inbox.settings?.catchesUp) {
			const gap = heldGapOf(endpoint.scheme, { fromMs: fromMs - NOTICED_WITHIN_MS, untilMs });
			if (gap) endpoint.report(gap);
		}
		const isHolding = held.hasAny();
		// The marks that the first pulse gave may lack the latest of the publication before.
		if (this.recordedAtMs !== undefined && isHolding === (fromMs !== undefined)) return;
		this.holdingSinceMs = isHolding ? endpoint.clock() : undefined;
		endpoint.report({ kind: 'holding', isHolding });
	}

	private record(): void {
		this.recordedAtMs = this.endpoint.clock();
		this.endpoint.report({ kind: 'listening' });
	}
}
