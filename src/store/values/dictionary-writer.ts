import { MOST_NAMES } from '../../parse/compact-extra.js';
import type { ValueRow } from '../../parse/value-rows.js';
import type { NewValues } from '../columns/batch.js';
import { DICTIONARIES, type DictionaryName, writtenTable } from '../columns/dictionaries.js';
import { type Database, prepared, run, type Statement, scalar } from '../sqlite/database.js';
import { type IndexLimits, ValueIndex } from './value-index.js';

/** Rows are inserted many to a statement. Three sizes cover any number of rows with few prepared statements. */
const ROWS_PER_INSERT = [128, 8, 1];
const NAME_COLUMNS = Array.from({ length: MOST_NAMES }, (_, i) => `n${i + 1}`);

/** The id of a list of names for `extra`, which is stored if it is new. */
function namesId(db: Database, list: string): number {
  const names: string[] = JSON.parse(list);
  const values = NAME_COLUMNS.map((_, i) => names[i] ?? null);
  const places = NAME_COLUMNS.map(() => '?');
  return (
    scalar(db, `SELECT id FROM extra_names WHERE (${NAME_COLUMNS}) IS (${places})`, ...values) ??
    Number(run(db, `INSERT INTO extra_names (${NAME_COLUMNS}) VALUES (${places})`, ...values).lastInsertRowid)
  );
}

function firstColumn(row: ValueRow): string {
  return typeof row === 'string' ? row : String(row[0]);
}

/** It is several times as fast as `flat`. */
function cellsOf(rows: readonly ValueRow[]): unknown[] {
  const cells: unknown[] = [];
  for (const row of rows) for (let i = 0; i < row.length; i++) cells.push(row[i]);
  return cells;
}

/** Stores the values of one dictionary, and translates the parser's numbers for them into row ids. */
export class DictionaryWriter {
  /** The row id for each of the parser's numbers. */
  ids = new Float64Array(1024);
  readonly #db: Database;
  readonly #name: DictionaryName;
  readonly #limits: IndexLimits | undefined;
  readonly #inserts = new Map<string, Statement>();
  readonly #comparison: string;
  /**
   * The values that are not written yet because no stored request uses them, by the parser's number. `names` are the
   * field names of a compact `extra`.
   */
  #deferred = new Map<number, readonly [row: ValueRow, names: string | undefined]>();
  #index: ValueIndex | undefined;

  constructor(db: Database, name: DictionaryName, limits?: IndexLimits) {
    const { table, columns, unique } = DICTIONARIES[name];
    this.#db = db;
    this.#name = name;
    this.#limits = limits;
    const equalities = ['id', ...columns.slice(0, unique)].map((column) => `${column} = ?`);
    this.#comparison = `SELECT 1 FROM ${table} WHERE ${equalities.join(' AND ')}`;
  }

  /** Stores the parser's new values. With `deferred`, each is written only when `translate` first meets it. */
  add({ kept, firstId, rows, byNames }: NewValues, deferred = false): void {
    if (kept) this.#renumber(kept);
    if (firstId + rows.length > this.ids.length) {
      const larger = new Float64Array(2 * (firstId + rows.length));
      larger.set(this.ids);
      this.ids = larger;
    }
    const ids = this.ids.subarray(firstId, firstId + rows.length).fill(0);
    if (!deferred) {
      this.#store(rows, byNames, ids);
      return;
    }
    for (const [i, row] of rows.entries()) this.#deferred.set(firstId + i, [row, undefined]);
    for (const [names, indexes] of byNames ?? [])
      for (const i of indexes) this.#deferred.set(firstId + i, [rows[i], names]);
  }

  /** Replaces the parser's numbers by row ids. */
  translate(numbers: Float64Array): void {
    if (this.#deferred.size > 0) this.#storeDeferred(numbers);
    const { ids } = this;
    for (let i = 0; i < numbers.length; i++) numbers[i] = ids[numbers[i] | 0];
  }

  /** The row id of one value, which is stored if it is new. */
  idOf(row: ValueRow): number {
    this.add({ firstId: 1, rows: [row] });
    return this.ids[1];
  }

  /** Saves the index, so that the next import need not hash these values again. `isLast` also frees its memory. */
  saveIndex(isLast = false): void {
    this.#index?.save();
    if (isLast) this.#index = undefined;
  }

  #renumber(kept: readonly number[]): void {
    const before = this.#deferred;
    this.#deferred = new Map();
    for (let i = 0; i < kept.length; i++) {
      this.ids[i + 1] = this.ids[kept[i]];
      const value = before.get(kept[i]);
      if (value) this.#deferred.set(i + 1, value);
    }
  }

