import type { SealedPeople } from '../../parse/forgotten-people.js';
import type { Subject } from '../../parse/subject.js';
import { all, type Database, run } from '../sqlite/database.js';
import { databaseSalt, saveSetting, setting } from '../sqlite/settings.js';

/*
 * `forget` cannot tell whose the pruned and undone lines were, and an import can bring such lines back. So if there are
 * any, it stores a salted hash of the person. Imports then skip that person's requests up to the time of the last such
 * line.
 */

/** Records that lines up to this time were pruned or undone. */
export function noteRemoval(db: Database, time: number | null): void {
  if (time !== null) saveSetting(db, 'removed-until', Math.max(time, Number(setting(db, 'removed-until') ?? time)));
}

export function barRemovedLines(db: Database, subject: Subject): void {
  const removedUntil = setting(db, 'removed-until');
  if (removedUntil === undefined) return;
  // A line from a wrong clock must not keep out the person's future requests.
  const until = Math.min(Number(removedUntil), Date.now());
  for (const { digest, size } of subject.hashes(databaseSalt(db)))
    run(db, 'INSERT OR REPLACE INTO forgotten_people VALUES (?, ?, ?)', digest, size, until);
}

export function sealedPeople(db: Database): SealedPeople {
  return { salt: databaseSalt(db), people: all(db, 'SELECT digest, size, until_ms AS until FROM forgotten_people') };
}
