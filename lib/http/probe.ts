/** Marks a request that a trigger has sent to its own URL, to learn who answers there. It carries no event. */
export const PROBE_HEADER = 'x-signed-webhook-probe';
