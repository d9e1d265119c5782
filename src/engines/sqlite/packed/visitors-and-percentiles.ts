import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import { scratch } from '../dictionary/scratch.js';
import { rankIndex } from '../sql/nearest-rank.js';
import type { Totals } from './additive-sums.js';
import type { PerRequest } from './keys.js';
import { valueAtRank } from './quickselect.js';

/* Distinct counts and percentiles cannot be added up from parts. They need all the values of a group together. */

/** Each chunk's requests with their group numbers. A number beyond the last group means that the request is skipped. */
export type GroupedRows = Iterable<readonly [SelectedRows, PerRequest]>;

/** The values of group `g` are those from `starts[g]` to `ends[g]`. Absent values are left out. */
export interface Gathered {
  readonly values: Float64Array;
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
}

function scatter({ values, ends }: Gathered, groups: PerRequest, own: Int32Array | Float64Array, count: number): void {
  for (let i = 0; i < count; i++) {
    const group = typeof groups === 'number' ? groups : groups[i];
    // Both columns hold 0 for an absent value.
    if (group < ends.length && own[i] !== 0) values[ends[group]++] = own[i];
  }
}

export function gather(
  grouped: GroupedRows,
  requests: Totals,
  valuesOf: (rows: SelectedRows) => Int32Array | Float64Array,
): Gathered {
  const starts = new Uint32Array(requests.length);
  let total = 0;
  for (let group = 0; group < requests.length; group++) {
    starts[group] = total;
    total += requests[group];
  }
  const gathered = { values: scratch(new Float64Array(total)), starts, ends: starts.slice() };
  for (const [rows, groups] of grouped) scatter(gathered, groups, valuesOf(rows), rows.count);
  return gathered;
}

/** Returns a percentile for each group, or NaN for a group without durations. */
export function percentiles({ values, starts, ends }: Gathered, fraction: number): Float64Array {
  const results = new Float64Array(starts.length);
  for (let group = 0; group < starts.length; group++) {
    const start = starts[group];
    const end = ends[group];
    // Durations are packed plus one.
    results[group] =
      start === end ? Number.NaN : valueAtRank(values, start + rankIndex(end - start, fraction), start, end) - 1;
  }
  return results;
}

/**
 * Up to this many pairs of a group and a client, a bitmap (32 MiB) finds the distinct ones. Gathering takes 8 bytes a
 * request.
 */
const MOST_BITS = 2 ** 28;

function markClients(
  bits: Uint8Array,
  visitors: Uint32Array,
  groups: PerRequest,
  ids: Int32Array,
  count: number,
): void {
  for (let i = 0; i < count; i++) {
    const group = typeof groups === 'number' ? groups : groups[i];
    if (group >= visitors.length || ids[i] === 0) continue;
    const bit = ids[i] * visitors.length + group;
    if ((bits[bit >> 3] & (1 << (bit & 7))) !== 0) continue;
    bits[bit >> 3] |= 1 << (bit & 7);
    visitors[group]++;
  }
}

export function distinctClients(grouped: GroupedRows, requests: Totals, idLimit: number): Uint32Array {
  const visitors = new Uint32Array(requests.length);
  if (visitors.length * idLimit <= MOST_BITS) {
    const bits = scratch(new Uint8Array(Math.ceil((visitors.length * idLimit) / 8)));
    for (const [rows, groups] of grouped) markClients(bits, visitors, groups, rows.ids('client'), rows.count);
    return visitors;
  }
  const { values, starts, ends } = gather(grouped, requests, (rows) => rows.ids('client'));
  const lastGroup = scratch(new Int32Array(idLimit).fill(-1));
  for (let group = 0; group < visitors.length; group++) {
    for (let i = starts[group]; i < ends[group]; i++) {
      if (lastGroup[values[i]] !== group) visitors[group]++;
      lastGroup[values[i]] = group;
    }
  }
  return visitors;
}
