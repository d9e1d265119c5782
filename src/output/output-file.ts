import {
  closeSync,
  existsSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileProblem, LogsieveError, UsageError } from '../errors.js';
import { type Access, grantAccess } from '../files/access.js';
import { removeAtExit } from '../files/remove-at-exit.js';
import { READABLE_WIDTH, type Sink } from './sink.js';

/** What the results in a file come from. */
export interface Origin {
  readonly db: string | undefined;
  /** The requests are not those of `db`, but come from ClickHouse or straight from the logs. */
  readonly isElsewhere: boolean;
  readonly logs: readonly string[];
  /** The results say nothing of any person or request, so they are made readable like any other new file. */
  readonly isPublic?: boolean;
}

/** Names for a descriptor that the shell has opened, perhaps on a file that it appends to. */
const OPEN_DESCRIPTOR = /^\/(?:dev\/(?:stdout|stderr|fd\/\d+)|proc\/\w+\/fd\/\d+)$/;

/** Those who may read the database may read a new file, if the umask allows. Without a database, only its owner may. */
function accessOfNewFile(db: string | undefined): Access {
  const { gid, mode } = (db && statSync(db, { throwIfNoEntry: false })) || { gid: -1, mode: 0 };
  return { uid: -1, gid, mode: (0o600 | (mode & 0o044)) & ~process.umask() };
}

/** Where symbolic links lead, even if no file is there yet. */
function linkTarget(path: string): string {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? linkTarget(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

/** Writes beside the file and renames at the end, so that a failure leaves no half file, under any name. */
function fileSink(path: string, { db, isElsewhere, isPublic }: Origin): Sink {
  const attempt = <Result>(action: () => Result): Result => {
    try {
      return action();
    } catch (error) {
      throw new LogsieveError(`Cannot write ${path}: ${fileProblem(error)}`);
    }
  };
  const existing = attempt(() => statSync(path, { throwIfNoEntry: false }));
  // A device or named pipe must be written to, not replaced.
  const inPlace = existing !== undefined && (!existing.isFile() || OPEN_DESCRIPTOR.test(path));
  const final = inPlace ? path : attempt(() => linkTarget(path));
  const partial = inPlace ? path : join(dirname(final), `.${basename(final).slice(0, 200)}.${process.pid}.part`);
  const access = existing ?? (isPublic ? undefined : accessOfNewFile(isElsewhere ? undefined : db));
  // The file starts private. Someone who opened it while it was readable by all could go on reading after a chmod.
  let descriptor: number | undefined = attempt(() => openSync(partial, inPlace ? 'a' : 'wx', access ? 0o600 : 0o666));
  if (access && !inPlace) grantAccess(descriptor, access);
  const removePartial = inPlace ? undefined : removeAtExit(resolve(partial));
  const close = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  return {
    width: READABLE_WIDTH,
    colour: false,
    write: async (data) => attempt(() => writeFileSync(descriptor ?? -1, data)),
    finish: () =>
      attempt(() => {
        if (!inPlace) fsyncSync(descriptor ?? -1);
        close();
        if (!inPlace) renameSync(partial, final);
        removePartial?.();
      }),
    abandon() {
      close();
      removePartial?.();
    },
  };
}

/**
 * A file for results, which must not take the place of the database or of a log that they come from.
 * A file that is replaced keeps its owner, group and mode.
 */
export function outputFile(path: string, origin: Origin): Sink {
  const { db, logs } = origin;
  if (path === '') throw new UsageError('--output takes the path of a file.');
  const output = existsSync(path) ? statSync(path) : undefined;
  const isOutput = (file: string): boolean => {
    const other = output?.isFile() && existsSync(file) ? statSync(file) : undefined;
    return other !== undefined && other.ino === output?.ino && other.dev === output.dev;
  };
  if (isOutput(db ?? '')) throw new UsageError('--output names the database itself. Choose another file.');
  if (logs.some(isOutput)) throw new UsageError('--output names a log that is being read. Choose another file.');
  return fileSink(path, origin);
}
