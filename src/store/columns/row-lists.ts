import type { PackedColumn } from './columns.js';

/* The loops over packed columns. They are functions of their own, to be compiled early and for few types of array. */

/** Places in a column, in order. */
export type RowList = Uint16Array | Int32Array;

export function findBetween(rows: Int32Array, times: PackedColumn, from: number, to: number): number {
  let kept = 0;
  for (let row = 0; row < times.length; row++) if (times[row] >= from && times[row] < to) rows[kept++] = row;
  return kept;
}

/** No branch depends on the ids, so none is mispredicted. */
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
