import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { jsonLines, workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';
import { FIXTURES } from '../support/workspace.js';

const FINDINGS = 'SELECT hit_id, rule, place, severity FROM hit_findings ORDER BY 1, 2, 3';
const escaped = (text) =>
  Buffer.from(text)
    .toString('latin1')
    .replace(/[^ !#-[\]-~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);

const hostile = fc.constantFrom(...jsonLines('triage.jsonl').map(({ target }) => escaped(target)));
const word = fc.constantFrom('/', '/tea', '/caf%C3%A9', '/caf%E9?q=tea', '/a\\x00b', 'http://tea.example/');
const junk = fc.constantFrom('-', '\\x16\\x03\\x01', 'SSH-2.0-Go', '');
const request = fc.record(
  {
    target: fc.oneof(hostile, word),
    request: fc.option(junk, { nil: undefined, freq: 2 }),
    referer: fc.oneof(hostile, word),
    agent: fc.oneof(hostile, fc.constant('Tea/1.0 \\xe9')),
    status: fc.constantFrom(200, 404),
    tail: fc.constantFrom(' request="GET /caf%C3%A9 HTTP/1.1"', ' request="SSH-2.0"', ' note="\\"request\\":%00"'),
  },
  { requiredKeys: [] },
);
/** One line, or a client that scans or guesses passwords. */
const stretch = fc.oneof(
  { weight: 8, arbitrary: request.map((one) => [one]) },
  fc.integer({ min: 10, max: 30 }).chain((length) =>
    fc.constantFrom(
      Array.from({ length }, (_, i) => ({ client: '192.0.2.9', target: `/missing-${i}`, status: 404 })),
      Array(length).fill({ client: '192.0.2.8', method: 'POST', target: '/login' }),
    ),
  ),
);
const rules = fc.subarray([
  { id: 'tea', severity: 'high', pattern: 'tea', fields: ['path', 'query', 'user-agent', 'referer', 'host'] },
  { id: 'accent', severity: 'low', pattern: 'é' },
  { id: 'root', severity: 'medium', pattern: '^/$' },
]);

test('importing with some rules equals importing and then judging again with them', async () => {
  let findings = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(stretch, { minLength: 5, maxLength: 25 }),
      rules,
      fc.nat(20),
      async (stretches, wanted, cut) => {
        const space = workspace();
        const lines = stretches.flat().map((fields, i) => logLine({ ...fields, time: T0 + i * 1000 }));
        const [direct, later] = [space.path('direct.db'), space.path('later.db')];
        for (const count of [cut + 1, lines.length]) {
          const log = space.write('access.log', lines.slice(0, count).join(''));
          await new Logsieve({ db: direct, rules: wanted }).import([log]);
          await new Logsieve({ db: later, rules: [{ id: 'other', severity: 'high', pattern: 'a' }] }).import(log);
        }
        await new Logsieve({ db: later, rules: wanted }).triage();
        expect(space.sql(FINDINGS, later)).toEqual(space.sql(FINDINGS, direct));
        findings += space.sql(FINDINGS, direct).length;
      },
    ),
    { seed: 13, numRuns: 20 },
  );
  expect(findings).toBeGreaterThan(100);
});

test('a logged field named request is no request field, before or after a change of rules', async () => {
  const space = workspace();
  const log = logLine({ tail: ' request="GET /caf%C3%A9 HTTP/1.1"' }) + logLine({ request: 'SSH-2.0-Go' });
  const lines = () =>
    space.column("SELECT line FROM findings JOIN requests ON id = request_id WHERE rule = 'not-http'");
  await new Logsieve({ db: space.db }).import([space.write('access.log', log)]);
  expect(lines()).toEqual([2]);
  await new Logsieve({ db: space.db, rules: [{ id: 'mine', severity: 'low', pattern: 'x' }] }).triage();
  expect(lines()).toEqual([2]);
});

test('the custom rules of a first-release database go on judging its imports', async () => {
  const space = workspace();
  copyFileSync(join(FIXTURES, 'release-1/logsieve.db'), space.db);
  const old = new Sqlite(space.db);
  old.prepare("UPDATE settings SET value = ? WHERE name = 'rules'").run('["1.0.0",["tea","high",["path"],"^/tea$"]]');
  old.close();
  const log = `${readFileSync(join(FIXTURES, 'release-1/access.log'), 'latin1')}\n${logLine({ target: '/tea' })}`;
  await new Logsieve({ db: space.db }).import([space.write('access.log', log)]);
  expect(space.column("SELECT severity FROM findings WHERE rule = 'tea'")).toEqual(['high']);
});
