import { closeSync, constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { fileProblem, LogsieveError, UsageError } from '../../errors.js';
import { isStream, STDIN } from '../../input/sources.js';
import { Remote, type SendPiece } from '../../threads/remote.js';
import type { RunOptions } from '../import-options.js';

/** How long the process gets to finish before it is killed. Killing it loses nothing: the next import catches up. */
const FINISH_MS = 10_000;
const ENDED = 'The input has ended, so no more lines will come from it.';
const DIED = 'Reading the logs was ended by the system, perhaps for want of memory.';

export interface BackgroundJob {
  readonly paths: readonly string[];
  readonly options: RunOptions;
}

export type ImportEvent =
  | { readonly kind: 'note'; readonly message: string }
  /** What the logs held at the start has been stored. */
  | { readonly kind: 'ready' }
  /** All that now keeps lines from being stored. It replaces the list before. */
  | { readonly kind: 'problems'; readonly problems: readonly string[] };

export interface BackgroundMethods {
  /** Imports until the pipe ends or `finish` is called. */
  run(job: BackgroundJob, send: SendPiece<ImportEvent>): Promise<void>;
  finish(_: undefined): void;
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
 * Keeps a database up to date with growing files or a pipe. The import runs in a child process, so that it follows
 * rotations while this process is busy or stalled, and can be killed in the middle of a large log.
 */
export class BackgroundImport {
  /** Whether the input is a pipe. Every line that comes through a pipe counts as new. */
  readonly isStream: boolean;
  readonly #child: Remote<BackgroundMethods>;
  readonly #ended: Promise<void>;
  #state: 'starting' | 'ready' | 'done' | 'failed' = 'starting';
  #failure: unknown;
  #problems: readonly string[] = [];

  constructor({ paths, options }: BackgroundJob, onNote: (message: string) => void) {
    const stream = openStream(paths);
    this.isStream = stream !== undefined;
    this.#child = Remote.inProcess('dist/ingest/follow/background-process.js', () => new LogsieveError(DIED), stream);
    if (stream) closeSync(stream);
    this.#ended = this.#run({ paths: this.isStream ? [STDIN] : paths, options }, onNote);
  }

  /** Whether what the logs held at the start has been stored, or the import has ended. */
  get isReady(): boolean {
    return this.#state !== 'starting';
  }

  /** Whether the import has ended or failed. Nothing more will be stored. */
  get hasEnded(): boolean {
    return this.#state === 'done' || this.#state === 'failed';
  }

  /** Why the database lacks lines of the logs, or will get no more. */
  get problems(): readonly string[] {
    return this.hasEnded ? [...this.#problems, ENDED] : this.#problems;
  }

  throwIfFailed(): void {
    if (this.#state === 'failed') throw this.#failure;
  }

  /** Lets the import store what is written so far and end its run. Returns false if it failed or had to be killed. */
  async finish(): Promise<boolean> {
    if (this.#state === 'ready') {
      // If the process has died, `#run` reports it.
      this.#child.call('finish', undefined).catch(() => {});
      await Promise.race([this.#ended, sleep(FINISH_MS, undefined, { ref: false })]);
    }
    await this.close();
    return this.#state === 'done';
  }

  close(): Promise<void> {
    return this.#child.kill(new LogsieveError('The import was closed.'));
  }

  async #run(job: BackgroundJob, onNote: (message: string) => void): Promise<void> {
    try {
      for await (const event of this.#child.stream('run', job)) {
        if (event.kind === 'note') onNote(event.message);
        else if (event.kind === 'problems') this.#problems = event.problems;
        else this.#state = 'ready';
      }
      this.#state = 'done';
    } catch (error) {
      [this.#state, this.#failure] = ['failed', error];
    }
  }
}
