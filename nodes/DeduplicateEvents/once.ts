// Once: keys are held while their execution goes on, and remembered or freed when it ends.
import { setTimeout as sleep } from 'node:timers/promises';
import type { IRun } from 'n8n-workflow';
import { explain, SettingError } from '../../lib/base/errors';
import { HOUR_MS, SECOND_MS } from '../../lib/base/time';
import type { ItemClaim } from '../../lib/deduplicate/claim';
import type { Deduplicator } from '../../lib/deduplicate/deduplicator';
import type { LedgerEntry, OnceSettings } from '../../lib/deduplicate/ledger';
import { Renewal, renewedLeaseFor } from '../../lib/deduplicate/renewal';
import { onExecutionEnd } from '../host/execution';
import { isPartialRun, perExecution } from '../host/executionState';
import { runFirstOnRetry } from '../host/runRecords';
import { nodeError } from '../shared/errors';
import { failedNodes, failedWorkOf } from './failedWork';
import { MESSAGES } from './messages';
import type { NodeRun } from './run';
import { warnOfEmptyReply } from './warnings';

/** From now on the execution's end decides what becomes of these keys. */
export async function holdUntilEnd(
	run: NodeRun,
	deduplicator: Deduplicator,
	claims: readonly ItemClaim[],
	settings: OnceSettings,
): Promise<void> {
	if (claims.length === 0) return;
	try {
		// n8n has reported a cancelled execution's end already, so nothing would free the keys.
		run.context.getExecutionCancelSignal()?.throwIfAborted();
		// In a loop the node runs many times, and one holder serves them all.
		const name = JSON.stringify(['once', run.name, settings.leaseMs, settings.retentionMs]);
		perExecution(run.context, name, () => new KeyHolder(run, deduplicator, settings)).add(claims);
	} catch (error) {
		await deduplicator.release(claims);
		throw nodeError(run.context.getNode(), error);
	}
}

class KeyHolder {
	private readonly claims = new Map<string, ItemClaim>();
	private readonly renewal: Renewal;
	private ending: Promise<void> | undefined;

	constructor(
		private readonly run: NodeRun,
		private readonly deduplicator: Deduplicator,
		private readonly settings: OnceSettings,
	) {
		// n8n may report one end twice.
		const endOnce = (result: IRun): Promise<void> => (this.ending ??= this.end(result));
		if (!onExecutionEnd(run.context, 'beforeSaving', endOnce)) {
			throw new SettingError(
				'This n8n does not tell the node when an execution ends, which Once needs',
				'Put the work between the operations Claim and Complete instead.',
			);
		}
		this.renewal = new Renewal(deduplicator, renewedLeaseFor(settings.leaseMs), () =>
			this.openClaims(),
		);
	}

	add(claims: readonly ItemClaim[]): void {
		for (const claim of claims) this.claims.set(claim.id, claim);
	}

	/** Those that no Complete, Release or Forget has settled. */
	private openClaims(): ItemClaim[] {
		return [...this.claims.values()].filter(
			({ id }) => !['completed', 'released'].includes(this.run.ledger[id]?.state ?? ''),
		);
	}

	private async end(result: IRun): Promise<void> {
		const { run } = this;
		const stopped = this.renewal.stop();
		const open = this.openClaims();
		const done = this.succeededAmong(open, result);
		const isDone = new Set(done);
		const unfinished = open.filter((claim) => !isDone.has(claim));
		this.mark(done, 'completed');
		this.mark(unfinished, 'released');
		if (result.status === 'error' && open.length > 0 && !run.isInEditor)
			runFirstOnRetry(run.context, {
				deduplicateEventsRetry: { ...this.settings, ids: open.map(({ id }) => id) },
			});

		await stopped;
		await Promise.all([this.remember(done), this.free(unfinished)]);
	}

	private succeededAmong(open: ItemClaim[], { status, data }: IRun): ItemClaim[] {
		const { run } = this;
		if (open.length === 0) return [];
		if (data.resultData.error || !['success', 'waiting'].includes(status)) {
			run.hintAtEnd(MESSAGES.freedByFailure);
			return [];
		}
		if (isPartialRun(run.context)) {
			run.hintAtEnd(MESSAGES.partialRun);
			return [];
		}
		if (status === 'waiting') run.hintAtEnd(MESSAGES.parked);
		else warnOfEmptyReply(run);
		const failed = failedWorkOf(run);
		for (const node of failedNodes(failed, open)) run.warnAtEnd(MESSAGES.failedWork(node));
		return open.filter(({ id }) => !failed.has(id));
	}

	private mark(claims: readonly ItemClaim[], state: LedgerEntry['state']): void {
		for (const { id } of claims) {
			const entry = this.run.ledger[id];
			if (entry) entry.state = state;
		}
	}

	/** The work is done, so a store that is away must not fail the run, or keep it waiting. */
	private async remember(claims: readonly ItemClaim[]): Promise<void> {
		const { run, deduplicator, settings } = this;
		// In the editor, "Execute step" on the same input must pass again.
		const write = (): Promise<boolean> =>
			run.isInEditor
				? deduplicator.rememberButLetOwnerPass(claims, settings.retentionMs)
				: deduplicator.remember(claims, settings.retentionMs);
		try {
			if (!(await write())) run.warnAtEnd(MESSAGES.takenOver);
		} catch (error) {
			run.warnAtEnd(`${MESSAGES.notYetRemembered} ${explain(error)}`);
			void this.rememberLater(write);
		}
	}

	/** Tries the write each second, for up to an hour. */
	private async rememberLater(write: () => Promise<boolean>): Promise<void> {
		const giveUpAt = performance.now() + HOUR_MS;
		while (performance.now() < giveUpAt) {
			await sleep(SECOND_MS, undefined, { ref: false });
			const wereStillOurs = await write().catch(() => null);
			if (wereStillOurs !== null)
				return this.run.log(wereStillOurs ? MESSAGES.rememberedLate : MESSAGES.takenOver);
		}
		this.run.log(MESSAGES.neverRemembered);
	}

	private async free(claims: readonly ItemClaim[]): Promise<void> {
		await this.deduplicator
			.release(claims)
			.catch((error) => this.run.warnAtEnd(`${MESSAGES.notFreed} ${explain(error)}`));
	}
}
