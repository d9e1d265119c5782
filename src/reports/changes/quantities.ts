import { AUDIENCE_SUMS, peopleSum } from '../../query/audience.js';
import { durationSums } from '../../query/durations.js';
import { type Expression, expression } from '../../query/expression.js';
import { SUMS, type SumContext } from '../../query/measures.js';

/* The measures whose change can be explained. */

export interface Quantity {
  sum(context: SumContext): Expression;
  /** How many of the sum's units make one of the answer's. */
  readonly per: number;
  /** A count can differ by chance, by about its square root. */
  readonly isCount: boolean;
  /** It is about people. ClickHouse and some logs cannot count those, so it is explained only when asked for. */
  readonly isAudience: boolean;
  /** Where causes are sought. Of two values that explain a change equally well, the earlier dimension's comes first. */
  readonly dimensions: readonly string[];
}

const OF_TRAFFIC = {
  per: 1,
  isAudience: false,
  dimensions: ['client', 'network', 'user-agent', 'route', 'referer', 'host', 'status'],
};
const OF_AUDIENCE = {
  per: 1,
  isCount: true,
  isAudience: true,
  dimensions: ['source', 'landing', 'host', 'browser', 'network'],
};

export const QUANTITIES = {
  requests: { ...OF_TRAFFIC, sum: () => SUMS.requests, isCount: true },
  errors: { ...OF_TRAFFIC, sum: () => SUMS.errors, isCount: true },
  time: {
    ...OF_TRAFFIC,
    sum: (context) => expression('coalesce', {}, durationSums(context).duration, 0),
    per: 1000,
    isCount: false,
  },
  bytes: { ...OF_TRAFFIC, sum: () => SUMS.bytes, isCount: false },
  people: { ...OF_AUDIENCE, sum: peopleSum },
  visits: { ...OF_AUDIENCE, sum: () => AUDIENCE_SUMS.visits },
  pageviews: { ...OF_AUDIENCE, sum: () => AUDIENCE_SUMS.pageviews, dimensions: ['route', ...OF_AUDIENCE.dimensions] },
} as const satisfies Record<string, Quantity>;

export type ChangeMeasure = keyof typeof QUANTITIES;
export const CHANGE_MEASURES = Object.keys(QUANTITIES) as ChangeMeasure[];

/** A total that changed by this part of itself is explained without being asked. */
export const NOTABLE = 0.2;
