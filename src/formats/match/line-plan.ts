import type { ByteString } from '../../text/bytes.js';
import type { Shape, Variable } from '../variables.js';

/** A field of a line, and the fixed text after it. */
export interface PlannedField {
  readonly variable: Variable;
  readonly shape: Shape;
  readonly after: ByteString;
  /** The delimiter after a field that is not enclosed: a space, a tab, `|`, `,` and so on. */
  readonly separator: string;
}

/**
 * How a parser reads a simple line: one without an escape, in which each field ends at the first place that fits. An import
 * compiles it for the kernel. A parser that has a plan makes a promise: what it does with such a line depends on no time,
 * address, target, size, duration, referer, agent or value for `extra`, except for those in `examined`.
 */
export interface LinePlan {
  readonly opening: ByteString;
  readonly fields: readonly PlannedField[];
  readonly emptyIsAbsent: boolean;
  /** The names of the variables whose values the parser looks into. */
  readonly examined: readonly string[];
}
