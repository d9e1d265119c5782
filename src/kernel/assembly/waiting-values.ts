import { COLUMNS, Column } from '../protocol';
import { Buffer } from './bytes';
import { rowCount, setCellOf, tableOf } from './rows';
import { hashOf } from './value-table';

/*
 * Looking up a value in a large table waits twice for main memory. So values are collected, and looked up together in
 * short loops, where the processor waits for many at once.
 */

@unmanaged
class Waiting {
  row: u32;
  start: usize;
  end: usize;
  hash: u32;
}

const WAITING_SIZE = 16;
/** What so many values of a column need fits into the processor's nearest cache. */
const MOST_WAITING = 128;

const queues = new StaticArray<Buffer>(COLUMNS);
for (let column = Column.Kind; column < COLUMNS; column++) queues[column] = new Buffer();

/** What was read ahead. It is exported only so that the reads are not optimised away. */
export let touched: u32 = 0;

function numberColumn(column: Column): void {
  const table = tableOf(column);
  const first = queues[column].start;
  const limit = first + queues[column].length;
  let read: u32 = 0;
  for (let at = first; at < limit; at += WAITING_SIZE) read ^= table.touchSlot(changetype<Waiting>(at).hash);
  for (let at = first; at < limit; at += WAITING_SIZE) read ^= table.touchEntry(changetype<Waiting>(at).hash);
  touched = read;
  for (let at = first; at < limit; at += WAITING_SIZE) {
    const value = changetype<Waiting>(at);
    setCellOf(value.row, column, table.internHashed(value.start, value.end, value.hash));
  }
  queues[column].length = 0;
}

/** The last row will get the number of a value in the chunk, at the latest from `numberWaitingValues`. */
export function numberLater(column: Column, start: usize, end: usize): void {
  const value = changetype<Waiting>(queues[column].extend(WAITING_SIZE));
  value.row = rowCount() - 1;
  value.start = start;
  value.end = end;
  value.hash = hashOf(start, end);
  if (queues[column].length === MOST_WAITING * WAITING_SIZE) numberColumn(column);
}

export function numberWaitingValues(): void {
  for (let column = Column.Kind; column < COLUMNS; column++) if (queues[column].length > 0) numberColumn(column);
}
