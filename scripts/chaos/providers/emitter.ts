import { randomBytes } from 'node:crypto';

import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../../lib/base/time';
import { send } from '../../../test/support/n8n';
import type { MovableClock } from '../../../test/support/n8n/clock';
import { uuidOf } from '../../../test/upstream/fakes/account';
import type { FakeEvent, FakeHook, HostedFake } from '../../../test/upstream/fakes/account';
import { serve } from '../../../test/upstream/fakes/frame';
import { fakeGitHub } from '../../../test/upstream/fakes/github';
import { fakeStripe } from '../../../test/upstream/fakes/stripe';
import type { Emitted, ProviderName } from './observations';

const REPLY_WITHIN_MS = 10 * SECOND_MS;
/** Stripe says that it backs off for three days, and not by which steps. Each wait here is four times the last. */
const STRIPE_RETRIES = { firstMs: MINUTE_MS, forMs: 3 * DAY_MS, mostEachTurn: 10, turnMs: 200 };

const WAYS = {
	github: { makeFake: fakeGitHub, idOf: uuidOf },
	stripe: { makeFake: fakeStripe, idOf: (number: number) => `evt_${number}` },
};

interface Delivery {
	readonly hook: FakeHook;
	readonly event: FakeEvent;
	readonly emitted: Emitted;
}

/** A provider's account that emits events, and delivers them as that provider does. */
export class Emitter {
	readonly fake: HostedFake;
	readonly emitted: Emitted[] = [];
	/**
	 * GitHub's rightly signed deliveries that got 503 from a process which still lives. Its log leaves them out until they have
	 * run or that process has ended, or catching up would hide that they were not held.
	 */
	readonly withheld = new Map<string, FakeEvent>();
	underWay = 0;
	/** By `performance.now()`. */
	calledAt = 0;
	private readonly retries = new Map<Delivery, number>();
	private processesEnded = 0;
	private readonly secretsByHand = new Set<string>();

	constructor(
		readonly name: ProviderName,
		private readonly clock: MovableClock,
	) {
		this.fake = WAYS[name].makeFake();
		setInterval(() => this.retry(), STRIPE_RETRIES.turnMs).unref();
	}

	get hook(): FakeHook | undefined {
		return this.fake.account.hooks[0];
	}

	/** Gives the variable that leads n8n to its API. */
	async listen(): Promise<Record<string, string>> {
		const served = await serve(this.fake);
		served.interfere(async () => {
			await this.clock.agreed;
			this.calledAt = performance.now();
			return undefined;
		});
		return served.env;
	}

	emit(): void {
		const { name: provider, fake } = this;
		const text = `Event ${this.emitted.length + 1} of ${provider}`;
		const event = fake.account.log(fake.types[0], Date.now(), null, { text });
		const hooks = fake.account.hooks.filter(({ log }) => log.at(-1)?.event === event);
		const [id, hadHook] = [WAYS[provider].idOf(event.number), hooks.length > 0];
		const emitted = { provider, id, text, atMs: event.atMs, hadHook, replies: [] };
		this.emitted.push(emitted);
		for (const hook of hooks)
			void (provider === 'github'
				? this.deliverOnce({ hook, event, emitted })
				: this.deliverWithRetries({ hook, event, emitted }));
	}

	/** As a person would in the provider's pages. Gives what undoes it. */
	changeSecret(): () => void {
		const hook = this.hook!;
		const { secret } = hook;
		hook.secret = `whsec_${randomBytes(16).toString('hex')}`;
		this.secretsByHand.add(hook.secret);
		return () => (hook.secret = secret);
	}

	/** What it held in memory has gone with it. */
	noteProcessEnded(): void {
		this.processesEnded++;
		for (const id of this.withheld.keys()) this.list(id);
	}

	list(id: string): void {
		const event = this.withheld.get(id);
		if (event) event.isUnlisted = false;
		this.withheld.delete(id);
	}

	private async deliverOnce(delivery: Delivery): Promise<void> {
		const { hook, event, emitted } = delivery;
		const [attempt, { processesEnded }] = [hook.log.at(-1)!, this];
		const canPass = !this.secretsByHand.has(hook.secret);
		// The log has a delivery only with its outcome.
		event.isUnlisted = true;
		attempt.status = await this.deliver(delivery);
		event.isUnlisted = canPass && attempt.status === 503 && processesEnded === this.processesEnded;
		if (event.isUnlisted) this.withheld.set(emitted.id, event);
	}

	private async deliverWithRetries(delivery: Delivery): Promise<void> {
		const { atMs, replies } = delivery.emitted;
		const status = await this.deliver(delivery);
		if (status !== null && status < 300) return;
		const dueAtMs = Date.now() + STRIPE_RETRIES.firstMs * 4 ** (replies.length - 1);
		if (dueAtMs - atMs < STRIPE_RETRIES.forMs) this.retries.set(delivery, dueAtMs);
	}

	private retry(): void {
		const due = [...this.retries].filter(([, dueAtMs]) => dueAtMs <= Date.now());
		for (const [delivery] of due.slice(0, STRIPE_RETRIES.mostEachTurn)) {
			this.retries.delete(delivery);
			if (this.fake.account.find(delivery.hook.id)) void this.deliverWithRetries(delivery);
		}
	}

	private async deliver({ hook, event, emitted }: Delivery): Promise<number | null> {
		this.underWay++;
		await this.clock.agreed;
		const { url, headers, body } = this.fake.account.requestFor(hook, event, Date.now());
		const reply = await send(url, { headers, body, timeoutMs: REPLY_WITHIN_MS }).catch(() => null);
		this.underWay--;
		emitted.replies.push(reply?.status ?? null);
		return reply?.status ?? null;
	}
}
