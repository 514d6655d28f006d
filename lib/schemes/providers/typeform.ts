import {
	base64,
	hmac,
	isoTime,
	prefixed,
	signature,
	signedId,
	timeAt,
	typeAt,
	type Scheme,
} from '../blocks';

export const typeform: Scheme = {
	id: 'typeform',
	name: 'Typeform',
	secret: { name: 'Secret', whereToFind: "You choose it when you edit the form's webhook." },
	signing: signature({
		algorithm: hmac('sha256'),
		signed: '{body}',
		encoding: base64,
		at: prefixed('Typeform-Signature', 'sha256='),
	}),
	event: {
		id: [signedId('body.event_id')],
		type: typeAt('body.event_type'),
		knownTypes: ['form_response'],
		occurredAt: timeAt('body.form_response.submitted_at'),
	},
	acknowledgement: 200,
	retries: {
		kind: 'yes',
		span: '10 hours',
		note: 'One 404 disables the webhook, and n8n answers 404 for a workflow that is not published.',
		source: 'hookdeck/webhook-skills',
	},
	sample: (id, nowMs) => ({
		body: {
			event_id: id,
			event_type: 'form_response',
			form_response: { form_id: 'form1', submitted_at: isoTime(nowMs), answers: [] },
		},
	}),
	evidence: { checked: 'documentation', source: "Typeform's webhook documentation" },
};
