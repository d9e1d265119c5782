import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../errors.js';
import { STDIN } from '../../input/sources.js';
import { stopGrowingInputs } from '../../store/chunks/chunks.js';
import { lastImportsOfFiles } from '../../store/chunks/runs.js';
import { type WriteSession, writing } from '../../store/sessions/session.js';
import type { RunOptions } from '../import-options.js';
import { checkImportOptions } from '../run/import-paths.js';
import { ImportRun } from '../run/import-run.js';
import type { ImportSummary } from '../summary.js';
import { FollowedFiles } from './followed-files.js';

/** Often enough that a line is stored well within a second. */
export const POLL_MS = 200;
/** A follower waits this long for another writer, because nobody may be there to restart it. */
const LONGEST_WAIT_MS = 6 * 3_600_000;

export interface FollowerOptions extends RunOptions {
  /** Aborting it stops the follower, after a last pass. */
  readonly signal: AbortSignal;
  /** Called once for each file that cannot be read, and once for each warning. */
  readonly onProblem?: (message: string) => void;
}

/** An import run that reads what its files have gained at each poll. Other programs may write between two polls. */
export class Follower {
  readonly #session: WriteSession;
  readonly #options: Omit<FollowerOptions, 'signal'>;
  readonly #run: ImportRun;
  readonly #files: FollowedFiles;
  readonly #reported = new Set<string>();
  /** Why a file's latest reading failed, by its name. */
  readonly #unreadable = new Map<string, string>();
  #missing: readonly string[] = [];

  constructor(session: WriteSession, paths: readonly string[], options: Omit<FollowerOptions, 'signal'>) {
    this.#session = session;
    this.#options = options;
    this.#files = new FollowedFiles(paths, options.db, lastImportsOfFiles(session.db, options.label ?? ''));
    // The run gets no signal, so that the last pass stores everything that was written before the stop.
    this.#run = new ImportRun(session, { ...options, signal: undefined }, true);
    session.release();
  }

  get summary(): ImportSummary {
    return this.#run.summary;
  }

  /** Why some files are not being read, as of the latest poll. */
  get problems(): string[] {
    return [...this.#missing, ...this.#unreadable.values()];
  }

  async poll(isLast = false): Promise<void> {
    const [session, run] = [this.#session, this.#run];
    const { changed, held, dropped, problems } = await this.#files.findChanges();
    this.#missing = problems;
    for (const { source } of dropped) this.#unreadable.delete(source.name);
    for (const problem of problems) this.#report(problem);
    const ended = isLast ? [...dropped, ...this.#files.all] : dropped;
    if (changed.length + ended.length === 0 && !isLast && !run.hasMaintenanceDue()) return;
    await session.acquire({ onWait: this.#options.onWait, waitMs: this.#options.waitMs ?? LONGEST_WAIT_MS });
    const read = await run.pass(
      changed.map((file) => file.input(session.db, held.has(file))),
      isLast,
    );
    if (ended.length > 0)
      stopGrowingInputs(
        session.db,
        ended.flatMap(({ inputId }) => inputId ?? []),
      );
    // Without this, SQLite's cache would grow for weeks with pages that are never needed again.
    session.db.pragma('shrink_memory');
    if (!isLast) session.release();
    for (const { file, state, problem } of read) {
      if (problem) this.#report(`${file}: ${problem}`);
      if (state === 'failed') this.#unreadable.set(file, `${file}: ${problem}`);
      else this.#unreadable.delete(file);
    }
    for (const warning of run.summary.warnings.splice(0)) this.#report(warning);
  }

  async close(): Promise<void> {
    this.#files.close();
    await this.#run.close();
  }

  #report(message: string): void {
    if (this.#reported.has(message)) return;
    this.#reported.add(message);
    this.#options.onProblem?.(message);
  }
}

/** Imports, and goes on importing what is written, across rotations, until the signal says to stop. */
export async function followLogs(paths: readonly string[], options: FollowerOptions): Promise<ImportSummary> {
  checkImportOptions(paths, options);
  if (paths.includes(STDIN) || options.dryRun)
    throw new UsageError('--follow needs files to watch, and cannot be a --dry-run.');
  if (options.reread) throw new UsageError('--reread cannot be used with --follow. Reread first, and then follow.');
  return writing(options.db, { ...options, create: true }, async (session) => {
    const follower = new Follower(session, paths, options);
    try {
      while (!options.signal.aborted) {
        await follower.poll();
        await sleep(POLL_MS, undefined, { signal: options.signal }).catch(() => {});
      }
      await follower.poll(true);
    } finally {
      await follower.close();
    }
    return follower.summary;
  });
}
