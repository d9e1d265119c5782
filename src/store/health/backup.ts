import {
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { errorCode, fileProblem, LogsieveError, UsageError } from '../../errors.js';
import { grantAccess } from '../../files/access.js';
import { removeAtExit } from '../../files/remove-at-exit.js';
import { areChecksumsValid } from '../columns/chunk-arrays.js';
import { APPLICATION_ID, isCurrent, PAGE_SIZE, schemaVersion } from '../schema/migrations.js';
import { closeReader, openReader } from '../sessions/reader.js';
import { connect, DamageError, type Database, explainDatabaseError, scalar } from '../sqlite/database.js';
import { besideDatabase, databaseFiles, walBytes } from '../sqlite/files.js';
import { setting } from '../sqlite/settings.js';
import type { WaitOptions } from '../sqlite/waiting.js';

export type BackupResult = { readonly file: string; readonly requests: number; readonly size: number };

/** Where SQLite's header counts the changes to the file, and names its program (sqlite.org/fileformat.html). */
const HEADER = { bytes: 100, changeCounter: 24, applicationId: 68 };

function withFile(path: string, use: (descriptor: number) => unknown): void {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Returns the real path to write to. It refuses to replace anything but an earlier backup or an empty file. */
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
  const header = Buffer.alloc(HEADER.bytes);
  withFile(target, (descriptor) => readSync(descriptor, header));
  if (header.readUInt32BE(HEADER.applicationId) !== APPLICATION_ID)
    throw new LogsieveError(`${file} exists and is no logsieve database, so it was left as it is. Name another file.`);
  // A backup is written in one transaction. Any later writer raises the counter, if only by starting its WAL.
  if (header.readUInt32BE(HEADER.changeCounter) === 1) return target;
  throw new LogsieveError(
    `${file} is a database that has been written to, not an earlier backup, so it was left as it is. To back it up, run: logsieve backup --db ${file} COPY. To replace it, delete it first.`,
  );
}

/** Each database gets a random seed when it is made, and its copies keep that. One of release 1.0 has none. */
function seedOf(path: string): string | undefined {
  let db: Database | undefined;
  try {
    db = connect(path, { readonly: true, fileMustExist: true });
    return setting(db, 'value-seed');
  } catch {
    // A backup that is missing or damaged is worth nothing.
    return undefined;
  } finally {
    db?.close();
  }
}

/** After a loss, cron makes a new database. Its first backup must not take the place of the only copy of the old one. */
function refuseOtherBackup(db: Database, target: string, file: string): void {
  const earlier = seedOf(target);
  if (earlier !== undefined && earlier !== setting(db, 'value-seed'))
    throw new LogsieveError(
      `${file} is the backup of another database, so it was left as it is. Name another file, or delete that one first.`,
    );
}

/** Tests the checksums of a new copy, and counts its requests. SQLite has already read every page to make the copy. */
function checkedCount(copy: string, original: string): number {
  const db = connect(copy, { readonly: true });
  try {
    if (isCurrent(schemaVersion(db)) && !areChecksumsValid(db)) throw new DamageError(original);
    return scalar(db, 'SELECT count(*) FROM hits');
  } finally {
    db.close();
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Returns the temporary name for a backup, and removes partial backups that a power cut has left behind. */
function partialPath(target: string): string {
  const [directory, prefix] = [dirname(target), `.${basename(target).slice(0, 200)}.`];
  for (const name of readdirSync(directory).filter((each) => each.startsWith(prefix))) {
    const pid = Number(/^(\d+)\.part(?:-journal)?$/.exec(name.slice(prefix.length))?.[1]);
    if (pid === process.pid || (pid && !isRunning(pid))) rmSync(join(directory, name), { force: true });
  }
  return join(directory, `${prefix}${process.pid}.part`);
}

function writeCopy(db: Database, path: string, file: string): number {
  const target = checkedTarget(path, file);
  refuseOtherBackup(db, target, file);
  const partial = partialPath(target);
  const removePartial = removeAtExit(partial, `${partial}-journal`);
  try {
    closeSync(openSync(partial, 'wx', 0o600));
    db.pragma(`page_size = ${PAGE_SIZE}`);
    // Unlike a copy of the pages, this carries over nothing that was deleted.
    db.prepare('VACUUM INTO ?').run(partial);
    const requests = checkedCount(partial, path);
    const own = statSync(path);
    // When it replaces an earlier backup, the file keeps that owner and group. It gets only the permissions that both
    // the earlier backup and the database have.
    const { uid, gid, mode } = statSync(target, { throwIfNoEntry: false }) ?? own;
    withFile(partial, (descriptor) => {
      fsyncSync(descriptor);
      grantAccess(descriptor, { uid, gid, mode: mode & own.mode & 0o666 });
    });
    // Somebody may have begun to use the earlier backup meanwhile.
    renameSync(partial, checkedTarget(path, file));
    return requests;
  } finally {
    removePartial();
  }
}

/**
 * Writes the database as it is at one moment to one file with the same owner and permissions, while imports go on.
 * The file gets its name only when it is whole. A database of an earlier release is not migrated.
 */
export async function backUp(path: string, file: string, options: WaitOptions = {}): Promise<BackupResult> {
  const db = await openReader(path, { ...options, migrate: 'never' });
  try {
    return { file, requests: writeCopy(db, path, file), size: statSync(file).size };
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
