import { COLUMNS, Column, HOLE } from '../protocol';
import { Buffer, digitsEnd, LONGEST_EXACT, NEWLINE, wholeNumber } from './bytes';
import { clearHoles, holeCount, insertHole } from './holes';

/* What has been taken out of the current line. The functions that return a bool say whether they could take a value. */

/** One bit for each column that the kernel fills. */
let ownColumns = 0;
/** By column: a time, a size or a duration, or else where the value is. A start of 0 means that it is absent. */
export const numbers = new StaticArray<f64>(COLUMNS);
export const starts = new StaticArray<usize>(COLUMNS);
export const ends = new StaticArray<usize>(COLUMNS);
/** The layout's number, and each field of the frame followed by a newline. */
export const frame = new Buffer();

/** In microseconds. A longer duration is not believed. */
const LONGEST_DURATION = 1e14;

export function startLine(layout: u32): void {
  ownColumns = 0;
  clearHoles();
  frame.length = 0;
  frame.addByte(layout as u8);
  setValue(Column.Query, 0, 0);
}

export function isOwn(column: Column): bool {
  return (ownColumns & (1 << column)) !== 0;
}

export function setNumber(column: Column, value: f64): bool {
  ownColumns |= 1 << column;
  numbers[column] = value;
  return true;
}

export function setValue(column: Column, start: usize, end: usize): bool {
  ownColumns |= 1 << column;
  starts[column] = start;
  ends[column] = end;
  return true;
}

export function addToFrame(start: usize, end: usize): bool {
  frame.add(start, end);
  frame.addByte(NEWLINE);
  return true;
}

/** Notes in the frame that a field which may be part of it is not. */
export function leaveOutOfFrame(): bool {
  frame.addByte(HOLE as u8);
  frame.addByte(NEWLINE);
  return true;
}

/** Makes the client part of the frame after all. */
export function moveClientToFrame(): void {
  addToFrame(starts[Column.Client], ends[Column.Client]);
  ownColumns &= ~(1 << Column.Client);
}

export function addHole(start: usize, end: usize): bool {
  insertHole(holeCount(), start, end);
  return leaveOutOfFrame();
}

export function takeBytes(start: usize, end: usize): bool {
  const isWhole = digitsEnd(start, end) === end && end - start <= (LONGEST_EXACT as usize);
  return isWhole && setNumber(Column.Bytes, wholeNumber(start, end) as f64);
}

export function takeDuration(start: usize, end: usize, unit: f64): bool {
  const point = digitsEnd(start, end);
  let scale: f64 = 1;
  for (let at = point + 1; at < end; at++) scale *= 10;
  const digits = (wholeNumber(start, point) as f64) * scale + (wholeNumber(point + 1, end) as f64);
  const duration = (digits / scale) * unit;
  const isPlain = point > start && end - start <= (LONGEST_EXACT as usize) && duration < LONGEST_DURATION;
  return isPlain && setNumber(Column.Duration, Math.round(duration));
}
