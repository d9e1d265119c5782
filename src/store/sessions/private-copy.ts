import { chmodSync, constants, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorCode, fileProblem, LogsieveError } from '../../errors.js';
import { connect, type Database } from '../sqlite/database.js';
import { besideDatabase, databaseFiles } from '../sqlite/files.js';
import { WriteSession } from './session.js';

/*
 * Some databases need a writer before they can be read: one from an earlier release, and one whose journal was left
 * unfinished. A user who may not write reads a temporary copy instead.
 */

function stateOf(path: string): string {
  return databaseFiles(path)
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((stats) => `${stats?.size} ${stats?.mtimeMs}`)
    .join();
}

/** For a database that SQLite cannot open, so that no lock protects the copying. */
function copyFiles(path: string, copy: string): void {
  const before = stateOf(path);
  for (const suffix of ['', '-wal', '-journal'] as const) {
    const file = suffix ? besideDatabase(path, suffix) : path;
    if (!existsSync(file)) continue;
    copyFileSync(file, copy + suffix, constants.COPYFILE_FICLONE);
    chmodSync(copy + suffix, 0o600);
  }
  if (stateOf(path) !== before) throw new LogsieveError(`${path} changed while it was read. Run the command again.`);
}

/** Copies all pages from one snapshot. Without a transaction, it would start again after every write. */
async function copyPages(db: Database, copy: string): Promise<void> {
  db.exec('BEGIN; SELECT 1 FROM sqlite_schema');
  await db.backup(copy, { progress: () => 4096 });
}

/** A copy that has no name on disk, and so vanishes with its connection however the process ends. */
async function namelessCopy(path: string, source: Database | undefined): Promise<Database> {
  const directory = mkdtempSync(join(tmpdir(), 'logsieve-'));
  const copy = join(directory, 'copy.db');
  try {
    if (source) await copyPages(source, copy);
    else copyFiles(path, copy);
    return connect(copy).exec('PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY');
  } finally {
    source?.close();
    rmSync(directory, { recursive: true, force: true });
  }
}

/** A connection to an up-to-date copy of the database at `path`. It closes `source`, a connection to the original. */
export async function openPrivateCopy(
  path: string,
  source: Database | undefined,
  afterUpgrade: (session: WriteSession) => Promise<void> | void,
): Promise<Database> {
  let copy: Database | undefined;
  try {
    copy = await namelessCopy(path, source);
    await afterUpgrade(WriteSession.scratch(copy));
    copy.pragma('query_only = 1');
    // Messages, and `status`, must speak of the original.
    return Object.create(copy, { name: { value: path } });
  } catch (error) {
    copy?.close();
    if (!/^E[A-Z]+$|^SQLITE_FULL/.test(errorCode(error))) throw error;
    throw new LogsieveError(
      `${path} needs a writer before it can be read, and no copy of it can be made in ${tmpdir()} (TMPDIR): ${fileProblem(error)}`,
    );
  }
}
