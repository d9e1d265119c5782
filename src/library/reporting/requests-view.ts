import { checked, checkedArgument, type Given, listOf } from '../../options.js';
import { findingsReadBy } from '../../query/dimensions.js';
import { isAboutPeople } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import type { AudienceTotals } from '../../reports/audience/overview.js';
import { dimensionName, measureName } from '../../reports/option-names.js';
import { prunedUntil } from '../../reports/pruned-time.js';
import type { RequestPage, RequestPageOptions } from '../../reports/requests/request-page.js';
import { countRequests, NO_DURATIONS, unfiltered } from '../../reports/scope.js';
import { withoutStrays } from '../../reports/strays.js';
import { measureTotals } from '../../reports/traffic/measure-totals.js';
import { type Totals, totalsOf } from '../../reports/traffic/overview.js';
import { TIMELINE, type TimelineOptions, timeline } from '../../reports/traffic/timeline.js';
import { TOP, type TopOptions, top } from '../../reports/traffic/top.js';
import { lastSerial } from '../../store/sqlite/settings.js';
import type { Settings } from '../source/settings.js';
import type { Snapshot } from '../source/snapshot.js';
import type { RequestDetail, RequestOptions } from './request-detail.js';

const TOTALS = {
  /** Measures to add, such as `p95`. */
  measures: listOf(measureName),
};

/** What is stored, whatever the filters. */
export interface Extent {
  /** The times of the first and last request, leaving aside any that are dated far from the rest. */
  readonly first_seen: string | null;
  readonly last_seen: string | null;
  readonly has_durations: boolean;
  /** The time of the last request that was pruned. */
  readonly pruned_until: string | null;
}

/** The selected requests of one snapshot. Its answers agree with each other, and share the work of filtering. */
export class RequestsView {
  readonly #snapshot: Snapshot;
  readonly #settings: Settings;
  #requestCount: number | undefined;

  constructor(snapshot: Snapshot, settings: Settings) {
    this.#snapshot = snapshot;
    this.#settings = settings;
  }

  /** Text that differs once anything has been stored, removed or judged. */
  async revision(): Promise<string> {
    const { db, server } = this.#snapshot;
    return db ? String(lastSerial(db)) : String(await server?.revision());
  }

  async extent(): Promise<Extent> {
    const { engine, zone } = this.#snapshot;
    const { mainRange } = await withoutStrays(unfiltered(this.#snapshot));
    return {
      first_seen: mainRange ? zone.iso(mainRange.first) : null,
      last_seen: mainRange ? zone.iso(mainRange.last) : null,
      has_durations: await engine.hasDurations(),
      pruned_until: prunedUntil(this.#snapshot),
    };
  }

  async totals(options?: Given<typeof TOTALS>): Promise<Totals & Row> {
    const { measures = [] } = checked(TOTALS, options);
    const totals = await totalsOf(this.#snapshot);
    this.#requestCount = totals.requests;
    return { ...totals, ...(await measureTotals(this.#snapshot, measures)) };
  }

  /** Only these measures of the selected requests. */
  measures(names: string | readonly string[]): Promise<Row> {
    return measureTotals(this.#snapshot, checkedArgument(listOf(measureName), names, 'measures'));
  }

  /** People and their visits. With `since`, also those of the period before, if the log covers both whole. */
  async audience(): Promise<{ totals: AudienceTotals; previous: Row | null }> {
    const { AUDIENCE_MEASURES, audienceTotals } = await import('../../reports/audience/overview.js');
    const { periodsToCompare } = await import('../../reports/changes/period-before.js');
    const scope = this.#snapshot;
    const totals = await audienceTotals(scope);
    const isComparable = totals.people !== null && scope.selection.since !== undefined;
    const periods = isComparable ? (await periodsToCompare(scope)).periods : undefined;
    return { totals, previous: periods?.isWhole ? await measureTotals(periods.before, AUDIENCE_MEASURES) : null };
  }

  async top(dimensions: string | readonly string[], given?: TopOptions): Promise<Row[]> {
    const names = checkedArgument(listOf(dimensionName), dimensions, 'dimensions');
    const options = checked(TOP, given);
    await this.#requireFindings(names);
    this.#requestCount ??= await countRequests(this.#snapshot);
    const rows = await top(this.#snapshot, names, options, this.#requestCount);
    if (options.sort && !isAboutPeople(options.sort) && rows[0]?.[options.sort] === null)
      this.#snapshot.note(NO_DURATIONS);
    return rows;
  }

  async timeline(given?: TimelineOptions): Promise<Row[]> {
    const options = checked(TIMELINE, given);
    await this.#requireFindings(options.by ? [options.by] : []);
    return timeline(this.#snapshot, options);
  }

  /** Some requests, newest first, and a `next` that gives the page after them, on this view or a later one. */
  async page(options?: RequestPageOptions): Promise<RequestPage> {
    const { REQUEST_PAGE, requestPage } = await import('../../reports/requests/request-page.js');
    return requestPage(this.#snapshot, checked(REQUEST_PAGE, options));
  }

  /** The request that a page gave this key, whatever the filters. Undefined if it is not stored. */
  async request(key: string, options?: RequestOptions): Promise<RequestDetail | undefined> {
    // This needs the triage rules, which take too long to load for every `top`.
    return (await import('./request-detail.js')).requestDetail(this.#snapshot, this.#settings, key, options);
  }

  /** The view was opened before these dimensions were named, so stale findings can only be refused. */
  async #requireFindings(dimensions: readonly string[]): Promise<void> {
    if (findingsReadBy(dimensions).length === 0) return;
    const { currentRules } = await import('../source/current-findings.js');
    await currentRules({ ...this.#snapshot, note: () => {} }, this.#settings);
  }
}
