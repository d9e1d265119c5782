import { areRotations } from '../../input/rotation.js';
import { LINE } from '../../store/chunks/chunk-lines.js';
import type { Chunk, TimeSpan } from '../../store/chunks/chunks.js';
import { depthIn } from '../identity/time-spans.js';
import type { FingerprintCounts } from './fingerprint-counts.js';
import type { StoredLog } from './stored-log.js';

/*
 * Measures how one log relates to another; relation.ts draws the conclusion. A line is "shared" if the other log has an
 * equal line. The "depth" of a request in a span of time is its distance from the nearer end of that span.
 *
 *   this log:   u u u S S S u u S S u u u u        S: shared   u: unshared
 *               head        gap     tail
 */

/** Consecutive lines of a log, none of which the other log has. */
export interface UnsharedRun {
  lines: number;
  requests: number;
  /** How many of the requests fall within the other log's span of time. */
  requestsInside: number;
  /** The greatest depth of a request in the other log's span of time. It is negative if all lie outside. */
  depthMs: number;
}

export interface SharingProfile {
  /** The lines before the first shared line. If no line is shared, `head` and `tail` are both the whole log. */
  readonly head: UnsharedRun;
  /** The lines after the last shared line. */
  readonly tail: UnsharedRun;
  /** Of the gaps between shared lines, the two that matter: the deepest, and one that `liesMostlyInside`. */
  readonly gaps: readonly UnsharedRun[];
  readonly sharedLines: number;
  /** How many shared lines come before the first unshared line. */
  readonly leadingSharedLines: number;
  /** How many shared lines occur exactly once in each log. */
  readonly uniqueSharedLines: number;
  /** The span of time of the shared requests. */
  readonly sharedSpan: TimeSpan;
  /** The greatest depth of a shared request in the span of time of each log. */
  readonly sharedDepthMs: { readonly inThisLog: number; readonly inOtherLog: number };
  /**
   * Whether the logs share a stretch of `REAL_TRAFFIC`, as an edited copy does with its original. The stretch that the
   * log starts with counts only if the file names agree, because two different logs may start alike.
   */
  readonly sharesRealTraffic: boolean;
  /** How far the log is out of order: the most by which a request is older than both of its neighbours. */
  readonly latenessMs: number;
}

/** Two servers may log the same checks from a few monitors, but never this many varied requests in a row. */
const REAL_TRAFFIC = { requests: 20, clients: 10, paths: 10 };

/** Whether at least half of a run's requests fall within the other log's span of time. */
export function liesMostlyInside({ requests, requestsInside }: UnsharedRun): boolean {
  return requestsInside > 0 && 2 * requestsInside >= requests;
}

function emptyRun(): UnsharedRun {
  return { lines: 0, requests: 0, requestsInside: 0, depthMs: -Infinity };
}

/** Builds a profile from a log's lines, in order. Until the last line, `tail` is the current run of unshared lines. */
class ProfileBuilder implements SharingProfile {
  head = emptyRun();
  tail = this.head;
  sharedLines = 0;
  leadingSharedLines = 0;
  uniqueSharedLines = 0;
  readonly sharedDepthMs = { inThisLog: -Infinity, inOtherLog: -Infinity };
  readonly sharedSpan = { first_time: null as number | null, last_time: null as number | null };
  sharesRealTraffic = false;
  latenessMs = 0;
  #deepestGap: UnsharedRun | undefined;
  #gapMostlyInside: UnsharedRun | undefined;
  /** The shared requests since the last unshared line. */
  readonly #stretch = { requests: 0, clients: new Set<number>(), paths: new Set<number>() };
  #lastTime = Number.NaN;
  #timeBeforeLast = Number.NaN;
  readonly #log: StoredLog;
  readonly #other: StoredLog;
  readonly #namesAgree: boolean;

  constructor(log: StoredLog, other: StoredLog) {
    this.#log = log;
    this.#other = other;
    this.#namesAgree = areRotations(log.file, other.file);
  }

