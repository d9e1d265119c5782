import { copyFileSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-table.js';
import { importedSamples, workspace } from '../support/fixtures.js';
import { ROOT } from '../support/workspace.js';

/*
 * A transcript is a shell session in a directory that holds samples/, already imported into ./logsieve.db. After each
 * `$` line come its stdout, its stderr behind `2>`, and its exit code unless that is 0. To add a case, add its `$`
 * line, run `npx vitest run transcripts --update`, and read the difference.
 */
const DIRECTORY = join(ROOT, 'test/cli/transcripts');
const names = readdirSync(DIRECTORY);
const commandsOf = (name) => readFileSync(join(DIRECTORY, name), 'utf8').match(/(?<=^\$ ).*/gm);

/** What differs from run to run: the size of the database, and when its imports ran. */
const VOLATILE = [
  [/(logsieve\.db: |database went from )[\d.]+ \w+( to [\d.]+ \w+)?/g, '$1SIZE'],
  [/(Copied .* \()[\d.]+ \w+/g, '$1SIZE'],
  [/("size(?:_before|_after)?":)\d+/g, '$1SIZE'],
  [/(^ *\d+ {2}|"started":")\d{4}-\d\d-\d\dT[\d:]{8}Z/gm, '$1STARTED'],
];

const imported = importedSamples();

test.each(names)('%s', async (name) => {
  const space = workspace();
  cpSync(join(ROOT, 'samples'), space.path('samples'), { recursive: true });
  copyFileSync(imported.db, space.db);
  const steps = commandsOf(name).map((command) => {
    const { status, stdout, stderr } = space.shell(command);
    const messages = stderr.replace(/^(?=.*\n)/gm, '2> ').replace(/^2> $/gm, '2>');
    return `$ ${command}\n${stdout}${messages}${status === 0 ? '' : `[exit ${status}]\n`}`;
  });
  const session = VOLATILE.reduce((text, [pattern, mask]) => text.replace(pattern, mask), steps.join('\n'));
  await expect(session).toMatchFileSnapshot(join(DIRECTORY, name));
});

test('every command has a transcript', () => {
  const lines = names.flatMap(commandsOf).join('\n');
  expect(Object.keys(COMMANDS).filter((name) => !new RegExp(`logsieve ${name}\\b`).test(lines))).toEqual([]);
});
