import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { seededRandom } from '../bench/generate.js';
import { findProgram } from '../support/find-program.js';
import { workspace } from '../support/fixtures.js';
import { logLine, numbered, T0 } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { FIXTURES, until } from '../support/workspace.js';

/** Imports each text as a file of its own, one after another, and returns the last summary. */
async function importEach(space, texts, options) {
  const summaries = [];
  for (const [i, text] of texts.entries())
    summaries.push(await new Logsieve({ db: space.db }).import([space.write(`${i}.log`, text)], { ...options }));
  return summaries.at(-1);
}

const ten = numbered(0, 10);
const HEADER = '#Fields: date time cs-uri sc-status sc-bytes\n';
const large = numbered(0, 25_000);

test.each([
  ['the same file twice', [ten, ten], 10],
  ['an append', [ten, numbered(0, 15)], 15],
  ['an older, shorter copy', [ten, numbered(0, 4)], 10],
  [
    'an older copy cut inside a line',
    [ten, numbered(0, 4).slice(0, -8), numbered(0, 4).slice(0, -60), numbered(0, 1).slice(0, -8)],
    10,
  ],
  ['copies that end in different chunks', [large.slice(0, 1_500_000), large, large.slice(0, 1_200_003)], 25_000],
  ['identical lines', [logLine().repeat(3), logLine().repeat(5)], 5],
  ['two files with the same first line', [ten, numbered(0, 1) + numbered(1, 4, 'b')], 14],
  ['the same, with no last newline', [ten, (numbered(0, 1) + numbered(1, 2, 'b')).trim()], 12],
  ['a saved file with no last newline', [ten.trim(), ten.trim(), ten, ten.trim()], 10],
  [
    'logs with one header, stored alone at first, and requests that differ only in time',
    [HEADER, `${HEADER}2026-03-01 10:00:00 /health 200 9\n`, `${HEADER}2026-03-01 10:00:01 /health 200 9`],
    2,
  ],
  ['a copy saved on Windows', [ten, `\xef\xbb\xbf${ten.replaceAll('\n', '\r\n')}`], 10],
])('counts exactly through %s', async (_, texts, count) => {
  const space = workspace();
  await importEach(space, texts);
  expect(space.count()).toBe(count);
  expect(space.sql('SELECT * FROM rejected_lines')).toEqual([]);
});

test('a copy that is cut in the first request of a log is known, whatever the layout', async () => {
  const space = workspace();
  for (const name of readdirSync(join(FIXTURES, 'field')).filter((each) => each.endsWith('.log'))) {
    const text = readFileSync(join(FIXTURES, 'field', name), 'latin1');
    const importAs = (logs) => new Logsieve({ db: space.db }).import(logs, { label: name });
    await importAs(space.write('whole', text));
    const [line = 1] = space.column(`SELECT line FROM requests WHERE label = '${name}' LIMIT 1`);
    const lines = text.split('\n').slice(0, line);
    const cut = (share) => lines.join('\n').slice(0, -Math.ceil(share * lines.at(-1).length));
    const copies = [0.1, 0.4].map((share) => space.write(`${share}.cut`, cut(share)));
    expect((await importAs(copies)).new, name).toBe(0);
  }
});

test('a line that was still being written ends up whole, and counts as new once', async () => {
  const space = workspace();
  const summary = await importEach(space, [ten.slice(0, -70), ten.slice(0, -17), numbered(0, 11)]);
  expect(summary).toMatchObject({ new: 1, known: 10 });
  expect(space.sql('SELECT DISTINCT bytes, user_agent FROM requests')).toEqual([
    { bytes: 100, user_agent: 'Agent/1.0' },
  ]);
  expect(space.count()).toBe(11);
});

test('labels keep servers apart, and standard input is the same as a file', () => {
  const space = workspace();
  for (const label of ['a', 'b']) space.ok(['import', space.write('x.log', ten), '--label', label]);
  expect(space.json(['import', '-', '--label', 'a'], { input: ten })).toMatchObject({ new: 0, known: 10 });
  expect(space.count()).toBe(20);
});

test('a resumed import remembers #Fields', async () => {
  const space = workspace();
  const first =
    '#Fields: date time cs-uri sc-status\n2026-03-01 10:00:00 /a 200\n#Fields: sc-status cs-uri date time\n';
  await importEach(space, [first, `${first}404 /b 2026-03-01 10:00:01\n`]);
  expect(space.sql('SELECT line, path, status FROM requests')).toEqual([
    { line: 2, path: '/a', status: 200 },
    { line: 4, path: '/b', status: 404 },
  ]);
});

test('undoing an early run keeps later ones, and its lines can be imported again', async () => {
  const space = workspace();
  await importEach(space, [ten, numbered(0, 15)]);
  space.ok(['undo', '1']);
  expect(space.count()).toBe(5);
  expect(await importEach(space, [numbered(0, 4), numbered(0, 15)])).toMatchObject({ new: 6, known: 9 });
  expect(space.count()).toBe(15);
});

