import { execFileSync, spawnSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { workspace } from '../support/fixtures.js';
import { logLine, numbered } from '../support/logs.js';

async function imported(content) {
  const space = workspace();
  return new Logsieve({ db: space.db }).import([space.write('a.log', content)]);
}

test.each([
  ['most lines are rejected', numbered(0, 2) + 'some words\n'.repeat(3), '3 of 5 lines could not be read'],
  ['no request has a client', logLine({ client: '-' }).repeat(3), 'has a client'],
  ['no request has a target', logLine({ request: '-' }).repeat(3), 'has a target'],
  ['no request has a status', logLine({ status: '-' }).repeat(3), 'has a status'],
])('an import warns when %s', async (_, log, warning) => {
  expect((await imported(log)).warnings).toEqual([expect.stringContaining(warning)]);
});

test("it does not warn of a few bad lines, or of a server's notices", async () => {
  expect((await imported(`${numbered(0, 3)}some words\n${'Proxy www started.\n'.repeat(9)}`)).warnings).toEqual([]);
});

test('a log of which no time can be read fails, even in a directory', async () => {
  const space = workspace();
  space.write('a.log', numbered(0, 3).replaceAll('Mar', 'Xyz'));
  const { files } = await new Logsieve({ db: workspace().db }).import([space.path('.')]);
  expect(files).toMatchObject([{ state: 'failed', problem: expect.stringContaining('no line could be read') }]);
});

test.each([
  ['a word', Buffer.from('JUNK'), { new: 3000, rejected: 1 }],
  ['a few bytes', Buffer.from([1, 2, 0xfe]), { new: 3000, rejected: 1 }],
  ['more lines', Buffer.from(numbered(3000, 3100)), { new: 3100, rejected: 0 }],
  ['zeros and another member', Buffer.concat([Buffer.alloc(512), gzipSync(numbered(3000, 3100))]), { new: 3100 }],
  ['what may be a damaged member', Buffer.alloc(5000, 1), { new: 3000, state: 'failed' }],
])('gzip data is read whole although %s follows', async (_, trailing, counts) => {
  const { files } = await imported(Buffer.concat([gzipSync(numbered(0, 3000)), trailing]));
  expect(files).toMatchObject([{ state: 'done', ...counts }]);
});

test.for([['lz4'], ['zstd', '--long=30']])('reads what %s %s writes', async ([program, ...options], { skip }) => {
  skip(spawnSync(program, ['--version']).status !== 0, `needs ${program}`);
  const packed = execFileSync(program, ['-c', ...options], { input: numbered(0, 50) });
  expect(await imported(packed)).toMatchObject({ new: 50, rejected: 0 });
});
