import { areEqual, attribute, type Expression, expression } from '../../../query/expression.js';
import type { SharedTable } from '../../../store/columns/selected-rows.js';
import { type Database, scalar } from '../../../store/sqlite/database.js';
import { Statement, tableSql } from '../statement.js';
import type { Codes } from './codes.js';

/*
 * Clients, paths and referers are stored once for each spelling, and most spellings are their own text. So an id can
 * stand for its value, and only the few rows that were decoded have to be compared with anything.
 */

const MOSTLY_AS_STORED = [
  ...(['client', 'path', 'referer', 'referer_text'] as const).map(attribute),
  expression('targetPart', { part: 'path' }),
];

export function isMostlyAsStored(value: Expression): boolean {
  return MOSTLY_AS_STORED.some((each) => areEqual(each, value));
}

/** For such a value, the ids that may have the same as another, in order. */
export function possibleTwins(db: Database, table: SharedTable, value: Expression): Int32Array {
  if (table === 'client') return new Int32Array(0);
  const [from, text] = [`FROM ${tableSql(table)}`, new Statement('hits').compile(value)];
  const isDecoded = "reading <> '' OR text IS NOT NULL OR shown IS NOT NULL";
  const decoded = scalar<string>(db, `SELECT json_group_array(id) ${from} WHERE ${isDecoded}`);
  if (decoded === '[]') return new Int32Array(0);
  // The rows that were not decoded are all ASCII.
  const texts = `SELECT ${text} AS decoded ${from}
    WHERE id IN (SELECT value FROM json_each(?)) AND length(decoded) = octet_length(decoded)`;
  const alike = scalar<string>(db, `SELECT json_group_array(id) ${from} WHERE raw IN (${texts})`, decoded);
  return Int32Array.from(new Set<number>(JSON.parse(decoded).concat(JSON.parse(alike)))).sort();
}

/**
 * What to add to each id to get the one that stands for its value. Nearly all is 0, which takes no memory. It is empty if
 * no two ids have one value.
 */
export function stepsAmong(possible: Int32Array, { byId, ids }: Codes): Int32Array {
  const twins = possible.filter((id) => ids[byId[id]] !== id);
  const steps = new Int32Array(twins.length > 0 ? byId.length : 0);
  for (const id of twins) steps[id] = ids[byId[id]] - id;
  return steps;
}
