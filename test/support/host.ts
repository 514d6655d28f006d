// n8n-core's own loader, contexts and engine around the package's source. Quick, since no n8n boots.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { OutboundHttp } from '@n8n/backend-network';
import { Container } from '@n8n/di';
import {
	BinaryDataService,
	ExecutionLifecycleHooks,
	HookContext,
	PackageDirectoryLoader,
	TriggerContext,
	WebhookContext,
	WorkflowExecute,
} from 'n8n-core';
import {
	createRunExecutionData,
	UserError,
	Workflow,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type IWebhookResponseData,
	type WorkflowActivateMode,
	type WorkflowExecuteMode,
} from 'n8n-workflow';

import { closeSharedStores } from '../../lib/store/open';
import { runtime } from '../../nodes/shared/runtime';
import { send, type HttpRequest } from './n8n/http';
import { nodeBuilder, type Credential, type Workflow as WorkflowData } from './n8n/workflows';

const userFolder = mkdtempSync(join(tmpdir(), 'signed-webhook-host-'));
process.env.N8N_USER_FOLDER = userFolder;
process.env.N8N_LOG_LEVEL = 'silent';
// n8n's command. With none, as in Jest's workers, the fast path would look for n8n's server.
process.argv[2] = 'execute';
afterAll(async () => {
	runtime().stop();
	await closeSharedStores();
	rmSync(userFolder, { recursive: true, force: true });
});

export const loader = new PackageDirectoryLoader(join(__dirname, '../..'));
beforeAll(async () => {
	const listed = loader.packageJson.n8n!;
	const toSource = (path: string) => path.replace(/^dist\/(.*)\.js$/, '$1.ts');
	Object.assign(listed, {
		nodes: listed.nodes!.map(toSource),
		credentials: listed.credentials!.map(toSource),
	});
	await loader.loadAll();
	await Container.get(BinaryDataService).init();
}, 120_000);

type Step = (
	items: INodeExecutionData[],
	context: IExecuteFunctions,
) => INodeExecutionData[] | Promise<INodeExecutionData[]>;
const steps = new Map<string, Step>();

/** A node that does what the test says, standing for the user's own. */
export function step(name: string, work: Step = (items) => items) {
	const type = `test.${randomUUID()}`;
	steps.set(type, work);
	return nodeBuilder(type, name)();
}

/** Stands for n8n's Execute Workflow Trigger, and passes on what the run is given. */
export function subWorkflowTrigger() {
	const type = 'test.executeWorkflowTrigger';
	steps.set(type, (items) => items);
	return nodeBuilder(type, 'Called')();
}

function nodeType(type: string): INodeType {
	const work = steps.get(type);
	if (!work) return loader.nodeTypes[type.split('.')[1]].type as INodeType;
	return {
		description: {
			name: type,
			version: 1,
			group: [],
			inputs: ['main'],
			outputs: ['main'],
			properties: [],
		} as any,
		async execute() {
			return [await work(this.getInputData(), this)];
		},
	};
}

const credentialData = new Map<string, object>();

export function credentialOf(data: object, type = 'signedWebhookApi'): Credential {
	const id = randomUUID();
	credentialData.set(id, data);
	return { id, name: id, type };
}

export function deleteCredential({ id }: Credential): void {
	credentialData.delete(id);
}

export function changeCredential({ id }: Credential, data: object): void {
	credentialData.set(id, data);
}

/** n8n's variables, for all workflows. */
export const variables: Record<string, string> = {};

/** Of every hosted workflow, by its ID. A test moves or deletes a workflow by changing its row. */
export const workflowRows = new Map<string, { projectId: string; createdAt: Date }>();

/** By workflow, as n8n's database holds it. */
export const staticData = new Map<string, object>();

/** n8n's own, for all workflows. */
export const address = { url: 'https://n8n.example.com' };

// A trigger sends requests to its own URL, which must not leave this machine.
const { egressFilter } = OutboundHttp.prototype;
OutboundHttp.prototype.egressFilter = function (...policy) {
	const usual = egressFilter.apply(this, policy);
	return {
		...usual,
		createSecureLookup: () => usual.createSecureLookup(),
		validateUrl: async (url) =>
			/^(n8n|copy|hooks)\.example\.com$/.test(new URL(url).hostname)
				? { ok: false, error: new Error('Not on this machine') }
				: await usual.validateUrl(url),
	};
};

/** The workflows that n8n refuses to start, as it does for a credential that is not theirs. */
export const barred = new Set<string>();

/** The path of each workflow that n8n's router serves. */
const routes = new Map<string, unknown>();

