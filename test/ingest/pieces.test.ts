import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { seededRandom } from '../bench/generate.js';
import { filesHolding } from '../support/file-search.js';
import { workspace } from '../support/fixtures.js';
import { startFollower } from '../support/follower.js';
import { logLine, T0 } from '../support/logs.js';
import { until } from '../support/workspace.js';

/* Logs that arrive cut, joined or twice. The truth is always the list of lines that the servers wrote. */

const line = (second, target, more) => logLine({ time: T0 + second * 1000, target, ...more });
const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const visits = (from, to, name = 'n') => range(from, to).map((n) => line(n, `/${name}/${n}`));
const checks = (from, to) => range(from, to).map((n) => line(n, '/health', { client: '10.0.0.9' }));
const byTime = (...logs) => logs.flat().sort((a, b) => a.match(/\[.*?\]/)[0].localeCompare(b.match(/\[.*?\]/)[0]));

/** Requests up to a minute out of order, of which every fiftieth is made twice. */
function busyLog(count, padding = 0) {
  const random = seededRandom(count);
  return range(0, count).flatMap((n) => {
    const more = { client: `192.0.2.${n % 37}`, status: n % 9 ? 200 : 404, agent: 'x'.repeat(padding + 1) };
    return Array(n % 50 === 25 ? 2 : 1).fill(line(n - Math.floor(random() * 60), `/p/${n}`, more));
  });
}

function stored(space) {
  return space.column("SELECT time || ' ' || path FROM requests").sort();
}

function requestsOf(lines) {
  const timeOf = (text) =>
    new Date(
      text
        .match(/\[(.*?)\]/)[1]
        .replace(':', ' ')
        .replaceAll('/', ' '),
    );
  return lines.map((text) => `${timeOf(text).toISOString().replace('.000', '')} ${text.split(' ')[6]}`).sort();
}

/** Imports each input as a file of its own, or under the name before it, and holds the database against `truth`. */
async function expectExact(inputs, truth, { together = false } = {}) {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const write = (input, i) => space.write(input.name ?? `${'abcdefgh'[i]}.log`, (input.lines ?? input).join(''));
  const summaries = [];
  if (together) summaries.push(await sieve.import(inputs.map(write)));
  else for (const [i, input] of inputs.entries()) summaries.push(await sieve.import(write(input, i)));
  expect(stored(space)).toEqual(requestsOf(truth));
  expect(summaries.flatMap(({ warnings }) => warnings)).toEqual([]);
  for (const [i, input] of inputs.entries()) expect(await sieve.import(write(input, i))).toMatchObject({ new: 0 });
  expect(await sieve.verify()).toMatchObject({ ok: true, requests: truth.length });
  return { space, sieve, summaries };
}

const LOG = busyLog(400);
const [A, B, C, D] = [0, 100, 200, 300].map((from) => LOG.slice(from, from === 300 ? undefined : from + 100));
const grep = (pattern, lines = LOG) => lines.filter((text) => pattern.test(text));

describe.each(
  Object.entries({
    'a tail': LOG.slice(-30),
    'its last line': LOG.slice(-1),
    'a grep': grep(/ 404 /),
    'a sorted copy': LOG.toSorted(),
    'a reversed copy': LOG.toReversed(),
    'two of its parts, joined': [...C, ...A],
    'all but its start': LOG.slice(7),
    'all but one line': LOG.toSpliced(200, 1),
  }),
)('%s', (_, piece) => {
  test('before the log', () => expectExact([piece, LOG], LOG));
  test('after the log', () => expectExact([LOG, piece], LOG));
  test('beside the log, and with --from', async () => {
    const { space } = await expectExact([piece, LOG], LOG, { together: true });
    const from = new Logsieve({ from: ['b.log', 'a.log'].map((name) => space.path(name)) });
    expect((await from.overview()).totals.requests).toBe(LOG.length);
  });
});

const HALF = LOG.slice(0, 200);
const named = (name, lines) => ({ name, lines });

