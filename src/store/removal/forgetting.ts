import { chunkById } from '../chunks/chunks.js';
import { addForgottenLine, addGoneLines, rangesOf } from '../chunks/gone-lines.js';
import { lineHashes } from '../chunks/line-arrays.js';
import { CHUNK_SPAN } from '../columns/batch.js';
import { rebuildColumns } from '../columns/columns.js';
import { requestErasure } from '../pushes/pushes.js';
import { type Database, run } from '../sqlite/database.js';
import { deleteHits, removeUnusedValues } from './removal.js';

/** Lines by their ids, each with the clue by which it is found again. */
export interface SelectedLines {
  readonly requests: ReadonlyMap<number, number>;
  readonly rejected: ReadonlyMap<number, number>;
  /** Lines that were rejected at first and then read after all. What was kept of them then must go in any case. */
  readonly retried: readonly number[];
}

function forgetInChunk(db: Database, chunkId: number, lines: readonly (readonly [id: number, clue: number])[]): void {
  const ids = JSON.stringify(lines.map(([id]) => id));
  const hashes = lineHashes(db, chunkId);
  const before = chunkById(db, chunkId)?.seed ?? 0;
  for (const [id, clue] of hashes.length > 0 ? lines : []) {
    const index = id % CHUNK_SPAN;
    addForgottenLine(db, chunkId, { clue, seed: index > 0 ? hashes[index - 1] : before, hash: hashes[index] });
  }
  addGoneLines(db, chunkId, 'forgotten', rangesOf(lines.map(([id]) => id % CHUNK_SPAN)));
  run(db, 'DELETE FROM rejects WHERE id IN (SELECT value FROM json_each(?))', ids);
  deleteHits(db, 'id IN (SELECT value FROM json_each(?))', ids);
  rebuildColumns(db, chunkId);
}

/** Deletes lines and the values that only they used, for good. `sealedSubject` is whose they are, for ClickHouse. */
export function forgetLines(db: Database, { requests, rejected, retried }: SelectedLines, sealedSubject: string): void {
  const byChunk = new Map<number, [number, number][]>();
  for (const line of [...requests, ...rejected]) {
    const chunkId = Math.floor(line[0] / CHUNK_SPAN);
    if (!byChunk.get(chunkId)?.push(line)) byChunk.set(chunkId, [line]);
  }
  for (const [chunkId, lines] of byChunk) forgetInChunk(db, chunkId, lines);
  for (const id of retried) run(db, "UPDATE rejects SET content = x'' WHERE id = ?", id);
  removeUnusedValues(db);
  requestErasure(db, [...byChunk.keys()], sealedSubject);
}
