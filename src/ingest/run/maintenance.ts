import { isBehind, renewFindings } from '../../analysis/freshness.js';
import { runFindings } from '../../analysis/run-findings.js';
import { errorCode } from '../../errors.js';
import type { HistorySettings } from '../../history/prune.js';
import { newestRequestOfLastChunk } from '../../store/chunks/chunks.js';
import { eraseDeleted } from '../../store/removal/erase.js';
import { removeUnusedValues } from '../../store/removal/removal.js';
import { hasLinesBefore } from '../../store/removal/retention.js';
import type { WriteSession } from '../../store/sessions/session.js';
import { fullDiskProblem } from '../../store/sqlite/full-disk.js';
import { counted } from '../../text/numbers.js';
import { HOUR } from '../../time/calendar.js';
import { keptMs } from '../../time/moment.js';
import { proxyNote } from '../../triage/proxy-signs.js';
import type { RunOptions } from '../import-options.js';
import type { ImportSummary } from '../summary.js';
import type { Pipeline } from './pipeline.js';
import { Throttle } from './throttle.js';

const JUDGING = { leastMs: 0, mostMs: 60_000, timesItsCost: 10 };
/** Keeping the history takes two passes over the whole database. */
const PRUNING = { leastMs: 1000, mostMs: HOUR, timesItsCost: 20 };
/** Finding unused dictionary values takes a pass over the whole database. */
const ERASING = { leastMs: 1000, mostMs: HOUR, timesItsCost: 50 };
/** Only rewriting the file erases every trace of pruned text, but it stalls a follower and wears the disk. */
const REWRITING = { leastMs: 1000, mostMs: HOUR, timesItsCost: 500 };

interface PassEnd {
  readonly pipeline: Pipeline;
  readonly isLast: boolean;
  /** False if the pass was stopped. The rest of its days comes with the next import, so nothing is pruned before. */
  readonly isWhole: boolean;
  /** Whether rows were removed or replaced. */
  readonly hasRemovedRows: boolean;
  /** Whether a reread has hidden values that were stored, which must now be erased from the file. */
  readonly hidesMore: boolean;
  /** Closes the parser, which holds the ids of values that are about to be deleted. */
  closeParser(): Promise<void>;
}

/**
 * What an import does besides storing lines: renewing findings, pruning, and erasing what was pruned. A plain import
 * does these at its end. A follower throttles them, so that it keeps up with its logs however large the database is.
 */
export class Maintenance {
  readonly #session: WriteSession;
  readonly #summary: ImportSummary;
  readonly #history: HistorySettings;
  readonly #isDryRun: boolean;
  readonly #judges: boolean;
  readonly #keptMs: number | undefined;
  readonly #judging = new Throttle(JUDGING);
  readonly #pruning = new Throttle(PRUNING);
  readonly #erasing = new Throttle(ERASING);
  readonly #rewriting = new Throttle(REWRITING);
  #unpushed = 0;
  #hasPrunedSinceErasing = false;
  #needsRewrite = false;

