import { COLUMNS, Column, Ending, HOLE, Stop, Use } from '../protocol';
import {
  Buffer,
  byteAt,
  COMMA,
  DASH,
  digitsEnd,
  find,
  NEWLINE,
  QUESTION_MARK,
  QUOTE,
  SLASH,
  SPACE,
  wholeNumber,
} from './bytes';
import { fieldEnd, firstStep, hasTextAt, NO_END, nextStep, Step } from './layouts';
import { time } from './time';
import { isAddress, isInert, isOtherAddress, isUnambiguousPath } from './value-kinds';

/* Takes one line apart by a layout: into the columns that the kernel can fill by itself, some holes, and its frame. */

/** One bit for each column that the kernel fills. */
export let ownColumns = 0;
/** By column: a time, a size or a duration, or else where the value is. A start of 0 means that it is absent. */
export const numbers = new StaticArray<f64>(COLUMNS);
export const starts = new StaticArray<usize>(COLUMNS);
export const ends = new StaticArray<usize>(COLUMNS);
/** The start and the end of the value for each hole, as two u32. */
export const holes = new Buffer();
/** Whether the first hole is that of a forwarded address. */
export let hasForwarded = false;
/** The layout's number, and each field of the frame followed by a newline. */
export const frame = new Buffer();

/** A float holds any number of so many digits exactly. */
const LONGEST_EXACT = 15;
/** In microseconds. A longer duration is not believed. */
const LONGEST_DURATION = 1e14;
const NO_BREAK_SPACE: u8 = 0xa0;
const OPENING_BRACE: u8 = 0x7b;
/** `HTTP`, as one word. */
const HTTP: u32 = 0x50545448;

function setNumber(column: Column, value: f64): bool {
  ownColumns |= 1 << column;
  numbers[column] = value;
  return true;
}

function setValue(column: Column, start: usize, end: usize): bool {
  ownColumns |= 1 << column;
  starts[column] = start;
  ends[column] = end;
  return true;
}

function addToFrame(start: usize, end: usize): bool {
  frame.add(start, end);
  frame.addByte(NEWLINE);
  return true;
}

/** Notes in the frame that a field which may be part of it is not. */
function leaveOutOfFrame(): bool {
  frame.addByte(HOLE as u8);
  frame.addByte(NEWLINE);
  return true;
}

/** Makes the client part of the frame after all. */
export function moveClientToFrame(): void {
  addToFrame(starts[Column.Client], ends[Column.Client]);
  ownColumns &= ~(1 << Column.Client);
}

function takeBytes(start: usize, end: usize): bool {
  const isWhole = digitsEnd(start, end) === end && end - start <= (LONGEST_EXACT as usize);
  return isWhole && setNumber(Column.Bytes, wholeNumber(start, end) as f64);
}

function takeDuration(start: usize, end: usize, unit: f64): bool {
  const point = digitsEnd(start, end);
  let scale: f64 = 1;
  for (let at = point + 1; at < end; at++) scale *= 10;
  const digits = (wholeNumber(start, point) as f64) * scale + (wholeNumber(point + 1, end) as f64);
  const duration = (digits / scale) * unit;
  const isPlain = point > start && end - start <= (LONGEST_EXACT as usize) && duration < LONGEST_DURATION;
  return isPlain && setNumber(Column.Duration, Math.round(duration));
}

function takeTarget(start: usize, end: usize): bool {
  if (start === end || byteAt(start) !== SLASH) return false;
  const mark = find(QUESTION_MARK, start, end);
  setValue(Column.Path, start, mark);
  return mark === end || takeQuery(mark + 1, end);
}

/** Gives up on a line that has its query twice. */
function takeQuery(start: usize, end: usize): bool {
  return starts[Column.Query] === 0 && setValue(Column.Query, start, end);
}

function takeRequest(start: usize, end: usize): bool {
  const afterMethod = find(SPACE, start, end);
  let protocol = end;
  while (protocol > afterMethod && byteAt(protocol - 1) !== SPACE) protocol--;
  if (protocol < afterMethod + 3 || byteAt(protocol - 2) === SPACE || load<u32>(protocol) !== HTTP) return false;
  return takeTarget(afterMethod + 1, protocol - 1) && addToFrame(start, afterMethod) && addToFrame(protocol, end);
}

function isBlankAt(at: usize): bool {
  return byteAt(at) <= SPACE || byteAt(at) === NO_BREAK_SPACE;
}

