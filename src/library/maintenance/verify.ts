import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { boolean, checked, type Given } from '../../options.js';
import { repair } from '../../store/health/repair.js';
import { type Diagnosis, diagnose, type Problem } from '../../store/health/verify.js';
import { openReader } from '../../store/sessions/reader.js';
import { writing } from '../../store/sessions/session.js';
import { Snapshot } from '../../store/sessions/snapshot.js';
import { explainDatabaseError, isDamage, scalar } from '../../store/sqlite/database.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';

const VERIFY = {
  /** Builds what is derived again: packed columns, indexes and findings. */
  repair: boolean,
  ...WAIT,
};

export type VerifyOptions = Given<typeof VERIFY>;

export interface Verification {
  /** Whether the database is whole now. */
  readonly ok: boolean;
  /** How many requests were checked; null unless it is whole. */
  readonly requests: number | null;
  /** What is still wrong, and what was put right. */
  readonly problems: readonly Problem[];
  readonly repaired: readonly Problem[];
  /** How many chunks had damaged line hashes. Only importing their logs again restores those. */
  readonly lost_hashes: number;
}

const UNREADABLE: Problem = { part: 'SQLite file', problem: 'it is too damaged to be opened', repairable: false };

/** A database of an earlier release is checked in a migrated copy, since nothing should write to a damaged file. */
async function examine(path: string, options: WaitOptions): Promise<Pick<Verification, 'requests' | 'problems'>> {
  try {
    const snapshot = new Snapshot(await openReader(path, { ...options, migrate: 'a copy' }));
    try {
      // The check cannot pause for a writer and is slow, so it runs on a private copy.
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

/** Returns what it repaired. If any damage is beyond repair, it changes nothing and returns undefined. */
function repairIfPossible(settings: Settings, options: WaitOptions): Promise<Diagnosis | undefined> {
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
export async function verifyDatabase(settings: Settings, given?: VerifyOptions): Promise<Verification> {
  const options = checked(VERIFY, given);
  const repaired = options.repair ? await repairIfPossible(settings, options) : undefined;
  const { requests, problems } = await examine(databasePath(settings), options);
  return {
    ok: problems.length === 0,
    requests,
    problems,
    repaired: repaired?.problems ?? [],
    lost_hashes: repaired?.badHashes.length ?? 0,
  };
}
