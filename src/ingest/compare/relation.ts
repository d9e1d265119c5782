import { areRotations } from '../../input/rotation.js';
import { MINUTE } from '../../time/calendar.js';
import { joinSpans } from '../identity/time-spans.js';
import { FingerprintCounts } from './fingerprint-counts.js';
import { liesMostlyInside, type SharingProfile, sharingProfile, type UnsharedRun } from './sharing-profile.js';
import type { StoredLog } from './stored-log.js';

/*
 * Decides whether the equal lines of two logs are the same requests. Over the time that both logs cover, they are one
 * log if one holds all the lines of the other, and two logs if each has requests that the other lacks.
 *
 * In doubt, equal lines count as different requests. A request that was stored twice can be removed later, but a
 * dropped request is lost.
 */

export type Relation =
  /** Each line that both logs have is one request. */
  | { readonly kind: 'one log' }
  /** Equal lines are different requests, like the health checks of two servers. */
  | { readonly kind: 'two logs' }
  /** One log ends where the other starts, as rotated files do. Only the lines in `overlap` are the same requests. */
  | { readonly kind: 'neighbours'; readonly overlap: FingerprintCounts };

/**
 * Apache writes a line when the request ends, but with the time at which it started. So times are compared with a
 * tolerance: the logs' lateness, doubled because the neighbours of a late line are late too. The tolerance is capped,
 * because a copy that was sorted by its text seems to be late by any amount.
 */
const TOLERANCE = { timesLateness: 2, mostMs: 5 * MINUTE };
/** A client may send a few requests twice within a second. This many unique shared lines are no such coincidence. */
const MANY_UNIQUE_LINES = 8;
/** An overlap needs this many distinct lines. A single line may simply have been requested again. */
const FEWEST_DISTINCT_LINES = 2;
/** A burst of password guesses can give two equal lines by chance, but hardly an overlap of either of these sizes. */
const CERTAIN_OVERLAP = { distinctLines: 3, lines: 5 };
const NO_LINES = new Uint32Array(0);

function sharesEveryLine({ sharedLines, head, gaps, tail }: SharingProfile): boolean {
  return sharedLines > 0 && head.lines === 0 && gaps.length === 0 && tail.lines === 0;
}

/**
 * Whether a log has requests that the other log would have too if they were one. Its head counts only if the other log
 * also has a head, since otherwise it merely starts earlier. The same goes for its tail.
 */
function hasRequestsMissingFrom(log: SharingProfile, other: SharingProfile, toleranceMs: number): boolean {
  const runs: UnsharedRun[] = [...log.gaps];
  if (other.head.lines > 0) runs.push(log.head);
  if (other.tail.lines > 0) runs.push(log.tail);
  return runs.some((run) => run.depthMs > toleranceMs || liesMostlyInside(run));
}

/** Whether all shared lines are at a log's start, and unshared requests follow them. */
function divergesAfterStart({ sharedLines, leadingSharedLines, tail }: SharingProfile): boolean {
  return leadingSharedLines === sharedLines && tail.requests > 0;
}

/** Whether `whole` has the lines of `part` well inside its span of time, as a log has those of a grep of it. */
function containsInMiddle(whole: SharingProfile, part: SharingProfile, toleranceMs: number): boolean {
  const depthMs = Math.max(whole.sharedDepthMs.inThisLog, part.sharedDepthMs.inOtherLog);
  return depthMs > toleranceMs && !hasRequestsMissingFrom(part, whole, toleranceMs);
}

/** The longest sequence that both ends `earlier` and starts `later`. */
function longestOverlap(earlier: Uint32Array, later: Uint32Array): Uint32Array {
  const overlapsBy = (length: number): boolean =>
    later[length - 1] === earlier.at(-1) &&
    later.subarray(0, length).every((line, i) => line === earlier[earlier.length - length + i]);
  let length = Math.min(earlier.length, later.length);
  while (length > 0 && !overlapsBy(length)) length--;
  return later.subarray(0, length);
}

