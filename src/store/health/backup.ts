import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { errorCode, fileProblem, LogsieveError, UsageError } from '../../errors.js';
import { checksumsHold } from '../columns/chunk-arrays.js';
import { APPLICATION_ID, isCurrent, PAGE_SIZE, schemaVersion } from '../schema/migrations.js';
import { closeReader, openReader } from '../sessions/reader.js';
import { connect, DamageError, type Database, explainDatabaseError, scalar } from '../sqlite/database.js';
import { besideDatabase, databaseFiles, matchAccess, walBytes } from '../sqlite/files.js';
import type { WaitOptions } from '../sqlite/waiting.js';

export type BackupResult = { readonly file: string; readonly requests: number; readonly size: number };

/** Where SQLite's header holds the id of the program that a file belongs to. */
const APPLICATION_ID_OFFSET = 68;

function withFile(path: string, use: (descriptor: number) => unknown): void {
  const descriptor = openSync(path, 'r');
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** The real path to write to. Only an earlier backup, or an empty file, may be there already. */
function checkedTarget(path: string, file: string): string {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (file.endsWith('/') || (existing && !existing.isFile()))
    throw new UsageError(`${file} is not a file. Name the file to write, such as ${join(file, 'backup.db')}.`);
  const target = existing ? realpathSync(file) : join(realpathSync(dirname(resolve(file))), basename(file));
  const own = statSync(path);
  if (databaseFiles(realpathSync(path)).includes(target) || (existing?.ino === own.ino && existing.dev === own.dev))
    throw new UsageError(`${file} is the database itself, or one of its files. Name another.`);
  if (walBytes(target) > 0 || existsSync(besideDatabase(target, '-journal')))
    throw new LogsieveError(`${file} is a database in use, with a journal beside it. Name another file.`);
  if (!existing?.size) return target;
  const id = Buffer.alloc(4);
  withFile(target, (descriptor) => readSync(descriptor, id, 0, id.length, APPLICATION_ID_OFFSET));
  if (id.readUInt32BE() === APPLICATION_ID) return target;
  throw new LogsieveError(`${file} exists and is no logsieve database, so it was left as it is. Name another file.`);
}

/** The number of requests in a fresh copy. SQLite has read every page to make it, but not tested the checksums. */
function checkedCount(copy: string, original: string): number {
  const db = connect(copy, { readonly: true });
  try {
    if (isCurrent(schemaVersion(db)) && !checksumsHold(db)) throw new DamageError(original);
    return scalar(db, 'SELECT count(*) FROM hits');
  } finally {
    db.close();
  }
}

function writeCopy(db: Database, path: string, target: string): number {
  const partial = join(dirname(target), `.${basename(target).slice(0, 200)}.${process.pid}.part`);
  try {
    rmSync(partial, { force: true });
    closeSync(openSync(partial, 'wx', 0o600));
    db.pragma(`page_size = ${PAGE_SIZE}`);
    // Unlike a copy of the pages, this carries over nothing that was deleted.
    db.prepare('VACUUM INTO ?').run(partial);
    const requests = checkedCount(partial, path);
    withFile(partial, fsyncSync);
    matchAccess(partial, path);
    renameSync(partial, target);
    return requests;
  } finally {
    for (const file of [partial, `${partial}-journal`]) rmSync(file, { force: true });
  }
}

/**
 * Writes the database as it is at one moment to one file with the same owner and permissions, while imports go on.
 * The file gets its name only when it is whole. A database of an earlier release is not migrated.
 */
export async function backUp(path: string, file: string, options: WaitOptions = {}): Promise<BackupResult> {
  const db = await openReader(path, { ...options, migrate: 'never' });
  try {
    const target = checkedTarget(path, file);
    return { file, requests: writeCopy(db, path, target), size: statSync(target).size };
  } catch (error) {
    if (/^SQLITE_(?:FULL|IOERR_WRITE)/.test(errorCode(error)))
      throw new LogsieveError(
        `Cannot write ${file}: the disk is full, or failed. Free some space, or name another place.`,
      );
    if (/^E[A-Z]+$/.test(errorCode(error))) throw new LogsieveError(`Cannot write ${file}: ${fileProblem(error)}`);
    throw explainDatabaseError(error, path);
  } finally {
    closeReader(db);
  }
}