test.each(
  Object.entries({
    'archives joined newest first': [
      [...B, ...A],
      [...C, ...B, ...A],
      [...D, ...C, ...B],
    ],
    'archives joined in the order of their names': [
      [...C, ...A, ...B],
      [...D, ...B, ...C],
    ],
    'windows that overlap by a hundred lines': [LOG.slice(0, 200), LOG.slice(100, 300), LOG.slice(200)],
    'windows that overlap by two lines': [LOG.slice(0, 102), LOG.slice(100, 202), LOG.slice(200)],
    'such windows, the latest first': [LOG.slice(200), LOG.slice(0, 102), LOG.slice(100, 202)],
    'a grep of the log after it has grown': [HALF, grep(/ 404 /), LOG],
    'a sorted copy of the log after it has grown': [HALF, LOG.toSorted()],
    'a log that was trimmed, and has grown': [named('a', HALF), named('a', LOG.slice(50))],
    'a log that lost a line, and has grown': [named('a', HALF), named('a', LOG.toSpliced(50, 1))],
    'a log that lost its last line, and has grown': [named('a', HALF), named('a', LOG.toSpliced(199, 1))],
  }),
)('%s count once', (_, inputs) => expectExact(inputs, LOG));

test('pieces of a log of many chunks count once, whether or not their lines fill a chunk', async () => {
  const log = busyLog(1200, 4000);
  await expectExact([log.slice(300, 900), grep(/ 404 /, log), [...log.slice(600), ...log.slice(0, 600)], log], log);
});

test('greps that have lines in common count them twice only until the log itself comes', async () => {
  const greps = [grep(/ 404 /), grep(/^192.0.2.1\d /), grep(/\/p\/\d*[05] /)];
  const { summaries } = await expectExact([...greps, LOG, B], LOG);
  expect(summaries[3].notes).toEqual([expect.stringContaining('now count once')]);
  expect(summaries[4]).toMatchObject({ new: 0, notes: [] });
  await expectExact([...greps, LOG], LOG, { together: true });
});

test('a line that was edited in the midst of visitors adds only itself', async () => {
  const edited = LOG[200].replace('/p/', '/edited/');
  await expectExact([LOG, LOG.with(200, edited)], [...LOG, edited]);
});

test('so does one at the end of a file that keeps its name', async () => {
  const edited = LOG.at(-1).replace('/p/', '/edited/');
  await expectExact([named('a', LOG), named('a', LOG.with(-1, edited))], [...LOG, edited]);
});

test('two files that start with the same visitors, and then each have their own, are two logs', () => {
  const logs = [0, 1].map((odd) => [...A, ...visits(100, 140).filter((_, i) => i % 2 === odd)]);
  return expectExact(logs, logs.flat());
});

test('one late request does not make two windows look like two servers', async () => {
  const log = visits(0, 300).with(210, line(20, '/download'));
  await expectExact([log.slice(0, 200), log.slice(190)], log);
});

test('a request that is hours late does not hide a second server that ran for a short while', () => {
  const server = (name, from, to) =>
    range(from, to).map((n) => line(60 * n, Math.abs(n - 200) < 5 ? '/health' : `/${name}/${n}`));
  const logs = [server('a', 0, 400).with(300, line(0, '/download')), server('b', 185, 215)];
  return expectExact(logs, logs.flat());
});

test('windows that slide by a line or two count once', () =>
  expectExact([visits(0, 10), visits(8, 12), visits(9, 20)], visits(0, 20)));

test('the gap that an undo leaves in a log does not make a grep look like another log', async () => {
  const { space, sieve } = await expectExact(
    [10, 20, 30].map((end) => named('a', visits(0, end))),
    visits(0, 30),
  );
  await sieve.undo(2);
  expect(await sieve.import(space.write('b', grep(/[02468] HTTP/, visits(0, 30)).join('')))).toMatchObject({ new: 5 });
});

test('a grep of a log that was pruned whole brings only its later lines', async () => {
  const { space, sieve } = await expectExact([visits(0, 30)], visits(0, 30));
  await sieve.prune({ before: new Date(T0 + 30_000) });
  expect(await sieve.import(space.write('b', grep(/5 HTTP/, visits(0, 40)).join('')))).toMatchObject({ new: 1 });
});

test('a single line of a grep is known in the midst of the log, although the grep goes further', () =>
  expectExact([visits(0, 20), [line(9, '/n/9'), line(30, '/n/30')]], [...visits(0, 20), line(30, '/n/30')]));

