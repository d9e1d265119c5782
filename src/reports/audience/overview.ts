import { IS_PAGE_VIEW, IS_PERSON, STARTS_VISIT } from '../../query/audience.js';
import { attribute, not } from '../../query/expression.js';
import { type MeasureName, SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { groupBy } from '../../text/group-by.js';
import { shareOf } from '../../text/numbers.js';
import { countRequests, type Scope, within } from '../scope.js';
import { sumOf } from '../sums.js';
import { measureTotals } from '../traffic/measure-totals.js';
import { top } from '../traffic/top.js';

export const AUDIENCE_MEASURES = [
  'people',
  'visits',
  'pageviews',
  'bounce_rate',
  'visit_duration',
] as const satisfies MeasureName[];

/** The measures are null where people cannot be counted. */
export type AudienceTotals = Readonly<Record<(typeof AUDIENCE_MEASURES)[number], number | null>> & {
  /** Why people cannot be counted, among all the requests or some. Null if they can. */
  readonly people_note: string | null;
};

export interface AudienceOverview {
  readonly totals: AudienceTotals;
  /** Most page views first. */
  readonly pages: Row[];
  /** Most visits first. */
  readonly sources: Row[];
  /** The requests that are not of people, by audience, and for bots by their kind. */
  readonly others: Row[];
}

const ON_CLICKHOUSE = 'People cannot be counted in ClickHouse. Use the local database.';

async function othersOf(scope: Scope): Promise<Row[]> {
  const total = await countRequests(scope);
  const rows = await scope.engine.answer({
    selection: within(scope, not(IS_PERSON)).selection,
    groups: { audience: attribute('audience'), kind: attribute('bot_kind') },
    measures: { requests: SUMS.requests, bytes: SUMS.bytes },
  });
  const kindOf = ({ audience, kind }: Row): Row[string] => (audience === 'bot' ? (kind ?? 'other') : null);
  return [...groupBy(rows, (row) => `${row.audience} ${kindOf(row)}`).values()]
    .map((own) => {
      const [requests, bytes] = [sumOf(own, 'requests'), sumOf(own, 'bytes')];
      return {
        audience: own[0].audience,
        'bot-kind': kindOf(own[0]),
        requests,
        share: shareOf(requests, total),
        bytes,
      };
    })
    .sort((a, b) => b.requests - a.requests);
}

export async function audienceTotals(scope: Scope): Promise<AudienceTotals> {
  if (!scope.takeObstacles) {
    const totals = { people: null, visits: null, pageviews: null, bounce_rate: null, visit_duration: null };
    return { ...totals, people_note: ON_CLICKHOUSE };
  }
  const people_note = (await scope.takeObstacles()).join(' ') || null;
  return { ...(await measureTotals(scope, AUDIENCE_MEASURES)), people_note } as AudienceTotals;
}

/** `limit` is the most pages and sources to list; 0 for all. */
export async function audienceOverview(scope: Scope, limit: number): Promise<AudienceOverview> {
  const totals = await audienceTotals(scope);
  const others = scope.takeObstacles ? await othersOf(scope) : [];
  if (!totals.pageviews) return { totals, pages: [], sources: [], others };
  // Among only these requests, `requests` is the measure that is wanted.
  const pages = await top(within(scope, IS_PAGE_VIEW), ['path'], { limit, measures: ['people'] }, totals.pageviews);
  const starts = within(scope, STARTS_VISIT);
  const sources = await top(starts, ['source', 'channel'], { limit, measures: ['bounce_rate'] }, totals.visits ?? 0);
  return {
    totals,
    pages: pages.map(({ path, requests, share, people }) => ({ path, pageviews: requests, share, people })),
    sources: sources.map(({ source, channel, requests, bounce_rate }) => ({
      source,
      channel,
      visits: requests,
      share: shareOf(Number(requests), Number(totals.visits)),
      bounce_rate,
    })),
    others,
  };
}
