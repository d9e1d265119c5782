import { addAbortSignal, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ClickHouseClient, ClickHouseLogLevel, createClient } from '@clickhouse/client';
import { UsageError } from '../../errors.js';
import type { Value } from '../../query/question.js';
import type { QueryResult } from '../../query/user-sql.js';
import { BadAnswer, ClickHouseFault, faultOf } from './server/faults.js';
import { readResult } from './server/tab-separated.js';

export interface ClickHouseOptions {
  /** `http://HOST:8123`, with `/DATABASE` if it is not `logsieve`. */
  readonly url: string;
  readonly user?: string;
  readonly password?: string;
}

export type Settings = Readonly<Record<string, string>>;

export interface Patience {
  /** The waits between tries, when a fault may pass. */
  readonly backOffMs: readonly number[];
  readonly signal?: AbortSignal;
}

/** A reader is sitting at a terminal. */
const READER: Patience = { backOffMs: [100, 300, 600, 1000] };

/** One server, through the official client, with retries and with messages that never hold the password. */
export class Connection {
  readonly database: string;
  /** The address and database, safe to print. */
  readonly name: string;
  readonly patience: Patience;
  /** Sent with every statement. */
  settings: Settings = {};
  readonly #client: ClickHouseClient;
  readonly #password: string;

  constructor({ url, user, password = '' }: ClickHouseOptions, patience = READER) {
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
    this.patience = patience;
    this.#password = password;
    this.#client = createClient({
      url: address.origin,
      username: user,
      password,
      request_timeout: 600_000,
      log: { level: ClickHouseLogLevel.OFF },
    });
  }

  /** Runs a statement that must be safe to repeat. */
  command(sql: string): Promise<void> {
    return this.retrying(() => this.send(sql));
  }

  /** Runs a statement once, with the rows that it inserts. What it answers matters only if that is an exception. */
  async send(sql: string, rows?: Uint8Array): Promise<void> {
    const { signal } = this.patience;
    try {
      const answer = await text(await this.#post(sql, {}, signal, rows));
      if (rows ? answer !== '' : /Code: \d+[.,] |__exception__/.test(answer)) throw new BadAnswer(answer);
    } catch (error) {
      throw this.#explain(error, sql, signal);
    }
  }

  /** Streams a result. Only a fault before the first rows is tried again. */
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
    const { backOffMs, signal } = this.patience;
    for (let tries = 0; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        signal?.throwIfAborted();
        if (tries === backOffMs.length || !(error instanceof ClickHouseFault && error.isPassing)) throw error;
        await sleep(backOffMs[tries], 0, { signal });
      }
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #select(sql: string, settings: Settings = {}, signal = this.patience.signal): Promise<QueryResult> {
    const explain = (error: unknown): Error => this.#explain(error, sql, signal);
    try {
      const body = await this.#post(`${sql}\nFORMAT TabSeparatedWithNamesAndTypes`, settings, signal);
      return await readResult(signal ? addAbortSignal(signal, body) : body, explain);
    } catch (error) {
      throw explain(error);
    }
  }

  /** The client's own errors do not keep the HTTP status, which is all that a proxy says. */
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
