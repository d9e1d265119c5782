import { Column } from '../protocol';
import { byteAt, COMMA, find, QUOTE, SPACE } from './bytes';
import { holeCount, holeEnd, holeStart, insertHole, removeHole } from './holes';
import {
  addHole,
  addToFrame,
  ends,
  frame,
  isOwn,
  leaveOutOfFrame,
  numbers,
  setValue,
  starts,
  takeDuration,
} from './line-parts';
import { isOtherAddress, NumberKind, numberKindOf } from './value-kinds';

/*
 * Takes a forwarded address, numbers and ids out of a frame by their look, since with them few frames would recur. Only the
 * plain parser knows what they mean, and ingest/encode/hole-lessons.ts finds that out.
 */

const EQUALS: u8 = 0x3d;

/** Whether the first hole is that of a forwarded address. */
export let hasForwarded = false;
/** How many of the last holes are numbers among the further fields. */
export let furtherNumbers: u32 = 0;

export function forgetFurtherFields(): void {
  hasForwarded = false;
  furtherNumbers = 0;
}

/**
 * Takes the first address out of a forwarding list, and returns where the rest starts. A list is read from the right, so
 * that address decides nothing, unless it is the peer's own. A row's details begin with the list, so its hole goes first.
 */
export function takeForwarded(start: usize, end: usize): usize {
  const first = find(COMMA, start, end);
  if (
    hasForwarded ||
    !isOwn(Column.Client) ||
    !isOtherAddress(start, first, starts[Column.Client], ends[Column.Client])
  )
    return start;
  hasForwarded = true;
  insertHole(0, start, first);
  leaveOutOfFrame();
  return first;
}

export function makeForwardedTheClient(): void {
  setValue(Column.Client, holeStart(0), holeEnd(0));
}

/** `index` counts the numbers among the further fields. */
export function makeNumberTheDuration(index: u32): void {
  const hole = holeCount() - furtherNumbers + index;
  takeDuration(holeStart(hole), holeEnd(hole), 1e6);
  removeHole(hole);
}

/** Takes a number or an id out of the frame, and returns where the rest starts. */
function takeFurtherNumber(start: usize, end: usize): usize {
  const kind = numberKindOf(start, end);
  if (kind === NumberKind.None) return start;
  furtherNumbers++;
  frame.addByte(kind as u8);
  addHole(start, end);
  return end;
}

/**
 * Sites append fields to a known format, with a name or without, in quotes or not. The first may be a forwarding list, as
 * in nginx's default format. Any may say how long the request took, and then counts for more than the layout's own.
 */
export function takeFurtherFields(start: usize, limit: usize): void {
  for (let at = start; at < limit; ) {
    const space = find(SPACE, at + 1, limit);
    const equals = find(EQUALS, at + 1, find(QUOTE, at + 1, space));
    const opening = byteAt(equals) === EQUALS ? equals + 1 : at + 1;
    const isQuoted = byteAt(opening) === QUOTE;
    const value = isQuoted ? opening + 1 : opening;
    const end = isQuoted ? find(QUOTE, value, limit) : space;
    addToFrame(at, value);
    const rest = isQuoted && value === start + 2 ? takeForwarded(value, end) : value;
    at = find(SPACE, end, limit);
    addToFrame(rest === value ? takeFurtherNumber(value, end) : rest, at);
  }
  if (start < limit && isOwn(Column.Duration)) store<f64>(frame.extend(8), numbers[Column.Duration]);
}
