import { PathNotes } from '../../parse/path-notes.js';
import { NO_BYTES, toBuffer } from '../../text/bytes.js';
import { chunkExtent, markChanged, widenSpan } from '../chunks/chunks.js';
import type { Batch, HitColumns, RejectRow, Rows } from '../columns/batch.js';
import { type ColumnName, ColumnReader, rebuildColumns, saveColumns } from '../columns/columns.js';
import { DICTIONARY_NAMES, perDictionary } from '../columns/dictionaries.js';
import { CHUNK_SPAN } from '../columns/line-ids.js';
import { addFinding, IS_SITE_FINDING, replaceFindings, type StoredFinding } from '../findings/findings.js';
import { noteWithdrawal } from '../removal/removal.js';
import type { WriteSession } from '../sessions/session.js';
import { type Database, run, scalar } from '../sqlite/database.js';
import { DictionaryWriter } from '../values/dictionary-writer.js';
import { insertHits } from './hit-rows.js';

/** Past this much rejected content in one run, further rejected lines keep their place and reason only. */
const REJECT_BUDGET = 16 * 1024 * 1024;

/**
 * Returns a chunk's stored columns followed by `added`. Unpacking the columns is ten times quicker than reading the
 * rows.
 */
function appendedToStored(db: Database, chunkId: number, added: HitColumns): HitColumns {
  const stored = chunkExtent(db, chunkId);
  if (!stored) return added;
  const joined = { ...added };
  for (const name of Object.keys(added) as ColumnName[]) {
    const values = new ColumnReader(db, name).read(stored);
    joined[name] = new Float64Array(stored.requests + added[name].length);
    joined[name].set(name === 'duration' ? values.map((packed) => (packed || Number.NaN) - 1) : values);
    joined[name].set(added[name], stored.requests);
  }
  return joined;
}

/** Brings what is derived from a chunk's rows up to date, after some were added or replaced. */
export function renewChunk(db: Database, chunkId: number): void {
  rebuildColumns(db, chunkId);
  markChanged(db, chunkId);
  run(db, 'UPDATE chunks SET reviewed = 0 WHERE id = ?', chunkId);
  const extent = chunkExtent(db, chunkId);
  if (extent) widenSpan(db, chunkId, { first_time: extent.min_time, last_time: extent.max_time });
}

/**
 * Stores the batches of one parser. Every batch must go through `addValues` first and in order, because later batches
 * refer to the values of earlier ones.
 */
export class BatchWriter {
  /** The notes of the paths that came in the batches. */
  readonly pathNotes = new PathNotes();
  readonly #session: WriteSession;
  readonly #dictionaries: Record<(typeof DICTIONARY_NAMES)[number], DictionaryWriter>;
  #rejectBudget = REJECT_BUDGET;

  constructor(session: WriteSession) {
    this.#session = session;
    this.#dictionaries = perDictionary((name) => new DictionaryWriter(session.db, name));
  }

  /**
   * Stores a batch's new values. If some of its rows may be skipped, each value is written only once a stored row uses
   * it.
   */
  addValues({ values, pathNotes }: Batch, isAllStored: boolean): void {
    for (const name of DICTIONARY_NAMES) this.#dictionaries[name].add(values[name], !isAllStored);
    if (isAllStored) this.pathNotes.add(this.#dictionaries.path.ids.subarray(values.path.firstId), pathNotes);
  }

  /** Stores the rows of a new chunk, whose ids are above all others. */
  write(chunkId: number, rows: Rows): void {
    this.#writeRows(chunkId, rows, true);
    saveColumns(this.#session.db, chunkId, rows.hits);
  }

  /** Stores the rows that a chunk has gained at its end. */
  append(chunkId: number, rows: Rows): void {
    const { db } = this.#session;
    this.#writeRows(chunkId, rows, false);
    if (rows.hits.line.length > 0) saveColumns(db, chunkId, appendedToStored(db, chunkId, rows.hits));
  }

  /** Stores the requests of lines that had been rejected, and marks those as retried by `runId`. */
  fill(chunkId: number, rows: Rows, runId: number): void {
    const { db } = this.#session;
    this.#writeRows(chunkId, rows, false);
    for (const line of rows.hits.line)
      run(db, 'UPDATE rejects SET retried_by = ? WHERE id = ?', runId, chunkId * CHUNK_SPAN + line);
    renewChunk(db, chunkId);
  }

  /**
   * Replaces the rows of some lines of a chunk. A finding that still holds keeps its serial, so it does not become new
   * again.
   */
  replace(chunkId: number, rows: Rows, indexes: readonly number[]): void {
    const { db } = this.#session;
    const base = chunkId * CHUNK_SPAN;
    const ids = JSON.stringify(indexes.map((index) => base + index));
    const chosen = 'IN (SELECT value FROM json_each(?))';
    for (const table of ['hits', 'rejects']) run(db, `DELETE FROM ${table} WHERE id ${chosen}`, ids);
    this.#writeRows(chunkId, { ...rows, findings: [] }, false);
    run(
      db,
      `DELETE FROM hit_findings WHERE hit_id ${chosen} AND NOT EXISTS (SELECT 1 FROM hits WHERE id = hit_id)`,
      ids,
    );
    const findings = rows.findings.map(([line, ...rest]): StoredFinding => [base + line, ...rest]);
    replaceFindings(this.#session, findings, `hit_id ${chosen} AND NOT ${IS_SITE_FINDING}`, ids);
    noteWithdrawal(db, chunkId);
    renewChunk(db, chunkId);
  }

  saveIndexes(isLast: boolean): void {
    for (const name of DICTIONARY_NAMES) this.#dictionaries[name].saveIndex(isLast);
  }

  /** Resets the budget for rejected content. A follower keeps one writer for ever, and calls this for each pass. */
  renewBudget(): void {
    this.#rejectBudget = REJECT_BUDGET;
  }

  #writeRows(chunkId: number, { hits, findings, rejects }: Rows, isLast: boolean): void {
    for (const name of DICTIONARY_NAMES) this.#dictionaries[name].translate(hits[name]);
    insertHits(this.#session.db, chunkId, hits, isLast);
    for (const [line, ...finding] of findings) addFinding(this.#session, [chunkId * CHUNK_SPAN + line, ...finding]);
    for (const reject of rejects) this.#writeReject(chunkId, reject);
  }

  #writeReject(chunkId: number, [line, reason, content]: RejectRow): void {
    const { db } = this.#session;
    const reasonId =
      scalar(db, 'SELECT id FROM reasons WHERE reason = ?', reason) ??
      run(db, 'INSERT INTO reasons (reason) VALUES (?)', reason).lastInsertRowid;
    this.#rejectBudget -= content.length;
    const kept = toBuffer(this.#rejectBudget >= 0 ? content : NO_BYTES);
    run(
      db,
      'INSERT OR IGNORE INTO rejects (id, reason_id, content) VALUES (?, ?, ?)',
      chunkId * CHUNK_SPAN + line,
      reasonId,
      kept,
    );
  }
}
