import { areEqual, attribute, type Expression, expression } from '../../../query/expression.js';
import type { SharedTable } from '../../../store/columns/dictionaries.js';
import { type Database, scalar } from '../../../store/sqlite/database.js';
import { Statement, tableSql } from '../sql/statement.js';
import type { Codes } from './codes.js';

/*
 * Clients, paths and referers are stored once for each spelling, so requests can be grouped by id without reading any
 * text. The exception is spellings that decode alike, such as `/a` and `/%61`. One id of each such set is chosen as
 * canonical, and stands for the others. Only the few rows that decoding changed need to be compared.
 */

const WITH_CANONICAL_IDS = [
  ...(['client', 'path', 'referer', 'referer_text'] as const).map(attribute),
  expression('targetPart', { part: 'path' }),
];

export function hasCanonicalIds(value: Expression): boolean {
  return WITH_CANONICAL_IDS.some((each) => areEqual(each, value));
}

/**
 * Returns, in rising order, the ids that decoding changed and the ids whose spelling equals one of their decoded texts.
 */
export function idsThatMayShareValue(db: Database, table: SharedTable, value: Expression): Int32Array {
  if (table === 'client') return new Int32Array(0);
  const [from, text] = [`FROM ${tableSql(table)}`, new Statement('hits').compile(value)];
  const isDecoded = "reading <> '' OR text IS NOT NULL OR shown IS NOT NULL";
  const decoded = scalar<string>(db, `SELECT json_group_array(id) ${from} WHERE ${isDecoded}`);
  if (decoded === '[]') return new Int32Array(0);
  // A row that decoding left alone is ASCII, so only ASCII results can equal one.
  const texts = `SELECT ${text} AS decoded ${from}
    WHERE id IN (SELECT value FROM json_each(?)) AND length(decoded) = octet_length(decoded)`;
  const alike = scalar<string>(db, `SELECT json_group_array(id) ${from} WHERE raw IN (${texts})`, decoded);
  return Int32Array.from(new Set<number>(JSON.parse(decoded).concat(JSON.parse(alike)))).sort();
}

/**
 * Returns, by id, what to add to get the canonical id. Offsets are used because nearly all are 0, and pages of zeros
 * take no memory. The array is empty if every id is canonical.
 */
export function offsetsToCanonical(possible: Int32Array, { byId, ids }: Codes): Int32Array {
  const duplicates = possible.filter((id) => ids[byId[id]] !== id);
  const offsets = new Int32Array(duplicates.length > 0 ? byId.length : 0);
  for (const id of duplicates) offsets[id] = ids[byId[id]] - id;
  return offsets;
}
