import { type MeasureName, measured, SUMS, sumsFor } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import type { Scope } from '../scope.js';

/** Some measures of all the selected requests. */
export async function measureTotals(scope: Scope, measures: readonly MeasureName[]): Promise<Row> {
  if (measures.length === 0) return {};
  const { engine, selection, zone } = scope;
  const [sums = { requests: 0 }] = await engine.answer({
    selection,
    measures: { requests: SUMS.requests, ...sumsFor(measures, scope) },
  });
  return measured(measures, sums, { zone, total: Number(sums.requests) });
}
