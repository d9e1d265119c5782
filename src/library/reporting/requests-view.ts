import type { ClickHouseEngine } from '../../engines/clickhouse/engine.js';
import { TABLE } from '../../engines/clickhouse/schema.js';
import { requestCharset } from '../../engines/sqlite/request-charset.js';
import { boolean, callback, checked, choice, count, listOf, record, type Shape, text } from '../../options.js';
import { type MeasureName, measured, SUMS, sumsFor } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { explainStored, findRequest } from '../../reports/requests/request-detail.js';
import {
  PAGE_SORTS,
  type PageOfRequests,
  type PageOfRequestsOptions,
  pageOfRequests,
} from '../../reports/requests/request-page.js';
import { countRequests } from '../../reports/scope.js';
import { withoutStrays } from '../../reports/strays.js';
import { type Totals, totalsOf } from '../../reports/traffic/overview.js';
import { type TimelineOptions, timeline } from '../../reports/traffic/timeline.js';
import { type TopOptions, top } from '../../reports/traffic/top.js';
import { type FindingDetail, findingDetails } from '../../reports/triage/finding-details.js';
import type { Suppression } from '../../reports/triage/finding-filters.js';
import { lastSerial } from '../../store/sqlite/settings.js';
import type { DecodedTarget } from '../../url/explain.js';
import { findingsOf } from '../source/current-findings.js';
import type { LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading, type Snapshot } from '../source/snapshot.js';
import { columnName, dimensionName, measure, TIMELINE, TOP } from './questions.js';

export interface TotalsOptions {
  /** Measures to add, such as `p95`. */
  readonly measures?: readonly MeasureName[];
}

export interface RequestOptions {
  readonly suppress?: readonly Suppression[];
}

export interface RequestDetail {
  /** Every column of the `requests` view, `url`, and what is derived from them, such as `browser`. */
  readonly fields: Row;
  /** What `decode` says of its target. Null if the line held no HTTP request. */
  readonly decoded: DecodedTarget | null;
  /** Worst first. */
  readonly findings: FindingDetail[];
}

/** What is stored, whatever the filters. */
export interface Extent {
  /** The times of the first and last request, leaving aside any that are dated far from the rest. */
  readonly first_seen: string | null;
  readonly last_seen: string | null;
  readonly has_durations: boolean;
}

/** A view's filters are fixed when it is opened. */
function unfiltered<Options>({ filters: _, ...shape }: Shape<Options & Filtered>): Shape<Options> {
  return shape as Shape<Options>;
}

const TOTALS: Shape<TotalsOptions> = { measures: listOf(measure) };
const REQUEST: Shape<RequestOptions> = { suppress: listOf(record) };
const PAGE: Shape<PageOfRequestsOptions> = {
  columns: listOf(columnName),
  sort: choice(PAGE_SORTS),
  ascending: boolean,
  after: text,
  limit: count,
};

/** The selected requests of one snapshot. Its answers agree with each other, and share the work of filtering. */
export class RequestsView {
  readonly #snapshot: Snapshot;
  readonly #settings: LogsieveOptions;
  #total: number | undefined;

  constructor(snapshot: Snapshot, settings: LogsieveOptions) {
    this.#snapshot = snapshot;
    this.#settings = settings;
  }

  /** Text that differs once anything has been stored, removed or judged. */
  async revision(): Promise<string> {
    const { db, engine } = this.#snapshot;
    if (db) return String(lastSerial(db));
    const { batches } = await (engine as ClickHouseEngine).query(`SELECT max(version) FROM ${TABLE}`, undefined);
    let revision = '0';
    for await (const [[version]] of batches) revision = String(version);
    return revision;
  }

  async extent(): Promise<Extent> {
    const { engine, zone } = this.#snapshot;
    const { bulk } = await withoutStrays({ ...this.#snapshot, selection: { conditions: [] } });
    return {
      first_seen: bulk ? zone.iso(bulk.first) : null,
      last_seen: bulk ? zone.iso(bulk.last) : null,
      has_durations: await engine.hasDurations(),
    };
  }

  async totals(options?: TotalsOptions): Promise<Totals & Row> {
    const { measures = [] } = checked(TOTALS, options);
    const { engine, selection, zone } = this.#snapshot;
    const totals = await totalsOf(this.#snapshot);
    this.#total = totals.requests;
    if (measures.length === 0) return totals;
    const [sums] = await engine.answer({ selection, measures: { requests: SUMS.requests, ...sumsFor(measures) } });
    return { ...totals, ...measured(measures, sums ?? { requests: 0 }, { zone, total: totals.requests }) };
  }

  async top(dimensions: string | readonly string[], given?: TopOptions): Promise<Row[]> {
    const names = listOf(dimensionName)(dimensions, 'dimensions');
    const options = checked(unfiltered<TopOptions>(TOP), given);
    this.#total ??= await countRequests(this.#snapshot);
    return top(this.#snapshot, names, options, this.#total);
  }

  async timeline(options?: TimelineOptions): Promise<Row[]> {
    return timeline(this.#snapshot, checked(unfiltered<TimelineOptions>(TIMELINE), options));
  }

  /** Some requests, newest first, and a `next` that gives the page after them, on this view or a later one. */
  async page(options?: PageOfRequestsOptions): Promise<PageOfRequests> {
    return pageOfRequests(this.#snapshot, checked(PAGE, options));
  }

  /** The request that a page gave this key, whatever the filters. Undefined if it is not stored. */
  async request(key: string, options?: RequestOptions): Promise<RequestDetail | undefined> {
    const { suppress } = checked(REQUEST, options);
    const { db, note } = this.#snapshot;
    const found = await findRequest(this.#snapshot, text(key, 'key'));
    if (!found) return undefined;
    const { rules, stale } = await findingsOf(this.#snapshot, this.#settings);
    const findings: FindingDetail[] = [];
    if (stale) note(stale);
    else
      for await (const batch of findingDetails(found.scope, rules, { minSeverity: 'low', worstFirst: true, suppress }))
        findings.push(...batch);
    const fallback = db && requestCharset(db, Number(found.stored.id));
    return { fields: found.fields, decoded: explainStored(found.stored, fallback), findings };
  }
}

export function readView<Result>(
  settings: LogsieveOptions,
  given: Filtered | undefined,
  read: (view: RequestsView) => Promise<Result>,
): Promise<Result> {
  const { filters } = checked(FILTERED, given);
  callback(read, 'read');
  return reading(settings, filters, (snapshot) => read(new RequestsView(snapshot, settings)));
}