describe('where one file ends and the next begins', () => {
  const [x, y, z] = ['/x', '/y', '/z'].map((target) => line(10, target));
  const [before, after] = [visits(0, 10), visits(11, 20)];
  const files = (end, start) => [named('access.log.1', [...before, ...end]), named('access.log', [...start, ...after])];

  test.each([
    ['the same line', [x], [x]],
    ['the same line twice', [x, x], [x, x]],
    ['the same lines in another order', [x, y], [y, x]],
    ['a line that is not the last', [x, y], [x, z]],
    ["a guesser's burst", [x, y, x, y], [x, y]],
  ])('%s is kept', (_, end, start) => expectExact(files(end, start), [...before, ...end, ...start, ...after]));

  test.each([
    ['two lines', [x, y], [], []],
    ['three lines of a burst', [x, y, z], [y], []],
    ['five lines of a burst', [x, y, x, x, y], [x, x], []],
    ['two lines of different seconds, after a late one', [y, line(11, '/y')], [line(5, '/late'), y], []],
    [
      'a whole busy second, with a line that is made again after it',
      range(0, 20).map((n) => line(10, `/s/${n}`)),
      [x],
      [x],
    ],
    ['two lines, with a line that is made again after them', [y, z], [x], [x]],
  ])('an overlap of %s counts once', (_, overlap, end, start) =>
    expectExact(files([...end, ...overlap], [...overlap, ...start]), [
      ...before,
      ...end,
      ...overlap,
      ...start,
      ...after,
    ]),
  );

  test('windows overlap even in a burst', () =>
    expectExact(
      [
        [...before, x, x, y],
        [x, y, ...after],
      ],
      [...before, x, x, y, ...after],
    ));

  test('a line that was kept for want of proof goes when the whole log has it once', () =>
    expectExact(
      [
        [...before, x],
        [x, ...after],
        [...before, x, ...after],
      ],
      [...before, x, ...after],
    ));

  test('a line that the whole log has twice stays', () =>
    expectExact(
      [
        [...before, x],
        [x, ...after],
        [...before, x, x, ...after],
      ],
      [...before, x, x, ...after],
    ));

  test('lines of one second are one log if there are many, and none is repeated', () => {
    const log = range(0, 14).map((n) => line(0, `/${n}`));
    return expectExact([log.slice(0, 10), log.toSpliced(4, 1)], log);
  });
});