function addHole(start: usize, end: usize): bool {
  const at = holes.extend(8);
  store<u32>(at, start as u32);
  store<u32>(at + 4, end as u32);
  return leaveOutOfFrame();
}

/**
 * A list is read from the right, so its first address decides nothing, unless it is the peer's own. The details of a row
 * begin with the list, so its hole goes before all others.
 */
function takeForwarded(start: usize, end: usize): bool {
  const first = find(COMMA, start, find(QUOTE, start, end));
  const hasPeer = (ownColumns & (1 << Column.Client)) !== 0;
  if (hasForwarded || !hasPeer || !isOtherAddress(start, first, starts[Column.Client], ends[Column.Client]))
    return addToFrame(start, end);
  hasForwarded = true;
  addHole(start, first);
  const hole = load<u64>(holes.start + holes.length - 8);
  memory.copy(holes.start + 8, holes.start, holes.length - 8);
  store<u64>(holes.start, hole);
  return addToFrame(first, end);
}

export function makeForwardedTheClient(): void {
  setValue(Column.Client, load<u32>(holes.start), load<u32>(holes.start + 4));
}

/** Returns false for a value that only the plain parser can read. */
function take(step: Step, start: usize, end: usize): bool {
  const isDash = end === start + 1 && byteAt(start) === DASH;
  const isAbsent = isDash || start === end;
  if (step.use === Use.Frame) return addToFrame(start, end);
  if (step.use === Use.Forwarded) return takeForwarded(start, end);
  // Some parsers trim values.
  if (start < end && (isBlankAt(start) || isBlankAt(end - 1))) return false;
  switch (step.use) {
    case Use.Time:
      return setNumber(Column.Time, time);
    case Use.Bytes:
      return isDash ? setNumber(Column.Bytes, NaN) : takeBytes(start, end);
    case Use.Duration:
      return isDash ? setNumber(Column.Duration, NaN) : takeDuration(start, end, step.unit);
    case Use.Client:
      return isAddress(start, end) ? setValue(Column.Client, start, end) && leaveOutOfFrame() : addToFrame(start, end);
    case Use.Request:
      return takeRequest(start, end);
    case Use.Target:
      return takeTarget(start, end);
    case Use.DecodedPath:
      return isUnambiguousPath(start, end) && takeTarget(start, end);
    case Use.Query:
      return isAbsent || (byteAt(start) !== QUESTION_MARK && takeQuery(start, end));
    case Use.Referer:
    case Use.Agent: {
      const column = step.use === Use.Referer ? Column.Referer : Column.Agent;
      return setValue(column, isDash || (start === end && step.emptyIsAbsent) ? 0 : start, end);
    }
    case Use.Extra:
      return !isAbsent && isInert(start, end) ? addHole(start, end) : addToFrame(start, end);
    default:
      return true;
  }
}

/**
 * Further fields often start with a forwarding list in quotes, as in nginx's default format. They may say how long the
 * request took, and then count for more than the layout's own.
 */
function takeFurtherFields(start: usize, end: usize): void {
  const isQuoted = start + 2 < end && byteAt(start + 1) === QUOTE;
  addToFrame(start, isQuoted ? start + 2 : end);
  if (isQuoted) takeForwarded(start + 2, end);
  if (start < end && (ownColumns & (1 << Column.Duration)) !== 0) store<f64>(frame.extend(8), numbers[Column.Duration]);
}

/** Returns `Stop.NewFrame` if the whole line was taken apart, because its frame has not been looked up yet. */
export function takeApart(layout: u32, start: usize, limit: usize): Stop {
  let step = firstStep(layout);
  if (!hasTextAt(step, start, limit) || (step.textLength === 0 && byteAt(start) === OPENING_BRACE))
    return Stop.NewLayout;
  ownColumns = 0;
  hasForwarded = false;
  holes.length = frame.length = 0;
  frame.addByte(layout as u8);
  setValue(Column.Query, 0, 0);
  let at = start + step.textLength;
  while (!step.isLast) {
    step = nextStep(step);
    const end = at < limit ? fieldEnd(step, at, limit) : NO_END;
    if (step.ending === Ending.Time && isNaN(time)) return Stop.Unusual;
    if (end === NO_END || !hasTextAt(step, end, limit)) return Stop.NewLayout;
    if (!take(step, at, end)) return Stop.Unusual;
    at = end + step.textLength;
  }
  if (at < limit && byteAt(at) !== SPACE) return Stop.NewLayout;
  takeFurtherFields(at, limit);
  return Stop.NewFrame;
}
