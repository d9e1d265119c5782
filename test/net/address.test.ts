import { BlockList } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  addressKey,
  canonicalAddress,
  inNetwork,
  isClientName,
  maskAddress,
  networkOf,
  parseNetwork,
} from '../../src/net/address.js';
import { cdnOf, cdnPrefixes, isPrivateAddress } from '../../src/net/address-owner.js';
import { addressesIn } from '../../src/net/addresses-in-text.js';
import { CDN_RANGES } from '../../src/net/cdn-ranges.js';

const SEEDED = { seed: 1, numRuns: 2000 };
/** Zero groups are frequent, so that runs of them tie and touch the ends. */
const groups = fc.array(fc.oneof(fc.constant(0), fc.nat(0xfffe)), { minLength: 8, maxLength: 8 });
const spelledOut = (numbers) => numbers.map((group) => group.toString(16).padStart(4, '0')).join(':');

test.each([
  ['RFC 5952, 4.1: no leading zeros', '2001:0db8::00a0', '2001:db8::a0'],
  ['RFC 5952, 4.2.1: as short as possible', '2001:db8::0:0:7', '2001:db8::7'],
  ['RFC 5952, 4.2.2: one zero group stays', '2001:db8::5:4:3:2:1', '2001:db8:0:5:4:3:2:1'],
  ['RFC 5952, 4.2.3: the longest run', '2001:0:0:7:0:0:0:7', '2001:0:0:7::7'],
  ['RFC 5952, 4.2.3: the first of equal runs', '2001:db8:0:0:7:0:0:7', '2001:db8::7:0:0:7'],
  ['RFC 5952, 4.3: lower case', '2001:DB8::ABC', '2001:db8::abc'],
  ['all zeros', '0:0:0:0:0:0:0:0', '::'],
  ['a mapped address', '::ffff:192.0.2.7', '192.0.2.7'],
  ['a mapped address in hex', '::FFFF:c000:207', '192.0.2.7'],
  ['a port', '192.0.2.7:443', '192.0.2.7'],
  ['brackets and a port', '[2001:db8::7]:443', '2001:db8::7'],
  ['a zone', 'fe80::7%eth0', 'fe80::7'],
  ['a name', 'proxy.example.com', 'proxy.example.com'],
  ['a socket', 'unix:', 'unix:'],
])('canonical form, %s', (_, logged, expected) => {
  expect(canonicalAddress(logged)).toBe(expected);
});

test('IPv6 is written as the URL Standard writes it, from either spelling', () => {
  const property = fc.property(groups.map(spelledOut), (address) => {
    const expected = new URL(`http://[${address}]`).hostname.slice(1, -1);
    expect([canonicalAddress(address), canonicalAddress(expected)]).toEqual([expected, expected]);
    expect(addressKey(expected)).toBe(address.replaceAll(':', ''));
  });
  fc.assert(property, SEEDED);
});

test.each([
  [
    'ipv4',
    32,
    fc.array(fc.constantFrom(0, 1, 127, 128, 255), { minLength: 4, maxLength: 4 }).map((all) => all.join('.')),
  ],
  ['ipv6', 128, fc.array(fc.constantFrom(0, 1, 0x8000), { minLength: 8, maxLength: 8 }).map(spelledOut)],
])("an %s network holds what Node's BlockList holds", (family, mostBits, addresses) => {
  const property = fc.property(addresses, addresses, fc.nat(mostBits), (base, address, bits) => {
    const list = new BlockList();
    list.addSubnet(base, bits, family);
    expect(inNetwork(address, parseNetwork(`${base}/${bits}`))).toBe(list.check(address, family));
  });
  fc.assert(property, SEEDED);
});

test.each(['', '192.0.2', '192.0.2.256', '192.0.2.0/33', '2001:db8::/129', '192.0.2.0/', 'example.com'])(
  '"%s" is no network',
  (text) => {
    expect(() => parseNetwork(text)).toThrow('is no address or network');
  },
);

test.each([
  ['203.0.113.77', '203.0.113.0', '203.0.113.0/24'],
  ['::ffff:203.0.113.77', '203.0.113.0', '203.0.113.0/24'],
  ['2001:db8:7:8::9', '2001:db8:7::', '2001:db8:7::/48'],
  ['example.com', undefined, undefined],
])('%s is masked to %s', (address, masked, network) => {
  expect([maskAddress(address), networkOf(address)]).toEqual([masked, network]);
});

test('a host name is a client, and a mistyped address is not', () => {
  const [names, others] = [
    ['crawl.example.com', '*.example.com', 'localhost', 'unix:'],
    ['192.0.2', 'dead.beef', 'word'],
  ];
  expect([...names, ...others].filter(isClientName)).toEqual(names);
});

test('private addresses end where RFC 1918, 4193 and 6598 say', () => {
  const inside = ['10.255.255.255', '172.16.0.0', '172.31.255.255', '192.168.0.0', '100.127.255.255', '::1', 'fdff::1'];
  const outside = ['11.0.0.0', '172.15.255.255', '172.32.0.0', '192.169.0.0', '100.128.0.0', '2001:db8::1', 'name'];
  expect([...inside, ...outside].filter(isPrivateAddress)).toEqual(inside);
});

test.each(Object.entries(CDN_RANGES))('every range of %s is found at both ends, and has a prefix', (name, ranges) => {
  for (const key of ranges.split(/\s+/).flatMap((range) => Object.values(parseNetwork(range)))) {
    const address = canonicalAddress(key.match(/.{4}/g).join(':'));
    expect(cdnOf(address), address).toBe(name);
    expect(
      cdnPrefixes(name).some((prefix) => address.startsWith(prefix)),
      address,
    ).toBe(true);
  }
});

test.each([
  ['from 192.0.2.7:5000 to [2001:DB8:0::7]:80.', ['192.0.2.7', '2001:db8::7']],
  ['ip=192.0.2.7,192.0.2.8', ['192.0.2.7', '192.0.2.8']],
  ['version 1.2.3.4.5 at 10:15:02, and 192.0.2.300', []],
])('the addresses in "%s"', (text, addresses) => {
  expect(addressesIn(text)).toEqual(addresses);
});