/** One saved workflow. Its first node is where runs start. A change to `data` is one that n8n has saved. */
export function host(data: WorkflowData, id: string = randomUUID(), projectId = 'project') {
	if (!workflowRows.has(id)) workflowRows.set(id, { projectId, createdAt: new Date() });
	const database = {
		find: async (entity: string, query: any) =>
			({
				Variables: Object.entries(variables).map(([key, value]) => ({ key, value })),
				WebhookEntity: [...routes.values()].filter((path) => path === query.where?.webhookPath),
				SharedWorkflow: [...workflowRows].map(([workflowId, row]) => ({
					workflowId,
					projectId: row.projectId,
					workflow: structuredClone({
						createdAt: row.createdAt,
						...(workflowId === id && { name: data.name, settings: data.settings }),
					}),
				})),
			})[entity],
	};
	const nodeTypes = {
		getByName: nodeType,
		getByNameAndVersion: nodeType,
		getKnownTypes: () => ({}),
	};
	const build = () => {
		const saved = JSON.parse(JSON.stringify({ ...data, staticData: staticData.get(id) }));
		return new Workflow({ ...saved, id, active: true, nodeTypes });
	};
	const startOf = (workflow: Workflow) => workflow.getNode(data.nodes[0].name)!;
	const additionalData = (mode: WorkflowExecuteMode, more = {}): any => {
		const executionId = randomUUID();
		const getDecrypted = async (_data: unknown, credential: Credential) =>
			credentialData.get(credential.id) ?? Promise.reject(new UserError('No such credential'));
		return {
			executionId,
			hooks: new ExecutionLifecycleHooks(mode, executionId, { ...data, id } as any),
			credentialsHelper: {
				getDecrypted,
				isCredentialUsableByNode: () => true,
				credentialsRepository: { manager: database },
			},
			variables: { ...variables },
			projectId: workflowRows.get(id)?.projectId,
			webhookBaseUrl: `${address.url}/webhook`,
			webhookTestBaseUrl: `${address.url}/webhook-test`,
			webhookWaitingBaseUrl: 'https://n8n.example.com/webhook-waiting',
			formWaitingBaseUrl: 'https://n8n.example.com/form-waiting',
			currentNodeExecutionIndex: 0,
			...more,
		};
	};

	async function run(
		items: INodeExecutionData[],
		mode: WorkflowExecuteMode = 'webhook',
		respond = (_: any) => {},
	) {
		const workflow = build();
		const context = additionalData(mode);
		context.hooks.addHandler('sendResponse', respond);
		const nodeExecutionStack = [{ node: startOf(workflow), data: { main: [items] }, source: null }];
		const executionData = createRunExecutionData({ executionData: { nodeExecutionStack } });
		const result = await new WorkflowExecute(context, mode, executionData).processRunExecutionData(
			workflow,
		);
		const { runData, error } = result.data.resultData;
		const output = (name: string, index = 0): any[] =>
			runData[name]?.flatMap((task) => task.data?.main[index] ?? []) ?? [];
		return { result, error, output, hints: (name: string) => runData[name][0].hints ?? [] };
	}

	/** Calls the trigger's `webhook()` with a real HTTP request. */
	async function request(sent: HttpRequest, mode: WorkflowExecuteMode = 'webhook') {
		let returned!: Promise<IWebhookResponseData>;
		const server = createServer((incoming, httpResponse) => {
			const workflow = build();
			const node = startOf(workflow);
			const httpRequest = Object.assign(incoming, {
				originalUrl: incoming.url,
				params: {},
				ip: '127.0.0.1',
			});
			const webhook: any = { isTest: mode === 'manual', webhookDescription: { name: 'default' } };
			const context = new WebhookContext(
				workflow,
				node,
				additionalData(mode, { httpRequest, httpResponse }),
				mode,
				webhook,
				[],
				null,
			);
			returned = nodeType(node.type)
				.webhook!.call(context)
				.finally(() => httpResponse.end());
		}).listen(0, '127.0.0.1');
		await once(server, 'listening');
		const reply = await send(
			`http://127.0.0.1:${(server.address() as AddressInfo).port}/webhook/in`,
			sent,
		);
		server.close();
		return { reply, items: (await returned).workflowData?.[0] };
	}

	/** As n8n adds or removes the trigger's URL, or with `isTest` its test URL. */
	async function callHook(
		name: 'checkExists' | 'delete',
		mode: WorkflowExecuteMode,
		isTest = false,
	) {
		const workflow = build();
		const node = startOf(workflow);
		const context = new HookContext(workflow, node, additionalData(mode), mode, 'update', {
			isTest,
		} as any);
		await nodeType(node.type).webhookMethods?.default?.[name].call(context);
	}

	/** What n8n does besides closing the trigger, when it unpublishes or republishes. */
	async function deregister() {
		routes.delete(id);
		await callHook('delete', 'internal');
	}

	/** Calls the trigger's `trigger()`, and gives the function that closes it. */
	async function publish(activation: WorkflowActivateMode = 'activate') {
		const workflow = build();
		const node = startOf(workflow);
		const emit: TriggerContext['emit'] = ([items], started, done) =>
			barred.has(id)
				? done?.resolve(undefined as never)
				: void run(items, 'trigger', started?.resolve).then(({ result }) => done?.resolve(result));
		const context = new TriggerContext(
			workflow,
			node,
			additionalData('trigger'),
			'trigger',
			activation,
			emit,
		);
		routes.set(id, node.parameters.path);
		await callHook('checkExists', 'trigger');
		const started = nodeType(node.type).trigger!.call(context);
		return (await started.finally(() => staticData.set(id, workflow.staticData)))!.closeFunction!;
	}

	/** Spares the wait for the trigger's next look at what has changed around it. */
	async function look() {
		// Loaded late, since the trigger's modules open files in the user folder that is set above.
		const { published } = await import('../../nodes/shared/trigger/registry');
		await published.get(JSON.stringify([id, data.nodes[0].id]))!.look();
	}

	return { id, data, run, request, publish, look, callHook, deregister };
}
