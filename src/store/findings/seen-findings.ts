import type { WriteSession } from '../sessions/session.js';
import { type Database, run } from '../sqlite/database.js';
import { saveSetting, setting } from '../sqlite/settings.js';

/*
 * Records what `triage --new` has shown. Each reader has a watermark, which is the last serial that it has seen, and a
 * list of earlier findings that it has not been shown yet.
 */

export type FindingKey = readonly [hitId: number, rule: string, place: string];

export function seenUpTo(db: Database, reader: string): number {
  return Number(setting(db, `seen:${reader}`) ?? 0);
}

export interface Showing {
  /** The last serial that the reader could have seen. */
  readonly serial: number;
  readonly shown: readonly FindingKey[];
  readonly passedOver: readonly FindingKey[];
}

const IS_FINDING = 'hit_id = ? AND rule = ? AND place = ?';

export function recordShowing(session: WriteSession, reader: string, { serial, shown, passedOver }: Showing): void {
  const { db } = session;
  session.begin();
  for (const key of shown) run(db, `DELETE FROM unshown_findings WHERE reader = ? AND ${IS_FINDING}`, reader, ...key);
  const keep = `INSERT OR IGNORE INTO unshown_findings SELECT hit_id, rule, place, ? FROM hit_findings WHERE ${IS_FINDING}`;
  for (const key of passedOver) run(db, keep, reader, ...key);
  saveSetting(db, `seen:${reader}`, Math.max(serial, seenUpTo(db, reader)));
}
