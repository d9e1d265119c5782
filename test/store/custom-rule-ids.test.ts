import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { workspace } from '../support/fixtures.js';
import { FIXTURES } from '../support/workspace.js';

/*
 * Releases 1.0.0 and 1.1.0 each wrote their `rule-ids/` database with these commands, all with `--config config.json`:
 * `import a.log`, `triage --new`, `triage --new --rule new-script` and `import b.log`. Under 1.1.0 both triages also had
 * `--until 2026-03-01T10:00:20Z`, which left /mine/2 unshown.
 */

function released(release) {
  const space = workspace();
  cpSync(join(FIXTURES, release, 'rule-ids'), space.dir, { recursive: true });
  writeFileSync(space.db, gunzipSync(readFileSync(`${space.db}.gz`)));
  return space;
}

const FINDINGS = "SELECT path || ' ' || rule FROM findings JOIN requests ON id = request_id ORDER BY 1";
const RENAMED = [
  '/c99.php web-shell',
  '/mine/1 custom-new-script-2',
  '/mine/2 custom-new-script-2',
  '/mine/3 custom-new-script-2',
  '/old/1 custom-web-shell',
  '/other/1 custom-new-script',
  '/own/1 own-probe',
];

const newClients = (space, ...args) =>
  space
    .json(['triage', '--new', ...args])
    .map(({ client }) => client)
    .sort();

describe.each([
  // Release 1.0 had no rule for /c99.php, so its finding is new.
  ['release-1', ['203.0.113.5', '203.0.113.7'], ['203.0.113.7']],
  ['release-2', ['203.0.113.6', '203.0.113.7'], ['203.0.113.6', '203.0.113.7']],
])('custom rules with built-in ids in a database of %s', (release, unseen, unseenOfRule) => {
  test('get unused ids, and keep their findings apart from those of the built-in rules', () => {
    const space = released(release);
    expect(space.ok(['triage'])).not.toContain('May have worked');
    expect(space.column(FINDINGS)).toEqual(RENAMED);
    expect(space.json(['verify'])).toMatchObject({ ok: true, requests: 7 });
  });

  test('are not shown again by triage --new', () => {
    const space = released(release);
    expect(newClients(space)).toEqual(unseen);
    expect(newClients(space, '--rule', 'custom-new-script-2')).toEqual(unseenOfRule);
  });

  test('are refused in the config file, which gets the same ids by following the advice', () => {
    const space = released(release);
    for (const [id, advised] of [
      ['new-script', 'custom-new-script-2'],
      ['web-shell', 'custom-web-shell'],
    ]) {
      expect(space.run(['triage', '--config', 'config.json'])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(`"${id}" has the id of a built-in rule. Rename it to "${advised}"`),
      });
      space.write('config.json', readFileSync(space.path('config.json'), 'utf8').replace(`"${id}"`, `"${advised}"`));
    }
    expect(newClients(space, '--config', 'config.json')).toEqual(unseen);
    expect(space.column(FINDINGS)).toEqual(RENAMED);
  });
});
