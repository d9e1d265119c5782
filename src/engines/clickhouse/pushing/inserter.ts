import { DAY } from '../../../time/calendar.js';
import type { Layout } from '../schema/layout.js';
import type { Connection } from '../server/connection.js';
import { ClickHouseFault } from '../server/faults.js';
import type { EncodedRows } from './rows.js';

/** Rows that follow each other in `bytes`, and where each one ends. */
type Run = { readonly bytes: Uint8Array; readonly ends: readonly number[] };

/** Rows are sent about this many at a time, because every insert gives the server another part to merge. */
export const BATCH_ROWS = 15_000;

export function inGroupsOf<Item>(size: number, items: readonly Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Each month is a partition, and current servers refuse an insert that spans too many. */
function byMonths({ out, ends, days }: EncodedRows, mostMonths: number): Run[] {
  const monthOf = new Map([...new Set(days)].map((day) => [day, new Date(day * DAY).toISOString().slice(0, 7)]));
  const groups = inGroupsOf(mostMonths, [...new Set(monthOf.values())].sort());
  if (groups.length <= 1) return [{ bytes: out.slice(), ends }];
  return groups.map((group) => {
    const months = new Set<string | undefined>(group);
    const rows = days.flatMap((day, i) => (months.has(monthOf.get(day)) ? [out.slice(ends[i - 1], ends[i])] : []));
    const newEnds: number[] = [];
    for (const { length } of rows) newEnds.push((newEnds.at(-1) ?? 0) + length);
    return { bytes: Buffer.concat(rows), ends: newEnds };
  });
}

/** Sends rows in as few inserts as the server and any proxy will accept. */
export class Inserter {
  readonly #connection: Connection;
  readonly #sql: string;
  readonly #mostMonths: number;
  #mostBytes = Infinity;

  constructor(
    connection: Connection,
    { table, profile }: Layout,
    columns: readonly string[],
    format: 'RowBinary' | 'TabSeparated',
  ) {
    this.#connection = connection;
    this.#sql = `INSERT INTO ${table} (${columns.map((name) => `\`${name}\``)}) FORMAT ${format}`;
    this.#mostMonths = profile.mostPartitions;
  }

  async insert(rows: EncodedRows): Promise<void> {
    for (const { bytes, ends } of byMonths(rows, this.#mostMonths)) {
      for (let first = 0; first < ends.length; ) {
        const start = ends[first - 1] ?? 0;
        let last = first;
        while (last + 1 < ends.length && ends[last + 1] - start <= this.#mostBytes) last++;
        const part = bytes.subarray(start, ends[last]);
        if (await this.#connection.retrying(() => this.#tryInsert(part, last > first))) first = last + 1;
        else this.#mostBytes = part.length / 2;
      }
    }
  }

  /** Returns false if the insert should be tried again with fewer rows. */
  async #tryInsert(rows: Uint8Array, isDivisible: boolean, wasReset = false): Promise<boolean> {
    try {
      await this.#connection.send(this.#sql, rows);
      return true;
    } catch (error) {
      if (!(error instanceof ClickHouseFault && isDivisible)) throw error;
      if (error.kind === 'size' || error.kind === 'partitions' || error.kind === 'memory') return false;
      if (error.kind !== 'reset') throw error;
      // A single reset may only mean that the server had closed an idle connection.
      if (!wasReset) return this.#tryInsert(rows, isDivisible, true);
      // A proxy may hang up on a large body before we have read its 413. If a small request gets through, size was the
      // cause.
      await this.#connection.send('SELECT 1');
      return false;
    }
  }
}
