import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { UsageError } from '../../errors.js';
import { boolean, checked, type Shape, text } from '../../options.js';
import { type BackupResult, backUp } from '../../store/health/backup.js';
import { repair } from '../../store/health/repair.js';
import { type Diagnosis, diagnose, type Problem } from '../../store/health/verify.js';
import { openReader } from '../../store/sessions/reader.js';
import { writing } from '../../store/sessions/session.js';
import { Snapshot } from '../../store/sessions/snapshot.js';
import { explainDatabaseError, isDamage, scalar } from '../../store/sqlite/database.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { databasePath, type LogsieveOptions } from '../source/settings.js';
import { WAIT } from './prune.js';

export interface VerifyOptions extends WaitOptions {
  /** Builds what is derived again: packed columns, indexes and findings. */
  readonly repair?: boolean;
}

export interface Verification {
  /** Whether the database is whole now. */
  readonly ok: boolean;
  /** How many requests were checked; null unless it is whole. */
  readonly requests: number | null;
  /** What is still wrong, and what was put right. */
  readonly problems: readonly Problem[];
  readonly repaired: readonly Problem[];
  /** In how many chunks the repair found line hashes damaged, which only importing their logs again restores. */
  readonly lost_hashes: number;
}

const VERIFY: Shape<VerifyOptions> = { repair: boolean, ...WAIT };

const UNREADABLE: Problem = { part: 'SQLite file', problem: 'it is too damaged to be opened', repairable: false };

/** A database of an earlier release is checked in a migrated copy, since nothing should write to a damaged file. */
async function examine(path: string, options: WaitOptions): Promise<Pick<Verification, 'requests' | 'problems'>> {
  try {
    const snapshot = new Snapshot(await openReader(path, { ...options, migrate: 'a copy' }));
    try {
      // The check cannot stop for a writer, and takes far longer than a copy.
      await snapshot.move();
      const { problems } = diagnose(snapshot.db);
      return { problems, requests: problems.length === 0 ? scalar(snapshot.db, 'SELECT count(*) FROM hits') : null };
    } finally {
      await snapshot.close();
    }
  } catch (error) {
    if (isDamage(error)) return { problems: [UNREADABLE], requests: null };
    throw explainDatabaseError(error, path);
  }
}

/** Undefined if there is damage that no repair can mend. Then nothing is changed, so that nothing hides it. */
function mend(settings: LogsieveOptions, options: WaitOptions): Promise<Diagnosis | undefined> {
  return writing(databasePath(settings), options, (session) => {
    const found = diagnose(session.db);
    if (found.problems.some(({ repairable }) => !repairable)) return undefined;
    if (found.problems.length > 0) repair(session, found);
    renewFindings(session, rulesFor(session.db, settings.rules), { fromScratch: true });
    return found;
  }).catch((error: unknown) => {
    if (!isDamage(error)) throw error;
    return undefined;
  });
}

/** Checks SQLite's structures, the chunks, and the packed columns against the rows. */
export async function verifyDatabase(settings: LogsieveOptions, given?: VerifyOptions): Promise<Verification> {
  const options = checked(VERIFY, given);
  const mended = options.repair ? await mend(settings, options) : undefined;
  const { requests, problems } = await examine(databasePath(settings), options);
  return {
    ok: problems.length === 0,
    requests,
    problems,
    repaired: mended?.problems ?? [],
    lost_hashes: mended?.badHashes.length ?? 0,
  };
}

export function backUpDatabase(settings: LogsieveOptions, file: string, given?: WaitOptions): Promise<BackupResult> {
  if (['', '-', ':memory:'].includes(text(file, 'file').trim()))
    throw new UsageError(`A backup is written to a file, such as /backup/logs.db, not to "${file}".`);
  return backUp(databasePath(settings), file, checked(WAIT, given));
}
