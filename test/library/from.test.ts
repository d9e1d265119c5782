import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { checkedSettings } from '../../src/library/source/settings.js';
import { withSnapshot } from '../../src/library/source/snapshot.js';
import { top } from '../../src/reports/traffic/top.js';
import { workspace } from '../support/fixtures.js';
import { logLine, numbered } from '../support/logs.js';
import { ROOT } from '../support/workspace.js';

test('rotated copies count once, in every kind of reading operation', async () => {
  const space = workspace();
  space.write('logs/access.log', numbered(0, 30) + logLine({ target: '/.env' }));
  space.write('logs/access.log.1.gz', gzipSync(numbered(0, 20)));
  const sieve = new Logsieve({ from: space.path('logs') });
  expect(await sieve.report()).toMatchObject({ totals: { requests: 31 }, triage: { requests: 1 } });
  expect((await sieve.status()).totals.requests).toBe(31);
  for (const timeout of [undefined, 60_000])
    expect(await sieve.query('SELECT count(*) AS n FROM requests', { timeout })).toEqual([{ n: 31 }]);
  await expect(sieve.prune({ keep: '1d' })).rejects.toThrow('needs a database');
  await expect(new Logsieve({ from: [space.path('logs'), 'missing.log'] }).report()).rejects.toThrow('missing.log');
});

test.each(['SIGINT', 'SIGKILL'])('it leaves no file behind after %s', async (signal) => {
  const space = workspace();
  mkdirSync(space.path('tmp'));
  const { child, ended } = space.start(['top', 'path', '--from', '-'], { TMPDIR: space.path('tmp') });
  await new Promise((resolve) => child.stdin.write(numbered(0, 30_000), resolve));
  child.kill(signal);
  expect((await ended).stdout).toBe('');
  expect(readdirSync(space.dir, { recursive: true })).toEqual(['tmp']);
});

test('an export stops at the first Ctrl-C while it waits for its log', async () => {
  const space = workspace();
  const { child, ended } = space.start(['export', '--from', '-', '--output', 'out.csv']);
  await new Promise((resolve) => child.stdin.write(numbered(0, 30_000), resolve));
  child.kill('SIGINT');
  expect((await ended).stderr).toContain('Stopped.');
  expect(readdirSync(space.dir)).toEqual([]);
});

test('questions that the logs cannot answer say so', async () => {
  const space = workspace();
  const notes = [];
  const over = (log) => new Logsieve({ from: space.write('a.log', log), onNote: (note) => notes.push(note) });
  const filters = { 'slower-than': '1s' };
  await over('').top('path');
  expect(notes).toEqual(['The logs hold no requests.']);
  await over(numbered(0, 3)).top('path', { filters });
  expect(notes[1]).toContain('no logged duration');
  await expect(over(numbered(0, 3)).check({ max: { requests: 0 }, filters })).rejects.toThrow('no logged duration');
  await expect(over(numbered(0, 3)).check({ max: { error_rate: 1 } })).rejects.toThrow('5% or 0.05');
});

test("a named check keeps its own filter against the config file's general one", () => {
  const space = workspace();
  space.write('a.log', numbered(0, 3) + logLine({ status: 500 }));
  space.write('c.json', JSON.stringify({ status: 404, checks: { down: { status: '5xx', min: { requests: 1 } } } }));
  expect(space.json(['check', '--from', 'a.log', '--config', 'c.json'])).toMatchObject([{ value: 1, crossed: false }]);
});

test("a request's line is found after rotation and compression, and not in a look-alike log", async () => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const wanted = logLine({ target: '/k\xf6ln', status: 404 });
  const log = numbered(0, 5) + wanted + numbered(5, 9);
  await sieve.import(space.write('access.log', log), { anonymize: true });
  space.write('access.log', numbered(0, 5, 'other') + wanted);
  const find = () => sieve.original(space.dir, { filters: { status: 404 } });
  expect(await find()).toMatchObject([{ file: null, line: 6, content: null }]);
  const file = space.write('access.log.2.gz', gzipSync(Buffer.from(log + numbered(9, 12), 'latin1')));
  expect(await find()).toMatchObject([{ file, line: 6, content: wanted.trimEnd().replace('\xf6', '%F6') }]);
});

test('top and timeline judge the logs only when asked about that, and answer as a database does', async () => {
  const space = workspace();
  const log = join(ROOT, 'samples/access.log');
  const [stored, direct] = [new Logsieve({ db: space.db }), new Logsieve({ from: log })];
  await stored.import(log);
  const questions = [
    ...['path', 'client', 'bot-kind', 'rule', 'audience', 'landing'].map((name) => (sieve) => sieve.top(name)),
    (sieve) => sieve.top('path', { sort: 'people' }),
    (sieve) => sieve.top('path', { filters: { people: true } }),
    (sieve) => sieve.top('client', { filters: { rule: 'secret-file' } }),
    (sieve) => sieve.timeline({ by: 'status' }),
    (sieve) => sieve.timeline({ by: 'rule' }),
    (sieve) => sieve.timeline({ measures: ['visits'] }),
  ];
  for (const ask of questions) {
    const expected = await ask(stored);
    expect(expected.length, String(ask)).toBeGreaterThan(0);
    expect(await ask(direct), String(ask)).toEqual(expected);
  }
  const countVisits = ({ db }) => db.prepare('SELECT count(*) FROM visits WHERE id > 0').pluck().get();
  const settings = checkedSettings({ from: log });
  expect(await withSnapshot(settings, {}, countVisits)).toBeGreaterThan(0);
  expect(await withSnapshot(settings, {}, countVisits, [], { readsNothingElse: true })).toBe(0);
  const undeclared = withSnapshot(settings, {}, (scope) => top(scope, ['audience']), [], { readsNothingElse: true });
  await expect(undeclared).rejects.toThrow('without declaring');
});
