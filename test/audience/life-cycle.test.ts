import Sqlite from 'better-sqlite3';
import { beforeAll, expect, test } from 'vitest';
import { judgeAudience } from '../../src/analysis/audience/judge-audience.js';
import { StoredTraffic } from '../../src/analysis/traffic/stored-traffic.js';
import { SqliteEngine } from '../../src/engines/sqlite/engine.js';
import { Logsieve } from '../../src/index.js';
import { dropAudience } from '../../src/store/audience/audience-days.js';
import { seededRandom } from '../bench/generate.js';
import { DAY, HOUR, labelledTraffic, logOf, MINUTE, pageLoad, WITH_HOST } from '../support/audience.js';
import { collect, sharedWorkspace, workspace } from '../support/fixtures.js';

const START = Date.UTC(2026, 9, 30);
const OPTIONS = { logFormat: WITH_HOST };
const visitor = (client, time, more) => pageLoad({ client, time, host: 'www.tea.example', ...more });
const records = [
  ...labelledTraffic({ people: 50, start: START }),
  // One who is known only from an earlier day, and one whose visit lasts through two midnights.
  ...visitor('192.0.2.200', START + HOUR),
  ...visitor('192.0.2.200', START + 2 * DAY + HOUR, { assets: [] }),
  ...Array.from({ length: 64 }, (_, i) =>
    visitor('192.0.2.201', START + 23 * HOUR + i * 25 * MINUTE, { target: `/${i}.html`, ...(i > 0 && { assets: [] }) }),
  ).flat(),
].sort((a, b) => a.time - b.time);

const ATTRIBUTES =
  'time_ms client user_agent target audience audience_reason view landing exit source visit_views visit_ms'.split(' ');

/** All that is said of each request, without ids. */
async function marksOf({ db }, since) {
  const engine = await SqliteEngine.open(db);
  const rows = await collect(engine.list({ selection: { since, conditions: [] }, attributes: ATTRIBUTES }));
  await engine.close();
  return rows
    .flat()
    .map((row) => JSON.stringify(row))
    .sort();
}

async function importedInto(space, ...pieces) {
  const sieve = new Logsieve({ db: space.db });
  for (const [i, piece] of pieces.entries()) await sieve.import(space.write(`${i}.log`, logOf(piece)), OPTIONS);
  return sieve;
}

async function afresh(some) {
  const space = workspace();
  await importedInto(space, some);
  return marksOf(space);
}

function changing({ db }, change) {
  const connection = new Sqlite(db);
  connection.transaction(() => change(connection))();
  connection.close();
}

const shared = sharedWorkspace();
let whole = [];
beforeAll(async () => {
  await importedInto(shared, records);
  whole = await marksOf(shared);
});

test('a visit through two midnights is one', async () => {
  const sieve = new Logsieve({ db: shared.db });
  const options = { measures: ['visits', 'people', 'visit_duration'], filters: { client: '192.0.2.201' } };
  expect(await sieve.top(['landing', 'exit'], options)).toMatchObject([
    { landing: '/0.html', exit: '/63.html', visits: 1, people: 3, visit_duration: 63 * 25 * MINUTE },
  ]);
});

test.each([1, 2, 3])('logs that are cut anywhere and imported in any order give the same (%d)', async (seed) => {
  const random = seededRandom(seed);
  const cuts = [0, ...Array.from({ length: 5 }, () => Math.floor(random() * records.length)), records.length];
  cuts.sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, i) => [random(), records.slice(cuts[i], end)]);
  const space = workspace();
  await importedInto(space, ...pieces.sort(([a], [b]) => a - b).map(([, piece]) => piece));
  expect(await marksOf(space)).toEqual(whole);
});

test('a day that is judged in small batches gives the same', async () => {
  const space = workspace();
  await importedInto(space, records);
  changing(space, (db) => {
    const days = db.prepare('SELECT day FROM audience_days').pluck().all();
    dropAudience(db);
    judgeAudience(new StoredTraffic(db), days, 40);
  });
  expect(await marksOf(space)).toEqual(whole);
});

test('undoing the first day takes back what it said of later ones', async () => {
  const space = workspace();
  const later = records.filter(({ time }) => time >= START + DAY);
  const sieve = await importedInto(
    space,
    later,
    records.filter((record) => !later.includes(record)),
  );
  expect(await marksOf(space)).toEqual(whole);
  await sieve.undo(2);
  expect(await marksOf(space)).toEqual(await afresh(later));
});

test('pruning changes no verdict of what is left, and old summaries go', async () => {
  const space = workspace();
  const sieve = await importedInto(space, records);
  const verdicts = async (since) => (await marksOf(space, since)).map((row) => row.replace(/,"audience_reason".*/, ''));
  for (const before of [START + 12 * HOUR, START + 2 * DAY]) {
    const expected = await verdicts(before);
    await sieve.prune({ before });
    expect(await verdicts()).toEqual(expected);
  }
  expect((await sieve.verify({ repair: true })).ok).toBe(true);
  expect(await marksOf(space)).toContainEqual(expect.stringMatching(/192\.0\.2\.200.*seen-before/));
  await sieve.prune({ before: START + 30 * DAY });
  const left =
    'SELECT count(*) FROM audience_days UNION ALL SELECT count(*) FROM visit_parts UNION ALL SELECT max(id) FROM visits';
  expect(space.column(left)).toEqual([0, 0, 0]);
});

test('forgetting a person takes their visits along', async () => {
  const space = workspace();
  const sieve = await importedInto(space, records);
  await sieve.forget({ client: '192.0.2.201' });
  expect(await marksOf(space)).toEqual(await afresh(records.filter(({ client }) => client !== '192.0.2.201')));
  expect(space.column('SELECT count(*) FROM visits WHERE duration_ms > 86400000')).toEqual([0]);
});

test('judging a day again uses up no ids', async () => {
  const space = workspace();
  await importedInto(space, records);
  const before = space.column('SELECT max(id) FROM visits');
  changing(space, (db) => judgeAudience(new StoredTraffic(db), [START / DAY]));
  expect(space.column('SELECT max(id) FROM visits')).toEqual(before);
});

test.each([
  'UPDATE chunk_arrays SET data = zeroblob(length(data)) WHERE id % 16 = 15',
  'DELETE FROM visits WHERE id = 3',
])('verify notices and repairs: %s', async (sql) => {
  const space = workspace();
  const sieve = await importedInto(space, records);
  changing(space, (db) => db.exec(sql));
  expect((await sieve.verify()).problems).toMatchObject([{ part: 'people and visits', repairable: true }]);
  expect((await sieve.verify({ repair: true })).ok).toBe(true);
  expect(await marksOf(space)).toEqual(whole);
});

test('requests that an interrupted import left unjudged give no number, until someone who may write asks', async () => {
  const space = workspace();
  const sieve = await importedInto(space, records);
  const ask = async (core) => (await core.top('month', { measures: ['people'] }))[0].people;
  const people = await ask(sieve);
  changing(space, (db) => {
    dropAudience(db);
    db.exec('UPDATE chunks SET reviewed = 0');
  });
  const notes = [];
  expect(
    await ask(new Logsieve({ db: space.db, renewFindings: false, onNote: (note) => notes.push(note) })),
  ).toBeNull();
  expect(notes).toEqual([expect.stringContaining('an import is running or was cut short')]);
  expect(await ask(sieve)).toBe(people);
});

test('following requests refuses a filter that it could not honour', async () => {
  const followed = new Logsieve({ db: shared.db }).followRequests({ filters: { people: true } });
  await expect(followed.next()).rejects.toThrow('--follow takes no filter on people');
});
