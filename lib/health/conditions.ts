import { pauseOf } from '../manage/summary';
import type { InboxMarks } from '../history/entries';
import { incidentsOf, isCurrent } from '../history/incidents';
import type { InboxInfo } from '../store/contract';

import { PROVIDERS } from '../upstream/providers';
import { fewRefusalsOf } from './fewRefusals';
import { filterFindings } from './filterPaths';
import { CONDITIONS, finding, incidentFinding, PASSES_WITHIN_MS, type Finding } from './finding';
import { refusalSeriesOf, type RefusalFacts } from './refusals';
import { fewFindings, refusalFindings } from './refusalWords';
import { DEFAULT_THRESHOLDS, type Thresholds } from './thresholds';
import { countText, durationText, timeText, type Viewpoint } from '../base/wording';

export interface HealthTerms extends Viewpoint {
	readonly thresholds: Thresholds;
	/** Set where someone asks about this very inbox. Otherwise one that is not published is retired, and may be silent. */
	readonly expectsRequests?: boolean;
}

interface InboxFacts extends RefusalFacts {
	/** Needed only for the silence of an inbox that has had no request yet. */
	readonly createdAtMs?: number;
}

type Rule = (facts: InboxFacts, terms: HealthTerms) => Finding | Finding[] | null;

const incidents: Rule = ({ info }, terms) =>
	incidentsOf(info)
		.filter((note) => isCurrent(note, terms.nowMs))
		.map((note) => incidentFinding(note, terms));

const refused: Rule = (facts, terms) => {
	if (!facts.info.published) return null;
	const series = refusalSeriesOf(facts, terms.thresholds.refusedInARow, terms.nowMs);
	// Whoever has raised the threshold does not want to hear of fewer.
	const wantsFew = terms.thresholds.refusedInARow <= DEFAULT_THRESHOLDS.refusedInARow;
	const few = wantsFew ? fewRefusalsOf(facts, series, terms.nowMs) : [];
	const { settings } = facts.info;
	const provider = PROVIDERS.find(
		({ scheme }) => settings?.isAutomatic && scheme.id === settings.scheme,
	);
	const view = { ...terms, provider };
	return [...refusalFindings(series, view), ...fewFindings(few, view)];
};

const filter: Rule = ({ info }) => filterFindings(info);

const failed: Rule = ({ info: { counts, lastFailedAtMs } }, terms) => {
	if (counts.failed < terms.thresholds.failedEvents) return null;
	const when = lastFailedAtMs === null ? '' : `, last at ${timeText(lastFailedAtMs, terms)}`;
	return finding(
		'failed',
		counts.failed,
		`${countText(counts.failed, 'event')} failed${when}`,
		'Read the error and correct its cause, then use Replay. Mark Done settles an event that should not run.',
	);
};

const paused: Rule = ({ info }) => {
	const pause = pauseOf(info);
	if (!pause || !info.published) return null;
	const why =
		pause === 'by_hand'
			? 'by hand'
			: `after ${countText(info.settings?.pauseAfterFailures ?? 0, 'failed run')} in a row`;
	return finding(
		'paused',
		info.counts.pending,
		`Paused ${why}, with ${countText(info.counts.pending, 'event')} waiting`,
		pause === 'by_hand'
			? 'It still takes events, but runs none until you use Resume.'
			: 'Correct what the latest execution failed on. It tries one event now and then, and resumes when one succeeds.',
	);
};

function backlogAdvice(info: InboxInfo): string {
	if (!info.published)
		return 'Its workflow is not published. Publish it to run them, or use Delete Inbox to drop them.';
	if (info.settings?.delivery === 'direct')
		return 'Its trigger now delivers directly. Switch "Delivery" back to Inbox to run them.';
	if (pauseOf(info)) return 'They run once the inbox resumes.';
	return 'Look for executions that are slow or keep failing, or raise "Concurrency" in the trigger.';
}

const backlog: Rule = ({ info }, { thresholds }) => {
	const { counts, oldestPendingAgeMs: ageMs } = info;
	if (ageMs === null || ageMs < thresholds.backlogMs) return null;
	const words = finding(
		'backlog',
		counts.pending,
		`${countText(counts.pending, 'event')} waiting, the oldest for ${durationText(ageMs)}`,
		backlogAdvice(info),
	);
	// What gathered while n8n was down may be worked off at once.
	return { ...words, mustLastMs: PASSES_WITHIN_MS };
};

const silence: Rule = ({ info, createdAtMs }, terms) => {
	const { silenceMs } = terms.thresholds;
	const { receivedAt = createdAtMs }: InboxMarks = info.marks;
	if (silenceMs === null || receivedAt === undefined) return null;
	if (terms.nowMs - receivedAt < silenceMs || !(info.published || terms.expectsRequests))
		return null;
	return finding(
		'silence',
		0,
		`No authentic request since ${timeText(receivedAt, terms)}`,
		info.published
			? "Check at the sender that the webhook is still switched on, and has the trigger's URL."
			: 'Its workflow is not published. Publish it, and have the sender send again what it could not deliver.',
	);
};

/** The conditions that hold for one inbox, the most urgent first. None means that no fault is known. */
export function findingsOf(facts: InboxFacts, terms: HealthTerms): Finding[] {
	return [incidents, refused, filter, failed, paused, backlog, silence]
		.flatMap((rule) => rule(facts, terms) ?? [])
		.sort((one, other) => CONDITIONS.indexOf(one.condition) - CONDITIONS.indexOf(other.condition));
}
