import type { INodeProperties } from 'n8n-workflow';
import { basePath, manualLink } from '../../../lib/base/manual';
import { CONSOLE_PATH } from '../../../lib/console/path';
import { isFastPathSwitchedOff } from '../../host/waysIn';

// The editor evaluates no expression in a notice, and sends no Referer. A tab with a name, unlike "_blank",
// can read the address of the editor that opened it, which says which trigger is meant.
const link = (): string =>
	`<a href="${basePath()}${CONSOLE_PATH}?door=editor" target="signed-webhook-console">Open this trigger's events in the console</a>`;

const whyNoLink = (): string =>
	`The console is off. Remove SIGNED_WEBHOOK_FAST_PATH and restart n8n, or publish a <a href="${manualLink('monitoring')}" target="_blank">Webhook Console node</a>.`;

export const consoleLink: INodeProperties = {
	displayName: isFastPathSwitchedOff() ? whyNoLink() : link(),
	name: 'consoleLink',
	type: 'notice',
	default: '',
};
