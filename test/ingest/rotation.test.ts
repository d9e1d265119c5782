import { execFile } from 'node:child_process';
import {
  appendFileSync,
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { FollowedFiles } from '../../dist/ingest/follow/followed-files.js';
import { findProgram } from '../support/find-program.js';
import { workspace } from '../support/fixtures.js';
import { startFollower } from '../support/follower.js';
import { numbered } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { until } from '../support/workspace.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

const pathsIn = (text) => text.match(/\/n\/\d+/g) ?? [];
const stored = (space) => space.column('SELECT path FROM requests ORDER BY time_ms');

/** Follows logs/access.log by name, and has read its first lines. */
async function following(first = numbered(0, 10), space = workspace(), name = 'logs/access.log') {
  const log = space.write('logs/access.log', first);
  const problems = [];
  const follower = await startFollower(space, [space.path(name)], { onProblem: (text) => problems.push(text) });
  await follower.poll();
  return {
    space,
    log,
    problems,
    poll: follower.poll,
    async expectStored(count) {
      await follower.stop();
      expect(stored(space)).toEqual(pathsIn(numbered(0, count)));
    },
  };
}

function copyTruncate(log, copy = `${log}.1`) {
  copyFileSync(log, copy);
  truncateSync(log);
}

/** Moves the clock on, as the follower sees it. */
function pass(ms) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => vi.useRealTimers());
}

function logrotate(space, directives) {
  const config = space.write('rotate.conf', `${space.path('logs/access.log')} {\nrotate 9\n${directives}\n}\n`);
  return promisify(execFile)(findProgram('logrotate'), ['--force', '--state', space.path('state'), config]);
}

describeWith(['logrotate', 'xz'], 'following one file by name through real logrotate', () => {
  test.each([
    'copytruncate',
    'copytruncate, compress',
    'copytruncate, compress, delaycompress',
    'copytruncate, compress, compresscmd xz, compressext .xz',
    'copytruncate, dateext, dateformat -%Y%m%d-ROUND',
    'copytruncate, compress, dateext, dateformat -%Y-%m-%d-ROUND, extension .log',
    'copytruncate, compress, olddir old, createolddir',
    'create',
    'create, compress',
    'create, renamecopy, olddir old, createolddir',
  ])('%s', async (directives) => {
    const { space, log, problems, poll, expectStored } = await following();
    let written = 10;
    const write = (count) => {
      appendFileSync(log, numbered(written, written + count));
      written += count;
    };
    // The log is longer after some rotations than it was before them.
    for (const [round, count] of [3, 40, 1, 90].entries()) {
      write(5);
      await logrotate(space, directives.replaceAll(', ', '\n').replace('ROUND', round));
      write(count);
      await poll();
    }
    await expectStored(written);
    expect(problems).toEqual([]);
  });

  test.each([
    ['import', 'logs/access.log', '--follow'],
    ['requests', '--from', 'logs/access.log', '--follow', '--columns', 'path', '--format', 'csv'],
  ])('%s has each line once, beside a writer that never pauses', async (...args) => {
    const space = workspace();
    const log = space.write('logs/access.log', numbered(0, 1));
    const { child, output, ended } = space.start(args);
    onTestFinished(() => child.kill('SIGKILL'));
    const seen = () => (args[0] === 'import' ? stored(space) : pathsIn(output.stdout));
    await until(() => seen().length === 1);
    let written = 1;
    const writer = setInterval(() => appendFileSync(log, numbered(written, ++written)), 1);
    onTestFinished(() => clearInterval(writer));
    for (let round = 0; round < 4; round++) {
      await logrotate(space, 'copytruncate\ncompress');
      const next = `/n/${written}`;
      await until(() => seen().includes(next));
    }
    clearInterval(writer);
    // logrotate itself loses what is written between its copy and its truncation, so the files are the measure.
    const copies = [1, 2, 3, 4].map((n) => gunzipSync(readFileSync(`${log}.${n}.gz`)));
    const inFiles = pathsIn([...copies, readFileSync(log)].join(''));
    await until(() => seen().includes(`/n/${written - 1}`));
    child.kill('SIGTERM');
    expect((await ended).stderr).not.toMatch(/truncated|twice/);
    expect(seen()).toEqual(expect.arrayContaining(inFiles));
    expect(new Set(seen()).size).toBe(seen().length);
  });
});

