import { UsageError } from '../../errors.js';
import type { ImportOptions } from '../../ingest/import-options.js';
import type { ImportSummary } from '../../ingest/summary.js';
import { checked, isRecord, type Shape, wrongType } from '../../options.js';
import type { ParseOptions } from '../../parse/options.js';
import { type ParsedLine, parseLog as parseStream } from '../../parse/parse-stream.js';
import type { Row } from '../../query/question.js';
import type { Changes, ChangesOptions } from '../../reports/changes/changes.js';
import type { RequestsOptions } from '../../reports/requests/request-list.js';
import type { Overview, OverviewOptions } from '../../reports/traffic/overview.js';
import type { TimelineOptions } from '../../reports/traffic/timeline.js';
import type { TopOptions } from '../../reports/traffic/top.js';
import type { DetailOptions, FindingDetail } from '../../reports/triage/finding-details.js';
import type { Triage, TriageOptions } from '../../reports/triage/groups.js';
import { isSlipFor, unknownName } from '../../text/names.js';
import type { Finding } from '../../triage/evidence.js';
import { ruleSet } from '../../triage/rule-set.js';
import type { DecodedTarget } from '../../url/explain.js';
import { Logsieve } from '../logsieve.js';
import { CHANGES, REQUESTS, TIMELINE, TOP } from '../reporting/questions.js';
import { OVERVIEW } from '../reporting/report.js';
import { type LogsieveOptions, PARSE, SETTINGS } from '../source/settings.js';
import { checkFilters, type Filtered, isFilterKey } from '../source/snapshot.js';
import { DECODE, type DecodeOptions, decodeOne, findingsIn } from '../triage/decode.js';
import { DETAILS, TRIAGE } from '../triage/findings.js';
import { IMPORT } from './import.js';

/* The exports of the first release, as callers of the core. */

const { db, clickhouse, geoip, timezone, rules } = SETTINGS;
const REPORTS = { db, clickhouse, geoip, timezone, rules };
/** Later options of these two calls have names that a shared object may hold for `top` or `timeline`. */
const { sort: _sort, ascending: _ascending, ...RELEASED_REQUESTS } = REQUESTS;
const { by: _by, ...RELEASED_CHANGES } = CHANGES;
const IMPORT_LOGS = { ...IMPORT, db, rules };
const OF_ANY_CALL = new Set(
  [REPORTS, IMPORT_LOGS, TOP, TIMELINE, CHANGES, REQUESTS, TRIAGE, DETAILS].flatMap(Object.keys),
);

/**
 * These calls may be given one object that holds the options of several, and things of the program's own. So other
 * keys are passed over, unless one looks like a slip: nearly an option's name, or a filter outside `filters`.
 */
function own<Options>(shape: Partial<Shape<Options>>, given: Options | undefined): Options {
  const names = Object.keys(shape);
  if (!isRecord(given)) return checked(shape as Shape<Options>, given);
  for (const key of Object.keys(given).filter((each) => !OF_ANY_CALL.has(each) && given[each] !== undefined)) {
    if ('filters' in shape && isFilterKey(key))
      throw new UsageError(`"${key}" is a filter. Write it as { filters: { ${key}: ... } }.`);
    if (names.some((name) => isSlipFor(key, name))) throw unknownName('option', key, names);
  }
  return checked(shape as Shape<Options>, Object.fromEntries(names.map((name) => [name, given[name]])) as Options);
}

/** Imports files, directories, globs or `-`, adding only the lines that the database does not have yet. */
export async function importLogs(paths: string | readonly string[], options: ImportOptions): Promise<ImportSummary> {
  const { db, rules, ...settings } = own(IMPORT_LOGS, options);
  return new Logsieve({ db, rules }).import(paths, settings);
}

/** Parses a log without storing it. The stream may be compressed, and must yield bytes, not text. */
export async function* parseLog(
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array> | Uint8Array,
  options?: ParseOptions,
): AsyncGenerator<ParsedLine> {
  if (typeof bytes !== 'object' || bytes === null || !(Symbol.asyncIterator in bytes || Symbol.iterator in bytes))
    throw wrongType('bytes', 'a stream or list of Buffers', bytes);
  yield* parseStream(bytes instanceof Uint8Array ? [bytes] : bytes, own(PARSE, options));
}

/** Decodes a request target or URL. It never fails for any bytes. A string stands for its UTF-8. */
export function decodeTarget(target: string | Uint8Array, options?: DecodeOptions): DecodedTarget {
  return decodeOne(target, own(DECODE, options));
}

/** The findings in one request target or URL, worst first. */
export function triageTarget(target: string | Uint8Array, options?: Pick<LogsieveOptions, 'rules'>): Finding[] {
  return findingsIn(own({ rules }, options), target);
}

export type ReportsOptions = Pick<LogsieveOptions, keyof typeof REPORTS>;

/** The reading operations of `Logsieve`. Each call reads one snapshot and holds nothing open afterwards. */
export class Reports {
  readonly #core: Logsieve;

  constructor(options: ReportsOptions) {
    const settings = own(REPORTS, options);
    checkFilters(settings);
    ruleSet(settings.rules);
    this.#core = new Logsieve(settings);
  }

  async overview(options?: OverviewOptions & Filtered): Promise<Overview> {
    return this.#core.overview(own(OVERVIEW, options));
  }

  async top(dimensions: string | readonly string[], options?: TopOptions & Filtered): Promise<Row[]> {
    return this.#core.top(dimensions, own(TOP, options));
  }

  async timeline(options?: TimelineOptions & Filtered): Promise<Row[]> {
    return this.#core.timeline(own(TIMELINE, options));
  }

  /** Undefined if nothing is stored. */
  async changes(options?: Omit<ChangesOptions, 'by'> & Filtered): Promise<Changes | undefined> {
    return this.#core.changes(own(RELEASED_CHANGES, options));
  }

  async *requests(options?: Omit<RequestsOptions, 'sort' | 'ascending'> & Filtered): AsyncGenerator<Row> {
    yield* this.#core.requests(own(RELEASED_REQUESTS, options));
  }

  async triage(options?: TriageOptions & Filtered): Promise<Triage> {
    return this.#core.triage(own(TRIAGE, options));
  }

  async *findings(options?: DetailOptions & Filtered): AsyncGenerator<FindingDetail> {
    yield* this.#core.findings(own(DETAILS, options));
  }
}
