import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { sharedWorkspace } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';
import { ROOT } from '../support/workspace.js';

const space = sharedWorkspace();
const SQLITE = 'node_modules/better-sqlite3';

// The package as npm leaves it when install scripts do not run.
beforeAll(() => {
  space.ok(['import', space.write('a.log', logLine())]);
  const { files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const copied = [
    ...files.filter((name) => !name.includes('*')),
    'package.json',
    `${SQLITE}/package.json`,
    `${SQLITE}/lib`,
  ];
  for (const name of copied) cpSync(join(ROOT, name), space.path(name), { recursive: true });
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((name) => name !== 'better-sqlite3'))
    symlinkSync(join(ROOT, 'node_modules', name), space.path(`node_modules/${name}`));
});

function node(...args) {
  return spawnSync(process.execPath, args, { cwd: space.dir, env: space.env, encoding: 'utf8' });
}

function expectCauseAndCure(line, cause) {
  const { status, stdout, stderr } = node('dist/cli/main.js', ...line.split(' '));
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr.trimEnd().split('\n')).toEqual([
    expect.stringMatching(`^Cannot load SQLite: .*${cause}`),
    expect.stringContaining('Build it'),
    expect.stringMatching(/clone.* npm run setup$/),
    expect.stringMatching(/globally.* npm rebuild -g better-sqlite3 --allow-scripts=better-sqlite3$/),
    expect.stringMatching(/project.* allowScripts.* npm rebuild better-sqlite3$/),
  ]);
}

// One command for each way of opening a database.
test.each([
  'import a.log --db new.db',
  'import a.log --dry-run --db new.db',
  'import a.log --follow',
  'report',
  'triage --new',
  'query SELECT(1)',
  'undo 1',
])('without the binding, %s names the cause and the cure', (line) => expectCauseAndCure(line, 'has not been built'));

test('the library throws the same as a LogsieveError', () => {
  const program = `import { Logsieve } from 'logsieve';
    await new Logsieve({ db: 'new.db' }).import(['a.log']).catch((error) => console.log(error.name, error.message));`;
  expect(node('--input-type=module', '-e', program).stdout).toMatch(/^LogsieveError Cannot load SQLite/);
});

test('decode needs no binding', () => {
  expect(node('dist/cli/main.js', 'decode', '/gr%F6%DFe').stdout).toContain('/größe');
});

// `.ci/run` tries a real binding of another Node, which fails to load with the same error code.
test('a binding that this Node cannot load is told apart from a missing one', () => {
  const binding = space.write(`${SQLITE}/build/Release/better_sqlite3.node`, 'not for this machine');
  onTestFinished(() => rmSync(binding));
  expectCauseAndCure('report', `another version of Node.* Node ${process.versions.node}`);
});