describe('the copy of a truncated log', () => {
  test('is told from other logs and older rotations, although all start alike', async () => {
    const space = workspace();
    const header = '#Version: 1.0\n#Fields: date time cs-uri sc-status\n';
    const line = (path, second = 0) => `2026-03-01 10:00:0${second} ${path} 200\n`;
    const { log, poll, expectStored } = await following(header, space);
    utimesSync(space.write('logs/access.log.0', header + line('/older')), 1, 1);
    appendFileSync(log, line('/n/0'));
    copyTruncate(log);
    for (const name of ['access-2.log', 'access-shop.log', 'a.log.1', 'a/access.log', 'a/access.log.1'])
      space.write(`logs/${name}`, header + line(`/${name}`));
    space.write('logs/access.log-errors', `${'An error.\n'.repeat(9)}`);
    space.write('logs/access.log-shop', numbered(0, 9, 'shop'));
    await poll();
    appendFileSync(log, header + line('/n/1', 1));
    await expectStored(2);
  });

  test('is not a log that had only the same first lines', async () => {
    const { space, log, poll, expectStored } = await following();
    appendFileSync(log, numbered(10, 12));
    await poll();
    space.write('logs/access.log.1', numbered(0, 10) + numbered(10, 20, 'm'));
    truncateSync(log);
    await expectStored(12);
  });

  test('is missed aloud when it is somewhere else', async () => {
    const { space, log, problems, expectStored } = await following();
    appendFileSync(log, numbered(10, 12));
    copyTruncate(log, space.path('access.log.1'));
    for (const name of ['all.log', 'access.log2', 'access-shop.log', 'site/access.log'])
      space.write(`logs/${name}`, numbered(0, 10) + numbered(10, 12, 'other'));
    await expectStored(10);
    expect(problems).toEqual([expect.stringMatching(/access.log was truncated.*follow that too/)]);
  });

  test('is missed aloud when it cannot be read', async () => {
    const { space, log, problems, expectStored } = await following();
    space.write('logs/access.log.1.gz', '\x1f\x8b\x08\0\0\0\0\0\0\0\xff\xff\xff\xff');
    truncateSync(log);
    await expectStored(10);
    expect(problems).toEqual([expect.stringMatching(/access.log.1.gz may have the last lines of .*damaged/)]);
  });

  test('is not missed when the follower has read more than was copied', async () => {
    const { log, problems, poll, expectStored } = await following();
    copyFileSync(log, `${log}.1`);
    appendFileSync(log, numbered(10, 12));
    await poll();
    truncateSync(log);
    await expectStored(12);
    expect(problems).toEqual([]);
  });

  test('is found beside the file that a followed link leads to', async () => {
    const space = workspace();
    mkdirSync(space.path('links'));
    symlinkSync('../logs/access.log', space.path('links/web.log'));
    const { log, expectStored } = await following(numbered(0, 10), space, 'links/web.log');
    appendFileSync(log, numbered(10, 12));
    copyTruncate(log);
    await expectStored(12);
  });

  test('is read once when a glob names it too', async () => {
    const { log, problems, expectStored } = await following(numbered(0, 10), workspace(), 'logs/access.log*');
    appendFileSync(log, numbered(10, 12));
    copyTruncate(log);
    await expectStored(12);
    expect(problems).toEqual([]);
  });

  test.each([
    ['plain', (text) => Buffer.from(text)],
    ['compressed', (text) => gzipSync(text, { level: 0 })],
  ])('is read to its end while it is still being written: %s', async (_, encode) => {
    const { log, poll, expectStored } = await following();
    const copy = encode(numbered(0, 30));
    truncateSync(log);
    for (let at = 0; at < copy.length; at += 700) {
      appendFileSync(`${log}.1`, copy.subarray(at, at + 700));
      await poll();
    }
    await expectStored(30);
  });

  test.each([
    [0.5, 12],
    [1, 10],
  ])('is sought for a minute: after %s, there are %i requests', async (minutes, count) => {
    const { space, log, poll, expectStored } = await following();
    truncateSync(log);
    await poll();
    pass(minutes * MINUTE);
    await poll();
    space.write('logs/access.log.1', numbered(0, 12));
    await expectStored(count);
  });

  test('may overwrite the copy before it, and is left alone once something else overwrites it', async () => {
    const { space, log, problems, poll, expectStored } = await following();
    for (const from of [10, 20]) {
      appendFileSync(log, numbered(from, from + 5));
      copyTruncate(log);
      appendFileSync(log, numbered(from + 5, from + 10));
      await poll();
    }
    space.write('logs/access.log.1', numbered(0, 5, 'other'));
    await expectStored(30);
    expect(problems).toEqual([]);
  });

  test('is found when the server does not append, and so leaves a hole in the log', async () => {
    const { log, poll, expectStored } = await following('');
    const server = openSync(log, 'w');
    for (const from of [0, 20, 40]) {
      writeSync(server, numbered(from, from + 10));
      await poll();
      writeSync(server, numbered(from + 10, from + 20));
      copyTruncate(log, `${log}.${from}`);
    }
    closeSync(server);
    await expectStored(60);
  });

  test('is found when the log is truncated between a look and the reading, or in the middle of that', async () => {
    const space = workspace();
    const [first, second] = ['first', 'second'].map((name) => numbered(0, 15_000, name));
    const log = space.write('access.log', 'never read\n');
    const files = new FollowedFiles([log], space.db, []);
    onTestFinished(() => files.close());
    const [file] = (await files.findChanges()).changed;
    copyTruncate(log, `${log}.2`);
    appendFileSync(log, first);
    let read = '';
    for await (const piece of file.input(undefined, true).open().bytes) {
      if (read === '') {
        copyTruncate(log);
        appendFileSync(log, second);
      }
      read += piece;
    }
    expect(read.length).toBeLessThan(first.length);
    expect(first.startsWith(read)).toBe(true);
    expect((await files.findChanges()).changed.map(({ source }) => source.name)).toEqual([`${log}.2`, `${log}.1`, log]);
  });
});

