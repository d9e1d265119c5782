import type { Use } from '../kernel/protocol.js';
import type { ByteString } from '../text/bytes.js';

/** How a value ends when no quotes are around it. A `list` is a word that goes on after `, ` or ` : `. */
export type Shape = 'number' | 'time' | 'word' | 'list' | 'text' | 'question-mark' | 'reason';

export interface PlannedVariable {
  readonly name: string;
  /** The column that it fills, or `''`. Where several fields compete for one slot, the losers go to `extra`. */
  readonly slot: string;
  /** Its name in `extra`, if it goes there. */
  readonly key?: string;
  /** What the kernel can do in place of its setter. */
  readonly use?: Use;
  /** The microseconds in the unit of a duration that the kernel can read. */
  readonly unit?: number;
}

/** A field of a line, and the fixed text after it. */
export interface PlannedField {
  readonly variable: PlannedVariable;
  readonly shape: Shape;
  readonly after: ByteString;
  /** The delimiter after a field that is not enclosed: a space, a tab, `|`, `,` and so on. */
  readonly separator: string;
}

/**
 * How a parser reads a simple line: one without an escape, in which each field ends at the first place that fits. An import
 * compiles it for the kernel. A parser that has a plan makes a promise: what it does with such a line depends on no time,
 * address, first forwarded address, target, size, duration, referer, agent or value for `extra`, except for those in `examined`.
 */
export interface LinePlan {
  readonly opening: ByteString;
  readonly fields: readonly PlannedField[];
  readonly emptyIsAbsent: boolean;
  /** The names of the variables whose values the parser looks into. */
  readonly examined: readonly string[];
}
