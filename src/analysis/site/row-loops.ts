import type { PackedColumn } from '../../store/columns/columns.js';

/*
 * The loops that see every request. Each is a small function over typed arrays, so that it is compiled early, and
 * everything that needs more than a flag is left to the few rows that these pick out.
 */

/** What these loops need to know of a path or of a kind of request. */
export const FLAGS = { known: 1, odd: 2, front: 4, served: 8 } as const;
const { known, odd, front, served } = FLAGS;

export function rowsWithin(times: PackedColumn, from: number, to: number): Int32Array {
  const rows = new Int32Array(times.length);
  let count = 0;
  for (let row = 0; row < times.length; row++) if (times[row] >= from && times[row] < to) rows[count++] = row;
  return rows.subarray(0, count);
}

/** The ids in some rows that have no flags yet. They are then marked as known. */
export function unknownIds(rows: Int32Array, ids: PackedColumn, flags: Uint8Array): number[] {
  const unknown: number[] = [];
  for (let i = 0; i < rows.length; i++) {
    const id = ids[rows[i]];
    if (flags[id] !== 0) continue;
    flags[id] = known;
    unknown.push(id);
  }
  return unknown;
}

export interface Flagged {
  readonly paths: PackedColumn;
  readonly kinds: PackedColumn;
  readonly pathFlags: Uint8Array;
  readonly kindFlags: Uint8Array;
}

/** The rows whose path or answer is out of the ordinary, or that send a query to a front page. */
export function oddRows(
  rows: Int32Array,
  { paths, kinds, pathFlags, kindFlags }: Flagged,
  queries: PackedColumn,
): number[] {
  const found: number[] = [];
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const flags = pathFlags[paths[row]] | kindFlags[kinds[row]];
    if ((flags & odd) !== 0 || ((flags & front) !== 0 && queries[row] !== 0)) found.push(row);
  }
  return found;
}

/** Adds to `found` the paths that some rows served and that are not marked yet, and marks them. */
export function addServed(
  rows: Int32Array,
  { paths, kinds, kindFlags }: Flagged,
  marks: Uint8Array,
  found: number[],
): void {
  for (let i = 0; i < rows.length; i++) {
    const path = paths[rows[i]];
    if (marks[path] !== 0 || (kindFlags[kinds[rows[i]]] & served) === 0) continue;
    marks[path] = 1;
    found.push(path);
  }
}

/** The rows whose value has a mark. */
export function markedRows(rows: Int32Array, values: PackedColumn, marks: Uint8Array): number[] {
  const found: number[] = [];
  for (let i = 0; i < rows.length; i++) if (marks[values[rows[i]]] !== 0) found.push(rows[i]);
  return found;
}

/** The rows that may have one of some sizes. `marks` is by the last 16 bits of the size. */
export function rowsOfSizes(rows: Int32Array, bytes: PackedColumn, marks: Uint8Array): number[] {
  const found: number[] = [];
  for (let i = 0; i < rows.length; i++) if (marks[bytes[rows[i]] & 0xffff] !== 0) found.push(rows[i]);
  return found;
}
