import { ok, type Result } from '../base/result';
import { warning } from '../history/outcome';
import { readAddress } from '../http/addresses';
import { authenticate } from '../verify/authenticate';
import { diagnose } from '../verify/diagnosis/diagnose';
import type { VerifyFailure } from '../verify/failure';
import { answerEarlyHandshake } from '../verify/handshake';
import { accept } from './accept';
import { headOf, newProgress, type Arrival, type Progress } from './arrival';
import { bodyBudget, type Allowance, type BodyBudget } from './body/budget';
import { parsesBeforeVerifying, reserveForParsing } from './body/memory';
import { BUSY, readSent, unpack } from './body/read';
import type { Endpoint } from './endpoint';
import { handshakeVerdict } from './handshakeVerdict';
import { incomingOf, type Incoming } from './incoming';
import { keepRefused } from './kept/keep';
import { markedIfLikeSender } from './likeSender';
import { refusalFor, type Refusal } from './refusal';
import { addressRefusal, isTemporary, outcomeOf, refuse, refuseUnread } from './refuse';
import { rightOfWay } from './rightOfWay';
import type { Verdict } from './verdict';

const UNKNOWN_ACCOUNT =
	'warns: A handshake came for an account that the credential does not have. If it is one of yours, add it, and have the sender try again.';

/** Request in, verdict out. Never throws: whatever goes wrong, the sender is told to try again. */
export async function receive(
	endpoint: Endpoint,
	arrival: Arrival,
	budget = bodyBudget,
): Promise<Verdict> {
	const verdict = await receiveWithin(budget, endpoint, arrival);
	// A refusal may have to wait for its turn. By now its body's memory is free again.
	if (verdict.reply.status >= 400 && !verdict.toHold) await rightOfWay.beforeRefusing();
	return verdict;
}

async function receiveWithin(
	budget: BodyBudget,
	endpoint: Endpoint,
	arrival: Arrival,
): Promise<Verdict> {
	const { settings } = endpoint;
	const address = readAddress(arrival.address);
	if (!settings.acceptsAddress(address))
		return refuseUnread(endpoint, arrival, addressRefusal(address));
	const allowance = budget.allow(endpoint.inbox.name);
	if (!allowance) return refuseUnread(endpoint, arrival, BUSY);
	try {
		const sent = await readSent(arrival.stream, arrival.headers, settings.maxBodyBytes, allowance);
		if (!sent.ok) return refuseUnread(endpoint, arrival, sent);
		return await receiveBody(endpoint, arrival, address, sent.value, allowance);
	} catch (error) {
		return refuse(endpoint, refusalFor(error), address);
	} finally {
		allowance.release();
	}
}

async function receiveBody(
	endpoint: Endpoint,
	arrival: Arrival,
	address: string | null,
	sent: Buffer,
	allowance: Allowance,
): Promise<Verdict> {
	const progress = newProgress(endpoint.clock());
	const body = await unpack(sent, arrival.headers, endpoint.settings.maxBodyBytes, allowance);
	if (!body.ok) return refuseUnread(endpoint, arrival, body);
	const facts = { address, nowMs: progress.atMs };
	const incoming = incomingOf(endpoint, arrival, { sent, body: body.value }, facts);
	const result = await verifyAndAccept(endpoint, incoming, progress, allowance).catch(refusalFor);
	if (result.ok) return result.value;

	const refused = { ...outcomeOf(endpoint, result, address), receivedAtMs: progress.atMs };
	const verdict = refuse(endpoint, result, address, refused);
	if (endpoint.delivery !== 'inbox' || !isTemporary(result, progress)) return verdict;
	return { ...verdict, toHold: { head: headOf(arrival), body: sent, progress } };
}

async function verifyAndAccept(
	endpoint: Endpoint,
	incoming: Incoming,
	progress: Progress,
	allowance: Allowance,
): Promise<Result<Verdict, Refusal>> {
	const { scheme, request, secrets, account } = incoming;
	const parsesEarly = parsesBeforeVerifying(endpoint);
	if (parsesEarly && !(await reserveForParsing(allowance, request))) return BUSY;
	const handshake = await answerEarlyHandshake(scheme, request, secrets);
	if (handshake && account?.namesUnknown) endpoint.report(warning('account', UNKNOWN_ACCOUNT));
	if (handshake) return await handshakeVerdict(endpoint, handshake);

	const verified = await authenticate(incoming);
	if (!verified.ok) return await refuseUnverified(endpoint, incoming, verified, progress);
	progress.isAuthentic = true;
	rightOfWay.noteAuthentic();
	if (!parsesEarly && !(await reserveForParsing(allowance, request))) return BUSY;
	return await accept(endpoint, {
		...incoming,
		authentic: verified.value,
		requestId: progress.id,
		progress,
		allowance,
	});
}

/** Finds the user's mistake for the editor, or keeps the request so that a corrected secret can still take it. */
async function refuseUnverified(
	endpoint: Endpoint,
	incoming: Incoming,
	failure: VerifyFailure,
	progress: Progress,
): Promise<Result<Verdict, Refusal>> {
	const { account, address } = incoming;
	const isTest = endpoint.delivery === 'test';
	const explained = isTest && !account?.isUnknown ? await diagnose(incoming, failure) : failure;
	const refusal = account?.named(explained) ?? explained;
	// One that is held is not kept as well, or an event with no ID could run twice.
	if (isTest || isTemporary(refusal, progress)) return refusal;
	const marked = markedIfLikeSender(refusal, incoming.request.headers);
	const refused = { ...outcomeOf(endpoint, marked, address), receivedAtMs: progress.atMs };
	return ok(refuse(endpoint, refusal, address, keepRefused(endpoint, incoming, refused)));
}
