import { BlockList, isIP, SocketAddress } from 'node:net';
import { SettingError } from '../base/errors';

export type AddressFilter = (address: string | null) => boolean;

/** Null for anything but an IP address, since a proxy passes on whatever a sender claims. */
export function readAddress(text: string): string | null {
	// Some proxies append the client's port, and a zone may be any text.
	const bare = text.replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2').replace(/%.*/s, '');
	return isIP(bare) === 0 ? null : bare;
}

/** Also as an IPv6 socket reports it. */
const IPV4 = /^(?:::ffff:)?(\d+\.[\d.]+)$/;

/** What counts as one sender when memory or fetches are shared out: an IPv4 address, or a /64, since whoever has one IPv6 address has all of that. */
export function sourceOf(address: string | null): string {
	if (address === null) return 'unknown';
	const short = IPV4.test(address)
		? address
		: new SocketAddress({ address, family: 'ipv6' }).address;
	const ipv4 = IPV4.exec(short)?.[1];
	if (ipv4) return ipv4;
	const [start = [], end = []] = short.split('::').map((half) => half.split(':').filter(Boolean));
	const groups = [...start, ...Array<string>(8 - start.length - end.length).fill('0'), ...end];
	return `${groups.slice(0, 4).join(':')}::`;
}

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Takes addresses and CIDR ranges. With none, every address passes. */
export function addressFilter(entries: readonly string[]): AddressFilter {
	if (entries.length === 0) return () => true;
	const allowed = new BlockList();
	for (const entry of entries) {
		const [, address = '', bits] = /^\[?([^/\]]+)\]?(?:\/(\d+))?$/.exec(entry) ?? [];
		try {
			if (bits === undefined) allowed.addAddress(address, familyOf(address));
			else allowed.addSubnet(address, Number(bits), familyOf(address));
		} catch {
			throw new SettingError(
				`"${entry}" in "Allowed IPs" is not an address or a range`,
				'Enter addresses such as 203.0.113.7, or ranges such as 203.0.113.0/24 and 2001:db8::/32.',
			);
		}
	}
	return (address) => address !== null && allowed.check(address, familyOf(address));
}