  get gaps(): UnsharedRun[] {
    return [this.#deepestGap ?? [], this.#gapMostlyInside ?? []].flat();
  }

  /** `inThisLog` and `inOtherLog` count the fingerprints of the two logs. */
  addChunk(chunk: Chunk, inThisLog: FingerprintCounts, inOtherLog: FingerprintCounts): void {
    const log = this.#log;
    const { kinds, fingerprints, times } = log.linesOf(chunk);
    const [clients, paths] = [log.valueIdsOf(chunk, 'client'), log.valueIdsOf(chunk, 'path')];
    for (let i = 0, row = 0; i < kinds.length; i++) {
      if (kinds[i] === LINE.other) continue;
      const equalLines = inOtherLog.count(fingerprints[i]);
      const isShared = equalLines > 0;
      if (isShared) this.#addSharedLine(equalLines === 1 && inThisLog.count(fingerprints[i]) === 1);
      // Repeats and removed lines have no row, and so no time, client or path.
      if (kinds[i] === LINE.request) {
        this.#measureLateness(times[i]);
        if (isShared) this.#addSharedRequest(times[i], clients[row], paths[row]);
        else this.addUnshared(1, 1, times[i]);
        row++;
      } else if (!isShared) this.addUnshared(1, 0);
    }
  }

  /** `time` is given when a single request is added. */
  addUnshared(lines: number, requests: number, time = Number.NaN): void {
    const [run, depth] = [this.tail, depthIn(this.#other.completeSpan, time)];
    run.lines += lines;
    run.requests += requests;
    if (depth >= 0) run.requestsInside++;
    if (depth > run.depthMs) run.depthMs = depth;
    if (this.#stretch.requests === 0) return;
    this.#stretch.requests = 0;
    this.#stretch.clients.clear();
    this.#stretch.paths.clear();
  }

  #addSharedLine(isUnique: boolean): void {
    const run = this.tail;
    const isFirst = this.sharedLines === 0;
    if (!isFirst && run.lines > 0) {
      if (!this.#deepestGap || run.depthMs > this.#deepestGap.depthMs) this.#deepestGap = run;
      if (liesMostlyInside(run)) this.#gapMostlyInside = run;
    }
    if (isFirst || run.lines > 0) this.tail = emptyRun();
    this.sharedLines++;
    if (isUnique) this.uniqueSharedLines++;
    if (this.head.lines === 0 && !this.#deepestGap) this.leadingSharedLines++;
  }

  #addSharedRequest(time: number, client: number, path: number): void {
    const { sharedSpan: span, sharedDepthMs: depth } = this;
    span.first_time = Math.min(span.first_time ?? time, time);
    span.last_time = Math.max(span.last_time ?? time, time);
    depth.inThisLog = Math.max(depth.inThisLog, depthIn(this.#log.span, time));
    depth.inOtherLog = Math.max(depth.inOtherLog, depthIn(this.#other.span, time));
    const isLeading = this.leadingSharedLines === this.sharedLines;
    if (this.sharesRealTraffic || (isLeading && !this.#namesAgree)) return;
    const stretch = this.#stretch;
    stretch.requests++;
    if (stretch.clients.size < REAL_TRAFFIC.clients) stretch.clients.add(client);
    if (stretch.paths.size < REAL_TRAFFIC.paths) stretch.paths.add(path);
    this.sharesRealTraffic =
      stretch.requests >= REAL_TRAFFIC.requests &&
      stretch.clients.size >= REAL_TRAFFIC.clients &&
      stretch.paths.size >= REAL_TRAFFIC.paths;
  }

  #measureLateness(time: number): void {
    const latenessOfLast = Math.min(this.#timeBeforeLast, time) - this.#lastTime;
    if (latenessOfLast > this.latenessMs) this.latenessMs = latenessOfLast;
    this.#timeBeforeLast = this.#lastTime;
    this.#lastTime = time;
  }
}

/** How `log` shares lines with `other`. */
export function sharingProfile(log: StoredLog, other: StoredLog): SharingProfile {
  const profile = new ProfileBuilder(log, other);
  const [inThisLog, inOtherLog] = [log.fingerprintsNear(other), other.fingerprintsNear(log)];
  for (const chunk of log.chunks) {
    if (log.isNear(chunk, other)) profile.addChunk(chunk, inThisLog, inOtherLog);
    else profile.addUnshared(chunk.lines, chunk.requests);
  }
  return profile;
}
