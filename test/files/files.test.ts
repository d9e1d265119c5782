import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { grantAccess } from '../../src/files/access.js';
import { removeAtExit } from '../../src/files/remove-at-exit.js';
import { workspace } from '../support/fixtures.js';
import { until } from '../support/workspace.js';

test('a file gets the mode that it is granted, without special bits', () => {
  const path = workspace().write('a', '');
  const descriptor = openSync(path, 'r');
  grantAccess(descriptor, { uid: -1, gid: statSync(path).gid, mode: 0o4640 });
  closeSync(descriptor);
  expect(statSync(path).mode & 0o7777).toBe(0o640);
});

test('temporary files and directories can be removed at once', () => {
  const space = workspace();
  for (const name of ['directory/a', 'file', 'other']) space.write(name, '');
  removeAtExit(space.path('directory'), space.path('file'), space.path('never made'))();
  expect(readdirSync(space.dir)).toEqual(['other']);
});

test('a temporary file is removed after its process is killed', async () => {
  const space = workspace();
  const module = new URL('../../dist/files/remove-at-exit.js', import.meta.url);
  const script = `import { removeAtExit } from '${module}'; removeAtExit(process.argv[2]); process.kill(process.pid, 'SIGKILL');`;
  const file = space.write('temporary', '');
  expect(spawnSync(process.execPath, [space.write('killed.mjs', script), file]).signal).toBe('SIGKILL');
  await until(() => !existsSync(file));
});
