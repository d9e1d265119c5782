import type { Expression } from '../../../query/expression.js';
import type { DictionaryName } from '../../../store/columns/batch.js';
import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import { NULL_CODE } from '../dictionary/codes.js';
import { isMostlyAsStored } from '../dictionary/twins.js';
import type { KeySource } from './group-parts.js';
import { longestOf, type PackedScanner, type Selected } from './scanner.js';
import { TimeCodes } from './time-codes.js';

/** A number for each selected request of a chunk, or the one that they share. */
export type PerRequest = Int32Array | number;

/** One column that requests are told apart by. Its codes are from 0 to below `range`. */
export interface Key {
  readonly source: KeySource;
  readonly range: number;
  /** Where ids have codes: that of NULL, and that of each id. */
  readonly nullCode?: number;
  codeOfId?(id: number): number;
  /** The array may be changed, and is valid until the next call. */
  codesOf(rows: SelectedRows): PerRequest;
  /** An id or a time that has this code. */
  exampleOf(code: number): number;
}

const IDS_PER_REQUEST = 8;

export function translate(numbers: Int32Array, count: number, table: Int32Array, into = numbers): Int32Array {
  for (let i = 0; i < count; i++) into[i] = table[numbers[i]];
  return into;
}

function twinIds(ids: Int32Array, count: number, steps: Int32Array, into: Int32Array): Int32Array {
  if (steps.length === 0) into.set(ids.subarray(0, count));
  else for (let i = 0; i < count; i++) into[i] = ids[i] + steps[ids[i]];
  return into;
}

/** The code of a value is an id that has it. */
function storedKey(scanner: PackedScanner, source: DictionaryName, value: Expression, own: Int32Array): Key {
  const steps = scanner.dictionaries.stepsToTwin(source, value);
  return {
    source,
    range: scanner.idLimit(source),
    nullCode: 0,
    codeOfId: (id) => (steps.length === 0 ? id : id + steps[id]),
    codesOf: (rows) => twinIds(rows.ids(source), rows.count, steps, own),
    exampleOf: (code) => code,
  };
}

export function keyOf(
  scanner: PackedScanner,
  selected: Selected,
  source: KeySource,
  values: readonly Expression[],
): Key {
  if (source === 'time') {
    const time = new TimeCodes(scanner.db, values);
    const range = time.mostFor(selected.parts.map(({ chunk }) => chunk));
    return { source, range, codesOf: (rows) => time.codesOf(rows), exampleOf: (code) => time.times[code] };
  }
  const own = new Int32Array(longestOf(selected));
  const isAsStored = source !== 'chunk' && values.length === 1 && isMostlyAsStored(values[0]);
  // For a few requests, it is quicker to compare their own values than to look for twins among all.
  if (isAsStored && selected.count * IDS_PER_REQUEST >= scanner.idLimit(source))
    return storedKey(scanner, source, values[0], own);
  const { byId, ids } = scanner.dictionaries.codes(source, values, scanner.inPlay(selected));
  return {
    source,
    range: ids.length,
    nullCode: NULL_CODE,
    codeOfId: (id) => byId[id],
    codesOf: (rows) => (source === 'chunk' ? byId[rows.chunk.id] : translate(rows.ids(source), rows.count, byId, own)),
    exampleOf: (code) => ids[code],
  };
}
