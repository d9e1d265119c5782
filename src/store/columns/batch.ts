import type { ValueRow } from '../../parse/value-rows.js';
import type { ByteString } from '../../text/bytes.js';
import type { DictionaryName } from './dictionaries.js';

/** Values that the parser met for the first time. It numbers them from `firstId`. */
export interface NewValues {
  /**
   * Present if the parser has emptied its cache of values. It lists the old numbers of the values that stayed, in
   * rising order. Their new numbers are 1, 2, 3 and so on.
   */
  readonly kept?: readonly number[];
  readonly firstId: number;
  readonly rows: readonly ValueRow[];
  /**
   * Some rows store `extra` without its field names. This maps each list of names, as JSON, to the indexes of its rows.
   */
  readonly byNames?: ReadonlyMap<string, readonly number[]>;
}

/** Requests as columns of numbers. `line` is the index in the chunk; absent bytes and durations are NaN. */
export type HitColumns = Record<DictionaryName | 'line' | 'time' | 'bytes' | 'duration', Float64Array>;

export type FindingRow = readonly [line: number, rule: string, place: string, severity: number];
export type RejectRow = readonly [line: number, reason: string, content: ByteString];

/** Parsed lines. Dictionary columns hold the parser's own numbers. */
export interface Rows {
  readonly hits: HitColumns;
  readonly findings: readonly FindingRow[];
  readonly rejects: readonly RejectRow[];
}

/** The rows of one chunk, with the values that the parser first met in them. */
export interface Batch extends Rows {
  readonly values: Record<DictionaryName, NewValues>;
  /** The `notesOfPaths` of the new paths. */
  readonly pathNotes: Int32Array;
}

/** Selects and renumbers lines. `indexOf` returns a line's new index, or -1 to leave the line out. */
export function pickRows({ hits, findings, rejects }: Rows, indexOf: (line: number) => number): Rows {
  const picked: number[] = [];
  for (let row = 0; row < hits.line.length; row++) if (indexOf(hits.line[row]) >= 0) picked.push(row);
  const columns = Object.entries(hits).map(([name, values]) => {
    const column = new Float64Array(picked.length);
    for (let i = 0; i < picked.length; i++) column[i] = values[picked[i]];
    return [name, name === 'line' ? column.map(indexOf) : column];
  });
  return {
    hits: Object.fromEntries(columns),
    findings: findings.flatMap(([line, ...rest]) => (indexOf(line) < 0 ? [] : [[indexOf(line), ...rest] as const])),
    rejects: rejects.flatMap(([line, ...rest]) => (indexOf(line) < 0 ? [] : [[indexOf(line), ...rest] as const])),
  };
}

/** How many bytes of a rejected line are kept. */
export const KEPT_OF_REJECT = 4096;
