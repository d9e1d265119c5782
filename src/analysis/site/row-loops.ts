import type { PackedColumn } from '../../store/columns/columns.js';
import { sizeBits } from '../../triage/site/history.js';
import { LARGE_ANSWER } from '../../triage/site/notable.js';

/*
 * The loops that run over every request. Each is a small function over typed arrays, so that V8 optimises it early.
 * They test only flags, and leave all other work to the few rows that they pick.
 */

/**
 * Flags of a path or a kind of request: it has been looked at, it is odd (so the site rules may need it), it is a front
 * page, its status is 2xx or 304, it has a whole page as its answer, it has no body.
 */
export const FLAGS = { known: 1, odd: 2, front: 4, served: 8, whole: 16, bodiless: 32 } as const;
const { known, odd, front, served, whole, bodiless } = FLAGS;

/** What a row has been found to be. Most are neither, and are 0. */
export const ROW = { odd: 1, notable: 2 } as const;

/** Returns the ids in these rows that have no flags yet, and marks them as known. */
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
  readonly bytes: PackedColumn;
  readonly pathFlags: Uint8Array;
  readonly kindFlags: Uint8Array;
}

/** Returns the rows whose path, status or size is odd, or that send a query to a front page. */
export function oddRows(
  rows: Int32Array,
  { paths, kinds, bytes, pathFlags, kindFlags }: Flagged,
  queries: PackedColumn,
): number[] {
  const found: number[] = [];
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const flags = pathFlags[paths[row]] | kindFlags[kinds[row]];
    if ((flags & odd) !== 0 || ((flags & front) !== 0 && queries[row] !== 0) || bytes[row] >= LARGE_ANSWER)
      found.push(row);
  }
  return found;
}

/** The paths that a day served. */
export interface ServedPaths {
  /** In the order in which they were first served. */
  readonly ids: number[];
  /** By the path's id: 1 if it is among those, and the `sizeBits` of its answers. */
  readonly marks: Uint8Array;
  readonly sizes: Uint32Array;
}

/** Adds the paths that these rows served, and the sizes of those rows that have no mark in `hostile`. */
export function addServed(
  rows: Int32Array,
  { paths, kinds, bytes, kindFlags }: Flagged,
  hostile: Uint8Array,
  { ids, marks, sizes }: ServedPaths,
): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const flags = kindFlags[kinds[row]];
    if ((flags & served) === 0) continue;
    const path = paths[row];
    if (marks[path] === 0) ids.push(path);
    marks[path] = 1;
    if ((flags & whole) !== 0 && hostile[row] === 0) sizes[path] |= sizeBits(bytes[row]);
  }
}

export function valuesAt(ids: Uint32Array, values: Uint32Array): Uint32Array {
  const found = new Uint32Array(ids.length);
  for (let i = 0; i < ids.length; i++) found[i] = values[ids[i]];
  return found;
}

export function hasAny(rows: Int32Array, ids: PackedColumn): boolean {
  for (let i = 0; i < rows.length; i++) if (ids[rows[i]] !== 0) return true;
  return false;
}

/** Returns the rows whose id has a mark. */
export function markedRows(rows: Int32Array, ids: PackedColumn, marks: Uint8Array): number[] {
  const found: number[] = [];
  for (let i = 0; i < rows.length; i++) if (marks[ids[rows[i]]] !== 0) found.push(rows[i]);
  return found;
}

/** The size of the largest answer among these rows that has no body. */
export function largestBodiless(rows: Int32Array, { kinds, bytes, kindFlags }: Flagged): number {
  let largest = 0;
  for (let i = 0; i < rows.length; i++)
    if ((kindFlags[kinds[rows[i]]] & bodiless) !== 0 && bytes[rows[i]] > largest) largest = bytes[rows[i]];
  return largest;
}

/** Returns the rows that may have one of the marked sizes. `marks` is indexed by the low 16 bits of a size. */
export function rowsOfSizes(rows: Int32Array, bytes: PackedColumn, marks: Uint8Array): number[] {
  const found: number[] = [];
  for (let i = 0; i < rows.length; i++) if (marks[bytes[rows[i]] & 0xffff] !== 0) found.push(rows[i]);
  return found;
}
