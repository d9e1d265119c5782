import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLog } from '../../src/index.js';
import { hopsIn, isForwardedHeader, TrustedProxies } from '../../src/net/forwarding.js';
import { collect } from '../support/fixtures.js';
import { T0 } from '../support/logs.js';

const [REAL, FORGED, STRANGER] = ['203.0.113.5', '198.51.100.66', '192.0.2.9'];
const [CLOUDFLARE, FASTLY, CLOUDFRONT, AKAMAI, GOOGLE] = [
  '162.158.1.1',
  '151.101.1.1',
  '130.176.1.1',
  '23.32.1.1',
  '35.191.1.1',
];

// The forms of RFC 7239, sections 4 and 6.
test.each([
  ['for=192.0.2.9', ['192.0.2.9']],
  ['For="[2001:DB8:0::9]:8443"', ['2001:db8::9']],
  ['for="192.0.2.9:8443";proto=https;by=10.0.0.1', ['192.0.2.9']],
  ['by=10.0.0.1;for=192.0.2.9', ['192.0.2.9']],
  ['for=192.0.2.9,for=198.51.100.4, for=10.0.0.1', ['192.0.2.9', '198.51.100.4', '10.0.0.1']],
  ['for=unknown, for=_edge7', ['unknown', '_edge7']],
])('Forwarded: %s', (header, hops) => {
  expect([isForwardedHeader(header), hopsIn(header)]).toEqual([true, hops]);
});

test('X-Forwarded-For is a plain list', () => {
  const header = '192.0.2.9:80 ,[::ffff:192.0.2.10], unknown';
  expect([isForwardedHeader(header), hopsIn(header)]).toEqual([false, ['192.0.2.9', '192.0.2.10', 'unknown']]);
});

test('nothing that the sender puts at the start of the list changes the client', () => {
  const trusted = new TrustedProxies();
  const forged = fc.array(fc.oneof(fc.ipV4(), fc.ipV6(), fc.constantFrom('unknown', '10.0.0.1', CLOUDFLARE)));
  const proxies = fc.array(fc.constantFrom('127.0.0.1', '10.0.0.5', 'fd00::5', CLOUDFLARE, FASTLY));
  fc.assert(
    fc.property(forged, proxies, (before, after) => trusted.clientOf([...before, REAL, ...after]) === REAL),
    { seed: 1, numRuns: 1000 },
  );
});

/** Caddy logs every header. */
function caddyLine(peer, headers) {
  const arrays = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]]));
  const request = { remote_ip: peer, method: 'GET', uri: '/', headers: arrays };
  return `${JSON.stringify({ ts: T0 / 1000, request, size: 1, status: 200 })}\n`;
}

const listed = (list) => ({ 'X-Forwarded-For': list });

// biome-ignore format: one case a line
test.each([
  ['loopback', '127.0.0.1', listed(REAL), REAL],
  ['a private address', '10.0.0.5', listed(`${FORGED}, ${REAL}`), REAL],
  ['a mapped private address', '::ffff:10.0.0.5', listed(`::ffff:${REAL}`), REAL],
  ['private IPv6', 'fd00::5', listed('[2001:DB8::7]:443'), '2001:db8::7'],
  ['a CDN and two proxies', '127.0.0.1', listed(`${FORGED}, ${REAL}, ${CLOUDFLARE}, 10.0.0.5`), REAL],
  ['a proxy of an intranet', '10.0.0.5', listed('192.168.1.7'), '192.168.1.7'],
  ['a proxy that names nobody', '10.0.0.5', listed(`${FORGED}, unknown`), '10.0.0.5'],
  ['a stranger', STRANGER, { ...listed(FORGED), Forwarded: `for=${FORGED}`, 'Cf-Connecting-Ip': FORGED, 'X-Real-Ip': FORGED }, STRANGER],
  ['Forwarded', '10.0.0.5', { Forwarded: `for=${FORGED}, proto=https;For="${REAL}:4711";by=10.0.0.5` }, REAL],
  ['Forwarded with IPv6', '10.0.0.5', { Forwarded: 'for="[2001:db8::7]:4711"' }, '2001:db8::7'],
  ['Forwarded with a forged host', '10.0.0.5', { Forwarded: `for=${REAL};host="a,for=${FORGED}"` }, REAL],
  ['Forwarded with a hidden hop', '10.0.0.5', { Forwarded: `for=${FORGED}, for=_hidden` }, '10.0.0.5'],
  ['a list and other headers', '10.0.0.5', { ...listed(REAL), Forwarded: `for=${FORGED}`, 'X-Real-Ip': FORGED, 'Cf-Connecting-Ip': FORGED }, REAL],
  ['X-Real-IP alone', '127.0.0.1', { 'X-Real-Ip': REAL }, REAL],
  ['Cloudflare', CLOUDFLARE, { 'Cf-Connecting-Ip': REAL, 'True-Client-Ip': FORGED, 'X-Real-Ip': FORGED }, REAL],
  ['Cloudflare, then a proxy', '10.0.0.5', { ...listed(CLOUDFLARE), 'Cf-Connecting-Ip': REAL }, REAL],
  ["Cloudflare, with anybody's Worker", CLOUDFLARE, listed(`${FORGED}, 2a06:98c0:3600::103`), '2a06:98c0:3600::103'],
  ["a CDN with another's header", FASTLY, { 'Cf-Connecting-Ip': FORGED }, FASTLY],
  ['Fastly', FASTLY, { 'Fastly-Client-Ip': REAL }, REAL],
  ['Fastly, which passes its header on', FASTLY, { ...listed(REAL), 'Fastly-Client-Ip': FORGED }, REAL],
  ['Akamai, with an edge outside its ranges', AKAMAI, { ...listed(`${REAL}, ${STRANGER}`), 'True-Client-Ip': REAL }, REAL],
  ['CloudFront', CLOUDFRONT, { 'Cloudfront-Viewer-Address': '2001:db8::7:4711' }, '2001:db8::7'],
  ["Google, which adds the site's address", GOOGLE, listed(`${FORGED}, ${REAL}, ${STRANGER}`), REAL],
])('the client behind %s', async (_, peer, headers, client) => {
  const [{ request }] = await collect(parseLog([Buffer.from(caddyLine(peer, headers))]));
  expect(request.client).toBe(client);
  expect(request.extra?.peer).toBe(client === peer ? undefined : peer.replace('::ffff:', ''));
});
