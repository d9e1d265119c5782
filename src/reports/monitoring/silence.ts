import { attribute, type Expression, expression, sameAs } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import { DAY, MINUTE } from '../../time/calendar.js';
import { humanSpan } from '../../time/span-text.js';
import type { Scope } from '../scope.js';

/*
 * A window without requests passes every maximum. So `check` must tell a log that has stopped from one that is only
 * quiet.
 */

/** A log that has no requests in a window because it has stopped, or was not imported. */
export interface Silence {
  readonly label: string | null;
  /** From its last request to the end of the window. Null if it has none. */
  readonly silent_ms: number | null;
  /** The longest silence that would have been usual. */
  readonly usual_ms: number;
  /** A sentence with the cause and the next step. */
  readonly reason: string;
}

export interface WatchedLogs {
  /** The conditions that choose among labels and hosts. Other filters say nothing of whether a log goes on. */
  readonly conditions: readonly Expression[];
  /** When each label was last imported, where that is known. */
  readonly lastImports: ReadonlyMap<string | null, number>;
}

/** A server's clock may be a little ahead. A line dated later than this must not make a dead log look alive. */
export const CLOCK_LEEWAY = 15 * MINUTE;
/**
 * How far back usual pauses are sought; it holds several weekends. A label silent for this much longer than another is
 * retired.
 */
const HISTORY = 28 * DAY;
/** The history is read in steps of this length, so a shorter gap cannot be seen. */
const STEP = 5 * MINUTE;
/** The longest gap so far is often beaten by a little. */
const TIMES_LONGEST_GAP = 2;
/**
 * A small site has too few gaps to judge by. It may be silent for as long as its last so many requests took, up to a
 * day.
 */
const SAMPLE_REQUESTS = 1000;

async function usualSilence({ engine }: Scope, conditions: readonly Expression[], last: number): Promise<number> {
  const steps = await engine.answer({
    selection: { conditions, since: last - HISTORY, until: last + 1 },
    groups: { start: expression('time', { steps: { origin: 0, length: STEP } }) },
    measures: { requests: SUMS.requests, first: SUMS.first, last: SUMS.last },
  });
  let [longestGap, requests, sampleMs] = [STEP, 0, DAY];
  for (let i = steps.length - 1; i >= 0; i--) {
    const first = Number(steps[i].first);
    if (i > 0) longestGap = Math.max(longestGap, first - Number(steps[i - 1].last));
    requests += Number(steps[i].requests);
    if (requests >= SAMPLE_REQUESTS) sampleMs = Math.min(sampleMs, last - first);
  }
  return Math.max(TIMES_LONGEST_GAP * longestGap, sampleMs);
}

async function silenceOf(
  scope: Scope,
  logs: WatchedLogs,
  label: string | null,
  last: number,
  end: number,
): Promise<Silence[]> {
  const { zone, selection } = scope;
  if (last >= (selection.since ?? last)) return [];
  const usualMs = await usualSilence(scope, [...logs.conditions, sameAs(attribute('label'), label)], last);
  const silence = { label, silent_ms: end - last, usual_ms: usualMs };
  const log = label === null ? 'The log' : `The log labelled ${label}`;
  const imported = logs.lastImports.get(label) ?? Infinity;
  if (imported < Number(selection.since)) {
    const reason = `${log} was last imported at ${zone.iso(imported)}, before the window began. Import it first, or choose an earlier --since.`;
    return [{ ...silence, reason }];
  }
  const reason =
    `${log} has no request in the ${humanSpan(end - last)} since ${zone.iso(last)}, and a pause of over ${humanSpan(usualMs)} is unusual for it. ` +
    `See whether it is still written and imported${label === null ? '' : ', or leave it out with --not-label'}.`;
  return end - last > usualMs ? [{ ...silence, reason }] : [];
}

/** The logs that have no request in the window of `scope`, and are not just quiet. */
export async function silences(scope: Scope, logs: WatchedLogs, now: number): Promise<Silence[]> {
  const until = Math.min(scope.selection.until ?? Infinity, now + CLOCK_LEEWAY);
  const labels = await scope.engine.answer({
    selection: { conditions: logs.conditions, until },
    groups: { label: attribute('label') },
    measures: { last: SUMS.last },
  });
  if (labels.length === 0) {
    // A host that was never asked for is like any other filter that matches nothing.
    if (logs.conditions.length > 0) return silences(scope, { ...logs, conditions: [] }, now);
    const reason = 'There are no requests in the window or before it. Import the logs of that time.';
    return [{ label: null, silent_ms: null, usual_ms: 0, reason }];
  }
  const newest = Math.max(...labels.map(({ last }) => Number(last)));
  const found: Silence[] = [];
  for (const { label, last } of labels.filter(({ last }) => Number(last) >= newest - HISTORY))
    found.push(...(await silenceOf(scope, logs, label as string | null, Number(last), Math.min(until, now))));
  return found;
}
