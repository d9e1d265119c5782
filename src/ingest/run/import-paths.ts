import { existsSync, statSync } from 'node:fs';
import { UsageError } from '../../errors.js';
import { fileKey, findSources, readSource, type Source } from '../../input/sources.js';
import { checkedParseOptions } from '../../parse/options.js';
import { copyIdentity } from '../../store/chunks/runs.js';
import { closeReader, openReader } from '../../store/sessions/reader.js';
import { WriteSession, writing } from '../../store/sessions/session.js';
import { databaseFiles } from '../../store/sqlite/files.js';
import { keptMs } from '../../time/moment.js';
import { ruleSet } from '../../triage/rule-set.js';
import type { RunOptions } from '../import-options.js';
import { emptyFileSummary, emptySummary, type ImportSummary } from '../summary.js';
import { ImportRun } from './import-run.js';

export function checkImportOptions(paths: readonly string[], options: RunOptions): void {
  if (paths.length === 0) throw new UsageError('Name the logs to import: files, directories, or - for standard input.');
  checkedParseOptions(options);
  ruleSet(options.rules);
  if (options.keep !== undefined) keptMs(options.keep);
}

/** Leaves out the database's own files, because closing one of them would drop SQLite's locks on it. */
export function withoutDatabase(sources: readonly Source[], db: string): Source[] {
  const keyOf = (path: string): string | undefined => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && fileKey(stats);
  };
  const own = new Set(databaseFiles(db).map(keyOf).filter(Boolean));
  return sources.flatMap((source) => {
    if (source.problem || !own.has(keyOf(source.name))) return [source];
    return source.found
      ? []
      : [{ ...source, problem: 'it is the database itself, not an access log. Check the path.' }];
  });
}

/** Makes one run over some sources, in a session that is already open. */
export async function importSources(
  session: WriteSession,
  sources: readonly Source[],
  options: RunOptions,
): Promise<ImportSummary> {
  const run = new ImportRun(session, options);
  await run
    .pass(sources.map((source) => ({ source, open: () => ({ bytes: readSource(source) }) })))
    .finally(() => run.close());
  return run.summary;
}

/** Imports into a temporary database that has been given the hashes of the stored lines. */
async function dryRun(db: string, work: (session: WriteSession) => Promise<ImportSummary>): Promise<ImportSummary> {
  const session = WriteSession.scratch();
  try {
    if (existsSync(db) && statSync(db).size > 0) {
      const reader = await openReader(db, { migrate: 'a copy' });
      reader.transaction(() => copyIdentity(reader, session.db))();
      closeReader(reader);
    }
    return await work(session);
  } finally {
    session.close();
  }
}

/**
 * Imports files, directories, globs or `-`, adding only the lines that the database does not have yet.
 * A file that cannot be read is reported in the summary, with `state: 'failed'`, and does not stop the others.
 */
export async function importPaths(paths: readonly string[], options: RunOptions): Promise<ImportSummary> {
  checkImportOptions(paths, options);
  const sources = withoutDatabase(await findSources(paths), options.db);
  if (sources.every(({ problem }) => problem)) {
    const summary = emptySummary();
    for (const { name, problem } of sources)
      summary.files.push({ ...emptyFileSummary(name), state: 'failed', problem: problem ?? null });
    return summary;
  }
  const work = (session: WriteSession): Promise<ImportSummary> => importSources(session, sources, options);
  return options.dryRun ? dryRun(options.db, work) : writing(options.db, { ...options, create: true }, work);
}
