import { statusCondition } from '../../query/conditions.js';
import { dimension } from '../../query/dimensions.js';
import { not, present } from '../../query/expression.js';
import { selectionOf } from '../../query/filters.js';
import type { MeasureName } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { hasFinding } from '../../query/rule-conditions.js';
import { countRequests, type Scope, within } from '../scope.js';
import { botShares, ifAnswerable, slowestRoutes } from '../traffic/highlights.js';
import type { Totals } from '../traffic/overview.js';
import { referredFromOutside } from '../traffic/own-names.js';
import { countTop, top } from '../traffic/top.js';
import { PANELS, type PanelId, type PanelPlan } from './panel-plans.js';

/* The rows of the static page's panels. It cannot ask again, so it holds what each order of a list needs. */

export interface Ranking {
  readonly measure: MeasureName;
  /** The greatest of all the list's values by this measure, greatest first. */
  readonly rows: Row[];
}

export interface Panel extends Omit<PanelPlan, 'columns'> {
  readonly id: PanelId;
  readonly columns: readonly string[];
  /** The list opens with the first. */
  readonly rankings: Ranking[];
  /** The number of rows without the limit. */
  readonly total: number;
}

export interface PanelOptions {
  readonly limit: number;
  readonly hasGeoip: boolean;
  /** Leaves out the lists that name people, and suspicious requests, whose paths would show what an attack got. */
  readonly isPublic?: boolean;
}

type Listed = Pick<Panel, 'rankings' | 'total'> & Partial<Pick<Panel, 'columns'>>;

/** A source may come from a campaign's parameters. */
const FROM_URLS = ['path', 'route', 'landing', 'source'];

function ranking(rows: readonly Row[], measure: MeasureName, limit: number): Ranking {
  return { measure, rows: rows.toSorted((a, b) => Number(b[measure]) - Number(a[measure])).slice(0, limit) };
}

/** For a list of which every row is at hand. */
function rankedWhole(rows: readonly Row[], { sort, columns }: PanelPlan, limit: number): Listed {
  const measures = [...new Set([sort, ...columns])].filter((name) => name !== 'share');
  return { total: rows.length, rankings: measures.map((measure) => ranking(rows, measure, limit)) };
}

async function busiestValues(scope: Scope, plan: PanelPlan, totals: Totals, limit: number): Promise<Listed> {
  const { dimension: name, filters = {}, columns, sort } = plan;
  // The engine keeps the result of this shared condition, so each kind of error searches only the few errors.
  const isError = filters.status ? [statusCondition('400-999')] : [];
  const counted = within(scope, ...isError, ...selectionOf(filters, scope).conditions);
  const requests = await countRequests(counted);
  if (requests === 0) return { total: 0, rankings: [] };
  const named = dimension(name);
  const hasValue = named.skipsAbsent ? [] : [present(named.expression(scope))];
  const among = within(plan.external ? await referredFromOutside(counted) : counted, ...hasValue);
  const first = (by: MeasureName): Promise<Row[]> =>
    top(among, [name], { limit, sort: by, measures: columns }, requests);
  const rows = await first(sort);
  const total = rows.length < limit ? rows.length : name === 'client' ? totals.visitors : await countTop(among, [name]);
  const rankings = [{ measure: sort, rows }];
  if (columns.includes('bytes')) rankings.push(ranking(total > limit ? await first('bytes') : rows, 'bytes', limit));
  return { rankings, total };
}

async function panelOf(asked: Scope, id: PanelId, totals: Totals, options: PanelOptions): Promise<Panel[]> {
  const { limit, hasGeoip, isPublic } = options;
  const given: PanelPlan = PANELS[id];
  const { publicDimension = given.dimension } = given;
  const name = isPublic ? publicDimension : given.dimension;
  if (name === null || (name === 'country' && !hasGeoip)) return [];
  const plan = { ...given, dimension: name };
  const scope = isPublic && FROM_URLS.includes(name) ? within(asked, not(hasFinding())) : asked;
  const listed =
    id === 'slowest'
      ? rankedWhole(await slowestRoutes(scope, 0, totals.requests), plan, limit)
      : id === 'bot-kinds'
        ? { ...rankedWhole(await botShares(scope, totals), plan, limit), columns: [...plan.columns, 'bytes_share'] }
        : await busiestValues(scope, plan, totals, limit);
  return listed.total > 0 ? [{ ...plan, id, ...listed }] : [];
}

/** Lists that would be empty are left out. */
export async function panels(
  scope: Scope,
  ids: readonly PanelId[],
  totals: Totals,
  options: PanelOptions,
): Promise<Panel[]> {
  const made: Panel[] = [];
  for (const id of ids) {
    const [{ title, dimension: name }, panel] = [PANELS[id], panelOf(scope, id, totals, options)];
    const isOptional = name === 'route' || name === 'bot-kind';
    made.push(...(await (isOptional ? ifAnswerable(scope, `The ${title.toLowerCase()}`, panel) : panel)));
  }
  return made;
}
