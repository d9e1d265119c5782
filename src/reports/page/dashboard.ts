import { WEEKDAYS } from '../../query/dimensions.js';
import { INTERVALS, type IntervalName } from '../../query/intervals.js';
import { SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { DAY, HOUR } from '../../time/calendar.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { AUDIENCE_MEASURES, type AudienceTotals, audienceTotals } from '../audience/overview.js';
import type { Period } from '../changes/comparability.js';
import { type ComparedPeriods, periodsToCompare } from '../changes/period-before.js';
import { prunedTimeNote } from '../pruned-time.js';
import { requests as listRequests } from '../requests/request-list.js';
import { during, type Scope, selectedRange } from '../scope.js';
import { withoutStrays } from '../strays.js';
import { measureTotals } from '../traffic/measure-totals.js';
import { flaggedUrls, type Summary, summary, totalsOf } from '../traffic/overview.js';
import { type Site, siteOf } from '../traffic/site-name.js';
import { timeline } from '../traffic/timeline.js';
import type { Suppression } from '../triage/finding-filters.js';
import { PANEL_GROUPS, type PanelId } from './panel-plans.js';
import { type Panel, type PanelOptions, panels } from './panels.js';
import { type Suspects, suspects } from './suspects.js';

export interface Comparison extends Pick<ComparedPeriods, 'span' | 'isWhole'> {
  readonly current: Row;
  readonly previous: Row;
}

export interface Audience {
  readonly totals: AudienceTotals;
  readonly interval: IntervalName;
  /** Empty where people cannot be counted. */
  readonly timeline: Row[];
}

/** The overview, and the further detail that a page has room for. */
export interface Dashboard {
  readonly overview: Summary;
  readonly audience: Audience;
  readonly site: Site;
  /** Its `time` and `requests`. */
  readonly busiestHour: Row | undefined;
  readonly comparison: Comparison | undefined;
  /** What a reader must know about the charts and the comparison. */
  readonly notes: string[];
  readonly interval: IntervalName;
  /** By status class. */
  readonly traffic: Row[];
  readonly latency: Row[];
  /** The requests of each weekday, hour by hour. */
  readonly week: number[][];
  readonly panels: Panel[];
  /** Single requests, largest first. */
  readonly largest: Row[];
  readonly flagExamples: Record<string, Row[]>;
  readonly triage: Suspects | undefined;
}

export interface DashboardOptions extends PanelOptions {
  /** Undefined leaves triage out. */
  readonly rules: RuleSet | undefined;
  readonly suppress: readonly Suppression[];
}

/** A small --limit is meant for the top lists, and should not hide attackers. */
const LEAST_SUSPECTS = 100;

const LARGEST = 10;
/** Beyond this, people are charted by the day, in which each counts once. */
const PEOPLE_BY_HOUR = 5 * DAY;

function chartInterval(span: number): IntervalName {
  if (span <= 8 * DAY) return span <= 3 * HOUR ? 'minute' : 'hour';
  return span <= 190 * DAY ? 'day' : span <= 1300 * DAY ? 'week' : 'month';
}

/** One count by the hour gives both. */
async function hoursOf({ engine, selection, local, zone }: Scope): Promise<Pick<Dashboard, 'busiestHour' | 'week'>> {
  const counts = await engine.answer({
    selection,
    groups: { hour: INTERVALS.hour.key(local) },
    measures: { requests: SUMS.requests },
    order: [{ by: SUMS.requests }],
  });
  const hours = counts.map(({ hour, requests }) => ({
    time: zone.iso(INTERVALS.hour.startOf(Number(hour), zone)),
    requests,
  }));
  const week = WEEKDAYS.map(() => Array<number>(24).fill(0));
  for (const { time, requests } of hours) {
    const wall = new Date(`${time.slice(0, 19)}Z`);
    // The week starts on Monday.
    week[(wall.getUTCDay() + 6) % 7][wall.getUTCHours()] += Number(requests);
  }
  return { busiestHour: hours[0], week };
}

async function largestResponses(scope: Scope): Promise<Row[]> {
  const columns = ['time', 'client', 'status', 'target', 'url', 'bytes'];
  const rows: Row[] = [];
  for await (const batch of listRequests(scope, { columns, sort: 'bytes', limit: LARGEST })) rows.push(...batch);
  return rows.filter(({ bytes }) => bytes);
}

async function compared({ before, after, span, isWhole }: ComparedPeriods, hasPeople: boolean): Promise<Comparison> {
  const figuresOf = async (scope: Scope): Promise<Row> => ({
    ...(await totalsOf(scope)),
    ...(await measureTotals(scope, hasPeople ? AUDIENCE_MEASURES : [])),
  });
  return { span, isWhole, previous: await figuresOf(before), current: await figuresOf(after) };
}

/** The page's period, and the one before it that its figures are compared with. */
function comparedPeriod({ selection: { since, until } }: Scope): Partial<Period> {
  return { since: since && since - ((until ?? Date.now()) - since), until };
}

async function audienceOf(scope: Scope, charted: Scope, span: number): Promise<Audience> {
  const totals = await audienceTotals(scope);
  const usual = chartInterval(span);
  const interval = usual === 'hour' && span > PEOPLE_BY_HOUR ? 'day' : usual;
  const measures = ['people', 'visits', 'pageviews'] as const;
  return { totals, interval, timeline: totals.people === null ? [] : await timeline(charted, { interval, measures }) };
}

/** Exit pages are left to the explorer. On a large log they take longer than all the other lists of visits. */
function panelIds({ takeObstacles }: Scope, hasPeople: boolean): PanelId[] {
  return [
    ...PANEL_GROUPS.people.filter((id) => hasPeople && id !== 'exits'),
    // ClickHouse does not know who sent a request.
    ...PANEL_GROUPS.others.filter((id) => id !== 'audiences' || takeObstacles),
    ...PANEL_GROUPS.page.filter((id) => id !== 'slowest'),
  ];
}

export async function dashboard(scope: Scope, options: DashboardOptions): Promise<Dashboard> {
  const overview = await summary(scope, 10);
  const { requests } = overview.totals;
  const { scope: usual, strays } = await withoutStrays(scope);
  const range = await selectedRange(usual);
  // A chart starts and ends with its data, however wide the period asked for.
  const charted = range ? during(scope, range.first, range.last + 1) : scope;
  const span = range ? range.last - range.first : 0;
  const interval = chartInterval(span);
  // These four take much memory for a moment, so they come before the engine's caches are full.
  const slowest = await panels(scope, ['slowest'], overview.totals, options);
  const latency = (await scope.engine.hasDurations())
    ? await timeline(charted, { interval, measures: ['p50', 'p95'] })
    : [];
  const largest = options.isPublic ? [] : await largestResponses(scope);
  const audience = await audienceOf(scope, charted, span);
  const hasPeople = audience.totals.people !== null;
  const lists = [...slowest, ...(await panels(scope, panelIds(scope, hasPeople), overview.totals, options))];
  const { periods, notes } = await periodsToCompare(scope);
  const flagExamples: Record<string, Row[]> = {};
  for (const { flag } of overview.flags) flagExamples[String(flag)] = await flaggedUrls(scope, String(flag), 2);
  const { rules, suppress, limit } = options;
  return {
    overview,
    audience,
    site: await siteOf(scope, requests, lists.find(({ id }) => id === 'hosts')?.rankings[0].rows ?? []),
    ...(await hoursOf(charted)),
    comparison: periods && (await compared(periods, hasPeople)),
    notes: [...notes, strays, prunedTimeNote(scope, comparedPeriod(scope))].filter((note) => note !== undefined),
    interval,
    traffic: await timeline(charted, { interval, by: 'status-class', limit: 0 }),
    latency: latency.some(({ p50 }) => p50 !== null) ? latency : [],
    panels: lists,
    largest,
    flagExamples,
    triage: rules && (await suspects(scope, rules, { suppress }, Math.max(limit, LEAST_SUSPECTS))),
  };
}
