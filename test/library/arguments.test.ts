import { existsSync, readdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { beforeAll, expect, test } from 'vitest';
import { decodeTarget, Logsieve, parseLog, triageTarget, UsageError } from '../../src/index.js';
import { collect, sharedWorkspace, workspace } from '../support/fixtures.js';
import { logLine, numbered, T0 } from '../support/logs.js';

const space = sharedWorkspace();
const log = space.write('access.log', numbered(0, 3));
const db = space.db;
const sieve = new Logsieve({ db });
beforeAll(() => sieve.import(log));

test.each([
  ['anonymize', () => sieve.import(log, { anonymise: true })],
  ['logFormat', () => sieve.import(log, { 'log-format': 'common' })],
  ['trustedProxies', () => collect(parseLog([], { trustedProxy: ['10.0.0.1'] }))],
  ['timezone', () => new Logsieve({ db, timeZone: 'Europe/Berlin' })],
  ['limit', () => sieve.top(['path'], { limti: 1 })],
  ['filters', () => sieve.timeline({ filter: { status: 404 } })],
  ['Unknown option "status"', () => sieve.top(['path'], { status: 404 })],
  ['status', () => sieve.top('path', { filters: { staus: 404 } })],
  ['fallback', () => decodeTarget('/', { fallbak: 'koi8-r' })],
  ['rules', () => triageTarget('/', { rule: [] })],
  ['Unknown option "timezone"', () => sieve.top('path', { timezone: 'UTC' })],
  ['Unknown option "db"', () => decodeTarget('/', { db })],
  ['Unknown option "db"', () => triageTarget('/', { db })],
  ['Unknown option "db"', () => collect(parseLog([], { db }))],
  ['Did you mean "minSeverity"', () => sieve.campaigns({ minSeverty: 'low' })],
  ['Unknown by "path"', () => sieve.triage({ by: 'path' })],
  ['Unknown suppression key "pth"', () => sieve.triage({ suppress: [{ rule: 'xss', pth: '/' }] })],
  ['"param" must be text, not 5', () => sieve.report({ suppress: [{ rule: 'xss', param: 5 }] })],
  ['"path" must be text, not null', () => sieve.triage({ suppress: [{ rule: 'xss', path: null }] })],
  ['"client" must be text, not undefined', () => sieve.triage({ suppress: [{ rule: 'xss', client: undefined }] })],
  ['Unknown option of "from" "format"', () => new Logsieve({ from: { paths: log, format: 'common' } })],
  ['"error_rate" must be text', () => sieve.check({ max: { error_rate: true } })],
  ['Unknown dimension', () => new Logsieve({ from: 'never-opened.log' }).top('pth')],
  ['Unknown option "anything"', () => new Logsieve({ db, anything: 1 })],
  ['"anonymize" must be true or false', () => sieve.import(log, { anonymize: 'no' })],
  ['"paths" must be text', () => sieve.import([{ path: log }])],
  ['"paths" must be text', () => sieve.import()],
  ['"onProgress" must be a function', () => sieve.import(log, { onProgress: true })],
  ['"signal"', () => sieve.follow(log, {})],
  ['"limit" must be a whole number', () => sieve.top('path', { limit: '5' })],
  ['"limit" must be a whole number', () => collect(sieve.requests({ limit: -1 }))],
  ['Unknown order', () => collect(sieve.requests({ order: 'oldest' }))],
  ['"since" must be a time', () => sieve.report({ filters: { since: new Date('soon') } })],
  ['"bots" must be true or false', () => sieve.report({ filters: { bots: 'no' } })],
  ['"path" must be text', () => sieve.top('path', { filters: { path: /a/ } })],
  ['"options" must be an object', () => sieve.timeline('hour')],
  ['"target" must be text or bytes', () => decodeTarget(404)],
  ['"bytes" must be', () => collect(parseLog('a line'))],
  ['"run" must be a whole number', () => sieve.undo('1; --')],
  ['"params" must be', () => sieve.query('SELECT ?', { params: [new Date()] })],
  ['Name a database', () => new Logsieve().import(log)],
  ['path of a file', () => new Logsieve({ db: ':memory:' }).import(log)],
  ['path of a file', () => new Logsieve({ db: '' }).overview()],
])('a UsageError says %s', async (words, call) => {
  const error = await Promise.resolve()
    .then(call)
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(words);
  expect(existsSync(':memory:')).toBe(false);
  expect(space.count()).toBe(3);
});

test('one value stands for a list of it, a number for a time, and null for nothing', async () => {
  const own = workspace();
  const file = own.write('a.log', logLine({ target: '/?email=S&t=1' }) + logLine({ time: T0 + 1000 }));
  expect(await new Logsieve({ db: own.db }).import(file, { redactParams: 'email', label: null })).toMatchObject({
    new: 2,
  });
  const rows = await new Logsieve({ db: own.db }).top('target', {
    measures: 'visitors',
    filters: { until: T0 + 1, bots: null },
  });
  expect(rows).toMatchObject([{ target: '/?email=&t=1', visitors: 1 }]);
});

test('a target may be any kind of bytes', () => {
  const bytes = new TextEncoder().encode('/caf%C3%A9');
  for (const target of [bytes, bytes.buffer, Buffer.from(bytes)]) expect(decodeTarget(target).path).toBe('/café');
});

test('it follows, exports to a stream, makes the page, and leaves nothing open', async () => {
  const own = workspace();
  const core = new Logsieve({ db: own.db });
  const stop = new AbortController();
  expect(await core.follow(log, { signal: stop.signal, onProgress: () => stop.abort() })).toMatchObject({ new: 3 });
  const stream = new PassThrough();
  expect(await core.export(stream, { format: 'csv', columns: 'path' })).toBe(3);
  expect(String(stream.read())).toBe('path\n/n/0\n/n/1\n/n/2\n');
  expect(await core.page()).toContain('/n/2');
  for await (const _ of core.requests()) break;
  expect(await core.streamQuery('SELECT path FROM requests', {}, async ({ columns }) => columns)).toEqual(['path']);
  expect(await core.undo('last', { waitMs: 0 })).toEqual({ run: 1, removed: 3 });
  expect(readdirSync(own.dir).filter((name) => /-wal|-shm/.test(name))).toEqual([]);
});
