import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { Batches } from '../../../src/engines/sqlite/dictionary/batches.js';
import { Dictionaries } from '../../../src/engines/sqlite/dictionary/dictionaries.js';
import { JobRunner } from '../../../src/engines/sqlite/dictionary/job-runner.js';
import { stateOf } from '../../../src/engines/sqlite/dictionary/result-cache.js';
import { SqliteEngine } from '../../../src/engines/sqlite/engine.js';
import { Logsieve } from '../../../src/index.js';
import { attribute, matchesGlob } from '../../../src/query/expression.js';
import { connect } from '../../../src/store/sqlite/database.js';
import { sharedWorkspace } from '../../support/fixtures.js';
import { logLine } from '../../support/logs.js';

const space = sharedWorkspace();
const PATHS = 100_000;

beforeAll(async () => {
  await new Logsieve({ db: space.db }).import([space.write('a.log', logLine())]);
  const writer = connect(space.db);
  writer.exec(`WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ${PATHS})
    INSERT INTO paths (id, raw) SELECT i, printf('/part-%d/%d', i % 1000, i) FROM n`);
  writer.close();
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** What a job gives, in the order of its ids. It is taken slowly until another thread has done a batch, or for `mostMs`. */
async function run(job, threads, { state = undefined, mostMs = 20_000 } = {}) {
  vi.stubEnv('LOGSIEVE_THREADS', String(threads));
  const engine = await SqliteEngine.open(space.db);
  const runner = state ? new JobRunner(engine.db, state) : new Dictionaries(engine.db).runner;
  const own = vi.spyOn(Batches.prototype, 'parameters').mockClear();
  const rows = [];
  let pieces = 0;
  for (const { ids, bytes, ends } of runner.run({ table: 'path', wanted: undefined, ...job })) {
    rows.push([ids[0], ids.join(), ends.join(), Buffer.from(bytes).toString('latin1')]);
    if (threads > 1 && ++pieces <= own.mock.calls.length) pause(mostMs / 50);
  }
  await runner.settled();
  await engine.close();
  return { rows: rows.sort((a, b) => a[0] - b[0]), isHelped: own.mock.calls.length < rows.length };
}

const ROUTES = { gives: 'texts', expressions: [attribute('route')] };

test.each([ROUTES, { gives: 'ids', expressions: [matchesGlob(attribute('route'), '/part-*7/*')] }])(
  'other threads give the same $gives',
  async (job) => {
    const alone = await run(job, 1);
    expect(alone.isHelped).toBe(false);
    expect(await run(job, 3)).toEqual({ rows: alone.rows, isHelped: true });
  },
);

test('a thread that sees another state of the database does nothing', async () => {
  const reader = connect(space.db, { readonly: true });
  const state = `${stateOf(reader)}0`;
  reader.close();
  expect(await run(ROUTES, 2, { state, mostMs: 1000 })).toEqual(await run(ROUTES, 1));
});
