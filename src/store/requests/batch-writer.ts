import { NO_BYTES, toBuffer } from '../../text/bytes.js';
import { NumbersById } from '../../text/growing-array.js';
import { chunkExtent, markChanged } from '../chunks/chunks.js';
import type { LineRange } from '../chunks/gone-lines.js';
import {
  type Batch,
  CHUNK_SPAN,
  DICTIONARY_NAMES,
  type HitColumns,
  perDictionary,
  type RejectRow,
} from '../columns/batch.js';
import { type ColumnName, ColumnReader, rebuildColumns, saveColumns } from '../columns/columns.js';
import { addFinding, IS_SITE_FINDING, replaceFindings, type StoredFinding } from '../findings/findings.js';
import { noteWithdrawal } from '../removal/removal.js';
import type { WriteSession } from '../sessions/session.js';
import { type Database, run, scalar } from '../sqlite/database.js';
import { DictionaryWriter } from '../values/dictionary.js';
import { insertHits } from './hit-rows.js';

/** Past this much rejected content in one run, further rejected lines keep their place and reason only. */
const REJECT_BUDGET = 16 * 1024 * 1024;

function translate(numbers: Float64Array, ids: Float64Array): void {
  for (let i = 0; i < numbers.length; i++) numbers[i] = ids[numbers[i] | 0];
}

/** A chunk's columns with more requests after them. Unpacking the stored ones is ten times quicker than reading its rows. */
function afterStored(db: Database, chunkId: number, added: HitColumns): HitColumns {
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

/** Stores the batches of one parser, which must all be given, in order: later ones use the values of earlier ones. */
export class BatchWriter {
  /** By row id, the codes of the paths that came in the batches. */
  readonly pathCodes = new NumbersById();
  readonly #session: WriteSession;
  readonly #dictionaries: Record<(typeof DICTIONARY_NAMES)[number], DictionaryWriter>;
  #rejectBudget = REJECT_BUDGET;

  constructor(session: WriteSession) {
    this.#session = session;
    this.#dictionaries = perDictionary((name) => new DictionaryWriter(session.db, name));
  }

  /** Stores the lines of a new chunk, whose ids are above all others. */
  write(chunkId: number, batch: Batch): void {
    this.#writeRows(chunkId, batch, true);
    saveColumns(this.#session.db, chunkId, batch.hits);
  }

  /** Stores lines that a chunk has gained at its end. The batch counts them from `firstIndex`. */
  append(chunkId: number, batch: Batch, firstIndex: number): void {
    const { db } = this.#session;
    const { hits, findings, rejects } = batch;
    const moved: Batch = {
      ...batch,
      hits: { ...hits, line: hits.line.map((line) => firstIndex + line) },
      findings: findings.map(([line, ...rest]) => [firstIndex + line, ...rest]),
      rejects: rejects.map(([line, ...rest]) => [firstIndex + line, ...rest]),
    };
    this.#writeRows(chunkId, moved, false);
    if (hits.line.length > 0) saveColumns(db, chunkId, afterStored(db, chunkId, moved.hits));
  }

  /** Stores lines of a known chunk that had no request. Those that were rejected are marked as retried by `runId`. */
  fill(chunkId: number, batch: Batch, runId: number): void {
    const { db } = this.#session;
    this.#writeRows(chunkId, batch, false);
    if (batch.hits.line.length === 0) return;
    for (const line of batch.hits.line)
      run(db, 'UPDATE rejects SET retried_by = ? WHERE id = ?', runId, chunkId * CHUNK_SPAN + line);
    this.#renew(chunkId);
  }

  /** Replaces the rows of some lines of a chunk. Findings that hold for the new reading too do not become new again. */
  replace(chunkId: number, batch: Batch, [firstIndex, lastIndex]: LineRange): void {
    const { db } = this.#session;
    const base = chunkId * CHUNK_SPAN;
    const ids = [base + firstIndex, base + lastIndex];
    for (const table of ['hits', 'rejects']) run(db, `DELETE FROM ${table} WHERE id BETWEEN ? AND ?`, ...ids);
    this.#writeRows(chunkId, { ...batch, findings: [] }, false);
    const within = 'hit_id BETWEEN ? AND ?';
    run(db, `DELETE FROM hit_findings WHERE ${within} AND NOT EXISTS (SELECT 1 FROM hits WHERE id = hit_id)`, ...ids);
    const findings = batch.findings.map(([line, ...rest]): StoredFinding => [base + line, ...rest]);
    replaceFindings(this.#session, findings, `${within} AND NOT ${IS_SITE_FINDING}`, ...ids);
    noteWithdrawal(db, chunkId);
    this.#renew(chunkId);
  }

  saveIndexes(isLast: boolean): void {
    for (const name of DICTIONARY_NAMES) this.#dictionaries[name].saveIndex(isLast);
  }

  /** A follower keeps its writer, and each of its passes may keep as much rejected content as a whole import. */
  renewBudget(): void {
    this.#rejectBudget = REJECT_BUDGET;
  }

  #renew(chunkId: number): void {
    const { db } = this.#session;
    rebuildColumns(db, chunkId);
    markChanged(db, chunkId);
    run(db, 'UPDATE chunks SET reviewed = 0 WHERE id = ?', chunkId);
  }

  #writeRows(chunkId: number, { hits, values, pathCodes, findings, rejects }: Batch, isLast: boolean): void {
    for (const name of DICTIONARY_NAMES) {
      this.#dictionaries[name].add(values[name]);
      translate(hits[name], this.#dictionaries[name].ids);
    }
    const pathIds = this.#dictionaries.path.ids.subarray(values.path.firstId);
    for (let i = 0; i < pathCodes.length; i++) this.pathCodes.set(pathIds[i], pathCodes[i]);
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
