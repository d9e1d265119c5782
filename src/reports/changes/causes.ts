import { LogsieveError } from '../../errors.js';
import { type Checked, choice, count, listOf } from '../../options.js';
import { dimensionName } from '../option-names.js';
import { NO_DURATIONS, type Scope } from '../scope.js';
import { inPeriod, lengthOf, type Period } from './comparability.js';
import { CHANGE_MEASURES, type Explanation, LEAST_PART, MeasureChange, type Pair } from './measure-change.js';

/* Which changes between two periods are worth explaining. */

/**
 * Where causes are sought. If two values explain a change equally well, the one from the earlier dimension is listed
 * first.
 */
const USUAL_DIMENSIONS = ['client', 'network', 'user-agent', 'route', 'referer', 'host', 'status'];

export const CAUSES = {
  /** By default, each that changed by a fifth and by more than chance would, or by less but for a clear cause. */
  measure: choice('measure', CHANGE_MEASURES),
  /** The dimensions to look in. By default client, network, user-agent, route, referer, host and status. */
  by: listOf(dimensionName),
  /** Rows of each kind. By default 10, and 5 causes; 0 for all. */
  limit: count,
};

/** For each measure that changed, the greatest change first, the values that account for it. */
export async function explainChange(
  scope: Scope,
  periods: Pair<Period>,
  options: Checked<typeof CAUSES>,
): Promise<Explanation[]> {
  const scopes = [inPeriod(scope, periods[0]), inPeriod(scope, periods[1])] as const;
  const scale = lengthOf(periods[1]) / lengthOf(periods[0]) || 1;
  const changes: MeasureChange[] = [];
  for (const measure of options.measure ? [options.measure] : CHANGE_MEASURES) {
    if (measure === 'time' && !(await scope.engine.hasDurations())) {
      if (options.measure) throw new LogsieveError(NO_DURATIONS);
      continue;
    }
    changes.push(await MeasureChange.between(scopes, measure, scale));
  }
  const explanations: Explanation[] = [];
  const moved = changes.filter((each) => options.measure || each.exceeds(LEAST_PART));
  for (const change of moved.sort((a, b) => Number(b.isNotable) - Number(a.isNotable) || b.size - a.size)) {
    const isWanted = options.measure !== undefined || change.isNotable;
    const all = await change.candidates(options.by?.length ? options.by : USUAL_DIMENSIONS);
    const candidates = all.filter(({ isClear }) => isWanted || isClear);
    if (isWanted || candidates.length > 0)
      explanations.push(change.explanation(candidates, (options.limit ?? 5) || undefined));
  }
  return explanations;
}
