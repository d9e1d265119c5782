import { expect, test } from 'vitest';
import { parseLog } from '../../src/index.js';
import { collect, workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';

const [REAL, FORGED, STRANGER] = ['203.0.113.5', '198.51.100.66', '192.0.2.9'];

async function read(line, options) {
  const [{ request }] = await collect(parseLog([Buffer.from(line)], options));
  return request;
}

test.each([
  [` "${REAL}"`, undefined],
  [` "for=${REAL};proto=https"`, undefined],
  [` xff="${REAL}"`, undefined],
  [` cf_connecting_ip=${REAL}`, undefined],
  [
    ` "${REAL}"`,
    '$remote_addr - $remote_user [$time_local] "$request" $status $bytes_sent "$http_referer" "$http_user_agent" "$http_x_real_ip"',
  ],
  [` "for=${REAL}"`, '%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i" "%{Forwarded}i"'],
])('a line that ends in%s names its client', async (tail, logFormat) => {
  for (const client of ['10.0.0.5', 'unix:'])
    expect((await read(logLine({ client, tail }), { logFormat })).client).toBe(REAL);
});

test('named proxies add to the defaults, and "none" turns those off', async () => {
  const line = logLine({ client: '10.0.0.5', tail: ` "${REAL}, ${STRANGER}"` });
  const clientWith = async (...trustedProxies) => (await read(line, { trustedProxies })).client;
  expect(await clientWith()).toBe(STRANGER);
  expect(await clientWith('192.0.2.0/24')).toBe(REAL);
  expect(await clientWith('none')).toBe('10.0.0.5');
  expect(await clientWith('none', '192.0.2.0/24')).toBe('10.0.0.5');
  expect(await clientWith('none', '10.0.0.5')).toBe(STRANGER);
});

test('a list in the place of the peer says whether its first address can be believed', async () => {
  const claimed = logLine({ client: `${FORGED}, ${REAL}` });
  expect(await read(claimed)).toMatchObject({ client: FORGED, extra: { sent_by: REAL } });
  expect(await read(claimed, { trustedProxies: ['10.0.0.0/8'] })).toMatchObject({ client: REAL, extra: null });
  expect(await read(logLine({ client: `${REAL}, 10.0.0.5` }))).toMatchObject({
    client: REAL,
    forwarded_for: `${REAL}, 10.0.0.5`,
    extra: { peer: '10.0.0.5' },
  });
});

test('fifty visitors behind a load balancer are fifty, and one of them can be forgotten', () => {
  const space = workspace();
  const visitors = Array.from({ length: 50 }, (_, i) => `${i % 2 ? '::ffff:' : ''}203.0.113.${i + 1}`);
  const lines = [...visitors, '203.0.113.2'].map((visitor, i) =>
    logLine({ client: '10.0.0.5', time: T0 + i * 1000, tail: ` "${visitor}"` }),
  );
  expect(space.json(['import', space.write('a.log', lines.join(''))])).toMatchObject({ notes: [], warnings: [] });
  expect(space.json(['report']).totals.visitors).toBe(50);
  expect(space.json(['forget', '--client', '203.0.113.2']).removed).toBe(2);
});
