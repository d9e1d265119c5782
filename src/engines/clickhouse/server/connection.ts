import { addAbortSignal, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ClickHouseClient, ClickHouseLogLevel, createClient } from '@clickhouse/client';
import { UsageError } from '../../../errors.js';
import type { Value } from '../../../query/question.js';
import type { QueryResult } from '../../../query/user-sql.js';
import { BadAnswer, ClickHouseFault, faultOf } from './faults.js';
import { readResult } from './tab-separated.js';

export interface ClickHouseOptions {
  /** `http://HOST:8123`, with `/DATABASE` if it is not `logsieve`. */
  readonly url: string;
  readonly user?: string;
  readonly password?: string;
}

export type Settings = Readonly<Record<string, string>>;

export interface RetryPolicy {
  /** The waits between attempts after a transient fault. */
  readonly backOffMs: readonly number[];
  readonly signal?: AbortSignal;
}

/** Somebody is waiting for a report, so reading gives up after two seconds. */
const READER_RETRIES: RetryPolicy = { backOffMs: [100, 300, 600, 1000] };

/** Merging a large partition can take minutes, during which the server sends nothing. */
const REQUEST_TIMEOUT_MS = 600_000;

/** One server, through the official client, with retries and with messages that never hold the password. */
export class Connection {
  readonly database: string;
  /** The address and database, safe to print. */
  readonly name: string;
  readonly retryPolicy: RetryPolicy;
  /** Sent with every statement. */
  settings: Settings = {};
  readonly #client: ClickHouseClient;
  readonly #password: string;

  constructor({ url, user, password = '' }: ClickHouseOptions, retryPolicy = READER_RETRIES) {
    const address = URL.canParse(url) ? new URL(url) : undefined;
    const database = address?.pathname.replace(/^\/|\/$/g, '') || 'logsieve';
    if (address?.username || address?.password || address?.search) {
      throw new UsageError(
        'Leave credentials and parameters out of the ClickHouse URL. Set LOGSIEVE_CLICKHOUSE_USER and LOGSIEVE_CLICKHOUSE_PASSWORD instead.',
      );
    }
    if (!address || !/^https?:$/.test(address.protocol) || !/^[a-z_]\w*$/i.test(database)) {
      throw new UsageError(
        "Write the ClickHouse URL like http://HOST:8123 or https://HOST:8443/DATABASE, with the server's HTTP port.",
      );
    }
    this.database = database;
    this.name = `${address.origin}/${database}`;
    this.retryPolicy = retryPolicy;
    this.#password = password;
    this.#client = createClient({
      url: address.origin,
      username: user,
      password,
      request_timeout: REQUEST_TIMEOUT_MS,
      log: { level: ClickHouseLogLevel.OFF },
    });
  }

  /** Runs a statement that must be safe to repeat. */
  command(sql: string): Promise<void> {
    return this.retrying(() => this.send(sql));
  }

  /** Runs a statement once, without retries. `rows` is the data of an INSERT. */
  async send(sql: string, rows?: Uint8Array): Promise<void> {
    const { signal } = this.retryPolicy;
    try {
      const answer = await text(await this.#post(sql, {}, signal, rows));
      if (rows ? answer !== '' : /Code: \d+[.,] |__exception__/.test(answer)) throw new BadAnswer(answer);
    } catch (error) {
      throw this.#explain(error, sql, signal);
    }
  }

  /** Streams a result. A fault is retried only if it comes before the first rows. */
  select(sql: string, settings?: Settings, signal?: AbortSignal): Promise<QueryResult> {
    return this.retrying(() => this.#select(sql, settings, signal));
  }

  rows(sql: string): Promise<Value[][]> {
    return this.retrying(async () => {
      const rows: Value[][] = [];
      for await (const batch of (await this.#select(sql)).batches) rows.push(...batch);
      return rows;
    });
  }

  async retrying<Result>(attempt: () => Promise<Result>): Promise<Result> {
    const { backOffMs, signal } = this.retryPolicy;
    for (let tries = 0; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        signal?.throwIfAborted();
        if (tries === backOffMs.length || !(error instanceof ClickHouseFault && error.isTransient)) throw error;
        await sleep(backOffMs[tries], 0, { signal });
      }
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #select(sql: string, settings: Settings = {}, signal = this.retryPolicy.signal): Promise<QueryResult> {
    const explain = (error: unknown): Error => this.#explain(error, sql, signal);
    try {
      const body = await this.#post(`${sql}\nFORMAT TabSeparatedWithNamesAndTypes`, settings, signal);
      return await readResult(signal ? addAbortSignal(signal, body) : body, explain);
    } catch (error) {
      throw explain(error);
    }
  }

  /** Reads error responses itself, because the client's errors lose the HTTP status, and a proxy gives nothing else. */
  async #post(query: string, settings: Settings, signal?: AbortSignal, rows?: Uint8Array): Promise<Readable> {
    const answer = await this.#client.exec({
      query,
      ...(rows && { values: Readable.from([rows], { objectMode: false }) }),
      clickhouse_settings: { ...this.settings, ...settings },
      abort_signal: signal,
      ignore_error_response: true,
    });
    const { stream, http_status_code: status = 200, response_headers: headers } = answer;
    if (status === 200 && !headers['x-clickhouse-exception-code']) return stream;
    throw new BadAnswer(await text(stream).catch(() => ''), status);
  }

  #explain(error: unknown, sql: string, signal: AbortSignal | undefined): Error {
    return signal?.aborted ? signal.reason : faultOf(error, this.name, this.#password, sql);
  }
}
