import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  realpathSync,
  statfsSync,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, fileProblem, LogsieveError } from '../../errors.js';
import { grantAccess } from '../../files/access.js';

/*
 * The files of a database. Closing any descriptor of a file drops all of this process's locks on it, so nothing here
 * opens a file that SQLite may have open.
 */

/**
 * SQLite's own three files, the locks of writers and of pushes, a writer's request to readers, and a marker that
 * release 1.1 may have left.
 */
const SUFFIXES = ['-wal', '-shm', '-journal', '-lock', '-push', '-wait', '-hold'] as const;

/** The path of a file that belongs to the database. Like SQLite, it follows symbolic links. */
export function besideDatabase(path: string, suffix: (typeof SUFFIXES)[number]): string {
  return (existsSync(path) ? realpathSync(path) : path) + suffix;
}

/** The database and every file that may lie beside it. */
export function databaseFiles(path: string): string[] {
  return [path, ...SUFFIXES.map((suffix) => besideDatabase(path, suffix))];
}

/** The size of the write-ahead log. Unless it is 0, the database file alone may lack changes. */
export function walBytes(path: string): number {
  return statSync(besideDatabase(path, '-wal'), { throwIfNoEntry: false })?.size ?? 0;
}

/** What the database takes on disk, with its write-ahead log. */
export function databaseBytes(path: string): number {
  return statSync(path).size + walBytes(path);
}

/** The room that is left on the disk of a file or directory. */
export function freeBytes(path: string): number {
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

export function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Writing to a database takes files beside it, and so its directory too. */
export function mayWrite(path: string): boolean {
  return isWritable(path) && isWritable(dirname(realpathSync(path)));
}

export function requireWritable(path: string): void {
  const file = [path, besideDatabase(path, '-wal'), besideDatabase(path, '-shm'), dirname(realpathSync(path))].find(
    (each) => existsSync(each) && !isWritable(each),
  );
  if (file === undefined) return;
  throw new LogsieveError(
    `Cannot change the database ${path}: permission to write to ${file} is denied. Run as a user who has it.`,
  );
}

/** Creates an empty file unless there is one, with the owner and permissions of `model` if that is given. */
export function createFile(path: string, model?: string): void {
  let descriptor: number;
  try {
    if (!model) mkdirSync(dirname(path), { recursive: true });
    // Logs are personal data: the owner's group may read the file, others may not.
    descriptor = openSync(path, 'wx', model ? 0o600 : 0o640);
  } catch (error) {
    if (errorCode(error) === 'EEXIST' && existsSync(dirname(path)) && statSync(dirname(path)).isDirectory()) return;
    throw new LogsieveError(`Cannot create ${path}: ${fileProblem(error)}`);
  }
  closeWithAccessOf(descriptor, model);
}

/** Brings a file's owner and permissions into line with those of `model`, as far as this user may. */
export function matchAccess(path: string, model: string): void {
  const [own, wanted] = [path, model].map((file) => statSync(file, { throwIfNoEntry: false }));
  if (!own || !wanted || own.nlink > 1) return;
  if (own.uid === wanted.uid && own.gid === wanted.gid && ((own.mode ^ wanted.mode) & 0o666) === 0) return;
  try {
    // O_NOFOLLOW keeps a symbolic link from tricking root into changing the owner of some other file.
    closeWithAccessOf(openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW), model);
  } catch {
    // The file keeps its old access. A writer who cannot open a lock file replaces it.
  }
}

function closeWithAccessOf(descriptor: number, model: string | undefined): void {
  try {
    const wanted = model ? statSync(model, { throwIfNoEntry: false }) : undefined;
    if (wanted) grantAccess(descriptor, { ...wanted, mode: wanted.mode & 0o666 });
  } finally {
    closeSync(descriptor);
  }
}
