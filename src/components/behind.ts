import type { PanelFilters } from '../reports/page/panel-plans.js';
import { adding, type Change, setting, statusFrom, viewing } from './address.js';
import { unitOf } from './wording.js';

/* From a panel or a number to the requests behind it. */

/** The ranges of all statuses that are not in a sorted list such as `401,403` or `5xx`. */
function otherStatuses(statuses: string): string {
  const inside = statuses.split(',').map((each) =>
    each
      .replace(/^(\d)xx$/, '$100-$199')
      .split('-')
      .map(Number),
  );
  const starts = [0, ...inside.map(([low, high = low]) => high + 1)];
  const ends = [...inside.map(([low]) => low - 1), 999];
  return starts
    .flatMap((start, i) => (start <= ends[i] ? [start, ends[i]].map((n) => String(n).padStart(3, '0')).join('-') : []))
    .join(',');
}

/** Keeps what a panel counts. A second `status` would widen the selection, so it becomes a `not-status`. */
export function keeping({ status, 'not-status': excluded, ...switches }: PanelFilters = {}): Change {
  return (address) => {
    if (status)
      (address.has('status') ? adding('not-status', otherStatuses(status)) : adding('status', status))(address);
    if (excluded) adding('not-status', excluded)(address);
    for (const [name, isWanted] of Object.entries(switches)) address.set(name, String(isWanted));
  };
}

/** Whether the address leaves out the very kind of request that a panel counts. No filter can say both. */
export function rulesOut(address: URLSearchParams, filters: PanelFilters = {}): boolean {
  return Object.entries(filters).some(
    ([name, value]) => typeof value === 'boolean' && address.has(name, String(!value)),
  );
}

const NARROWING: Readonly<Record<string, Change>> = {
  error_rate: statusFrom(400),
  server_error_rate: statusFrom(500),
  flagged: (address) => address.has('flag') || adding('flag', 'any')(address),
  people: keeping({ people: true }),
  pageviews: keeping({ pageviews: true }),
  visits: keeping({ visits: true }),
  bounce_rate: keeping({ visits: true }),
  visit_duration: keeping({ visits: true }),
};

/** Lists the requests that a measure counts, with the largest or the slowest first where it is about those. */
export function behind(measure: string): Change[] {
  const narrowing = Object.hasOwn(NARROWING, measure) ? [NARROWING[measure]] : [];
  const sort = measure === 'bytes' ? 'bytes' : unitOf(measure) === 'ms' && !narrowing[0] ? 'duration' : undefined;
  return [...narrowing, viewing('requests'), setting({ sort, reverse: undefined })];
}