/** The fingerprints of the lines that end one log and start the next, unless they may be equal by chance. */
function overlapOf(earlier: StoredLog, later: StoredLog, hasSeveralTimes: boolean): Uint32Array {
  const sequences = [earlier.sequenceNear(later), later.sequenceNear(earlier)];
  const overlap = longestOverlap(sequences[0], sequences[1]);
  const distinct = new Set(overlap).size;
  if (distinct < FEWEST_DISTINCT_LINES) return NO_LINES;
  if (distinct >= CERTAIN_OVERLAP.distinctLines || overlap.length >= CERTAIN_OVERLAP.lines || hasSeveralTimes)
    return overlap;
  // Rotated files seldom overlap. If either file has one of these lines twice, a burst is the likelier explanation.
  const isBurst = sequences.some((lines) => lines.filter((line) => overlap.includes(line)).length > distinct);
  return isBurst && areRotations(earlier.file, later.file) ? NO_LINES : overlap;
}

/** Whether `whole` has every request of `part`, in the same order. */
export function isPartOf(part: StoredLog, whole: StoredLog): boolean {
  if (!part.chunks.every((chunk) => part.isNear(chunk, whole))) return false;
  const lines = part.sequenceNear(whole);
  let found = 0;
  for (const line of whole.sequenceNear(part)) if (line === lines[found] && line !== 0) found++;
  return found === lines.length;
}

/** The rules are tried in order, from the surest to the weakest. */
export function relationOf(a: StoredLog, b: StoredLog): Relation {
  const profiles = [sharingProfile(a, b), sharingProfile(b, a)];
  const [ofA, ofB] = profiles;

  // 1. One log is an excerpt or an edited copy of the other.
  if (profiles.some((profile) => sharesEveryLine(profile) || profile.sharesRealTraffic)) return { kind: 'one log' };

  // 2. One log ends with the lines that the other starts with, and they share only that moment. A few more lines of
  // that moment may be equal by chance. They neither disprove the overlap nor belong to it.
  const toleranceMs = Math.min(TOLERANCE.mostMs, TOLERANCE.timesLateness * Math.max(ofA.latenessMs, ofB.latenessMs));
  const { first_time, last_time } = joinSpans([ofA.sharedSpan, ofB.sharedSpan]);
  const sharedMs = Number(last_time) - Number(first_time);
  const leadsInto = (earlier: SharingProfile, later: SharingProfile): boolean =>
    sharedMs <= toleranceMs && earlier.tail.lines === 0 && later.leadingSharedLines > 0;
  const overlaps = [
    leadsInto(ofA, ofB) ? overlapOf(a, b, sharedMs > 0) : NO_LINES,
    leadsInto(ofB, ofA) ? overlapOf(b, a, sharedMs > 0) : NO_LINES,
  ];
  const neighbours: Relation = { kind: 'neighbours', overlap: new FingerprintCounts(overlaps) };
  const overlapLines = overlaps[0].length + overlaps[1].length;
  const sharesManyMore = Math.max(ofA.uniqueSharedLines, ofB.uniqueSharedLines) - overlapLines >= MANY_UNIQUE_LINES;
  if (overlapLines > 0 && !sharesManyMore) return neighbours;

  // 3. Each log has requests that the other lacks, at a time that both cover.
  if (hasRequestsMissingFrom(ofA, ofB, toleranceMs) && hasRequestsMissingFrom(ofB, ofA, toleranceMs))
    return { kind: 'two logs' };

  // 4. Two files start alike and then diverge. If they have the same name, one file merely lost its last lines.
  if (profiles.every(divergesAfterStart) && a.file !== b.file) return { kind: 'two logs' };

  // 5. The logs share more than chance explains.
  if (sharesManyMore || containsInMiddle(ofA, ofB, toleranceMs) || containsInMiddle(ofB, ofA, toleranceMs))
    return { kind: 'one log' };

  return neighbours;
}
