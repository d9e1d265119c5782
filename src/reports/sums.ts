import type { Row } from '../query/question.js';

/* Arithmetic on answers that are already in memory. */

/** Adds counts up by their names, in the order in which the names first occur. */
export function sumByName<Name>(counts: Iterable<readonly [Name, number]>): [Name, number][] {
  const totals = new Map<Name, number>();
  for (const [name, count] of counts) totals.set(name, (totals.get(name) ?? 0) + count);
  return [...totals];
}

export function sumOf(rows: readonly Row[], column: string): number {
  return rows.reduce((total, row) => total + Number(row[column]), 0);
}
