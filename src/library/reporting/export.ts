import type { Writable } from 'node:stream';
import { setImmediate as breathe } from 'node:timers/promises';
import { abortSignal, checked, choice, isRecord, listOf, type Shape, wrongType } from '../../options.js';
import { OUTPUT_FORMATS } from '../../output/format.js';
import type { ParquetColumn } from '../../output/parquet.js';
import { writeRecords } from '../../output/rows.js';
import { outputFile, type Sink, streamSink } from '../../output/sink.js';
import type { Row } from '../../query/question.js';
import { columnType, VIEW_COLUMN_NAMES } from '../../query/request-columns.js';
import { requests } from '../../reports/requests/request-list.js';
import { noteStoredRange, type Scope } from '../../reports/scope.js';
import type { Logs, LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading } from '../source/snapshot.js';
import { columnName } from './questions.js';

export const EXPORT_FORMATS = [...OUTPUT_FORMATS, 'parquet'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** The path of a file, which appears only once it is whole; or a stream, which is left open. */
export type Destination = string | Writable;

export interface ExportOptions extends Filtered {
  /** By default the ending of the file's name decides, and otherwise it is `jsonl`. */
  readonly format?: ExportFormat;
  /** Columns of the `requests` view, or `url`. By default all of the view's. */
  readonly columns?: readonly string[];
  readonly signal?: AbortSignal;
}

const EXPORT: Shape<ExportOptions> = {
  format: choice(EXPORT_FORMATS),
  columns: listOf(columnName),
  signal: abortSignal,
  ...FILTERED,
};

function exportFormatOf(path: string | undefined): ExportFormat {
  return EXPORT_FORMATS.find((name) => path?.toLowerCase().endsWith(`.${name}`)) ?? 'jsonl';
}

/** Lets a signal be noticed between batches, so that a stopped export can remove its partial file. */
async function* untilAborted(batches: AsyncIterable<Row[]>, signal?: AbortSignal): AsyncGenerator<Row[]> {
  for await (const batch of batches) {
    await breathe();
    signal?.throwIfAborted();
    yield batch;
  }
}

function parquetColumn(name: string): ParquetColumn {
  return name === 'time' ? { name, type: 'time', from: 'time_ms' } : { name, type: columnType(name), from: name };
}

async function write(sink: Sink, scope: Scope, format: ExportFormat, options: ExportOptions): Promise<number> {
  const columns = [...new Set(options.columns ?? VIEW_COLUMN_NAMES)];
  const rows = (names: readonly string[]): AsyncGenerator<Row[]> =>
    untilAborted(requests(scope, { columns: names, order: 'stored' }), options.signal);
  if (format !== 'parquet') return writeRecords(sink, format, columns, rows(columns));
  const { writeParquet } = await import('../../output/parquet.js');
  const typed = columns.map(parquetColumn);
  return writeParquet(sink, typed, rows(typed.map(({ from }) => from)));
}

export async function exportRequests(
  settings: LogsieveOptions,
  to: Destination,
  given?: ExportOptions,
): Promise<number> {
  const options = checked(EXPORT, given);
  if (typeof to !== 'string' && !(isRecord(to) && typeof to.write === 'function'))
    throw wrongType('to', 'a path or a stream', to);
  const format = options.format ?? exportFormatOf(typeof to === 'string' ? to : undefined);
  const logs = settings.from as Logs | undefined;
  const from = logs && { ...logs, signal: options.signal ?? logs.signal };
  return reading({ ...settings, from }, options.filters, async (scope) => {
    const origin = { db: settings.db, logs: [logs?.paths ?? []].flat(), isElsewhere: !!(logs ?? settings.clickhouse) };
    const sink = typeof to === 'string' ? outputFile(to, origin) : streamSink(to, process.env);
    try {
      const count = await write(sink, scope, format, options);
      sink.finish();
      if (count === 0) await noteStoredRange(scope);
      return count;
    } catch (error) {
      sink.abandon();
      throw error;
    }
  });
}
