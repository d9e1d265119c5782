import type { Row } from '../query/question.js';

/* Arithmetic on answers that are already in memory. */

/** As `Map.groupBy`, which Node 20 lacks. Groups are in the order in which their keys first occur. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/** Adds counts up by their names, in the order in which the names first occur. */
export function sumByName<Name>(counts: Iterable<readonly [Name, number]>): [Name, number][] {
  const totals = new Map<Name, number>();
  for (const [name, count] of counts) totals.set(name, (totals.get(name) ?? 0) + count);
  return [...totals];
}

export function sumOf(rows: readonly Row[], column: string): number {
  return rows.reduce((total, row) => total + Number(row[column]), 0);
}
