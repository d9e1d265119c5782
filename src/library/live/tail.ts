import { setImmediate as nextTurn } from 'node:timers/promises';
import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { batches } from '../../engines/sqlite/row-batches.js';
import { type Checked, count } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import { attribute, expression, not } from '../../query/expression.js';
import type { Listing, Row } from '../../query/question.js';
import { timeOrder } from '../../reports/requests/request-list.js';
import { type Scope, within } from '../../reports/scope.js';
import { unfinishedLines } from '../../store/findings/finding-arrivals.js';
import type { Database } from '../../store/sqlite/database.js';
import { FILTERED } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { type Snapshot, withSnapshot } from '../source/snapshot.js';
import { polls, STOPPABLE, withFixedTimes } from './polling.js';

/*
 * Follows requests or findings as `tail -f` follows a file. "New" goes by the order of storing and never by the logged
 * time, so a late or back-dated line is not missed. Each poll lists the keys of what is new, and then fetches the
 * items.
 */

export const TAIL = {
  /** How many of the newest that are already there come first. By default 10; with `since`, or from a pipe, all. */
  tail: count,
  /** Ends after this many. By default it goes on. */
  limit: count,
  ...STOPPABLE,
  ...FILTERED,
};

export type TailOptions = Checked<typeof TAIL>;

const EVERY_MS = 200;
/** Items are fetched so many at a time, each time from a new snapshot, so that a backlog holds none open for long. */
const FETCHED_AT_ONCE = 2000;

export type DatabaseSnapshot = Snapshot & { readonly db: Database };

/** Requests or findings, as something to follow. A key identifies one item. */
export interface Tailed<Key, Item> {
  /** Gives the keys of the last `tail` items, and remembers how far the database has got. */
  start(snapshot: DatabaseSnapshot, tail: number | undefined): Promise<Iterable<Key>>;
  /** Gives the keys of the items that were stored since the last call. */
  advance(snapshot: DatabaseSnapshot): Iterable<Key>;
  /** Reads the items with these keys, and leaves out any that fail the filters. */
  fetch(snapshot: DatabaseSnapshot, keys: readonly Key[]): AsyncIterable<Item[]>;
}

async function gathered<Item>(fetched: AsyncIterable<Item[]>): Promise<Item[]> {
  const items: Item[][] = [];
  for await (const batch of fetched) items.push(batch);
  return items.flat();
}

export function withIds(scope: Scope, ids: readonly number[]): Scope {
  return { ...scope, selection: { ...scope.selection, ids: [...new Set(ids)] } };
}

/** The keys of the last few rows of a listing, oldest first, without those of unfinished lines. */
export async function newestKeys<Key>(
  scope: Scope,
  db: Database,
  { findings, limit }: Pick<Listing, 'findings' | 'limit'>,
  keyOf: (row: Row) => Key,
): Promise<Key[]> {
  const { selection } = within(scope, not(expression('among', { values: unfinishedLines(db) }, attribute('id'))));
  const attributes: AttributeName[] = findings ? ['id', 'rule', 'place'] : ['id'];
  const keys: Key[] = [];
  if (limit !== 0)
    for await (const batch of scope.engine.list({ selection, attributes, findings, limit, order: timeOrder(false) }))
      keys.push(...batch.map(keyOf));
  return keys.reverse();
}

/** Yields batches of items. The first batch comes as soon as following has begun, and no later one is empty. */
export async function* follow<Key, Item>(
  given: Settings,
  { tail, limit, signal, filters: asked }: TailOptions,
  tailed: Tailed<Key, Item>,
): AsyncGenerator<Item[]> {
  if (given.clickhouse) throw refuseOnClickHouse('--follow');
  const filters = withFixedTimes(given, asked);
  let remaining = limit || Infinity;
  let isFirst = true;
  for await (const poll of polls(given, { everyMs: EVERY_MS, signal })) {
    if (!poll.mayHaveChanged) continue;
    const read = <Result>(use: (snapshot: DatabaseSnapshot) => Promise<Result>): Promise<Result> =>
      withSnapshot(poll.settings, filters, (snapshot) => use(snapshot as DatabaseSnapshot));
    const past = poll.isStream ? undefined : (tail ?? (filters.since ? undefined : 10));
    const keys = await read(async (snapshot) => (isFirst ? tailed.start(snapshot, past) : tailed.advance(snapshot)));
    for (const piece of batches(keys, FETCHED_AT_ONCE)) {
      const items = (await read((snapshot) => gathered(tailed.fetch(snapshot, piece)))).slice(0, remaining);
      remaining -= items.length;
      isFirst &&= items.length === 0;
      if (items.length > 0) yield items;
      // SQLite reads synchronously, so in a long backlog only this pause lets a signal be handled.
      await nextTurn();
      if (remaining === 0 || signal?.aborted) return;
    }
    if (isFirst) yield [];
    isFirst = false;
  }
}