describe('two servers under one label', () => {
  const server = (name, from, to) => byTime(checks(from, to), visits(from, to, name));
  const [a, b] = [server('a', 0, 80), server('b', 0, 80)];
  const night = checks(0, 10);
  const [c, d] = ['c', 'd'].map((name) => [...night, ...server(name, 10, 20)]);

  test.each(
    Object.entries({
      'one after the other': [a, b],
      'as they grow': [named('a', a.slice(0, 60)), named('b', b.slice(0, 70)), named('a', a), named('b', b)],
      'after a grep of those checks': [checks(5, 75), a, b],
      'in windows': [a.slice(0, 60), b.slice(0, 60), a.slice(50), b.slice(50)],
      'joined, and then apart': [[...a.slice(0, 60), ...b.slice(0, 60)], a, b],
      'apart, and then joined': [a, b, [...b, ...a]],
      'apart, and then with each line once': [a, b, [...new Set(byTime(a, b))]],
    }),
  )('keep their equal health checks when they arrive %s', (_, inputs) => expectExact(inputs, [...a, ...b]));

  test.each(
    Object.entries({
      equal: [night, night, c, d],
      'of different lengths': [night, night.slice(0, 8), d, c],
      'only health checks on one': [c.slice(0, 20), checks(0, 15), [...checks(0, 15), ...server('d', 15, 20)], c],
    }),
  )('get back what they shared, if their first night was %s', (name, inputs) =>
    expectExact(inputs, [...c, ...(name.startsWith('only') ? inputs[2] : d)]),
  );

  test('keep them beside a third that has logged nothing else', async () => {
    const logs = [a, b, server('c', 0, 80)];
    await expectExact([checks(0, 80), ...logs], logs.flat(), { together: true });
  });

  test('are two although all their lines are of one second', () => {
    const logs = ['a', 'b'].map((name) =>
      [`/${name}/1`, '/health', `/${name}/2`, '/up', `/${name}/3`, ...range(0, 9).map((n) => `/check/${n}`)].map(
        (path) => line(0, path),
      ),
    );
    return expectExact(logs, logs.flat());
  });

  test('are two if they start alike and then part, even at different times', () =>
    expectExact(
      [
        [...night, ...visits(10, 12, 'c')],
        [...night, ...visits(20, 22, 'd')],
      ],
      [...night, ...night, ...visits(10, 12, 'c'), ...visits(20, 22, 'd')],
    ));

  test('are two if one scanner, many monitors or a few strangers reach both in the same seconds', async () => {
    for (const shared of [
      range(5, 20).map((n) => line(n, `/${n}`, { client: `10.0.0.${n}` })),
      visits(5, 70, 'scan'),
      range(5, 70).map((n) => line(n, '/', { client: `10.0.0.${n}` })),
    ]) {
      const logs = ['a', 'b'].map((name) => [...visits(0, 5, name), ...shared, ...visits(70, 75, name)]);
      await expectExact(logs, logs.flat());
    }
  });

  test('are counted right by the summary, a dry run and undo', async () => {
    const { space, sieve } = await expectExact([a], a);
    const log = space.write('b.log', [...b, line(79, '/.env%ff', { status: 404 })].join(''));
    await sieve.import(space.write('a.log', [...a, line(79, '/.env%ff', { status: 404 })].join('')));
    const counts = { new: b.length + 1, known: 0, flagged: 1 };
    expect(await sieve.import(log, { dryRun: true })).toMatchObject({ new: b.length + 1, known: 0 });
    const summary = await sieve.import(log);
    expect(summary).toMatchObject({ ...counts, suspicious: 1, files: [counts] });
    expect(await sieve.undo(summary.run)).toMatchObject({ removed: b.length + 1 });
  });

  test('are told apart while they are followed', async () => {
    const space = workspace();
    const logs = ['a', 'b'].map((name) => space.write(`${name}.log`, ''));
    const follower = await startFollower(space, logs);
    for (let n = 0; n < c.length; n++) {
      for (const [i, lines] of [c, d].entries()) {
        appendFileSync(logs[i], lines[n]);
        await follower.poll();
      }
    }
    expect(await follower.stop()).toMatchObject({ new: c.length + d.length, known: 0 });
    expect(stored(space)).toEqual(requestsOf([...c, ...d]));
  });

  test('are told apart after a kill, and in a pipe that stays open', async () => {
    const { space } = await expectExact([a], a);
    const { child, ended } = space.start(['import', '-']);
    child.stdin.write(b.slice(0, 100).join(''));
    await until(() => space.count() === a.length + 100);
    child.kill('SIGKILL');
    await ended;
    space.ok(['import', '-'], { input: b.join('') });
    expect(stored(space)).toEqual(requestsOf([...a, ...b]));
  });

  test('keep one of each check in a window whose overlap has nothing else', () => {
    const idle = (name) => [...server(name, 0, 10), ...checks(10, 20), ...server(name, 20, 30)];
    const [one, two] = [idle('a'), idle('b')];
    return expectExact([two.slice(0, 30), one, two.slice(22)], [...one, ...two]);
  });

  test('count exactly when there are many that share their first ten lines', async () => {
    const space = workspace();
    const logs = range(0, 40).map((n) => [...night, ...visits(10 + n, 12 + n, `s${n}`)]);
    for (const [n, lines] of logs.entries()) space.write(`logs/${n}.log`, lines.join(''));
    await new Logsieve({ db: space.db }).import(space.path('logs'));
    expect(stored(space)).toEqual(requestsOf(logs.flat()));
  });
});

test('pruned and forgotten lines stay out of any piece, and leave no trace in the file', async () => {
  const { space, sieve } = await expectExact([HALF], HALF);
  await sieve.prune({ before: new Date(T0 + 50_000) });
  await sieve.forget({ client: '192.0.2.30' });
  const kept = stored(space);
  const later = LOG.slice(200).filter((text) => !text.startsWith('192.0.2.30 '));
  for (const piece of [grep(/ 404 /, HALF), HALF.toSorted(), [...HALF.slice(3), ...later]])
    await sieve.import(space.write('piece.log', piece.join('')));
  expect(stored(space)).toEqual([...kept, ...requestsOf(later)].sort());
  expect(filesHolding(space, '192.0.2.30')).toEqual([]);
  expect(space.column("SELECT count(*) FROM paths WHERE raw = '/p/5'")).toEqual([0]);
});

