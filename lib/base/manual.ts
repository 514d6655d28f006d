import { n8nNumber, n8nSetting } from './n8nSettings';

const PACKAGE_NAME = 'n8n-nodes-signed-webhook';

/** The pages that messages and links name. Each is a file in `docs/`. */
export const MANUAL_PAGES = [
	'alerts',
	'automatic-setup',
	'console',
	'deduplicate-events',
	'getting-started',
	'monitoring',
	'replies',
	'routing',
	'stores',
	'trigger',
	'webhook-inbox',
	'webhook-signature',
] as const;
export type ManualPage = (typeof MANUAL_PAGES)[number];

/** Names a page inside a sentence, as in `See ${manualPage('stores')}.` The file is for those who read a log on the server. */
export function manualPage(page: ManualPage, env: NodeJS.ProcessEnv = process.env): string {
	return `${manualUrl(page, env)} (docs/${page}.md in the installed package)`;
}

/** Where this n8n shows the page. It serves only a package's images, so the build writes each page as an SVG. */
export function manualUrl(page: ManualPage, env: NodeJS.ProcessEnv = process.env): string {
	return editorUrl(env) + fileOf(page);
}

/** The same for a link in the editor, which works by whatever host that was reached. */
export function manualLink(page: ManualPage, env: NodeJS.ProcessEnv = process.env): string {
	return basePath(env) + fileOf(page);
}

function fileOf(page: ManualPage): string {
	return `/icons/${PACKAGE_NAME}/dist/manual/${page}.svg`;
}

/** Empty, or such as "/n8n". */
export function basePath(env: NodeJS.ProcessEnv = process.env): string {
	return n8nSetting('N8N_PATH', env).replace(
		/^\/?(.*?)\/?$/,
		(_, path: string) => path && `/${path}`,
	);
}

/** The editor's address, from the settings that n8n reads for its own links, in the same order. */
function editorUrl(env: NodeJS.ProcessEnv): string {
	const setting = (name: string): string => n8nSetting(name, env);
	const host = `${setting('N8N_HOST') || 'localhost'}:${n8nNumber('N8N_PORT', 5678, env)}`;
	const ownAddress = `${setting('N8N_PROTOCOL') || 'http'}://${host}`;
	const url = ['N8N_EDITOR_BASE_URL', 'N8N_WEBHOOK_URL', 'WEBHOOK_URL'].map(setting).find(Boolean);
	const address = (url ?? ownAddress).replace(/\/$/, '');
	// The editor is under N8N_PATH, also where the address of webhooks is not.
	return address.endsWith(basePath(env)) ? address : address + basePath(env);
}
