import { areRotations } from '../../input/rotation.js';
import { MINUTE } from '../../time/calendar.js';
import { joinSpans } from '../identity/time-spans.js';
import { Fingerprints } from './fingerprints.js';
import { type LogShape, liesMostlyInside, type OwnRun, shapesOf } from './log-shape.js';
import type { StoredLog } from './stored-log.js';

/*
 * What two logs with equal lines are to each other. Over the time that both cover, they are one log if the lines of
 * one are among the other's, and two logs if each has requests of its own. Where the lines cannot decide, equal lines
 * count as different requests: one that is kept twice can be taken back, and one that is dropped cannot.
 */

export type Relation =
  /** Every line that both have is one request. */
  | { readonly kind: 'one log' }
  /** Equal lines are different requests, as are the health checks of two servers. */
  | { readonly kind: 'two logs' }
  /** They only meet, as a rotated file meets the next. Just these lines, which end one and start the other, are in both. */
  | { readonly kind: 'neighbours'; readonly overlap: Fingerprints };

/**
 * Apache logs a request when it ends, with the time of its start. So a time shows a line's place only to within the
 * log's lateness, which is doubled because its neighbours are late too. A sorted copy would claim any lateness at all.
 */
const SLACK = { timesLateness: 2, most: 5 * MINUTE };
/** A client may repeat a few requests within a second. It takes so many lines that neither log repeats to rule that out. */
const MANY_UNREPEATED = 8;
/** One line, even if it stands there twice, may well have been requested again. */
const LEAST_OVERLAP = 2;
/** A guesser's burst can give two different lines by chance too, but hardly an overlap of so many, or one so long. */
const BEYOND_DOUBT = { different: 3, length: 5 };
const NO_LINES = new Uint32Array(0);

function hasNoOwnLines({ shared, before, between, after }: LogShape): boolean {
  return shared > 0 && before.lines + between.length + after.lines === 0;
}

/** Whether a log has requests where the other would have them too, were they one. At an end that only it has, it just goes further. */
function hasRequestsOfItsOwn(shape: LogShape, other: LogShape, slack: number): boolean {
  const runs: OwnRun[] = [...shape.between];
  if (other.before.lines > 0) runs.push(shape.before);
  if (other.after.lines > 0) runs.push(shape.after);
  return runs.some((run) => run.depth > slack || liesMostlyInside(run));
}

/** Whether a log starts with all that it shares, and then goes on alone. */
function partsForGood({ shared, leading, after }: LogShape): boolean {
  return leading === shared && after.requests > 0;
}

/** The lines that end one log and start another, unless they may be equal by chance. */
function overlapOf(earlier: StoredLog, later: StoredLog, hasSeveralTimes: boolean): Uint32Array {
  const [end, start] = [earlier.sequenceNear(later), later.sequenceNear(earlier)];
  const fits = (length: number): boolean =>
    start.subarray(0, length).every((line, i) => line === end[end.length - length + i]);
  let length = Math.min(end.length, start.length);
  while (length > 0 && !(start[length - 1] === end.at(-1) && fits(length))) length--;
  const lines = start.subarray(0, length);
  const different = new Set(lines).size;
  if (different < LEAST_OVERLAP) return NO_LINES;
  if (different >= BEYOND_DOUBT.different || length >= BEYOND_DOUBT.length || hasSeveralTimes) return lines;
  // Rotated files seldom overlap, so there a burst is the likelier cause of lines that either file repeats.
  const isBurst = [end, start].some((sequence) => sequence.filter((line) => lines.includes(line)).length > different);
  return isBurst && areRotations(earlier.file, later.file) ? NO_LINES : lines;
}

/** Whether every request of a log is in another too, in the same order. */
export function isPartOf(log: StoredLog, other: StoredLog): boolean {
  if (!log.chunks.every((chunk) => log.mayShare(chunk, other))) return false;
  const lines = log.sequenceNear(other);
  let found = 0;
  for (const line of other.sequenceNear(log)) if (line === lines[found] && line !== 0) found++;
  return found === lines.length;
}

/** Whether the log that holds the other's lines has some of them in its midst, and not only where it starts or ends. */
function sharesItsMidst(holder: LogShape, other: LogShape, slack: number): boolean {
  const depth = Math.max(holder.sharedDepth.own, other.sharedDepth.other);
  return depth > slack && !hasRequestsOfItsOwn(other, holder, slack);
}

export function relationOf(a: StoredLog, b: StoredLog): Relation {
  const shapes = shapesOf(a, b);
  const [ofA, ofB] = shapes;
  if (shapes.some((shape) => hasNoOwnLines(shape) || shape.sharesVisitors)) return { kind: 'one log' };
  const slack = Math.min(SLACK.most, SLACK.timesLateness * Math.max(ofA.lateness, ofB.lateness));

  // Around the moment of a cut, further lines may be equal by chance. They neither disprove an overlap nor belong to it.
  const { first_time, last_time } = joinSpans([ofA.sharedSpan, ofB.sharedSpan]);
  const sharedMs = Number(last_time) - Number(first_time);
  const overlaps = [
    sharedMs <= slack && ofA.after.lines === 0 && ofB.leading > 0 ? overlapOf(a, b, sharedMs > 0) : NO_LINES,
    sharedMs <= slack && ofB.after.lines === 0 && ofA.leading > 0 ? overlapOf(b, a, sharedMs > 0) : NO_LINES,
  ];
  const neighbours: Relation = { kind: 'neighbours', overlap: new Fingerprints(overlaps) };
  const overlapping = overlaps[0].length + overlaps[1].length;
  const sharesMany = Math.max(ofA.unrepeated, ofB.unrepeated) - overlapping >= MANY_UNREPEATED;
  if (overlapping > 0 && !sharesMany) return neighbours;

  if (hasRequestsOfItsOwn(ofA, ofB, slack) && hasRequestsOfItsOwn(ofB, ofA, slack)) return { kind: 'two logs' };
  // A file that parts from its earlier self has only lost its last lines.
  if (shapes.every(partsForGood) && a.file !== b.file) return { kind: 'two logs' };
  const areOne = sharesMany || sharesItsMidst(ofA, ofB, slack) || sharesItsMidst(ofB, ofA, slack);
  return areOne ? { kind: 'one log' } : neighbours;
}
