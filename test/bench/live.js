// Measures following and tiny files: node test/bench/live.js [--part day|month|delay|tiny|alike] [--lines N]
// Build first. Times are CPU times where it says so, since those hold up on a busy machine.
import { appendFileSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { Logsieve } from '../../dist/index.js';
import { startFollower } from '../support/follower.js';
import { numbered } from '../support/logs.js';
import { until, Workspace } from '../support/workspace.js';
import { generateLog, START } from './generate.js';

const DAY_SECONDS = 86_400;
const { values: given } = parseArgs({ options: { part: { type: 'string' }, lines: { type: 'string' } } });
const linesOr = (usual) => Number(given.lines ?? usual);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const show = (what, figure) => console.log(`${what.padEnd(64)} ${figure}`);

async function cpuMs(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function linesOf(space, options) {
  generateLog(space.path('whole.log'), options);
  return readFileSync(space.path('whole.log'), 'latin1').split(/(?<=\n)/);
}

/** One request a second, each in a poll of its own, against the same lines imported at once. */
async function day(space) {
  const count = linesOr(DAY_SECONDS);
  const lines = linesOf(space, { lines: count, days: count / DAY_SECONDS });
  const log = space.write('access.log', '');
  const follower = await startFollower(space, [log]);
  const following = await cpuMs(async () => {
    for (const line of lines) {
      appendFileSync(log, line);
      await follower.poll();
    }
  });
  await follower.stop();
  show(`CPU time of a poll, over ${count} polls of one line`, `${(following / count).toFixed(2)} ms`);
  const paths = [space.db, space.path('once.db')];
  const sieves = paths.map((db) => new Logsieve({ db }));
  await sieves[1].import(log);
  const ratio = (what, [followed, once], unit) =>
    show(
      `${what}, followed against imported at once`,
      `${followed.toFixed(0)} / ${once.toFixed(0)} ${unit} = ${(followed / once).toFixed(2)}`,
    );
  ratio(
    'Size',
    paths.map((db) => statSync(db).size / 1024),
    'KiB',
  );
  const questions = {
    report: (sieve) => sieve.report(),
    'top path': (sieve) => sieve.top('path'),
    timeline: (sieve) => sieve.timeline(),
    triage: (sieve) => sieve.triage(),
  };
  for (const [name, ask] of Object.entries(questions)) {
    const times = [[], []];
    for (let round = 0; round < 15; round++) for (const i of [0, 1]) times[i].push(await cpuMs(() => ask(sieves[i])));
    ratio(`CPU time of ${name}`, times.map(median), 'ms');
  }
  ratio(
    'CPU time of undo',
    [await cpuMs(() => sieves[0].undo('last')), await cpuMs(() => sieves[1].undo('last'))],
    'ms',
  );
}

/** Thirty days at one request a second, with a poll each hour and a rotation each night. */
async function month(space) {
  const log = space.write('access.log', '');
  const follower = await startFollower(space, [log]);
  for (let n = 1; n <= 30; n++) {
    for (let hour = 24 * (n - 1); hour < 24 * n; hour++) {
      const piece = { lines: linesOr(DAY_SECONDS) / 24, days: 1 / 24, start: START + hour * 3_600_000, seed: hour };
      generateLog(space.path('piece.log'), piece);
      appendFileSync(log, readFileSync(space.path('piece.log')));
      await follower.poll();
    }
    renameSync(log, `${log}.1`);
    space.write('access.log', '');
    if (n % 5 > 0) continue;
    const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(0)} MiB`;
    show(
      `Day ${n}: resident memory, and size of the database`,
      `${mebibytes(process.memoryUsage.rss())}, ${mebibytes(statSync(space.db).size)}`,
    );
  }
  await follower.stop();
}

/** From writing a line to another process reading its request, with the real command. */
async function delay(space) {
  const log = space.write('access.log', numbered(0, 1));
  const { child, ended } = space.start(['import', log, '--follow']);
  await until(() => space.count() === 1);
  const delays = [];
  for (let n = 1; n <= linesOr(50); n++) {
    await sleep((n * 37) % 250);
    const written = performance.now();
    appendFileSync(log, numbered(n, n + 1));
    await until(() => space.count() > n);
    delays.push(performance.now() - written);
  }
  child.kill('SIGTERM');
  await ended;
  show(
    'Until a line is visible: median, and longest',
    `${median(delays).toFixed(0)} ms, ${Math.max(...delays).toFixed(0)} ms`,
  );
}

const W3C = '#Version: 1.0\n#Fields: date time c-ip cs-method cs-uri-stem sc-status\n';
const TINY = {
  'one line each': (n) => numbered(n, n + 1),
  'without a newline': (n) => numbered(n, n + 1).trim(),
  'the same header and second': (n) => `${W3C}2026-03-01 10:00:00 192.0.2.1 GET /${n} 200\n`,
  'the same, without a newline': (n) => `${W3C}2026-03-01 10:00:00 192.0.2.1 GET /${n} 200`,
  'the same, in gzip': (n) => gzipSync(`${W3C}2026-03-01 10:00:00 192.0.2.1 GET /${n} 200\n`),
};

async function tiny(space) {
  const count = linesOr(9000);
  for (const [name, content] of Object.entries(TINY)) {
    for (let n = 0; n < count; n++) space.write(`logs/${n}.log`, content(n));
    const sieve = new Logsieve({ db: space.db });
    const each = async () => `${((await cpuMs(() => sieve.import(space.path('logs')))) / count).toFixed(2)} ms`;
    show(`CPU time for each of ${count} files, ${name}`, `${await each()}, and again ${await each()}`);
    if (space.count() !== count) throw new Error(`${space.count()} requests were stored.`);
    rmSync(space.db);
  }
}

/** Each file is a log of its own, so the shared lines count in each. */
async function alike(space) {
  for (const count of [200, 2000, 8000]) {
    for (let n = 0; n < count; n++) space.write(`${count}/${n}.log`, numbered(0, 10) + numbered(10, 15, `s${n}`));
    const sieve = new Logsieve({ db: space.db });
    const ms = await cpuMs(() => sieve.import(space.path(`${count}`)));
    show(`CPU time for each of ${count} files that share ten lines`, `${(ms / count).toFixed(2)} ms`);
    if (space.count() !== 15 * count) throw new Error(`${space.count()} requests were stored.`);
    rmSync(space.db);
  }
}

for (const [name, part] of Object.entries({ day, month, delay, tiny, alike })) {
  if (given.part !== undefined && given.part !== name) continue;
  const space = new Workspace();
  await part(space).finally(() => space.remove());
}
