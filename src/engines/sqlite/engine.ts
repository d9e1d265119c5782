import { openUpgraded } from '../../analysis/upgraded-reader.js';
import { UsageError } from '../../errors.js';
import { nodesOf } from '../../query/expression.js';
import {
  answerNames,
  type Engine,
  expressionsOf,
  type Listing,
  named,
  type Question,
  type Row,
  type TimeRange,
  type Value,
} from '../../query/question.js';
import { DICTIONARY_NAMES } from '../../store/columns/batch.js';
import { idsFit } from '../../store/columns/selected-rows.js';
import { closeReader } from '../../store/sessions/reader.js';
import { type Database, explainDatabaseError, first, scalar } from '../../store/sqlite/database.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { addReportFunctions } from './functions.js';
import { openGeoip } from './geoip.js';
import { listingByIds } from './listing-by-ids.js';
import { listingParts } from './listing-parts.js';
import { PackedCounter } from './packed/counter.js';
import { PackedScanner } from './packed/scanner.js';
import { PickedFindings } from './picked-findings.js';
import { overSelectedRows } from './picked-rows.js';
import { type Compiled, overStoredRows } from './statement.js';

const BATCH_ROWS = 500;

/** Cuts a statement's rows into batches. */
export function* batches<Item>(items: Iterable<Item>): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < BATCH_ROWS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

export interface SqliteOptions extends WaitOptions {
  readonly geoip?: readonly string[];
  /** Always count from the rows. Tests compare the two ways. */
  readonly plain?: boolean;
}

/** Answers from one snapshot of the database, so that a report adds up even while an import runs. */
export class SqliteEngine implements Engine {
  readonly db: Database;
  readonly #hasGeoip: boolean;
  readonly #scanner: PackedScanner | undefined;
  readonly #counter: PackedCounter | undefined;
  readonly #findings: PickedFindings;

  private constructor(db: Database, hasGeoip: boolean, plain: boolean) {
    this.db = db;
    this.#hasGeoip = hasGeoip;
    this.#scanner = !plain && idsFit(db, DICTIONARY_NAMES) ? new PackedScanner(db) : undefined;
    this.#counter = this.#scanner && new PackedCounter(db, this.#scanner);
    this.#findings = new PickedFindings(db);
  }

  /** `source` is a path, or makes a connection that the engine then owns. Neither is opened if `geoip` is wrong. */
  static async open(
    source: string | (() => Promise<Database>),
    { geoip = [], plain = false, ...waiting }: SqliteOptions = {},
  ): Promise<SqliteEngine> {
    const geo = geoip.length > 0 ? await openGeoip(geoip) : undefined;
    const db = typeof source === 'string' ? await openUpgraded(source, waiting) : await source();
    addReportFunctions(db, geo);
    db.exec('BEGIN');
    try {
      return new SqliteEngine(db, geo !== undefined, plain);
    } catch (error) {
      db.close();
      throw explainDatabaseError(error, db.name);
    }
  }

  async answer(question: Question): Promise<Row[]> {
    const names = answerNames(question);
    return this.#explained(() => {
      const { sql, parameters } = this.#compile(question);
      const statement = this.db.prepare<[object], Value[]>(sql).raw();
      return statement.all(parameters).map((values) => named(names, values));
    });
  }

  async countGroups(question: Question): Promise<number> {
    return this.#explained(() => {
      this.#requireGeoip(question);
      const counted = question.findings ? undefined : this.#counter?.countGroups(question);
      if (counted !== undefined) return counted;
      const { sql, parameters } = this.#compile({ ...question, limit: undefined });
      return this.db.prepare<[object], number>(`SELECT count(*) FROM (${sql})`).pluck().get(parameters) ?? 0;
    });
  }

  async *list(listing: Listing): AsyncGenerator<Row[]> {
    let room = listing.limit ?? Infinity;
    try {
      for (const { sql, parameters } of this.#compileListing(listing)) {
        for (const batch of batches(this.db.prepare<[object], Value[]>(sql).raw().iterate(parameters))) {
          yield batch.slice(0, room).map((values) => named(listing.attributes, values));
          room -= batch.length;
          if (room <= 0) return;
        }
      }
    } catch (error) {
      throw explainDatabaseError(error, this.db.name);
    }
  }

  async storedRange(): Promise<TimeRange | undefined> {
    const sql = 'SELECT min(min_time) AS first, max(max_time) AS last FROM chunks HAVING first IS NOT NULL';
    return this.#explained(() => first(this.db, sql));
  }

  async hasDurations(): Promise<boolean> {
    return scalar(this.db, 'SELECT EXISTS (SELECT 1 FROM chunks WHERE timed > 0)') === 1;
  }

  async close(): Promise<void> {
    await this.#scanner?.dictionaries.runner.settled();
    closeReader(this.db);
  }

  #explained<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw explainDatabaseError(error, this.db.name);
    }
  }

  #requireGeoip(asked: Question | Listing): void {
    for (const node of this.#hasGeoip ? [] : nodesOf([...expressionsOf(asked), ...asked.selection.conditions]))
      if (node.kind === 'geo')
        throw new UsageError(`"${node.what}" needs a GeoIP database. Name yours with --geoip FILE.mmdb.`);
  }

  #compileListing(listing: Listing): Iterable<Compiled> {
    this.#requireGeoip(listing);
    if (listing.selection.ids) return [listingByIds(listing, listing.selection.ids)];
    if (!this.#scanner) return [overStoredRows(listing)];
    return listing.findings ? [this.#findings.compile(listing)] : listingParts(listing, this.#scanner);
  }

  #compile(question: Question): Compiled {
    this.#requireGeoip(question);
    if (!this.#scanner) return overStoredRows(question);
    if (question.findings) return this.#findings.compile(question);
    return this.#counter?.compile(question) ?? overSelectedRows(question, this.#scanner);
  }
}
