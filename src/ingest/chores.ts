import { isBehind, renewFindings } from '../analysis/freshness.js';
import { runFindings } from '../analysis/run-findings.js';
import { errorCode } from '../errors.js';
import { eraseDeleted } from '../store/removal/erase.js';
import { removeUnusedValues } from '../store/removal/removal.js';
import { hasLinesBefore, removeBefore } from '../store/removal/retention.js';
import type { WriteSession } from '../store/sessions/session.js';
import { fullDiskProblem } from '../store/sqlite/full-disk.js';
import { counted } from '../text/numbers.js';
import { HOUR } from '../time/calendar.js';
import { keptMs } from '../time/moment.js';
import { proxyNote } from '../triage/proxy-signs.js';
import type { Pipeline } from './encode/pipeline.js';
import type { ImportOptions } from './import-options.js';
import { Pace } from './pace.js';
import type { ImportSummary } from './summary.js';

const JUDGING = { leastMs: 0, mostMs: 60_000, timesItsCost: 10 };
const PRUNING = { leastMs: 1000, mostMs: 60_000, timesItsCost: 20 };
/** Finding the values that nothing uses any more takes a pass over the whole database. */
const ERASING = { leastMs: 1000, mostMs: HOUR, timesItsCost: 50 };
/** Only writing the file anew erases every scrap, but a follower stands still meanwhile, and it wears the disk. */
const REWRITING = { leastMs: 1000, mostMs: HOUR, timesItsCost: 500 };

export interface PassEnd {
  readonly pipeline: Pipeline;
  readonly isLast: boolean;
  /** Whether rows were removed or replaced, and whether what they held must be erased. */
  readonly removed: boolean;
  readonly hidden: boolean;
  /** Lets go of the parser, which holds the ids of values that are about to be deleted. */
  closeParser(): Promise<void>;
}

/**
 * What an import does besides storing lines: judging clients, pruning, and erasing. A single import does them at its
 * end. A follower paces them, so that it keeps up with its logs however large the database is.
 */
export class Chores {
  readonly #session: WriteSession;
  readonly #summary: ImportSummary;
  readonly #isDryRun: boolean;
  readonly #keptMs: number | undefined;
  readonly #judging = new Pace(JUDGING);
  readonly #pruning = new Pace(PRUNING);
  readonly #erasing = new Pace(ERASING);
  readonly #rewriting = new Pace(REWRITING);
  #unpushed = 0;
  #isUnerased = false;
  #mayHoldScraps = false;

  constructor(session: WriteSession, { keep, dryRun = false }: ImportOptions, summary: ImportSummary) {
    this.#session = session;
    this.#summary = summary;
    this.#isDryRun = dryRun;
    this.#keptMs = keep === undefined || dryRun ? undefined : keptMs(keep);
    if (this.#keptMs) summary.pruned = 0;
  }

  /** Whether a follower should make a pass although no log has changed. */
  areDue(): boolean {
    if (this.#judging.isDue && isBehind(this.#session.db)) return true;
    if (this.#isUnerased && this.#erasing.isDue) return true;
    if (this.#mayHoldScraps && this.#rewriting.isDue) return true;
    if (!this.#pruning.isDue) return false;
    if (this.#cutoff() !== undefined) return true;
    this.#pruning.start()();
    return false;
  }

  /** Between the commits of a long import, so that old lines free their space for the next. */
  pruneRows(force = false): void {
    const cutoff = force || this.#pruning.isDue ? this.#cutoff() : undefined;
    if (cutoff === undefined) return;
    const pruned = this.#pruning.start();
    this.#session.begin();
    const { removed, unpushed } = removeBefore(this.#session.db, cutoff);
    this.#summary.pruned = (this.#summary.pruned ?? 0) + removed;
    this.#unpushed += unpushed;
    this.#isUnerased = true;
    pruned();
  }

  /** Keeps the findings up with a follower or a slow pipe. */
  judge({ rules, writer }: Pipeline, force = false): void {
    if (this.#isDryRun || (!force && !this.#judging.isDue)) return;
    const judged = this.#judging.start();
    renewFindings(this.#session, rules, { pathCodes: writer.pathCodes });
    judged();
  }

  /** Ends a pass, and commits. */
  async finish({ pipeline, isLast, removed, hidden, closeParser }: PassEnd): Promise<void> {
    const session = this.#session;
    // Readers need not wait for the chores to see a follower's lines.
    if (!isLast) session.commit();
    this.pruneRows(isLast);
    const erases = hidden || (this.#isUnerased && (isLast || this.#erasing.isDue));
    const erased = erases ? this.#erasing.start() : undefined;
    if ((removed || erases) && !this.#isDryRun) {
      await closeParser();
      session.begin();
      removeUnusedValues(session.db);
    }
    this.judge(pipeline, isLast);
    if (isLast) this.#tellFindings();
    session.commit();
    if (erases) [this.#isUnerased, this.#mayHoldScraps] = [false, !this.#isDryRun];
    erased?.();
    if (this.#mayHoldScraps && (isLast || this.#rewriting.isDue)) this.#rewrite(isLast);
    else if (erases) eraseDeleted(session, { rewrite: false });
    if (this.#unpushed > 0) {
      this.#summary.warnings.push(
        `${counted(this.#unpushed, 'pruned request')} had not been pushed to ClickHouse. Push more often, or keep more.`,
      );
      this.#unpushed = 0;
    }
  }

  #tellFindings(): void {
    const summary = this.#summary;
    if (summary.run === null) return;
    const { suspicious, proxy } = runFindings(this.#session.db, summary.run);
    summary.suspicious = suspicious;
    if (proxy) summary.notes.push(proxyNote(proxy));
  }

  /** The time before which lines must go, if there are any. */
  #cutoff(): number | undefined {
    const cutoff = this.#keptMs === undefined ? undefined : Date.now() - this.#keptMs;
    return cutoff !== undefined && hasLinesBefore(this.#session.db, cutoff) ? cutoff : undefined;
  }

  /** A follower that lacks the room for this goes on following, and tries again later. */
  #rewrite(isLast: boolean): void {
    const rewritten = this.#rewriting.start();
    try {
      eraseDeleted(this.#session);
      this.#mayHoldScraps = false;
    } catch (error) {
      if (isLast || errorCode(error) !== 'SQLITE_FULL') throw error;
      this.#summary.warnings.push(`Scraps of pruned text may remain: ${fullDiskProblem(this.#session.db.name)}`);
      eraseDeleted(this.#session, { rewrite: false });
    }
    rewritten();
  }
}
