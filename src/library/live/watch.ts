import { UsageError } from '../../errors.js';
import { abortSignal, checked, choice, count, listOf, record, type Shape, text } from '../../options.js';
import { type Activity, activity, windowEnd } from '../../reports/monitoring/activity.js';
import type { FindingFilters } from '../../reports/triage/finding-filters.js';
import { MINUTE, SECOND } from '../../time/calendar.js';
import { spanMs } from '../../time/moment.js';
import { SEVERITIES } from '../../triage/rule.js';
import { dimensionName } from '../reporting/questions.js';
import { findingsOf } from '../source/current-findings.js';
import type { LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading } from '../source/snapshot.js';
import { looks, pinned, type Stoppable } from './polling.js';

export interface WatchOptions extends Omit<FindingFilters, 'ruleIds'>, Filtered, Stoppable {
  /** The window's length, such as `15m`. By default `5m`, or what the filter `since` gives. */
  readonly window?: string;
  /** The time between two answers. By default `1s`. */
  readonly every?: string;
  /** Rows of each dimension, and findings. By default 10; 0 for all. */
  readonly limit?: number;
}

const WATCH: Shape<WatchOptions> = {
  window: text,
  every: text,
  limit: count,
  minSeverity: choice(SEVERITIES),
  suppress: listOf(record),
  signal: abortSignal,
  ...FILTERED,
};

const USUAL_DIMENSIONS = ['path', 'client', 'status'];
const USUAL_WINDOW_MS = 5 * MINUTE;

function lengthOf(name: string, given: string, leastMs: number): number {
  const ms = spanMs(/^[\d.]+$/.test(given) ? `${given}s` : given);
  if (ms >= leastMs && !given.startsWith('-')) return ms;
  throw new UsageError(`--${name} takes a length of at least ${leastMs / SECOND}s, such as 30s or 5m, not "${given}".`);
}

export async function* watch(
  settings: LogsieveOptions,
  names: string | readonly string[] = [],
  given?: WatchOptions,
): AsyncGenerator<Activity> {
  const { window, every = '1s', limit = 10, signal, filters: asked = {}, ...chosen } = checked(WATCH, given);
  const named = [...new Set(listOf(dimensionName)(names, 'dimensions'))];
  const dimensions = named.length > 0 ? named : USUAL_DIMENSIONS;
  const everyMs = lengthOf('every', every, 100);
  // "--since 1h" can only mean a window that slides. A fixed time is where the window starts, however long it gets.
  const sliding = window === undefined && typeof asked.since === 'string' ? spanMs(asked.since.trim()) : Number.NaN;
  const filters = pinned(settings, sliding > 0 ? { ...asked, since: undefined } : asked);
  const length = window !== undefined ? lengthOf('window', window, SECOND) : sliding > 0 ? sliding : undefined;
  let last: Activity | undefined;
  let wasLive = false;
  let toldStale = false;
  for await (const look of looks(settings, { everyMs, signal })) {
    if (look.mayHaveChanged || last?.anchor !== 'log') {
      last = await reading(look.settings, filters, async (snapshot) => {
        const end = await windowEnd(snapshot, length ?? USUAL_WINDOW_MS, Date.now(), wasLive);
        wasLive = end.anchor === 'clock' && end.lastRequest !== undefined;
        const { since: earliest } = snapshot.selection;
        const start = length === undefined ? (earliest ?? end.until - USUAL_WINDOW_MS) : end.until - length;
        const since = Math.min(end.until, Math.max(start, earliest ?? 0));
        const { rules, stale } = await findingsOf({ ...snapshot, note: () => {} }, settings);
        if (stale && !toldStale) snapshot.note(stale);
        toldStale = stale !== undefined;
        return activity(snapshot, since, end, { ...chosen, dimensions, limit, rules: stale ? undefined : rules });
      });
    }
    yield last;
  }
}
