import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { workspace } from '../support/fixtures.js';

test('a busy process ends although its parent was gone before it had started', async () => {
  const module = new URL('../../dist/threads/end-with-parent.js', import.meta.url);
  const script = workspace().write('busy.mjs', `import { endWithParent } from '${module}'; endWithParent(); for (;;);`);
  const child = spawn(process.execPath, [script, String(spawnSync('true').pid)]);
  onTestFinished(() => void child.kill('SIGKILL'));
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
});
