import type { HitColumns } from '../../store/columns/batch.js';
import type { ByteString } from '../../text/bytes.js';
import type { NewPartialKinds } from './partial-kinds.js';

/*
 * What the parser's first stage hands to the second. It is plain data, because the stages may run on different threads.
 */

/** The dictionaries whose values are usually ranges of a line. */
export const LOGGED = ['client', 'path', 'query', 'referer', 'agent'] as const;
export type LoggedName = (typeof LOGGED)[number];

export function perLogged<Value>(make: (name: LoggedName) => Value): Record<LoggedName, Value> {
  return Object.fromEntries(LOGGED.map((name) => [name, make(name)])) as Record<LoggedName, Value>;
}

/** Starts the key of a path that the server has already percent-decoded. No path can contain this character. */
export const DECODED_MARK = '?';

/** A value that cannot be given as a range of the chunk: it was unescaped, or its site has its own charset. */
export type DetachedValue = readonly [row: number, value: ByteString, charset?: string];

export interface GatheredRows {
  /** The column `kind` holds the numbers of partial kinds. The `LOGGED` columns are still empty. */
  readonly hits: HitColumns;
  readonly partialKinds: NewPartialKinds;
  /** A row, a start and an end for each value that lies in the chunk's bytes. */
  readonly ranges: Record<LoggedName, Int32Array>;
  readonly detached: Record<LoggedName, readonly DetachedValue[]>;
}
