import { idRange } from '../columns/batch.js';
import { type ChunkExtent, lineHashes, saveLineHashes } from '../columns/columns.js';
import { all, column, type Database, first, run } from '../sqlite/database.js';

/** The id that a log's first chunk has for a parent. */
export const ROOT = 0;
/** How many line hashes are kept in the record itself, to tell apart logs that start with the same header. */
export const HEAD_LINES = 8;

/** A row of `chunks`. The migrations explain its columns. */
export interface Chunk {
  readonly id: number;
  readonly parent_id: number;
  readonly label: string;
  readonly input_id: number;
  readonly first_line: number;
  readonly lines: number;
  readonly taken: number;
  readonly length: number;
  readonly digest: Buffer;
  readonly head: Buffer;
  readonly last_hash: number;
  readonly provisional: number;
  readonly growing: number;
  readonly replaces: number | null;
  readonly read_as: string;
  readonly options: string;
  readonly state: string;
  readonly requests: number;
  readonly min_time: number | null;
}

/** Lines that follow one another in a log. */
export interface Content {
  readonly length: number;
  readonly digest: Uint8Array;
  readonly hashes: Uint32Array;
  readonly state: string;
}

export interface NewChunk extends Content {
  readonly parentId: number;
  readonly label: string;
  readonly inputId: number;
  readonly firstLine: number;
  readonly provisional: boolean;
  readonly growing: boolean;
  readonly replaces: number | null;
  readonly readAs: string;
  readonly options: string;
  readonly twin: number;
  readonly shared: number;
}

export function headOf(hashes: Uint32Array): Buffer {
  return Buffer.from(hashes.slice(0, HEAD_LINES).buffer);
}

function hashColumns(hashes: Uint32Array): object {
  return { lines: hashes.length, firstHash: hashes[0], head: headOf(hashes), lastHash: hashes.at(-1) };
}

export function insertChunk(db: Database, { hashes, provisional, growing, ...chunk }: NewChunk): number {
  const { lastInsertRowid } = run(
    db,
    `INSERT INTO chunks (parent_id, label, input_id, first_line, lines, taken, length, digest, first_hash, head,
       last_hash, provisional, growing, replaces, read_as, options, state, twin, shared, stored_ms)
     VALUES (@parentId, @label, @inputId, @firstLine, @lines, @lines, @length, @digest, @firstHash, @head,
       @lastHash, @provisional, @growing, @replaces, @readAs, @options, @state, @twin, @shared, @now)`,
    { ...chunk, ...hashColumns(hashes), provisional: Number(provisional), growing: Number(growing), now: Date.now() },
  );
  saveLineHashes(db, Number(lastInsertRowid), hashes);
  if (!provisional) stopGrowing(db, chunk.parentId);
  return Number(lastInsertRowid);
}

/** Adds lines to the end of a chunk that nothing follows. `digest` is that of the old lines and the new together. */
export function growChunk(db: Database, chunk: Chunk, { hashes: added, ...content }: Content): void {
  const hashes = new Uint32Array(chunk.lines + added.length);
  hashes.set(lineHashes(db, chunk.id));
  hashes.set(added, chunk.lines);
  run(
    db,
    `UPDATE chunks SET lines = @lines, taken = @lines, length = length + @length, digest = @digest, head = @head,
       last_hash = @lastHash, state = @state, reviewed = 0, stored_ms = @now WHERE id = @id`,
    { id: chunk.id, ...content, ...hashColumns(hashes), now: Date.now() },
  );
  saveLineHashes(db, chunk.id, hashes);
}

export function stopGrowing(db: Database, id: number): void {
  run(db, 'UPDATE chunks SET growing = 0 WHERE id = ? AND growing', id);
}

/** For inputs that have ended. The condition is that of an index. */
export function stopGrowingInputs(db: Database, inputIds: readonly number[]): void {
  run(
    db,
    'UPDATE chunks SET growing = 0 WHERE (growing OR taken < lines) AND input_id IN (SELECT value FROM json_each(?))',
    JSON.stringify(inputIds),
  );
}

export function chunkById(db: Database, id: number): Chunk | undefined {
  return first(db, 'SELECT * FROM chunks WHERE id = ?', id);
}

/** Records that a provisional line has gained its newline and nothing else. */
export function finishProvisional(db: Database, id: number, digest: Uint8Array): void {
  run(db, 'UPDATE chunks SET provisional = 0, length = length + 1, digest = ? WHERE id = ?', digest, id);
}

/** Records what changes when lines of a chunk are read a second time. */
export function updateReading(db: Database, chunk: Chunk): void {
  run(
    db,
    `UPDATE chunks SET input_id = @input_id, taken = @taken, read_as = @read_as, options = @options, state = @state
     WHERE id = @id`,
    chunk,
  );
}

/** The indexes of a chunk's rejected lines. */
export function rejectedLines(db: Database, id: number): number[] {
  return column(db, 'SELECT id & 1048575 FROM rejects WHERE id BETWEEN ? AND ? AND retried_by IS NULL', ...idRange(id));
}

/** The indexes of a chunk's requests. */
export function requestLines(db: Database, id: number): number[] {
  return column(db, 'SELECT id & 1048575 FROM hits WHERE id BETWEEN ? AND ?', ...idRange(id));
}

/** Notes that a chunk's rows or findings changed, so that `push` sends it again. */
export function markChanged(db: Database, id: number): void {
  run(db, 'UPDATE chunks SET revision = revision + 1 WHERE id = ?', id);
}

const EXTENTS = 'SELECT id, requests, min_time, max_time FROM chunks WHERE requests > 0';

export function extentsOfRun(db: Database, runId: number): ChunkExtent[] {
  return all(db, `${EXTENTS} AND input_id IN (SELECT id FROM inputs WHERE run_id = ?)`, runId);
}

export function allExtents(db: Database): ChunkExtent[] {
  return all(db, EXTENTS);
}

export function chunkExtent(db: Database, id: number): ChunkExtent | undefined {
  return first(db, `${EXTENTS} AND id = ?`, id);
}

/** The chunks of a label that may hold requests from `from` to `to`, both inclusive. */
export function extentsBetween(db: Database, label: string, from: number, to: number): ChunkExtent[] {
  return all(db, `${EXTENTS} AND label = ? AND max_time >= ? AND min_time <= ?`, label, from, to);
}