  constructor(session: WriteSession, options: RunOptions, summary: ImportSummary) {
    const { keep, dryRun = false, skipsJudging, timezone, geoip } = options;
    this.#session = session;
    this.#summary = summary;
    this.#history = { timezone, geoip };
    this.#isDryRun = dryRun;
    this.#judges = !dryRun && !skipsJudging;
    this.#keptMs = keep === undefined || dryRun ? undefined : keptMs(keep);
    if (this.#keptMs) summary.pruned = 0;
  }

  /** Whether a follower should make a pass although no log has changed. */
  isDue(): boolean {
    if (this.#judging.isDue && isBehind(this.#session.db)) return true;
    if (this.#hasPrunedSinceErasing && this.#erasing.isDue) return true;
    if (this.#needsRewrite && this.#rewriting.isDue) return true;
    if (!this.#pruning.isDue) return false;
    if (this.#cutoff() !== undefined) return true;
    // There is nothing to prune. That counts as a turn, so the check is not repeated at every poll.
    this.#pruning.start()();
    return false;
  }

  /**
   * Prunes while a pipe is quiet, unless it is still bringing old lines. The people of a day can be counted only if all
   * of its requests are there when the first is pruned.
   */
  async pruneInPause(pipeline: Pipeline): Promise<void> {
    const newest = this.#keptMs === undefined ? undefined : newestRequestOfLastChunk(this.#session.db);
    if (newest !== undefined && newest >= Date.now() - Number(this.#keptMs)) await this.#prune(pipeline, false);
  }

  async #prune({ rules }: Pipeline, force: boolean): Promise<void> {
    const cutoff = force || this.#pruning.isDue ? this.#cutoff() : undefined;
    if (cutoff === undefined) return;
    // Most imports prune nothing, and need not load the reports.
    const { pruneKeepingHistory } = await import('../../history/prune.js');
    const pruned = this.#pruning.start();
    const { removed, unpushed } = await pruneKeepingHistory(this.#session, cutoff, rules, this.#history);
    this.#summary.pruned = (this.#summary.pruned ?? 0) + removed;
    this.#unpushed += unpushed;
    this.#hasPrunedSinceErasing = true;
    pruned();
  }

  /** Renews the findings if that is due, so that they keep up with a follower or a slow pipe. */
  renewFindings({ rules, writer }: Pipeline, force = false): void {
    if (!this.#judges || (!force && !this.#judging.isDue)) return;
    const judged = this.#judging.start();
    renewFindings(this.#session, rules, { pathNotes: writer.pathNotes });
    judged();
  }

  /** Ends a pass, and commits. */
  async finish({ pipeline, isLast, isWhole, hasRemovedRows, hidesMore, closeParser }: PassEnd): Promise<void> {
    const session = this.#session;
    // A follower commits first, so that readers see its new lines without waiting for the maintenance.
    if (!isLast) session.commit();
    if (isWhole) await this.#prune(pipeline, isLast);
    const erases = hidesMore || (this.#hasPrunedSinceErasing && (isLast || this.#erasing.isDue));
    const erased = erases ? this.#erasing.start() : undefined;
    if ((hasRemovedRows || erases) && !this.#isDryRun) {
      await closeParser();
      session.begin();
      removeUnusedValues(session.db);
    }
    this.renewFindings(pipeline, isLast);
    if (isLast) this.#summariseFindings();
    session.commit();
    if (erases) [this.#hasPrunedSinceErasing, this.#needsRewrite] = [false, !this.#isDryRun];
    erased?.();
    if (this.#needsRewrite && (isLast || this.#rewriting.isDue)) this.#rewrite(isLast);
    else if (erases) eraseDeleted(session, { rewrite: false });
    if (this.#unpushed > 0) {
      this.#summary.warnings.push(
        `${counted(this.#unpushed, 'pruned request')} had not been pushed to ClickHouse. Push more often, or keep more.`,
      );
      this.#unpushed = 0;
    }
  }

  #summariseFindings(): void {
    const summary = this.#summary;
    if (summary.run === null) return;
    const { suspicious, proxy } = runFindings(this.#session.db, summary.run);
    summary.suspicious = suspicious;
    if (proxy) summary.notes.push(proxyNote(proxy));
  }

  /** The time before which lines must be pruned, or undefined if there are no such lines. */
  #cutoff(): number | undefined {
    const cutoff = this.#keptMs === undefined ? undefined : Date.now() - this.#keptMs;
    return cutoff !== undefined && hasLinesBefore(this.#session.db, cutoff) ? cutoff : undefined;
  }

  /** If the disk has no room for the rewrite, a follower goes on and tries again later. */
  #rewrite(isLast: boolean): void {
    const rewritten = this.#rewriting.start();
    try {
      eraseDeleted(this.#session);
      this.#needsRewrite = false;
    } catch (error) {
      if (isLast || errorCode(error) !== 'SQLITE_FULL') throw error;
      this.#summary.warnings.push(`Scraps of pruned text may remain: ${fullDiskProblem(this.#session.db.name)}`);
      eraseDeleted(this.#session, { rewrite: false });
    }
    rewritten();
  }
}
