import { openUpgraded } from '../../analysis/upgraded-reader.js';
import { Geoip } from '../../net/geoip.js';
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
import { ID_TABLES, idsFit } from '../../store/columns/dictionaries.js';
import { Snapshot } from '../../store/sessions/snapshot.js';
import { type Database, explainDatabaseError, first, scalar } from '../../store/sqlite/database.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { withScratch } from './dictionary/scratch.js';
import { PackedCounter } from './packed/counter.js';
import { PackedScanner } from './packed/scanner.js';
import { batches } from './row-batches.js';
import { FindingsById } from './rows/findings-by-id.js';
import { listingParts } from './rows/listing-parts.js';
import { listingByIds, overSelectedRows } from './rows/rows-by-id.js';
import { addReportFunctions } from './sql/functions.js';
import { type Compiled, overStoredRows } from './sql/statement.js';

export interface SqliteOptions extends WaitOptions {
  readonly geoip?: readonly string[];
  /** Ignore the packed columns and answer from the rows. Tests compare the two ways. */
  readonly plain?: boolean;
}

/**
 * The fast paths and their caches. They belong to one connection, and are rebuilt when the snapshot moves to a copy.
 */
interface FastPaths {
  readonly scanner: PackedScanner | undefined;
  readonly counter: PackedCounter | undefined;
  readonly findings: FindingsById;
}

function fastPathsFor(db: Database, geo: Geoip, plain: boolean): FastPaths {
  addReportFunctions(db, geo);
  const scanner = !plain && idsFit(db, ID_TABLES) ? new PackedScanner(db) : undefined;
  return { scanner, counter: scanner && new PackedCounter(db, scanner), findings: new FindingsById(db) };
}

/** Answers from one snapshot of the database, so that a report adds up even while an import runs. */
export class SqliteEngine implements Engine {
  readonly db: Database;
  readonly geoip: Geoip;
  readonly #snapshot: Snapshot;
  #fastPaths: FastPaths;

  private constructor(connection: Database, geo: Geoip, plain: boolean) {
    this.#snapshot = new Snapshot(connection, () => {
      this.#fastPaths = fastPathsFor(this.db, geo, plain);
    });
    this.db = this.#snapshot.db;
    this.geoip = geo;
    this.#fastPaths = fastPathsFor(this.db, geo, plain);
  }

  /**
   * `source` is a path, or a function that opens a connection for the engine to own. A bad `geoip` file is reported
   * first.
   */
  static async open(
    source: string | (() => Promise<Database>),
    { geoip = [], plain = false, ...waiting }: SqliteOptions = {},
  ): Promise<SqliteEngine> {
    const geo = new Geoip(geoip);
    const db = typeof source === 'string' ? await openUpgraded(source, waiting) : await source();
    try {
      return new SqliteEngine(db, geo, plain);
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
      const counted = question.findings ? undefined : this.#fastPaths.counter?.countGroups(question);
      if (counted !== undefined) return counted;
      const { sql, parameters } = this.#compile({ ...question, limit: undefined });
      return this.db.prepare<[object], number>(`SELECT count(*) FROM (${sql})`).pluck().get(parameters) ?? 0;
    });
  }

  async *list(listing: Listing): AsyncGenerator<Row[]> {
    let room = listing.limit ?? Infinity;
    try {
      for await (const batch of this.#snapshot.resuming(() => this.#batchesOf(listing))) {
        yield batch.slice(0, room).map((values) => named(listing.attributes, values));
        room -= batch.length;
        if (room <= 0) return;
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
    await this.#fastPaths.scanner?.dictionaries.runner.settled();
    await this.#snapshot.close();
  }

  async #explained<Result>(read: () => Result): Promise<Result> {
    await this.#snapshot.giveWayIfAsked();
    try {
      return withScratch(read);
    } catch (error) {
      throw explainDatabaseError(error, this.db.name);
    }
  }

  #requireGeoip(asked: Question | Listing): void {
    for (const node of nodesOf([...expressionsOf(asked), ...asked.selection.conditions]))
      if (node.kind === 'geo') this.geoip.require(node.what);
  }

  *#batchesOf(listing: Listing): Generator<Value[][]> {
    for (const { sql, parameters } of this.#compileListing(listing))
      yield* batches(this.db.prepare<[object], Value[]>(sql).raw().iterate(parameters));
  }

  #compileListing(listing: Listing): Iterable<Compiled> {
    this.#requireGeoip(listing);
    if (listing.selection.ids) return [listingByIds(listing, listing.selection.ids)];
    const { scanner, findings } = this.#fastPaths;
    if (!scanner) return [overStoredRows(listing)];
    return listing.findings ? [findings.compile(listing)] : listingParts(listing, scanner);
  }

  #compile(question: Question): Compiled {
    this.#requireGeoip(question);
    const { scanner, counter, findings } = this.#fastPaths;
    if (!scanner) return overStoredRows(question);
    if (question.findings) return findings.compile(question);
    return counter?.compile(question) ?? overSelectedRows(question, scanner);
  }
}
