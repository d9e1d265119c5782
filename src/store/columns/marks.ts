import { DamageError, type Database, scalar } from '../sqlite/database.js';
import { arrayIdSql, dropArrays, hasArray, loadArray, MARK_NAMES, type MarkName, saveArray } from './chunk-arrays.js';
import { type ChunkExtent, packedColumn } from './columns.js';
import { tableName } from './dictionaries.js';
import { CHUNK_SPAN } from './line-ids.js';

/*
 * Marks are what the audience analysis says of each request: an id in `verdicts` and one in `visits`. They change
 * whenever a day is judged again, so they are kept only as arrays, and not in the rows. An array has an entry for each
 * line up to the last that was judged. So it stays right when rows are removed or added.
 */

const TYPES = { verdict: Uint8Array, visit: Uint32Array } as const;

export type Marks = Uint8Array | Uint32Array;

/** Returns a chunk's marks by line, with room for at least `lines`. */
export function loadMarks(db: Database, chunkId: number, name: MarkName, lines = 0): Marks {
  const Type = TYPES[name];
  if (!hasArray(db, chunkId, name)) return new Type(lines);
  const { data } = loadArray(db, chunkId, name);
  if (data.byteLength % Type.BYTES_PER_ELEMENT !== 0) throw new DamageError(db.name);
  const stored = new Type(data);
  if (stored.length >= lines) return stored;
  const longer = new Type(lines);
  longer.set(stored);
  return longer;
}

export function saveMarks(db: Database, chunkId: number, name: MarkName, marks: Marks): void {
  let first = 0;
  while (first < marks.length && marks[first] === 0) first++;
  if (first < marks.length) saveArray(db, chunkId, name, marks);
  else dropArrays(db, chunkId, [name]);
}

/** Returns the marks of a chunk's rows, like one of its packed columns. */
export function markColumn(db: Database, chunk: ChunkExtent, name: MarkName): Marks {
  const lines = packedColumn(db, chunk, 'line');
  const byLine = loadMarks(db, chunk.id, name, lines[chunk.requests - 1] + 1);
  if (byLine.length === chunk.requests) return byLine;
  const byRow = new TYPES[name](chunk.requests);
  for (let row = 0; row < byRow.length; row++) byRow[row] = byLine[lines[row]];
  return byRow;
}

/** Whether a chunk's marks can be read, and those of its rows point to rows that exist. */
export function areMarksIntact(db: Database, chunk: ChunkExtent): boolean {
  return MARK_NAMES.every((name) => {
    const ids = JSON.stringify([...new Set(markColumn(db, chunk, name))]);
    return !scalar(db, `SELECT 1 FROM json_each(?) WHERE value NOT IN (SELECT id FROM ${tableName(name)})`, ids);
  });
}

/** SQL for the bytes of one request's mark, the lowest first. They are NULL or empty if it has none. */
export function markBytesSql(name: MarkName, hitId: string): string {
  const width = TYPES[name].BYTES_PER_ELEMENT;
  return `(SELECT substr(data, ${hitId} % ${CHUNK_SPAN} * ${width} + 1, ${width}) FROM chunk_arrays
    WHERE chunk_arrays.id = ${arrayIdSql(`${hitId} / ${CHUNK_SPAN}`, name)})`;
}
