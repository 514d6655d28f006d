import type { Risk } from '../contract';
import { ANOTHER_WAY_ADVICE } from '../failures';

/** `info` and `appendFsync` are what INFO and CONFIG GET gave, and empty where the server refused them. */
export function risksOf(info: string, appendFsync: string, keepsDataAnotherWay = false): Risk[] {
	const field = (name: string): string | undefined =>
		new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
	const [appendOnly, policy] = [field('aof_enabled'), field('maxmemory_policy')];
	const risks: Risk[] = [];
	if (!keepsDataAnotherWay) {
		if (!appendOnly || !policy)
			risks.push({
				cause: 'settings_unknown',
				level: 'unknown',
				problem: 'Redis would not say whether it keeps events across a restart',
				advice: `Allow its user the INFO command (+info), and set appendonly to yes and maxmemory-policy to noeviction. ${ANOTHER_WAY_ADVICE}`,
			});
		if (appendOnly === '0')
			risks.push({
				cause: 'no_append_only_file',
				level: 'loses',
				problem:
					'Redis keeps no append-only file, so a restart loses events that it has acknowledged',
				advice: `Set appendonly to yes on the server. ${ANOTHER_WAY_ADVICE}`,
			});
		if (appendOnly === '1' && /everysec|no$/.test(appendFsync))
			risks.push({
				cause: 'late_sync',
				level: 'minor',
				problem: 'Redis does not sync each write, so a power cut loses the latest events',
				advice: 'Set appendfsync to always on the server.',
			});
	}
	if (policy && policy !== 'noeviction') {
		// A volatile policy evicts only keys that expire, which claims do and events do not.
		const evictsEvents = !policy.startsWith('volatile');
		risks.push({
			cause: 'eviction',
			level: evictsEvents && field('maxmemory') !== '0' ? 'loses' : 'minor',
			problem: `Redis may evict ${evictsEvents ? 'events' : 'nonces and the keys of Deduplicate Events'} when memory runs short (${policy})`,
			advice: 'Set maxmemory-policy to noeviction on the server.',
		});
	}
	return risks;
}
