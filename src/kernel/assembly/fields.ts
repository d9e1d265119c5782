import { Column, Ending, Stop, Use } from '../protocol';
import { byteAt, DASH, find, QUESTION_MARK, SLASH, SPACE } from './bytes';
import { forgetFurtherFields, takeForwarded, takeFurtherFields } from './further-fields';
import { fieldEnd, firstStep, hasTextAt, NO_END, nextStep, Step } from './layouts';
import {
  addHole,
  addToFrame,
  leaveOutOfFrame,
  setNumber,
  setValue,
  startLine,
  starts,
  takeBytes,
  takeDuration,
} from './line-parts';
import { time } from './time';
import { isAddress, isInert, isUnambiguousPath } from './value-kinds';

/* Takes one line apart by a layout: into the columns that the kernel can fill by itself, some holes, and its frame. */

const NO_BREAK_SPACE: u8 = 0xa0;
const OPENING_BRACE: u8 = 0x7b;
/** `HTTP`, as one word. */
const HTTP: u32 = 0x50545448;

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

/** Returns false for a value that only the plain parser can read. */
function take(step: Step, start: usize, end: usize): bool {
  const isDash = end === start + 1 && byteAt(start) === DASH;
  const isAbsent = isDash || start === end;
  if (step.use === Use.Frame) return addToFrame(start, end);
  if (step.use === Use.Forwarded) return addToFrame(takeForwarded(start, end), end);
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

/** Returns `Stop.NewFrame` if the whole line was taken apart, because its frame has not been looked up yet. */
export function takeApart(layout: u32, start: usize, limit: usize): Stop {
  let step = firstStep(layout);
  if (!hasTextAt(step, start, limit) || (step.textLength === 0 && byteAt(start) === OPENING_BRACE))
    return Stop.NewLayout;
  startLine(layout);
  forgetFurtherFields();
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
