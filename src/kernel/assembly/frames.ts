import { COLUMNS, Column, Stop } from '../protocol';
import { Buffer } from './bytes';
import { takeApart } from './fields';
import { makeForwardedTheClient, makeNumberTheDuration } from './further-fields';
import { fillHoles, holeCount } from './holes';
import { layoutCount } from './layouts';
import { ends, frame, isOwn, moveClientToFrame, numbers, starts } from './line-parts';
import { isSimple, lineEnd, lineStart } from './lines';
import { addRow, lastCell, setCell, tableOf } from './rows';
import { ValueTable } from './value-table';
import { numberLater, numberWaitingValues } from './waiting-values';

/*
 * A line's frame is what is left of it without its time, client, target, size and the like: its method, status and host,
 * its user, and whatever else the log has. Frames repeat. The plain parser reads the first line of each, and the kernel
 * keeps that row as an example. Later rows are the example, with the line's own columns put in.
 */

@unmanaged
class Example {
  /** The number of the details' pattern, or 0 if they have no holes. */
  pattern: u32;
  /** The row depends on who the client is, so there is an example for each client instead of this one. */
  isByClient: bool;
  /** The row's client is the forwarded address, and not the one that the server has logged. */
  isForwarded: bool;
  /** Which of the numbers among the further fields is the duration, or -1. */
  duration: i16;
}

/** An example is followed by its row. */
const ROW_OFFSET = 8;
const EXAMPLE_SIZE = ROW_OFFSET + 8 * COLUMNS;

/** Details with a request id never repeat. After so many new ones in a row, only one in `SAMPLED` is looked up. */
const UNREPEATED: u32 = 5000;
const SAMPLED: u32 = 16;
let newInARow: u32 = 0;

const frames = new ValueTable();
const examples = new Buffer();
const patterns = new ValueTable();
const details = new Buffer();
/** For each line that the kernel has read, the number of its frame, as a u32. */
export const framesOfLines = new Buffer();

/** The layout that fitted last. It is tried first. */
let layout: u32 = 0;
let stop = Stop.Unusual;

export function lastLayout(): u32 {
  return layout;
}

export function stopReason(): Stop {
  return stop;
}

export function frameBytes(): usize {
  return frames.entries.length + examples.length + patterns.entries.length;
}

export function clearFrames(): void {
  frames.clear();
  patterns.clear();
  examples.length = layout = 0;
}

function exampleOf(number: u32): Example {
  return changetype<Example>(examples.start + EXAMPLE_SIZE * (number - 1));
}

function cellOf(example: Example, column: Column): usize {
  return changetype<usize>(example) + ROW_OFFSET + 8 * column;
}

function numberDetails(): u32 {
  const table = tableOf(Column.Detail);
  const end = details.start + details.length;
  if (++newInARow > UNREPEATED && newInARow % SAMPLED !== 0) return table.append(details.start, end);
  const known = table.count;
  const number = table.intern(details.start, end);
  if (number <= known) newInARow = 0;
  return number;
}

function takeColumnsFromHoles(isForwarded: bool, duration: i16): void {
  if (isForwarded) makeForwardedTheClient();
  if (duration >= 0) makeNumberTheDuration(duration);
}

function addRowLike(example: Example, line: u32): void {
  takeColumnsFromHoles(example.isForwarded, example.duration);
  addRow(line);
  for (let column = Column.Time; column < COLUMNS; column++) {
    if (!isOwn(column)) setCell(column, load<f64>(cellOf(example, column)));
    else if (column < Column.Kind) setCell(column, numbers[column]);
    else if (starts[column] === 0) setCell(column, 0);
    else numberLater(column, starts[column], ends[column]);
  }
  if (example.pattern === 0) return;
  fillHoles(patterns.startOf(example.pattern), patterns.endOf(example.pattern), details);
  setCell(Column.Detail, numberDetails());
}

function takeApartByAnyLayout(line: u32): Stop {
  const count = layoutCount();
  for (let tries: u32 = 0; tries < count; tries++, layout = (layout + 1) % count) {
    const result = takeApart(layout, lineStart(line), lineEnd(line));
    if (result !== Stop.NewLayout) return result;
  }
  return Stop.NewLayout;
}

/** The number of the line's frame, or 0 if it has no example yet. */
function findFrame(): u32 {
  const number = frames.find(frame.start, frame.start + frame.length);
  if (number === 0 || !exampleOf(number).isByClient) return number;
  moveClientToFrame();
  return findFrame();
}

/**
 * Adds a row for each line from `first` on, and returns the index of the first line that it did not read. Lines up to the
 * time `after` are left to the plain parser.
 */
export function readLines(first: u32, limit: u32, after: f64): u32 {
  let line = first;
  for (; line < limit; line++) {
    stop = isSimple(line) ? takeApartByAnyLayout(line) : Stop.Unusual;
    if (stop === Stop.NewFrame && numbers[Column.Time] <= after) stop = Stop.Unusual;
    const number = stop === Stop.NewFrame ? findFrame() : 0;
    if (number === 0) break;
    addRowLike(exampleOf(number), line);
    store<u32>(framesOfLines.start + 4 * line, number);
  }
  numberWaitingValues();
  return line;
}

function lastRowHas(column: Column, start: usize, end: usize): bool {
  const number = lastCell(column) as u32;
  return start === 0 ? number === 0 : number !== 0 && tableOf(column).holds(number, start, end);
}

/** Whether the last row has what the kernel would have put into its own columns. */
function agreesWithLastRow(pattern: Buffer): bool {
  for (let column = Column.Time; column < COLUMNS; column++) {
    if (!isOwn(column)) continue;
    const agrees =
      column < Column.Kind
        ? lastCell(column) === numbers[column] || (isNaN(lastCell(column)) && isNaN(numbers[column]))
        : lastRowHas(column, starts[column], ends[column]);
    if (!agrees) return false;
  }
  if (holeCount() === 0) return true;
  const isFilled = fillHoles(pattern.start, pattern.start + pattern.length, details);
  return isFilled && lastRowHas(Column.Detail, details.start, details.start + details.length);
}

function addExample(isByClient: bool): Example {
  frames.intern(frame.start, frame.start + frame.length);
  const example = changetype<Example>(examples.extend(EXAMPLE_SIZE));
  example.isByClient = isByClient;
  return example;
}

/**
 * Keeps the last row as the example for the frame at which `readLines` has stopped. Returns the frame's number, or 0 if
 * the plain parser has read the line in another way.
 */
export function keepExample(dependsOnClient: bool, isForwarded: bool, duration: i16, pattern: Buffer): u32 {
  if (dependsOnClient && isOwn(Column.Client)) {
    addExample(true);
    moveClientToFrame();
  }
  takeColumnsFromHoles(isForwarded, duration);
  if (!agreesWithLastRow(pattern)) return 0;
  const example = addExample(false);
  example.isForwarded = isForwarded;
  example.duration = duration;
  example.pattern = holeCount() === 0 ? 0 : patterns.intern(pattern.start, pattern.start + pattern.length);
  for (let column = Column.Time; column < COLUMNS; column++) store<f64>(cellOf(example, column), lastCell(column));
  return frames.count;
}