test('known lines do not bring the values that an earlier import hid', async () => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const log = range(0, 9).map((n) => line(n, `/a?token=hush${n}`, { client: '203.0.113.77', tail: ` id=hush${n}` }));
  await sieve.import(space.write('a.log', log.join('')), { anonymize: true, redactParams: ['token', 'id'] });
  expect(await sieve.import(space.write('b.log', [...log.slice(2), ...visits(9, 11)].join('')))).toMatchObject({
    new: 2,
    known: 7,
  });
  expect(filesHolding(space, 'hush', '113.77')).toEqual([]);
});

test('after an undo of a slice, the whole log brings its lines back', async () => {
  const { space, sieve } = await expectExact([B, LOG], LOG);
  await sieve.undo(1);
  expect(await sieve.import(space.path('b.log'))).toMatchObject({ new: B.length });
  expect(stored(space)).toEqual(requestsOf(LOG));
});

test('lines that came joined through a pipe can be reread, and found, in their own files', async () => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  space.ok(['import', '-'], { input: [...B, ...A].join('') });
  const [file, [id]] = [
    space.write('one.log', A.join('')),
    space.column("SELECT id FROM requests WHERE path = '/p/3'"),
  ];
  expect(await sieve.original(file, { ids: [id] })).toEqual([{ id, file, line: 4, content: A[3].trim() }]);
  expect(await sieve.import(file, { reread: true, anonymize: true })).toMatchObject({ new: 0, reread: A.length });
  expect(space.column("SELECT count(*) FROM requests WHERE client = '192.0.2.0' AND line > 100")).toEqual([A.length]);
});

test('a window that ends inside a line has it replaced by the next', async () => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  for (const text of [A.join('').slice(0, -30), HALF.slice(90).join('')])
    await sieve.import(space.write('a.log', text));
  expect(stored(space)).toEqual(requestsOf(HALF));
  expect(space.sql('SELECT * FROM rejected_lines')).toEqual([]);
});

test('two lines with one fingerprint are two lines', async () => {
  const { fingerprintsOf } = await import('../../dist/ingest/line-hashes.js');
  const candidates = range(0, 200_000).map((n) => line(5, `/${n}`));
  const seen = new Map();
  const fingerprints = fingerprintsOf(Buffer.from(candidates.join('')));
  const second = fingerprints.findIndex((each, n) => seen.has(each) || !seen.set(each, n));
  const [x, y] = [candidates[seen.get(fingerprints[second])], candidates[second]];
  const log = [...visits(0, 5), x, ...visits(5, 7), y, ...visits(7, 9)];
  await expectExact([log, log.toReversed(), [x, y]], log);
  await expectExact([[x], [y]], [x, y]);
});

test('a job that pipes in the last nights every night keeps the hashes of one such pipe only', () => {
  const space = workspace();
  const nights = range(0, 6).map((n) =>
    range(0, 60).map((i) => line(100 * n + i, `/${n}/${i}`, { agent: 'x'.repeat(15_000) })),
  );
  for (let n = 1; n <= nights.length; n++)
    space.ok(['import', '-', '--quiet'], {
      input: nights
        .slice(Math.max(0, n - 4), n)
        .reverse()
        .flat()
        .join(''),
    });
  expect(stored(space)).toEqual(requestsOf(nights.flat()));
  expect(space.column('SELECT count(DISTINCT input_id) FROM chunks WHERE requests = 0')).toEqual([1]);
});

test('rejected lines that are read on a second try count as suspicious', async () => {
  const space = workspace();
  const log = space.write('a.log', `${visits(0, 3).join('')}1772359200|/../../etc/passwd|404\n`);
  for (const again of [
    { logFormat: '$msec|$request_uri|$status' },
    { reread: true, logFormat: 'combined ${or} $msec|$request_uri|$status' },
  ]) {
    const sieve = new Logsieve({ db: space.path(`${Object.keys(again)}.db`) });
    expect(await sieve.import(log, { logFormat: 'combined' })).toMatchObject({ rejected: 1, suspicious: 0 });
    expect(await sieve.import(log, again)).toMatchObject({ new: 1, suspicious: 1 });
  }
});
