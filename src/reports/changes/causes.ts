import { LogsieveError } from '../../errors.js';
import { NO_DURATIONS, type Scope } from '../scope.js';
import { inPeriod, lengthOf, type Period } from './comparability.js';
import {
  CHANGE_MEASURES,
  type ChangeMeasure,
  type Explanation,
  LEAST_PART,
  Movement,
  type Pair,
} from './measure-change.js';

export { type Cause, CHANGE_MEASURES, type ChangeMeasure, type Explanation } from './measure-change.js';

/* Which changes between two periods are worth explaining. */

/** Of two that explain a change equally well, the earlier is the more telling. */
const SUSPECTS = ['client', 'network', 'user-agent', 'route', 'referer', 'host', 'status'];

export interface CauseOptions {
  /** By default, each that changed by a fifth and by more than chance would, or by less but for a clear cause. */
  readonly measure?: ChangeMeasure;
  /** The dimensions to look in. By default client, network, user-agent, route, referer, host and status. */
  readonly by?: readonly string[];
  readonly limit?: number;
}

/** For each measure that changed, the greatest change first, the values that account for it. */
export async function explainChange(
  scope: Scope,
  periods: Pair<Period>,
  options: CauseOptions,
): Promise<Explanation[]> {
  const scopes = [inPeriod(scope, periods[0]), inPeriod(scope, periods[1])] as const;
  const scale = lengthOf(periods[1]) / lengthOf(periods[0]) || 1;
  const movements: Movement[] = [];
  for (const measure of options.measure ? [options.measure] : CHANGE_MEASURES) {
    if (measure === 'time' && !(await scope.engine.hasDurations())) {
      if (options.measure) throw new LogsieveError(NO_DURATIONS);
      continue;
    }
    movements.push(await Movement.between(scopes, measure, scale));
  }
  const explanations: Explanation[] = [];
  const moved = movements.filter((each) => options.measure || each.exceeds(LEAST_PART));
  for (const movement of moved.sort((a, b) => Number(b.isNotable) - Number(a.isNotable) || b.size - a.size)) {
    const isWanted = options.measure !== undefined || movement.isNotable;
    const all = await movement.suspects(options.by?.length ? options.by : SUSPECTS);
    const suspects = all.filter(({ isClear }) => isWanted || isClear);
    if (isWanted || suspects.length > 0)
      explanations.push(movement.explanation(suspects, (options.limit ?? 5) || undefined));
  }
  return explanations;
}
