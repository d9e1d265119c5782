import { expect, test } from 'vitest';
import { Logsieve, parseLog } from '../../src/index.js';
import { inspectLog } from '../../src/parse/inspect-log.js';
import { collect, workspace } from '../support/fixtures.js';
import { GOACCESS_CASES } from '../support/goaccess-cases.js';
import { judge, makeRequests, seeded } from '../support/layouts.js';

const read = async (line, options) =>
  (await collect(parseLog([Buffer.from(`${line}\n`)], { logTimezone: 'UTC', ...options })))[0];

test.each(GOACCESS_CASES)('%s is read by %s', async (layout, logFormat, times) => {
  const result = await judge({ parseLog, inspectLog }, { layout }, makeRequests(30, seeded(1)), {
    logFormat,
    ...times,
  });
  expect(result.verdict, result.why).toBe('right');
});

test.each([
  ['COMBINED', '192.0.2.7 - - [01/Mar/2026:11:00:00 +0100] "GET /a HTTP/1.1" 200 612 "-" "-"'],
  ['VCOMMON', 'example.com:80 192.0.2.7 - - [01/Mar/2026:11:00:00 +0100] "GET /a HTTP/1.1" 200 612'],
  ['CLOUDSTORAGE', '"1772359200000000","192.0.2.7","1","","GET","/a","200","0","612","9000","example.com","","x"'],
  ['AWSELB', '2026-03-01T10:00:00.0Z lb 192.0.2.7:50112 - 0 0 0 200 200 0 612 "GET http://a:80/a HTTP/1.1" "x" - -'],
])('%s is a name', async (logFormat, line) => {
  const request = { time: '2026-03-01T10:00:00Z', client: '192.0.2.7', path: '/a', status: 200, bytes: 612 };
  expect(await read(line, { logFormat })).toMatchObject({ request });
});

test('a name takes another date format', async () => {
  const line = '192.0.2.7 - - [3/4/2026:11:00:00 +0100] "GET /a HTTP/1.1" 200 612';
  const { request } = await read(line, { logFormat: 'COMMON', dateFormat: '%m/%d/%Y' });
  expect(request.time).toBe('2026-03-04T10:00:00Z');
});

test("%u is the user in Apache's notation and the agent in GoAccess's", async () => {
  const line = '192.0.2.7 kim 2026-03-01 10:00:00 /a 200';
  const [apache, goAccess] = ['%{%Y-%m-%d %T}t', '%d %t'].map((time) =>
    read(line, { logFormat: `%h %u ${time} %U %s` }),
  );
  expect((await apache).request).toMatchObject({ user: 'kim', user_agent: null });
  expect((await goAccess).request).toMatchObject({ user: null, user_agent: 'kim', time: '2026-03-01T10:00:00Z' });
});

test.each([
  [{ dateFormat: '%F' }, /--date-format belongs to a GoAccess string/],
  [{ logFormat: '%h %t "%r"', timeFormat: '%T' }, /--time-format belongs to a GoAccess string/],
  [{ logFormat: '%h %d %t %s' }, /needs %r or %U/],
  [{ logFormat: '%h [%d:%t] "%r" %>s' }, /one notation/],
  [{ logFormat: '%d %t %h %U', dateFormat: '%b %d' }, /needs a year/],
])('%j is refused', async (options, message) => {
  await expect(async () => read('', options)).rejects.toThrow(message);
});

test('lines that a wrong date format rejected are read once it is corrected', async () => {
  const space = workspace();
  const log = space.write('a.log', '13/04/2026 10:00:00 192.0.2.7 /a 200\n14/04/2026 10:00:00 192.0.2.7 /b 200\n');
  const sieve = new Logsieve({ db: space.db });
  const options = { logFormat: '%d %t %h %U %s', logTimezone: 'UTC' };
  const { files } = await sieve.import(log, { ...options, dateFormat: '%m/%d/%Y' });
  expect(files[0].problem).toContain('a time written as %m/%d/%Y %T');
  await sieve.import(log, { ...options, dateFormat: '%d/%m/%Y' });
  expect(space.column('SELECT time FROM requests')).toEqual(['2026-04-13T10:00:00Z', '2026-04-14T10:00:00Z']);
});
