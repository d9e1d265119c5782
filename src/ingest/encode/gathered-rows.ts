import type { HitColumns } from '../../store/columns/batch.js';
import type { ByteString } from '../../text/bytes.js';
import type { NewShapes } from './kind-shapes.js';

/* What the first half of the parser hands to the second. It is plain data, as the two may be on different threads. */

/** The dictionaries whose values are usually ranges of a line. */
export const LOGGED = ['client', 'path', 'query', 'referer', 'agent'] as const;
export type LoggedName = (typeof LOGGED)[number];

export function perLogged<Value>(make: (name: LoggedName) => Value): Record<LoggedName, Value> {
  return Object.fromEntries(LOGGED.map((name) => [name, make(name)])) as Record<LoggedName, Value>;
}

/** No path holds a `?`, so one can mark those that the server decoded. */
export const DECODED_MARK = '?';

/** A value that is not in the log's bytes as it stands, or that its site reads in a charset of its own. */
export type LooseValue = readonly [row: number, value: ByteString, charset?: string];

export interface GatheredRows {
  /** `kind` holds the numbers of shapes, and the logged columns are still empty. */
  readonly hits: HitColumns;
  readonly shapes: NewShapes;
  /** A row, a start and an end for each value that lies in the chunk's bytes. */
  readonly ranges: Record<LoggedName, Int32Array>;
  readonly loose: Record<LoggedName, readonly LooseValue[]>;
}
