import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/fixtures.js';
import { ROOT } from '../support/workspace.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

test('every package in the bundle has its licence beside it', () => {
  const folders = new Set(read('dist/bundle.js').match(/(?<=^\/\/ ).*node_modules\/(?:@[^/]+\/)?[^/]+/gm));
  const bundled = [...folders].filter((folder) => !folder.startsWith('deferred:'));
  expect(bundled).toContain('node_modules/yargs');
  const notices = read('dist/bundle-licences.txt');
  for (const folder of bundled) {
    const { name, version } = JSON.parse(read(`${folder}/package.json`));
    expect(notices).toContain(`${name} ${version}\n\n`);
  }
  expect(notices).toContain(read('node_modules/yargs/LICENSE').trim());
});

test('the code cache fits the Node that built it', () => {
  const program = 'import(process.argv[1]).then(({ script }) => console.log(script.cachedDataRejected))';
  expect(String(execFileSync(process.execPath, ['-e', program, join(ROOT, 'dist/bundled.js')], { env: {} }))).toBe(
    'false\n',
  );
});

test('a command runs without the cache, as under another Node', () => {
  const space = workspace();
  for (const file of ['package.json', 'dist/bundle.js', 'dist/bundled.js', 'dist/cli/main.js'])
    cpSync(join(ROOT, file), space.path(file));
  symlinkSync(join(ROOT, 'node_modules'), space.path('node_modules'));
  const args = [space.path('dist/cli/main.js'), 'decode', '/gr%F6%DFe'];
  expect(String(execFileSync(process.execPath, args, { env: space.env }))).toContain('/größe');
});
