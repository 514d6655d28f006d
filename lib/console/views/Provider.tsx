// What is known of an inbox's webhook at its provider, and of the times for which events may be missing.
import type { VNode } from 'preact';
import { DAY_MS, isoTime } from '../../base/time';
import { countText, localTime } from '../../base/wording';
import { answerOf, openAskOf } from '../../history/catchUpNotes';
import { incidentsOf, isCurrent } from '../../history/incidents';
import { SCHEMES } from '../../schemes/registry';
import { whereToResend } from '../../schemes/resending';
import { isBehind, STATE_NOTE, type CatchUpState } from '../../upstream/catchUp/state';
import type { InboxStatus } from '../status';
import { FIELD_TIME } from './FilterForm';
import { useFrame } from './frame';
import { ActionLink, Fact, Time } from './parts';

interface Props {
	inbox: InboxStatus;
}

const stateOf = ({ notes, settings }: InboxStatus): CatchUpState | undefined =>
	settings?.catchesUp && (notes[STATE_NOTE] as CatchUpState | undefined);

const canCatchUp = ({ settings, published }: InboxStatus): boolean =>
	published && settings?.catchesUp === true;

function Webhook({ inbox: { settings, findings, marks, published } }: Props): VNode {
	if (!settings?.isAutomatic)
		return <>Set up by hand, so the trigger cannot see whether it is in order.</>;
	const hasTrouble = findings.some(
		({ condition, isOneOff }) => condition === 'provider' && !isOneOff,
	);
	return (
		<>
			Set up by the trigger. {hasTrouble && 'It is not in order: see above. '}
			{!published && 'It is not checked while the workflow is not published. '}
			{marks.hookInOrderAt
				? ['Last found in order: ', <Time atMs={marks.hookInOrderAt} />]
				: 'No check has found it in order yet.'}
		</>
	);
}

function Fetching({ inbox }: Props): VNode {
	const [state, answer] = [stateOf(inbox), answerOf(inbox)];
	const scheme = SCHEMES.find(({ id }) => id === inbox.settings?.scheme);
	if (!inbox.settings?.catchesUp)
		return <>This trigger cannot fetch them. {scheme && whereToResend(scheme)}</>;
	return (
		<>
			<p>
				{!state?.account || isBehind(state)
					? "The provider's list has not been read since the trigger started."
					: ["The provider's list has been read up to ", <Time atMs={state.readUntilMs} />]}
			</p>
			{openAskOf(inbox) ? (
				<p>Catch up was asked for, and has not finished.</p>
			) : (
				answer && (
					<p>
						Catch up, <Time atMs={answer.askedAtMs} />:{' '}
						{answer.hasFailed ? 'failed' : `fetched ${countText(answer.fetched, 'event')}`}.{' '}
						{answer.note}
					</p>
				)
			)}
		</>
	);
}

function Gaps({ inbox }: Props): VNode {
	const { nowMs } = useFrame();
	const gaps = incidentsOf(inbox).filter(({ condition }) => condition === 'gap');
	const unpublished = stateOf(inbox)?.unpublished ?? [];
	const { awayFrom, awayUntil } = inbox.marks;
	const wasAway = awayFrom !== undefined && awayUntil !== undefined;
	if (gaps.length + unpublished.length === 0 && !wasAway) return <>None is known.</>;
	const current = gaps.filter((gap) => isCurrent(gap, nowMs));
	return (
		<ul class="gaps">
			{current.length > 0 && (
				<li>{countText(current.length, 'gap')} in the last day: see above.</li>
			)}
			{gaps
				.filter((gap) => !current.includes(gap))
				.map(({ problem, advice, lastAtMs }) => (
					<li>
						<Time atMs={lastAtMs} />: {problem}. {advice}
					</li>
				))}
			{wasAway && (
				<li>
					Last not listening from <Time atMs={awayFrom} /> to <Time atMs={awayUntil} />.
				</li>
			)}
			{unpublished.toReversed().map(({ fromMs, untilMs }) => (
				<li>
					Not published from <Time atMs={fromMs} /> to <Time atMs={untilMs} />. That time is fetched
					only if you ask.{' '}
					{canCatchUp(inbox) && (
						<ActionLink
							inbox={inbox}
							to={{ inbox: inbox.address, do: 'catchUp', since: isoTime(fromMs) }}
						>
							Catch up from then
						</ActionLink>
					)}
				</li>
			))}
		</ul>
	);
}

function CatchUpForm({ inbox }: Props): VNode {
	const { nowMs, zone } = useFrame();
	return (
		<form class="fields" action="?">
			<input type="hidden" name="inbox" value={inbox.address} />
			<input type="hidden" name="do" value="catchUp" />
			<div class="since">
				<label for="since">Fetch what was missed since</label>
				<input
					id="since"
					name="since"
					type="datetime-local"
					value={localTime(nowMs - DAY_MS, zone).toFormat(FIELD_TIME)}
					required
				/>
			</div>
			<div class="buttons">
				<button class="button">Catch up</button>
			</div>
		</form>
	);
}

export function Provider({ inbox }: Props): VNode | null {
	const { settings, findings } = inbox;
	const hasSender = settings !== undefined && !settings.intake;
	if (!hasSender && !incidentsOf(inbox).some(({ condition }) => condition === 'gap')) return null;
	const isOfNote = findings.some(
		({ condition }) => condition === 'gap' || condition === 'provider',
	);
	return (
		<details id="provider" class="card provider" open={isOfNote || settings?.isAutomatic}>
			<summary>{hasSender ? 'Provider and gaps' : 'Gaps'}</summary>
			<dl class="facts">
				{hasSender && (
					<>
						<Fact name="Webhook at the provider">
							<Webhook inbox={inbox} />
						</Fact>
						<Fact name="Missed events">
							<Fetching inbox={inbox} />
						</Fact>
					</>
				)}
				<Fact name="Gaps">
					<Gaps inbox={inbox} />
				</Fact>
			</dl>
			{inbox.mayChange && canCatchUp(inbox) && <CatchUpForm inbox={inbox} />}
		</details>
	);
}
