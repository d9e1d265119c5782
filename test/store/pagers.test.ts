import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { streamSink } from '../../dist/output/sink.js';
import { writing } from '../../dist/store/sessions/session.js';
import { sharedWorkspace, workspace } from '../support/fixtures.js';
import { logLine, numbered } from '../support/logs.js';
import { until } from '../support/workspace.js';

const LINES = 5000;
const made = sharedWorkspace();
const probes = Array.from({ length: LINES }, (_, i) => logLine({ target: `/${i}/.env?token=hush` })).join('');

beforeAll(() => new Logsieve({ db: made.db }).import(made.write('a.log', probes)));

function stored() {
  const space = workspace();
  copyFileSync(made.db, space.db);
  return { space, sieve: new Logsieve({ db: space.db }), more: space.write('b.log', numbered(0, 10)) };
}

/** Starts a command whose output nobody reads after the first piece. */
async function intoPager(space, args) {
  const running = space.start(args);
  onTestFinished(() => void running.child.kill('SIGKILL'));
  await once(running.child.stdout, 'data');
  running.child.stdout.pause();
  return running;
}

test.each([
  [['requests', '--limit', '0', '--format', 'jsonl']],
  [['query', 'SELECT * FROM requests', '--format', 'jsonl']],
])('%j in a pager holds up no import and no erasure, and ends with its own snapshot', async (args) => {
  const { space, sieve, more } = stored();
  const { child, ended } = await intoPager(space, args);
  expect(await sieve.import(more, { waitMs: 0 })).toMatchObject({ new: 10 });
  await sieve.readFindings({ new: true }, (view) => view.groups());
  await until(async () => (await sieve.redact({ redactParams: 'token' })).erased);
  expect(readFileSync(space.db).includes('hush')).toBe(false);
  expect(child.exitCode).toBe(null);
  child.stdout.resume();
  const { status, stdout } = await ended;
  expect([status, stdout.trim().split('\n').length]).toEqual([0, LINES]);
});

test('triage --new in a pager holds up no import', async () => {
  const { space, sieve, more } = stored();
  const { child, ended } = await intoPager(space, ['triage', '--new', '--details', '--format', 'jsonl']);
  expect(await sieve.import(more, { waitMs: 0 })).toMatchObject({ new: 10 });
  child.stdout.resume();
  expect((await ended).status).toBe(0);
});

test('output that was set aside comes in order, and a reader who leaves ends it', async () => {
  const pieces = Array.from({ length: 40 }, (_, i) => `${i} é `.repeat(5000));
  const [pipe, closed] = [new PassThrough(), new PassThrough()];
  const sink = streamSink(pipe, {}, made.db);
  for (const piece of pieces.slice(0, 20)) await sink.write(piece);
  const read = text(pipe);
  for (const piece of pieces.slice(20)) await sink.write(piece);
  pipe.end();
  expect(await read).toBe(pieces.join(''));

  const abandoned = streamSink(closed, {}, made.db);
  for (const piece of pieces) await abandoned.write(piece);
  closed.destroy(Object.assign(new Error('gone'), { code: 'EPIPE' }));
  await once(closed, 'error');
  await expect(abandoned.write('more')).rejects.toThrow();
});

test('a push that waits for its server holds up no import, and what changed meanwhile goes with the next', async () => {
  const { space, sieve, more } = stored();
  const inserts = [];
  let meanwhile = async () => {
    meanwhile = async () => {};
    await sieve.import(more, { waitMs: 0 });
    await sieve.redact({ redactParams: 'token', waitMs: 0 });
  };
  // It stands in for a server that has the tables and takes whatever it is sent.
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.url.includes('INSERT')) {
      inserts.push(body);
      await meanwhile();
    }
    if (body.includes('system.settings')) response.write('value\nString\nreadonly=0\n');
    else if (body.includes('system.tables'))
      response.write(
        'a\tb\tc\td\te\nString\tString\tUInt32\tString\tString\n\t\t0\t\trequest_rows ReplacingMergeTree\n',
      );
    else if (body.startsWith('SELECT')) response.write('value\nString\n');
    response.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const pusher = new Logsieve({ db: space.db, clickhouse: `http://127.0.0.1:${server.address().port}` });
  expect(await pusher.push()).toMatchObject({ sent: LINES });
  expect(await pusher.push()).toMatchObject({ sent: LINES + 10 });
  expect(inserts.map((rows) => rows.includes('hush'))).toEqual([true, false]);
  expect(await pusher.push()).toMatchObject({ sent: 0 });
});

test('a long wait is reported under --quiet, and --wait ends it', async () => {
  const { space, more } = stored();
  await writing(space.db, {}, async () => {
    const [waiting, impatient] = ['1m', '0.5s'].map((wait) => space.start(['import', more, '--quiet', '--wait', wait]));
    expect(await impatient.ended).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Gave up .*--wait\.\n$/) });
    await until(() => waiting.output.stderr);
    expect(waiting.output.stderr).toMatch(/^Still waiting for .* The limit is 60 s/);
    waiting.child.kill('SIGTERM');
    expect((await waiting.ended).status).toBe(1);
  });
});
