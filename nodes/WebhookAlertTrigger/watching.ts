import type { INodeExecutionData, ITriggerFunctions, ITriggerResponse } from 'n8n-workflow';
import { firingAlert, sampleAlert, type Alert } from '../../lib/alerts/items';
import { readAlertSettings, type AlertSettings } from '../../lib/alerts/settings';
import { AlertWatch, lookAt, type WatchedStore, type WatchHost } from '../../lib/alerts/watch';
import { messageOf, SettingError } from '../../lib/base/errors';
import type { RawValues } from '../../lib/base/input';
import { checkWritable } from '../../lib/health/read';
import { checkAccess, lostReachWarning, reachableInboxes } from '../../lib/manage/access';
import { StoreError } from '../../lib/store/contract';
import { isPublishedByUser } from '../host/activation';
import { namesOthersCredential } from '../host/credentialCheck';
import { projectIdOf } from '../host/project';
import { hasCrashedSince, runToEnd } from '../host/runToEnd';
import { accessOf, engineOf } from '../shared/access';
import { credentialIdOf, SECRET_CREDENTIAL } from '../shared/credentials';
import { logFor } from '../shared/reporting';
import { runtime } from '../shared/runtime';
import { storeIdOf } from '../shared/store';
import { memoryOf } from './memory';

function settingsOf(context: ITriggerFunctions): AlertSettings {
	const raw = {
		inbox: context.getNodeParameter('inbox', '', { extractValue: true }),
		conditions: context.getNodeParameter('conditions', []),
		options: context.getNodeParameter('options', {}) as RawValues,
	};
	return readAlertSettings(raw, context.getTimezone());
}

async function watchedStoreOf(
	context: ITriggerFunctions,
	{ inboxName }: AlertSettings,
): Promise<WatchedStore> {
	const { store, caller } = await accessOf(context);
	return {
		store,
		reachableInboxes: () => reachableInboxes(store, caller),
		lostReach: inboxName === null ? () => lostReachWarning(store, caller) : undefined,
	};
}

/** An alert on a misspelt inbox, or on a store that it cannot use, would watch nothing. */
async function requireInbox(context: ITriggerFunctions, name: string | null): Promise<void> {
	const { store, caller } = await accessOf(context);
	await (name === null ? reachableInboxes(store, caller) : checkAccess(store, caller, name));
}

/** From the node's settings alone, for when the store cannot say. */
function reachTest(context: ITriggerFunctions): WatchHost['isSetUpFor'] {
	const engine = engineOf(context);
	const ownStoreId = storeIdOf(engine, context.getNode());
	const [projectId, credentialId] = [
		projectIdOf(context),
		credentialIdOf(context, SECRET_CREDENTIAL),
	];
	return ({ inbox: { owner }, storeId }) =>
		storeId === ownStoreId &&
		(engine !== 'embedded' ||
			(projectId !== undefined && owner.projectId === projectId) ||
			(credentialId !== null && owner.credentialId === credentialId));
}

const othersCredentialError = (): SettingError =>
	new SettingError(
		"This workflow may not use the alert's credential",
		'Choose one that is yours, or is shared with this workflow.',
	);

const dataOf = (alerts: readonly Alert[]): INodeExecutionData[][] => [
	alerts.map((json) => ({ json })),
];

export async function onPublish(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const settings = settingsOf(context);
	// While n8n starts, nobody is there to read an error, and a trigger that failed would stay off.
	if (isPublishedByUser(context)) {
		if (settings.inboxName !== null && (await namesOthersCredential(context)))
			throw othersCredentialError();
		await requireInbox(context, settings.inboxName).catch((error: unknown) => {
			// A store that is only away is something to alert about.
			if (!(error instanceof StoreError && error.remedy === 'wait')) throw error;
		});
	}
	const { memory, save } = memoryOf(context);
	const isSetUpFor = reachTest(context);
	let isRefused = false;
	const watch = new AlertWatch(settings, memory, {
		async open() {
			isRefused = await namesOthersCredential(context);
			if (isRefused) throw othersCredentialError();
			return await watchedStoreOf(context, settings);
		},
		isSetUpFor: (subject) => !isRefused && isSetUpFor(subject),
		run(alerts) {
			save();
			return runToEnd(context, dataOf(alerts)).catch(messageOf);
		},
		hasCrashedSince: (sinceMs) => hasCrashedSince(context, sinceMs),
		log: logFor(context),
		clock: Date.now,
	});
	watch.start();
	const { alerters } = runtime().teller;
	alerters.add(watch);
	return {
		async closeFunction() {
			alerters.delete(watch);
			watch.stop();
		},
	};
}

/** Gives what holds at this moment, or else a sample. The published alert's memory is not touched. */
export async function onExecuteStep(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const settings = settingsOf(context);
	await requireInbox(context, settings.inboxName);
	const watched = await watchedStoreOf(context, settings);
	if (settings.conditions.includes('storeDown')) await checkWritable(watched.store);
	const health = await lookAt(watched, settings, Date.now());
	if (health.length === 0)
		throw new SettingError(
			'There is no inbox to watch yet',
			'Choose the "Store" that your Signed Webhook Trigger uses, and publish that trigger. For a trigger in another project, choose its credential too.',
		);
	const alerts = health.flatMap(({ info, findings }) =>
		findings
			.filter(({ condition }) => settings.conditions.includes(condition))
			.map((finding) => firingAlert(info, finding)),
	);
	const inboxes = health.map(({ info }) => info);
	if (alerts.length === 0) alerts.push(sampleAlert(inboxes, settings.conditions[0] ?? 'failed'));
	return { manualTriggerFunction: async () => context.emit(dataOf(alerts)) };
}
