import { chmodSync, constants, copyFileSync, existsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { errorCode, fileProblem, LogsieveError } from '../../errors.js';
import { beginReading, connect, type Database, fileBytes } from '../sqlite/database.js';
import { besideDatabase, databaseFiles, freeBytes } from '../sqlite/files.js';
import { withTemporaryDatabase } from '../sqlite/temporary-files.js';
import { WriteSession } from './session.js';

/*
 * A reader goes on from a temporary copy when it gives way to a writer. So does a user who may not write, if the
 * database needs a writer before it can be read: it is from an earlier release, or its journal was left unfinished.
 */

const PAGES_PER_STEP = 4096;
/** Where SQLite's header says whether there is a WAL. A database in memory cannot have one. */
const JOURNAL_BYTES = [18, 20] as const;

/** Whether a reader's connection is to a database that nobody else uses. The shared file is opened read-only. */
export function isPrivate(db: Database): boolean {
  return !db.readonly;
}

/** The same connection under another name, since messages and `status` must speak of the original. */
export function knownAs(path: string, db: Database): Database {
  return Object.create(db, { name: { value: path } });
}

export function copyInMemory(db: Database): Database {
  return knownAs(db.name, connect(db.serialize().fill(1, ...JOURNAL_BYTES)));
}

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

function connectToCopy(path: string): Database {
  return connect(path).exec('PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY');
}

/**
 * Copies what a connection sees, and gives `use` a connection to the copy and its path. Afterwards the copy has no name
 * on disk, and so vanishes with its last connection.
 */
export function withCopy<Result>(
  db: Database,
  use: (copy: Database, path: string) => Result | Promise<Result>,
): Promise<Result> {
  return withTemporaryDatabase(async (path) => {
    // Without a transaction, the copying would start again after every write.
    beginReading(db);
    // Filling the disk to find this out would harm other programs.
    if (freeBytes(tmpdir()) < fileBytes(db))
      throw new LogsieveError(
        `There is no room for a copy of the database in ${tmpdir()}. Name another place in TMPDIR.`,
      );
    await db.backup(path, { progress: () => PAGES_PER_STEP });
    return use(connectToCopy(path), path);
  });
}

async function namelessCopy(path: string, source: Database | undefined): Promise<Database> {
  if (source) return withCopy(source, (copy) => copy).finally(() => source.close());
  return withTemporaryDatabase(async (copy) => {
    copyFiles(path, copy);
    return connectToCopy(copy);
  });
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
    return knownAs(path, copy);
  } catch (error) {
    copy?.close();
    if (!/^E[A-Z]+$|^SQLITE_FULL/.test(errorCode(error))) throw error;
    throw new LogsieveError(
      `${path} needs a writer before it can be read, and no copy of it can be made in ${tmpdir()} (TMPDIR): ${fileProblem(error)}`,
    );
  }
}
