import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';

test('a process that has kept columns answers anew after each change of the database', async () => {
  const space = workspace();
  const core = new Logsieve({ db: space.path('kept.db') });
  const linesFor = (targets) => targets.map((target, i) => logLine({ target, time: T0 + i * 86_400_000 })).join('');
  const paths = async () => {
    // A column is kept when it is read for the second time.
    for (let i = 0; i < 2; i++) await core.top('path');
    return (await core.top('path')).map(({ path, requests }) => `${path} ${requests}`);
  };
  await core.import([space.write('a.log', linesFor(['/a', '/a', '/b']))]);
  expect(await paths()).toEqual(['/a 2', '/b 1']);
  space.ok(['undo', '1', '--db', 'kept.db']);
  space.ok(['import', space.write('b.log', linesFor(['/c', '/d', '/d'])), '--db', 'kept.db']);
  expect(await paths()).toEqual(['/d 2', '/c 1']);
  space.ok(['prune', '--before', '2026-03-02', '--db', 'kept.db']);
  expect(await paths()).toEqual(['/d 2']);
});
