import { setImmediate as nextTurn } from 'node:timers/promises';
import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { batches } from '../../engines/sqlite/batches.js';
import { abortSignal, count, type Shape } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import { attribute, expression, not } from '../../query/expression.js';
import type { Listing, Row } from '../../query/question.js';
import { timeOrder } from '../../reports/requests/request-list.js';
import { type Scope, within } from '../../reports/scope.js';
import { unfinishedLines } from '../../store/findings/finding-arrivals.js';
import type { Database } from '../../store/sqlite/database.js';
import type { LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading, type Snapshot } from '../source/snapshot.js';
import { looks, pinned, type Stoppable } from './polling.js';

/*
 * Requests and findings as they are stored. What is new is told by the order of storing and never by the logged time,
 * so a late or back-dated line comes like any other. Each look notes what is due; that is then fetched in pieces.
 */

export interface TailOptions extends Filtered, Stoppable {
  /** How many of the newest that are already there come first. By default 10; with `since`, or from a pipe, all. */
  readonly tail?: number;
  /** Ends after this many. By default it goes on. */
  readonly limit?: number;
}

export const TAIL: Shape<TailOptions> = { tail: count, limit: count, signal: abortSignal, ...FILTERED };

const EVERY_MS = 200;
const PIECE = 2000;

export type Local = Snapshot & { readonly db: Database };

/** One kind of thing that can be followed. A key says which one. */
export interface Trail<Key, Item> {
  /** Marks the present, and gives the last `tail` of what is there. */
  start(snapshot: Local, tail: number | undefined): Promise<Iterable<Key>>;
  advance(snapshot: Local): Iterable<Key>;
  /** Those that pass the filters. */
  fetch(snapshot: Local, keys: readonly Key[]): AsyncIterable<Item[]>;
}

async function gathered<Item>(fetched: AsyncIterable<Item[]>): Promise<Item[]> {
  const items: Item[][] = [];
  for await (const batch of fetched) items.push(batch);
  return items.flat();
}

export function picked(scope: Scope, ids: readonly number[]): Scope {
  return { ...scope, selection: { ...scope.selection, ids: [...new Set(ids)] } };
}

/** The keys of the last few rows of a listing, oldest first, without those of unfinished lines. */
export async function lastOf<Key>(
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

/** Yields batches. The first comes as soon as following has begun, and only that one can be empty. */
export async function* follow<Key, Item>(
  given: LogsieveOptions,
  { tail, limit, signal, filters: asked }: TailOptions,
  trail: Trail<Key, Item>,
): AsyncGenerator<Item[]> {
  if (given.clickhouse) throw refuseOnClickHouse('--follow');
  const filters = pinned(given, asked);
  let room = limit || Infinity;
  let isFirst = true;
  for await (const look of looks(given, { everyMs: EVERY_MS, signal })) {
    if (!look.mayHaveChanged) continue;
    const read = <Result>(use: (snapshot: Local) => Promise<Result>): Promise<Result> =>
      reading(look.settings, filters, (snapshot) => use(snapshot as Local));
    const past = look.isStream ? undefined : (tail ?? (filters.since ? undefined : 10));
    const keys = await read(async (snapshot) => (isFirst ? trail.start(snapshot, past) : trail.advance(snapshot)));
    for (const piece of batches(keys, PIECE)) {
      const items = (await read((snapshot) => gathered(trail.fetch(snapshot, piece)))).slice(0, room);
      room -= items.length;
      isFirst &&= items.length === 0;
      if (items.length > 0) yield items;
      // Reading never waits, so without this a signal would not be heard in a long backlog.
      await nextTurn();
      if (room === 0 || signal?.aborted) return;
    }
    if (isFirst) yield [];
    isFirst = false;
  }
}