test.each([1, 2, 3, 4, 5, 6])(
  'random writes, rotations and imports agree with a plain list (seed %i)',
  async (seed) => {
    const space = workspace();
    const random = seededRandom(seed);
    const live = space.write('logs/access.log', '');
    const written = [];
    let unfinished = '';
    let rotations = 0;
    const write = (text) => appendFileSync(live, text);
    const finishLine = () => {
      write(unfinished);
      unfinished = '';
    };
    const nextLine = () => {
      // Repeats are allowed, but not at the start of a file, where they could make one file a prefix of another.
      const repeat = readFileSync(live).length > 0 && random() < 0.2;
      written.push(repeat ? written.at(-1) : written.length);
      return logLine({
        target: `/${written.at(-1)}`,
        time: T0 + written.at(-1) * 1000,
        agent: 'x'.repeat(written.at(-1) % 7 === 0 ? 90_000 : 9),
      });
    };
    const files = () => readdirSync(space.path('logs')).map((name) => space.path(`logs/${name}`));
    const importAll = () => new Logsieve({ db: space.db }).import(files().sort(() => random() - 0.5));
    const actions = [
      () => {
        for (let count = random() * 25; count > 0; count--) write(nextLine());
      },
      () => {
        const line = nextLine();
        const cut = Math.floor(random() * Math.min(line.length, 120));
        write(line.slice(0, cut));
        unfinished = line.slice(cut);
        if (random() < 0.5) space.write(`logs/copy${rotations++}`, readFileSync(live));
        return importAll();
      },
      () => {
        renameSync(live, `${live}.${rotations++}`);
        write('');
      },
      () => {
        space.write(`logs/access.log.${rotations++}`, readFileSync(live));
        space.write('logs/access.log', '');
      },
      () => {
        const file = files().find((name) => /\.\d+$/.test(name));
        if (!file) return;
        appendFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
        rmSync(file);
      },
      importAll,
    ];
    for (let step = 0; step < 45; step++) {
      finishLine();
      await actions[random() < 0.3 ? 0 : Math.floor(random() * actions.length)]();
    }
    finishLine();
    await importAll();
    expect(space.column('SELECT path FROM requests ORDER BY time_ms')).toEqual(written.map((n) => `/${n}`));
    // A copy taken inside its very first line has nothing by which it could be known, so that piece is rejected.
    expect(space.sql("SELECT line FROM rejected_lines WHERE line > 1 OR file NOT LIKE '%/copy%'")).toEqual([]);
    expect(
      space.column('SELECT count(*) FROM requests WHERE length(user_agent) NOT IN (9, 90000) OR user_agent IS NULL'),
    ).toEqual([0]);
  },
);

describeWith(['logrotate'], 'real logrotate', () => {
  test.each(['create', 'copytruncate'])('counts exactly through five rotations with %s', (mode) => {
    const space = workspace();
    const config = space.write(
      'rotate.conf',
      `${space.write('access.log', '')} {\nrotate 9\ncompress\ndelaycompress\n${mode}\n}\n`,
    );
    for (let night = 0; night < 5; night++) {
      appendFileSync(space.path('access.log'), numbered(night * 1100, night * 1100 + 1000));
      space.ok(['import', 'access.log*']);
      appendFileSync(space.path('access.log'), numbered(night * 1100 + 1000, night * 1100 + 1100));
      expect(spawnSync(findProgram('logrotate'), ['--force', '--state', space.path('state'), config]).status).toBe(0);
    }
    expect(existsSync(space.path('access.log.5.gz'))).toBe(true);
    expect(space.json(['import', 'access.log*'])).toMatchObject({ new: 100, known: 5400, warnings: [] });
  });
});

test('--follow goes on across rotations, lets others write, and stops cleanly', async () => {
  const space = workspace();
  const live = space.write('access.log', numbered(0, 5));
  const follower = space.start(['import', live, '--follow']);
  await until(() => space.count() === 5);
  appendFileSync(live, numbered(5, 8).slice(0, -5));
  await until(() => space.count() === 8);
  renameSync(live, `${live}.1`);
  appendFileSync(`${live}.1`, numbered(7, 10).slice(numbered(7, 8).length - 5));
  space.write('access.log', numbered(10, 12));
  await until(() => space.count() === 12);
  space.write('access.log', numbered(12, 20));
  await until(() => space.count() === 20);
  expect(space.json(['import', 'access.log*']).new).toBe(0);
  follower.child.kill('SIGTERM');
  expect(await follower.ended).toMatchObject({ status: 0, stdout: expect.stringContaining('20 new') });
  expect(space.column('SELECT DISTINCT user_agent FROM requests')).toEqual(['Agent/1.0']);
});
