import { COLUMNS, Column } from '../protocol';
import { Buffer } from './bytes';
import { ValueTable } from './value-table';

/* The rows of a chunk, column after column, and the tables that number their values. */

const cells = new Buffer();
let capacity: u32 = 0;
let count: u32 = 0;

const tables = new StaticArray<ValueTable>(COLUMNS - Column.Kind);
for (let i = 0; i < tables.length; i++) tables[i] = new ValueTable();

export function tableOf(column: Column): ValueTable {
  return tables[column - Column.Kind];
}

export function rowCount(): u32 {
  return count;
}

export function startRows(most: u32): void {
  capacity = most;
  count = 0;
  cells.reset(8 * COLUMNS * most);
}

export function columnStart(column: Column): usize {
  return cells.start + 8 * capacity * column;
}

/** Starts a row. Each of its other columns must then be set. */
export function addRow(line: u32): void {
  count++;
  setCell(Column.Line, line);
}

/** Sets a column of the last row. */
export function setCell(column: Column, value: f64): void {
  setCellOf(count - 1, column, value);
}

/** Sets a column of any row. */
export function setCellOf(row: u32, column: Column, value: f64): void {
  store<f64>(columnStart(column) + 8 * row, value);
}

export function lastCell(column: Column): f64 {
  return load<f64>(columnStart(column) + 8 * (count - 1));
}
