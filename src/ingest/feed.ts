import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { fileProblem, LogsieveError, UsageError } from '../errors.js';
import { isStream, STDIN } from '../input/sources.js';
import { packageFile } from '../package-files.js';
import type { ImportOptions } from './import-options.js';

/** An import that is killed after this loses nothing, and is finished by the next. */
const FINISH_MS = 10_000;

export interface FeedOrder {
  readonly paths: readonly string[];
  readonly options: ImportOptions;
}

export interface FeedNews {
  readonly note?: string;
  readonly isReady?: boolean;
  readonly hasEnded?: boolean;
  readonly failure?: string;
  readonly isUsage?: boolean;
}

/** The descriptor of the one pipe among the paths, if there is one. */
function openStream(paths: readonly string[]): number | undefined {
  const stream = paths.find(isStream);
  if (stream === undefined) return undefined;
  if (paths.length > 1)
    throw new UsageError('A pipe can only be followed alone. Give --from either files or one pipe.');
  if (stream === STDIN && isatty(0))
    throw new UsageError('--from - reads a log from a pipe, as in: kubectl logs -f web | logsieve watch --from -');
  try {
    // Opening a named pipe would otherwise stop this process until it has a writer.
    return stream === STDIN ? 0 : openSync(stream, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    throw new LogsieveError(`${stream}: ${fileProblem(error)}`);
  }
}

/**
 * Keeps a database up to date with growing files or a pipe. It does so in a process of its own, which goes
 * on through rotations while its reader is busy or stalled, and can be ended at once in the middle of a large log.
 */
export class Feed {
  /** A pipe has no past: all that comes through it is new. */
  readonly isStream: boolean;
  readonly #child: ChildProcess;
  #state: FeedNews = {};

  constructor({ paths, options }: FeedOrder, onNote: (message: string) => void) {
    const stream = openStream(paths);
    this.isStream = stream !== undefined;
    this.#child = fork(packageFile('dist/ingest/feed-process.js'), {
      stdio: [stream ?? 'ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      execArgv: [],
    });
    if (stream) closeSync(stream);
    const fail = (): void => {
      this.#state = {
        failure: 'Reading the logs was ended by the system, perhaps for want of memory.',
        ...this.#state,
      };
    };
    this.#child.on('error', fail).on('close', fail);
    this.#child.on('message', (news: FeedNews) => {
      if (news.note) onNote(news.note);
      this.#state = { ...this.#state, ...news };
    });
    this.#child.send({ paths: this.isStream ? [STDIN] : paths, options });
  }

  /** Whether what the logs held at the start has been stored, or there will be no more. */
  get isReady(): boolean {
    return Boolean(this.#state.isReady || this.#state.hasEnded || this.#state.failure);
  }

  /** Whether the pipe has ended or failed, and all that it gave has been stored. */
  get hasEnded(): boolean {
    return Boolean(this.#state.hasEnded || this.#state.failure);
  }

  throwIfFailed(): void {
    const { failure, isUsage, hasEnded } = this.#state;
    if (failure && !hasEnded) throw new (isUsage ? UsageError : LogsieveError)(failure);
  }

  /** Closes it after it has stored what is written so far and ended its run. False if it had to be killed instead. */
  async finish(): Promise<boolean> {
    if (this.isReady && !this.hasEnded) {
      this.#child.send('finish', () => {});
      for (const end = Date.now() + FINISH_MS; !this.hasEnded && Date.now() < end; ) await sleep(20);
    }
    await this.close();
    return this.#state.hasEnded === true;
  }

  async close(): Promise<void> {
    if (this.#child.kill('SIGKILL')) await once(this.#child, 'exit');
  }
}
