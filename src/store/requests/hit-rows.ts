import type { HitColumns } from '../columns/batch.js';
import { DICTIONARY_NAMES } from '../columns/dictionaries.js';
import { CHUNK_SPAN } from '../columns/line-ids.js';
import { type Database, prepared } from '../sqlite/database.js';

/* Inserts requests, which is most of what an import's storing thread does. */

const ROWS_PER_INSERT = 64;

type Column = readonly [name: string, values: Float64Array];

function insertRows(db: Database, columns: readonly Column[], from: number, to: number): void {
  const arrays = columns.map(([, values]) => values);
  let row = from;
  for (const rows of [ROWS_PER_INSERT, 1]) {
    if (row + rows > to) continue;
    const tuples = Array(rows).fill(`(${columns.map(() => '?')})`);
    const statement = prepared(db, `INSERT OR FAIL INTO hits (${columns.map(([name]) => name)}) VALUES ${tuples}`);
    // Filling with null makes V8 use a generic array. An array of only numbers would hold doubles, and box each one for
    // the call.
    const values = new Array<number | null>(rows * arrays.length).fill(null);
    for (; row + rows <= to; row += rows) {
      copyRows(arrays, row, rows, values);
      // NaN binds as NULL.
      statement.run(...values);
    }
  }
}

function copyRows(arrays: readonly Float64Array[], first: number, rows: number, values: (number | null)[]): void {
  for (let c = 0; c < arrays.length; c++) {
    const array = arrays[c];
    for (let i = 0; i < rows; i++) {
      const value = array[first + i];
      values[i * arrays.length + c] = (value | 0) === value ? value | 0 : value;
    }
  }
}

function holdsMoreThan(least: number, values: Float64Array): boolean {
  for (let i = 0; i < values.length; i++) if (values[i] > least) return true;
  return false;
}

/**
 * Binding a value costs more than storing it, so empty columns are left out. So are ids, if SQLite can count on from
 * the first: the lines must be consecutive, and `isLast` says that no stored id is higher.
 */
export function insertHits(db: Database, chunkId: number, hits: HitColumns, isLast: boolean): void {
  const columns: Column[] = [
    ['time_ms', hits.time],
    ['bytes', hits.bytes],
  ];
  for (const name of DICTIONARY_NAMES) {
    const optional = name !== 'kind' && name !== 'client' && name !== 'path';
    if (!optional || holdsMoreThan(0, hits[name])) columns.push([`${name}_id`, hits[name]]);
  }
  if (holdsMoreThan(-1, hits.duration)) columns.push(['duration_us', hits.duration]);
  const count = hits.line.length;
  const idsGiven = isLast && hits.line[count - 1] - hits.line[0] === count - 1 ? 1 : count;
  const ids = hits.line.slice(0, idsGiven).map((line) => chunkId * CHUNK_SPAN + line);
  insertRows(db, [['id', ids], ...columns], 0, idsGiven);
  insertRows(db, columns, idsGiven, count);
}
