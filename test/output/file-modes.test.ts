import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { outputFile } from '../../dist/output/output-file.js';
import { workspace } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';
import { IS_ROOT, NOBODY } from '../support/read-only-user.js';
import { until } from '../support/workspace.js';

const withUmask = (mask) => ({ prefix: ['sh', '-c', `umask ${mask}; exec "$@"`, 'sh'] });
const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);

async function imported(mode = 0o640) {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  await sieve.import(space.write('a.log', numbered(0, 3)));
  chmodSync(space.db, mode);
  const written = (command, options = withUmask('022')) => {
    space.ok([...command.split(' '), '--output', 'out'], options);
    return statSync(space.path('out'));
  };
  return { space, sieve, written, out: space.path('out') };
}

test.each([
  ['export --format parquet', '640', '640'],
  ['export --format csv', '600', '600'],
  ['report --format html', '640', '640'],
  ['requests', '664', '644'],
  ['check --max requests=9 --format json', '600', '600'],
  ['top client --format prometheus', '640', '640'],
  ['top status param:q --format prometheus', '640', '640'],
  ['report --from a.log', '644', '600'],
  ['export --from a.log', '644', '600'],
  ['top host status-class --format prometheus', '600', '644'],
  ['report --format prometheus', '600', '644'],
  ['check --max requests=9 --format prometheus', '600', '644'],
  ['schema', '600', '644'],
])('%s, beside a database of mode %s, makes a file of mode %s', async (command, ofDatabase, ofFile) => {
  const { written, out } = await imported(parseInt(ofDatabase, 8));
  written(command);
  expect(modeOf(out)).toBe(ofFile);
});

test('a stricter umask counts too', async () => {
  const { written, out } = await imported();
  written('export', withUmask('077'));
  expect(modeOf(out)).toBe('600');
});

test('a file is private while it is written', async () => {
  const { space, out } = await imported(0o600);
  const sink = outputFile(out, { db: space.db, logs: [], isElsewhere: false });
  const parts = readdirSync(space.dir).filter((name) => name.endsWith('.part'));
  expect(parts.map((name) => modeOf(space.path(name)))).toEqual(['600']);
  sink.abandon();
});

test.each(['600', '664'])('a file of mode %s keeps it, also behind a link', async (mode) => {
  const { space, sieve, out } = await imported();
  symlinkSync('real', out);
  await sieve.export(out);
  chmodSync(space.path('real'), parseInt(mode, 8));
  await sieve.export(out);
  expect([lstatSync(out).isSymbolicLink(), modeOf(out)]).toEqual([true, mode]);
});

test('a backup that was made stricter stays so', async () => {
  const { sieve, out } = await imported();
  await sieve.backup(out);
  chmodSync(out, 0o600);
  await sieve.backup(out);
  expect(modeOf(out)).toBe('600');
});

test('a file under /dev/shm is replaced like any other, and standard output is appended to', async () => {
  const { space, sieve } = await imported();
  const directory = mkdtempSync('/dev/shm/logsieve-');
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(`${directory}/out`, 'old\n');
  await sieve.export(`${directory}/out`, { format: 'csv', columns: ['line'] });
  expect(readFileSync(`${directory}/out`, 'utf8')).toMatch(/^line/);
  space.shell('echo old > all; logsieve top status --format csv --output /dev/stdout >> all');
  expect(readFileSync(space.path('all'), 'utf8')).toMatch(/^old\nstatus/);
});

test.runIf(IS_ROOT)(
  "a new file gets the database's group but not its owner, and a replaced one keeps its own",
  async () => {
    const { space, written, out } = await imported();
    chownSync(space.db, NOBODY, NOBODY);
    expect(written('export')).toMatchObject({ uid: 0, gid: NOBODY });
    chownSync(out, 33, 34);
    expect(written('report --format html')).toMatchObject({ uid: 33, gid: 34 });
  },
);

test.runIf(IS_ROOT)("where the database's group cannot be given, no group may read", async () => {
  const { space, written, out } = await imported();
  chownSync(space.db, 0, NOBODY);
  written('export', { prefix: ['setpriv', '--bounding-set=-chown', '--inh-caps=-chown'] });
  expect(modeOf(out)).toBe('600');
});

test('a command that is killed leaves no part of its output', async () => {
  const { space } = await imported();
  const parts = () => readdirSync(space.dir).filter((name) => name.endsWith('.part'));
  const endless = 'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n';
  const { child, ended } = space.start(['query', endless, '--format', 'csv', '--output', 'out']);
  await until(() => statSync(space.path(parts()[0])).size > 0).finally(() => child.kill('SIGKILL'));
  await ended;
  await until(() => parts().length === 0);
});
