import type { Expression } from '../../../query/expression.js';
import { release } from '../../../store/columns/release.js';
import type { SharedTable } from '../../../store/columns/selected-rows.js';
import type { Database } from '../../../store/sqlite/database.js';
import { type Compiled, idColumn, Statement, tableSql } from '../statement.js';
import { Batches } from './batches.js';
import { type Derivation, derivationOf } from './derivations.js';
import { endsIn, NULL_MARK, SEPARATOR, Texts, TextWriter } from './texts.js';

const blobSql = (byte: number): string => `x'${byte.toString(16)}'`;
const orNullMark = (sql: string): string => `coalesce(${sql}, ${blobSql(NULL_MARK)})`;

export function compileTogether(values: readonly Expression[]): Compiled {
  const statement = new Statement('hits');
  return statement.finish(statement.together(values));
}

/** Gives the ids of a batch for which a condition holds. */
export function idReader(
  db: Database,
  table: SharedTable,
  batches: Batches,
  { sql, parameters }: Compiled,
): (batch: number) => Int32Array {
  const ids = db
    .prepare<[object], string>(`SELECT json_group_array(${idColumn(table)}) ${batches.from} AND ${sql}`)
    .pluck();
  return (batch) => new Int32Array(JSON.parse(ids.get({ ...parameters, ...batches.parameters(batch) }) ?? ''));
}

function textReader(db: Database, table: SharedTable, batches: Batches, value: Compiled): (batch: number) => Texts {
  const joined = `CAST(group_concat(${orNullMark(value.sql)}, ${blobSql(SEPARATOR)}) AS BLOB)`;
  const texts = db.prepare<[object], [number, Buffer | null]>(`SELECT count(*), ${joined} ${batches.from}`).raw();
  const storedIds = idReader(db, table, batches, { sql: '1', parameters: {} });
  return (batch) => {
    const [count, found] = texts.get({ ...value.parameters, ...batches.parameters(batch) }) ?? [0];
    const [all, bytes] = [batches.ids(batch), found ?? new Uint8Array(0)];
    return new Texts(count === all.length ? all : storedIds(batch), bytes, endsIn(bytes, count));
  };
}

/** What some expressions make of each row of one table, as one text. Rows with the same text have the same values. */
export class ValueReader {
  readonly #db: Database;
  readonly #table: SharedTable;
  readonly #compiled: Compiled;
  readonly #derivation: Derivation | undefined;
  readonly #oneRow: (id: number) => Buffer;
  #writer: TextWriter | undefined;

  constructor(db: Database, table: SharedTable, values: readonly Expression[]) {
    this.#db = db;
    this.#table = table;
    this.#compiled = compileTogether(values);
    this.#derivation = values.length === 1 ? derivationOf(values[0]) : undefined;
    const { sql, parameters } = this.#compiled;
    const from = `FROM ${tableSql(table)} WHERE ${idColumn(table)} = ?`;
    const row = db.prepare<[object, number], Buffer>(`SELECT CAST(${orNullMark(sql)} AS BLOB) ${from}`).pluck();
    this.#oneRow = (id) => row.get(parameters, id) ?? Buffer.alloc(0);
  }

  /** Gives the texts of a batch, in arrays of their own. */
  over(batches: Batches): (batch: number) => Texts {
    const derivation = this.#derivation;
    const read = textReader(
      this.#db,
      this.#table,
      batches,
      derivation ? { sql: derivation.from, parameters: {} } : this.#compiled,
    );
    return derivation ? (batch) => this.#derive(read(batch), derivation) : read;
  }

  /** The text that a batch has for this id. */
  textOf(id: number): Buffer {
    if (!this.#derivation?.isStandIn) return this.#oneRow(id);
    const { bytes, ends } = this.over(new Batches(this.#db, this.#table, Int32Array.of(id)))(0);
    return bytes.subarray(0, ends[0]);
  }

  #derive(texts: Texts, derivation: Derivation): Texts {
    const { ids, bytes } = texts;
    const ends = new Int32Array(ids.length);
    this.#writer ??= new TextWriter();
    const writer = this.#writer;
    for (let i = 0; i < ids.length; i++) {
      if (texts.isNull(i)) {
        const text = this.#oneRow(ids[i]);
        writer.copy(text, 0, text.length);
      } else derivation.write(bytes, texts.start(i), texts.ends[i], writer);
      ends[i] = writer.length;
      writer.byte(SEPARATOR);
    }
    release(bytes);
    return new Texts(ids, writer.take(), ends);
  }
}
