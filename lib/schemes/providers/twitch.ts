import { valueAt } from '../../http/paths';
import {
	echo,
	firstFound,
	header,
	hex,
	hmac,
	prefixed,
	signature,
	signedId,
	timeAt,
	typeAt,
	zonedDate,
	type Scheme,
} from '../blocks';

const subscriptionType = firstFound(
	typeAt('body.subscription.type'),
	typeAt('headers.twitch-eventsub-subscription-type'),
);

export const twitch: Scheme = {
	id: 'twitch',
	name: 'Twitch EventSub',
	secret: {
		name: 'Secret',
		whereToFind:
			'You choose it, and pass it as `transport.secret` when you create the subscription.',
	},
	signing: signature({
		algorithm: hmac('sha256'),
		signed: '{header.Twitch-Eventsub-Message-Id}{timestamp}{body}',
		encoding: hex,
		at: prefixed('Twitch-Eventsub-Message-Signature', 'sha256='),
		timestamp: { at: header('Twitch-Eventsub-Message-Timestamp'), format: zonedDate },
	}),
	toleranceSeconds: 600,
	event: {
		id: [signedId('headers.twitch-eventsub-message-id')],
		type: (event) =>
			event.headers['twitch-eventsub-message-type'] === 'revocation'
				? 'revocation'
				: subscriptionType(event),
		knownTypes: [
			'stream.online',
			'channel.follow',
			'channel.subscribe',
			'channel.update',
			'revocation',
		],
		occurredAt: timeAt('headers.twitch-eventsub-message-timestamp'),
	},
	handshakes: [
		{
			stage: 'signed',
			description: 'A signed callback verification gets its challenge back.',
			// The header that names the kind of message is not signed, so the body decides.
			matches: (_request, content) => typeof valueAt(content, ['challenge']) === 'string',
			answer: ({ content }) => echo(valueAt(content, ['challenge']), 'the field `body.challenge`'),
		},
	],
	acknowledgement: 200,
	identity: {
		basis: 'docs',
		source: 'dev.twitch.tv',
		record: 'body.event.user_name',
		retry: [],
		next: ['headers.twitch-eventsub-message-id'],
	},
	retries: {
		kind: 'unknown',
		note: 'It revokes the subscription after repeated failures.',
		basis: 'second-hand',
		source: 'hookdeck/webhook-skills',
	},
	sample: (id) => ({
		body: {
			subscription: { type: 'channel.follow', status: 'enabled' },
			event: { user_name: 'Ada' },
		},
		headers: {
			'twitch-eventsub-message-id': id,
			'twitch-eventsub-message-type': 'notification',
			'twitch-eventsub-subscription-type': 'channel.follow',
		},
	}),
	evidence: { checked: 'documentation', source: "Twitch's documentation and command-line tool" },
};
