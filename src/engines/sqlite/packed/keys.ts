import type { Expression } from '../../../query/expression.js';
import type { IdTable } from '../../../store/columns/dictionaries.js';
import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import { hasCanonicalIds } from '../dictionary/canonical-ids.js';
import { NULL_CODE } from '../dictionary/codes.js';
import type { KeySource } from './group-parts.js';
import { largestChunkOf, type PackedScanner, type Selected } from './scanner.js';
import { TimeCodes } from './time-codes.js';

/** One number for each selected request of a chunk, or a single number if they all have the same. */
export type PerRequest = Int32Array | number;

/** One column that requests are grouped by. Its codes are from 0 to below `range`. */
export interface Key {
  readonly source: KeySource;
  readonly range: number;
  /** All the selected requests have code 0, as for the host in a log without hosts. Its column need not be read. */
  readonly isConstant?: boolean;
  /** This and `codeOfId` are absent for the time, which has no ids. */
  readonly nullCode?: number;
  codeOfId?(id: number): number;
  /** The caller may overwrite the result. It is valid until the next call. */
  codesOf(rows: SelectedRows): PerRequest;
  /** Returns one id, or one time, that has this code. */
  exampleOf(code: number): number;
}

/** Canonical ids are used while the dictionary has at most this many ids for each selected request. */
const IDS_PER_REQUEST = 8;

function translate(numbers: Int32Array, count: number, table: Int32Array, into: Int32Array): Int32Array {
  for (let i = 0; i < count; i++) into[i] = table[numbers[i]];
  return into;
}

function canonicalIds(ids: Int32Array, count: number, offsets: Int32Array, into: Int32Array): Int32Array {
  if (offsets.length === 0) into.set(ids.subarray(0, count));
  else for (let i = 0; i < count; i++) into[i] = ids[i] + offsets[ids[i]];
  return into;
}

/** A key whose codes are canonical ids, so that no text is read. */
function canonicalIdKey(scanner: PackedScanner, source: IdTable, value: Expression, own: Int32Array): Key {
  const offsets = scanner.dictionaries.canonicalOffsets(source, value);
  return {
    source,
    range: scanner.idLimit(source),
    nullCode: 0,
    codeOfId: (id) => (offsets.length === 0 ? id : id + offsets[id]),
    codesOf: (rows) => canonicalIds(rows.ids(source), rows.count, offsets, own),
    exampleOf: (code) => code,
  };
}

/** A key with the one value that `id` has. */
function constantKey(source: KeySource, id: number, isNull: boolean): Key {
  const nullCode = isNull ? 0 : undefined;
  return { source, range: 1, isConstant: true, nullCode, codeOfId: () => 0, codesOf: () => 0, exampleOf: () => id };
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
  const own = new Int32Array(largestChunkOf(selected));
  const mayUseIds = source !== 'chunk' && values.length === 1 && hasCanonicalIds(values[0]);
  // Finding canonical ids scans the whole dictionary. For a few requests, reading just their values is quicker.
  if (mayUseIds && selected.count * IDS_PER_REQUEST >= scanner.idLimit(source))
    return canonicalIdKey(scanner, source, values[0], own);
  const { byId, ids } = scanner.dictionaries.codes(source, values, scanner.idsInUse(selected));
  const [only, other] = ids.subarray(0, NULL_CODE + 3).filter((id) => id >= 0);
  if (only !== undefined && other === undefined) return constantKey(source, only, byId[only] === NULL_CODE);
  return {
    source,
    range: ids.length,
    nullCode: NULL_CODE,
    codeOfId: (id) => byId[id],
    codesOf: (rows) => (source === 'chunk' ? byId[rows.chunk.id] : translate(rows.ids(source), rows.count, byId, own)),
    exampleOf: (code) => ids[code],
  };
}
