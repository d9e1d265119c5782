import { tmpdir } from 'node:os';
import { findSources } from '../../input/sources.js';
import { WriteSession } from '../../store/sessions/session.js';
import { type Database, explainDatabaseError } from '../../store/sqlite/database.js';
import type { RunOptions } from '../import-options.js';
import type { ImportSummary } from '../summary.js';
import { checkImportOptions, importSources } from './import-paths.js';

/** Imports into a temporary database, which is deleted when it is closed. */
export async function importToTemporaryDatabase(
  paths: readonly string[],
  options: RunOptions,
): Promise<{ db: Database; summary: ImportSummary }> {
  checkImportOptions(paths, options);
  const sources = await findSources(paths);
  const session = WriteSession.scratch();
  try {
    const summary = await importSources(session, sources, options);
    session.commit();
    return { db: session.db, summary };
  } catch (error) {
    session.close();
    throw explainDatabaseError(error, `in ${tmpdir()} (TMPDIR)`);
  }
}
