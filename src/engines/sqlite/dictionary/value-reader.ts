import { attribute, type Expression } from '../../../query/expression.js';
import type { SharedTable } from '../../../store/columns/dictionaries.js';
import { release } from '../../../store/columns/release.js';
import type { Database } from '../../../store/sqlite/database.js';
import { type Compiled, idColumn, Statement, tableSql } from '../sql/statement.js';
import type { Batches } from './batches.js';
import { routeMapper } from './routes.js';
import { endsIn, NULL_MARK, SEPARATOR, Texts } from './texts.js';

const blobSql = (byte: number): string => `x'${byte.toString(16)}'`;
const orNullMark = (sql: string): string => `coalesce(${sql}, ${blobSql(NULL_MARK)})`;

export function compileTogether(values: readonly Expression[]): Compiled {
  const statement = new Statement('hits');
  return statement.finish(statement.together(values));
}

/** Returns a function from a batch to its ids that pass a condition. */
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

/**
 * Reads the values of some expressions as one text for each row of a table. Rows with equal texts have equal values.
 */
export class ValueReader {
  readonly #db: Database;
  readonly #table: SharedTable;
  readonly #compiled: Compiled;
  readonly #toRoutes: ((paths: Texts) => Texts) | undefined;
  /** Returns the text of one id. */
  readonly textOf: (id: number) => Buffer;

  constructor(db: Database, table: SharedTable, values: readonly Expression[]) {
    this.#db = db;
    this.#table = table;
    this.#compiled = compileTogether(values);
    this.#toRoutes = values.length === 1 ? routeMapper(values[0]) : undefined;
    const { sql, parameters } = this.#compiled;
    const from = `FROM ${tableSql(table)} WHERE ${idColumn(table)} = ?`;
    const row = db.prepare<[object, number], Buffer>(`SELECT CAST(${orNullMark(sql)} AS BLOB) ${from}`).pluck();
    this.textOf = (id) => row.get(parameters, id) ?? Buffer.alloc(0);
  }

  /** Returns a function from a batch to its texts. Each call allocates new arrays, which the caller may release. */
  over(batches: Batches): (batch: number) => Texts {
    const toRoutes = this.#toRoutes;
    if (!toRoutes) return textReader(this.#db, this.#table, batches, this.#compiled);
    const readPaths = textReader(this.#db, this.#table, batches, compileTogether([attribute('path')]));
    return (batch) => {
      const paths = readPaths(batch);
      const routes = toRoutes(paths);
      release(paths.bytes);
      return routes;
    };
  }
}
