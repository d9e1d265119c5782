import type { PackedColumn } from './columns.js';

/*
 * The hot loops over packed columns. Each is a small function that sees few array types, so that V8 optimises it early.
 * The `find` and `keep` functions write row numbers to their first argument, and return how many they wrote.
 */

/** Row numbers within a chunk, in rising order. */
export type RowList = Uint16Array | Int32Array;

export function findBetween(rows: Int32Array, times: PackedColumn, from: number, to: number): number {
  let kept = 0;
  for (let row = 0; row < times.length; row++) if (times[row] >= from && times[row] < to) rows[kept++] = row;
  return kept;
}

/** The loop has no branch on the ids, so the processor mispredicts nothing. */
export function findAllowed(found: Int32Array, ids: PackedColumn, allowed: Uint8Array): number {
  let kept = 0;
  for (let row = 0; row < ids.length; row++) {
    found[kept] = row;
    kept += allowed[ids[row]];
  }
  return kept;
}

export function keepAllowed(found: Int32Array, rows: RowList, ids: PackedColumn, allowed: Uint8Array): number {
  let kept = 0;
  for (let i = 0; i < rows.length; i++) {
    found[kept] = rows[i];
    kept += allowed[ids[rows[i]]];
  }
  return kept;
}

export function keepMarked(found: Int32Array, rows: RowList | undefined, marks: Uint8Array): number {
  let kept = 0;
  for (let i = 0; i < marks.length; i++) {
    found[kept] = rows ? rows[i] : i;
    kept += marks[i];
  }
  return kept;
}

export function gatherIds(into: Int32Array, rows: RowList, values: PackedColumn): void {
  for (let i = 0; i < rows.length; i++) into[i] = values[rows[i]];
}

export function gatherNumbers(into: Float64Array, rows: RowList, values: PackedColumn): void {
  for (let i = 0; i < rows.length; i++) into[i] = values[rows[i]];
}

/** Returns a new column that has only these rows. */
export function extracted(values: PackedColumn, rows: RowList): PackedColumn {
  const column = values instanceof Float64Array ? new Float64Array(rows.length) : new Uint32Array(rows.length);
  for (let i = 0; i < rows.length; i++) column[i] = values[rows[i]];
  return column;
}