  #storeDeferred(numbers: Float64Array): void {
    const [used, rows, byNames] = [[] as number[], [] as ValueRow[], new Map<string, number[]>()];
    for (const number of numbers) {
      const value = this.ids[number] === 0 ? this.#deferred.get(number) : undefined;
      if (!value) continue;
      const [row, names] = value;
      this.#deferred.delete(number);
      used.push(number);
      const index = rows.push(row) - 1;
      if (names !== undefined && !byNames.get(names)?.push(index)) byNames.set(names, [index]);
    }
    const ids = new Float64Array(rows.length);
    this.#store(rows, byNames, ids);
    for (const [i, number] of used.entries()) this.ids[number] = ids[i];
  }

  #store(rows: readonly ValueRow[], byNames: NewValues['byNames'], ids: Float64Array): void {
    for (const [names, indexes] of byNames ?? []) this.#storeGroup(rows, indexes, ids, namesId(this.#db, names));
    const others: number[] = [];
    for (let i = 0; i < rows.length; i++) if (ids[i] === 0) others.push(i);
    this.#storeGroup(rows, others, ids, undefined);
  }

  /**
   * Stores the rows at `indexes`. Rows of a single string are inserted apart from full rows, because binding columns is
   * costly.
   */
  #storeGroup(
    rows: readonly ValueRow[],
    indexes: readonly number[],
    ids: Float64Array,
    names: number | undefined,
  ): void {
    for (const isShort of [true, false]) {
      const alike = indexes.filter((i) => (typeof rows[i] === 'string') === isShort);
      if (alike.length > 0) this.#insert(this.#assignIds(rows, alike, ids), names);
    }
  }

  /**
   * Writes the id of each row to `ids`, and returns the rows that are new. Inserting those in order gives them exactly
   * these ids.
   */
  #assignIds(rows: readonly ValueRow[], indexes: readonly number[], ids: Float64Array): ValueRow[] {
    const lastId = scalar<number>(this.#db, `SELECT coalesce(max(id), 0) FROM ${writtenTable(this.#name)}`);
    if (DICTIONARIES[this.#name].unique === 0) {
      for (let n = 0; n < indexes.length; n++) ids[indexes[n]] = lastId + 1 + n;
      return indexes.map((i) => rows[i]);
    }
    this.#index ??= new ValueIndex(this.#db, this.#name, this.#limits);
    const index = this.#index;
    index.catchUp(lastId);
    const fresh: ValueRow[] = [];
    let row: ValueRow = '';
    const isSame = (id: number): boolean =>
      id > lastId
        ? this.#keyOf(fresh[id - lastId - 1]).every((value, i) => value === this.#keyOf(row)[i])
        : scalar(this.#db, this.#comparison, id, ...this.#keyOf(row)) !== undefined;
    for (const i of indexes) {
      row = rows[i];
      const hash = index.hashOf(firstColumn(row));
      ids[i] = index.find(hash, isSame);
      if (ids[i] !== 0) continue;
      ids[i] = lastId + fresh.push(row);
      index.add(ids[i], hash);
    }
    return fresh;
  }

  #keyOf(row: ValueRow): readonly unknown[] {
    return (typeof row === 'string' ? [row, ''] : row).slice(0, DICTIONARIES[this.#name].unique);
  }

  #insert(rows: readonly ValueRow[], names: number | undefined): void {
    const width = typeof rows[0] === 'object' ? rows[0].length : 1;
    const values: readonly unknown[] = width === 1 ? rows : cellsOf(rows);
    let at = 0;
    for (const count of ROWS_PER_INSERT) {
      for (; at + count <= rows.length; at += count)
        this.#statement(count, width, names !== undefined).run(
          ...values.slice(at * width, (at + count) * width),
          ...(names === undefined ? [] : [{ names }]),
        );
    }
  }

  #statement(rows: number, width: number, hasNames: boolean): Statement {
    const key = `${rows} ${width} ${hasNames}`;
    let statement = this.#inserts.get(key);
    if (!statement) {
      const columns = DICTIONARIES[this.#name].columns.slice(0, width);
      const tuple = `(${columns.map(() => '?')}${hasNames ? ', @names' : ''})`;
      const into = `${writtenTable(this.#name)} (${columns}${hasNames ? ', names_id' : ''})`;
      // With FAIL, SQLite keeps no journal for the statement. A failure ends the transaction anyway.
      statement = prepared(this.#db, `INSERT OR FAIL INTO ${into} VALUES ${Array(rows).fill(tuple)}`);
      this.#inserts.set(key, statement);
    }
    return statement;
  }
}