describe('a renamed log', () => {
  test('is read although it was quiet for a month', async () => {
    const { space, log, poll, expectStored } = await following();
    renameSync(log, `${log}.1`);
    space.write('logs/access.log', '');
    pass(31 * DAY);
    await poll();
    appendFileSync(`${log}.1`, numbered(10, 12));
    await expectStored(12);
  });

  test.runIf(existsSync('/proc/self/fd')).each([
    ['deleted', 5 * MINUTE],
    ['kept', 32 * DAY],
  ])('is let go after it was %s and quiet for %i ms, and not before', async (fate, quietMs) => {
    const { log, poll, expectStored } = await following();
    const isHeld = () =>
      readdirSync('/proc/self/fd')
        .map((name) => `/proc/self/fd/${name}`)
        .some((link) => existsSync(link) && readlinkSync(link).startsWith(`${log}.1`));
    const server = openSync(log, 'a');
    renameSync(log, `${log}.1`);
    if (fate === 'deleted') rmSync(`${log}.1`);
    pass(quietMs - MINUTE);
    await poll();
    writeSync(server, numbered(10, 12));
    closeSync(server);
    await poll();
    pass(quietMs - 1);
    await poll();
    expect(isHeld()).toBe(true);
    pass(1);
    await poll();
    expect(isHeld()).toBe(false);
    await expectStored(12);
  });
});

test('a follower that starts again reads the rotations that it missed, and no older ones', async () => {
  const space = workspace();
  const older = space.write('logs/access.log.3', numbered(0, 5));
  utimesSync(older, new Date(Date.now() - DAY), new Date(Date.now() - DAY));
  const log = space.write('logs/access.log', numbered(5, 10));
  await (await startFollower(space, [log])).stop();
  space.write('logs/access.log.2.gz', gzipSync(numbered(5, 15)));
  space.write('logs/old/access.log-20260302', numbered(15, 20));
  space.write('logs/access.log.bak', numbered(90, 95));
  space.write('logs/access.log', numbered(20, 25));
  await (await startFollower(space, [log])).stop();
  expect(stored(space)).toEqual(pathsIn(numbered(5, 25)));
});
