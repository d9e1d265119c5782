import { tmpdir } from 'node:os';
import { findSources, readSource } from '../input/sources.js';
import { WriteSession } from '../store/sessions/session.js';
import { type Database, explainDatabaseError } from '../store/sqlite/database.js';
import { checkImportOptions } from './import-logs.js';
import type { ImportOptions } from './import-options.js';
import { ImportRun } from './import-run.js';
import type { ImportSummary } from './summary.js';

/** Imports into a database that vanishes when it is closed. */
export async function importToScratch(
  paths: readonly string[],
  options: ImportOptions,
): Promise<{ db: Database; summary: ImportSummary }> {
  checkImportOptions(paths, options);
  const sources = await findSources(paths);
  const session = WriteSession.scratch();
  try {
    const run = new ImportRun(session, options);
    await run
      .pass(sources.map((source) => ({ source, open: () => ({ bytes: readSource(source) }) })))
      .finally(() => run.close());
    session.commit();
    return { db: session.db, summary: run.summary };
  } catch (error) {
    session.close();
    throw explainDatabaseError(error, `in ${tmpdir()} (TMPDIR)`);
  }
}
