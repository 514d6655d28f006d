import type { Json } from '../../request/json';
import {
	base64,
	eachElement,
	firstFound,
	header,
	hmac,
	isoTime,
	narrow,
	narrowField,
	signature,
	signedId,
	timeAt,
	typeAt,
	type Parts,
	type Scheme,
} from '../blocks';

// The legacy shape. The newer one is a list of CloudEvents.
const NOTICE = 'body.eventNotifications.0';
const ENTITY = `${NOTICE}.dataChangeEvent.entities.0`;

function eachEntity(notice: Json): Parts {
	return narrowField(notice, 'dataChangeEvent', (change) => narrow(change, ['entities']));
}

export const quickbooks: Scheme = {
	id: 'quickbooks',
	name: 'QuickBooks Online',
	secret: {
		name: 'Verifier token',
		whereToFind: 'In the Intuit developer portal, open your app and then Webhooks.',
	},
	signing: signature({
		algorithm: hmac('sha256'),
		signed: '{body}',
		encoding: base64,
		at: header('Intuit-Signature'),
	}),
	event: {
		split: (body) => eachElement(body) ?? narrow(body, ['eventNotifications'], eachEntity).copy(),
		id: [
			signedId('body.id'),
			signedId(
				`${NOTICE}.realmId`,
				...['name', 'id', 'operation', 'lastUpdated'].map((field) => `${ENTITY}.${field}`),
			),
		],
		type: firstFound(typeAt('body.type'), typeAt(`${ENTITY}.name`, `${ENTITY}.operation`)),
		occurredAt: firstFound(timeAt('body.time'), timeAt(`${ENTITY}.lastUpdated`)),
	},
	acknowledgement: 200,
	retries: { kind: 'yes', source: 'hookdeck/webhook-skills' },
	sample: (id, nowMs) => ({
		body: [
			{
				specversion: '1.0',
				id,
				type: 'qbo.invoice.created.v1',
				time: isoTime(nowMs),
				intuitentityid: '1',
			},
		],
	}),
	evidence: { checked: 'documentation', source: "Intuit's PHP SDK" },
};
