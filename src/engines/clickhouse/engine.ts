import { createHash } from 'node:crypto';
import { LogsieveError } from '../../errors.js';
import { ADDED_ATTRIBUTES } from '../../query/attributes.js';
import { nodesOf } from '../../query/expression.js';
import {
  answerNames,
  type Engine,
  expressionsOf,
  type Listing,
  MissingAttribute,
  named,
  type Question,
  type Row,
  type TimeRange,
} from '../../query/question.js';
import { checkReadOnly, type QueryResult } from '../../query/user-sql.js';
import { counted } from '../../text/numbers.js';
import { type ClickHouseOptions, Connection } from './connection.js';
import { clickHouseSql, lacksAdded } from './dialect.js';
import { type Layout, readableLayout } from './schema/layout.js';

/** A short form of a rule set's fingerprint, since every row carries it. */
export function judgedBy(fingerprint: string): string {
  return createHash('sha256').update(fingerprint).digest('hex').slice(0, 12);
}

/** Answers the report model's questions in ClickHouse. */
export class ClickHouseEngine implements Engine {
  readonly #connection: Connection;
  #inspected: Promise<Layout> | undefined;
  /** Counts that were asked for already, by their SQL. */
  readonly #lacking = new Map<string, number>();

  constructor(options: ClickHouseOptions) {
    this.#connection = new Connection(options);
  }

  async answer(question: Question): Promise<Row[]> {
    await this.#requireAdded(question);
    const names = answerNames(question);
    const rows = await this.#connection.rows(clickHouseSql(question, await this.#layout()));
    return rows.map((values) => named(names, values));
  }

  async countGroups(question: Question): Promise<number> {
    await this.#requireAdded(question);
    const rows = await this.#connection.rows(
      `SELECT count() FROM (${clickHouseSql({ ...question, limit: undefined }, await this.#layout())})`,
    );
    return Number(rows[0]?.[0] ?? 0);
  }

  async *list(listing: Listing): AsyncGenerator<Row[]> {
    await this.#requireAdded(listing);
    // If the answer ended in log text, that could pass for the server's exception.
    const padded: Listing = { ...listing, attributes: [...listing.attributes, 'line'] };
    const { batches } = await this.#connection.select(clickHouseSql(padded, await this.#layout()));
    for await (const batch of batches) yield batch.map((values) => named(listing.attributes, values));
  }

  async storedRange(): Promise<TimeRange | undefined> {
    const [count, first, last] = await this.#aggregate('count(), min(time_ms), max(time_ms)');
    return count ? { first, last } : undefined;
  }

  async hasDurations(): Promise<boolean> {
    return (await this.#aggregate('countIf(duration_us IS NOT NULL)'))[0] > 0;
  }

  /** Why the findings are not those of the rules with this fingerprint, if they are not. */
  async staleFindings(fingerprint: string): Promise<string | undefined> {
    const [count] = await this.#aggregate(`countIf(judged_by != '${judgedBy(fingerprint)}')`);
    return count
      ? `${counted(count, 'request')} in ClickHouse were judged by other rules. Push from each host with this version and config file.`
      : undefined;
  }

  /** Returns text that changes whenever a push sends or withdraws a row. */
  async revision(): Promise<string> {
    const { table } = await this.#layout();
    const [[version] = [0]] = await this.#connection.rows(`SELECT max(version) FROM ${table}`);
    return String(version);
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  /** Runs the user's SQL, which the server itself holds to reading. */
  async query(sql: string, timeoutSeconds: number | undefined): Promise<QueryResult> {
    checkReadOnly(sql);
    const { readonly } = (await this.#layout()).profile;
    const limit = { max_execution_time: String(Math.ceil(timeoutSeconds ?? 0)), timeout_overflow_mode: 'throw' };
    const settings = {
      database: this.#connection.database,
      ...(timeoutSeconds && readonly !== 1 && limit),
      ...(readonly === 0 && { readonly: '1' }),
    };
    const statement = sql.replace(/[\s;]+$/, '');
    if (!timeoutSeconds || readonly !== 1) return this.#connection.select(statement, settings);
    // This account cannot give the server a limit, so all that we can do is hang up.
    const stop = new AbortController();
    const late = new LogsieveError(`The query timed out after ${timeoutSeconds} s. Narrow it, or raise --timeout.`);
    setTimeout(() => stop.abort(late), timeoutSeconds * 1000).unref();
    return this.#connection.select(statement, settings, stop.signal);
  }

  /** Rows that an earlier release pushed would all count as having no value. */
  async #requireAdded(asked: Question | Listing): Promise<void> {
    const { since = 0, until = Number.MAX_SAFE_INTEGER, conditions } = asked.selection;
    for (const node of nodesOf([...expressionsOf(asked), ...conditions])) {
      if (node.kind !== 'attribute' || !(node.name in ADDED_ATTRIBUTES)) continue;
      const lacking = `countIf(time_ms >= ${since} AND time_ms < ${until} AND ${lacksAdded(node.name)})`;
      if (!this.#lacking.has(lacking)) this.#lacking.set(lacking, (await this.#aggregate(lacking))[0]);
      const count = this.#lacking.get(lacking);
      if (count)
        throw new MissingAttribute(
          `ClickHouse has no ${node.name.replace('_', '-')} for ${counted(count, 'request')} that an earlier release pushed. Push from each host with this release, or choose a later --since.`,
        );
    }
  }

  async #aggregate(columns: string): Promise<number[]> {
    const { table, live } = await this.#layout();
    const rows = await this.#connection.rows(`SELECT ${columns} FROM ${table} FINAL WHERE ${live}`);
    return rows[0]?.map(Number) ?? [];
  }

  #layout(): Promise<Layout> {
    this.#inspected ??= readableLayout(this.#connection);
    return this.#inspected;
  }
}
