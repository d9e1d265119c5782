import { once } from 'node:events';
import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { errorCode, fileProblem, LogsieveError, UsageError } from '../errors.js';

/** Where results go. */
export interface Sink {
  /** Resolves when it is ready for more. */
  write(data: string | Uint8Array): Promise<void>;
  /** The terminal's width; Infinity for a pipe or file. */
  readonly width: number;
  readonly colour: boolean;
  finish(): void;
  abandon(): void;
}

/** The reader of a pipe went away, as `head` does. That is no failure. */
export class OutputClosed extends Error {}

export function streamSink(stream: Writable & { isTTY?: boolean; columns?: number }, env: NodeJS.ProcessEnv): Sink {
  let failure: unknown;
  stream.on('error', (error) => {
    failure = error;
  });
  return {
    width: (stream.isTTY && stream.columns) || Number(env.COLUMNS) || Infinity,
    colour: stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb',
    async write(data) {
      try {
        if (!failure && !stream.write(data)) await once(stream, 'drain');
      } catch (error) {
        failure = error;
      }
      if (failure)
        throw /EPIPE|ECONNRESET/.test(errorCode(failure))
          ? new OutputClosed()
          : new LogsieveError(`Cannot write the output: ${fileProblem(failure)}`);
    },
    finish() {},
    abandon() {},
  };
}

/** Writes beside the file and renames at the end, so that a failure leaves no half file under its name. */
function fileSink(path: string): Sink {
  const attempt = <Result>(action: () => Result): Result => {
    try {
      return action();
    } catch (error) {
      throw new LogsieveError(`Cannot write ${path}: ${fileProblem(error)}`);
    }
  };
  const existing = attempt(() => statSync(path, { throwIfNoEntry: false }));
  // A device or named pipe must be written to, not replaced.
  const inPlace = existing !== undefined && (!existing.isFile() || path.startsWith('/dev/'));
  const final = existing && !inPlace ? realpathSync(path) : path;
  const partial = inPlace ? path : join(dirname(final), `.${basename(final).slice(0, 200)}.${process.pid}.part`);
  let descriptor: number | undefined = attempt(() => openSync(partial, inPlace ? 'a' : 'wx'));
  if (existing && !inPlace) fchmodSync(descriptor, existing.mode);
  const close = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  return {
    width: Infinity,
    colour: false,
    write: async (data) => attempt(() => writeFileSync(descriptor ?? -1, data)),
    finish: () =>
      attempt(() => {
        if (!inPlace) fsyncSync(descriptor ?? -1);
        close();
        if (!inPlace) renameSync(partial, final);
      }),
    abandon() {
      close();
      if (!inPlace) rmSync(partial, { force: true });
    },
  };
}

/** A file for results, which must not take the place of the database or of a log that they come from. */
export function outputFile(path: string, db: string | undefined, logs: readonly string[]): Sink {
  if (path === '') throw new UsageError('--output takes the path of a file.');
  const output = existsSync(path) ? statSync(path) : undefined;
  const isOutput = (file: string): boolean => {
    const other = output?.isFile() && existsSync(file) ? statSync(file) : undefined;
    return other !== undefined && other.ino === output?.ino && other.dev === output.dev;
  };
  if (isOutput(db ?? '')) throw new UsageError('--output names the database itself. Choose another file.');
  if (logs.some(isOutput)) throw new UsageError('--output names a log that is being read. Choose another file.');
  return fileSink(path);
}
