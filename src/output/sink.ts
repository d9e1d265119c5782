import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { errorCode, fileProblem, LogsieveError } from '../errors.js';

/** Where results go. */
export interface Sink {
  /** Resolves when it is ready for more. */
  write(data: string | Uint8Array): Promise<void>;
  /** The columns that text for people may take. */
  readonly width: number;
  /** Whether that width is a terminal's, or was set with `COLUMNS`. Otherwise it is our own choice. */
  readonly hasOwnWidth?: boolean;
  readonly colour: boolean;
  finish(): void;
  abandon(): void;
}

/** The width for a pipe or file. It suits a mail from cron or a pager, and leaves room for a URL beside its counts. */
export const READABLE_WIDTH = 120;

/** The reader of a pipe went away, as `head` does. That is no failure. */
export class OutputClosed extends Error {}

export function streamSink(stream: Writable & { isTTY?: boolean; columns?: number }, env: NodeJS.ProcessEnv): Sink {
  let failure: unknown;
  stream.on('error', (error) => {
    failure = error;
  });
  const ownWidth = (stream.isTTY && stream.columns) || Number(env.COLUMNS);
  return {
    width: ownWidth || READABLE_WIDTH,
    hasOwnWidth: ownWidth > 0,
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
