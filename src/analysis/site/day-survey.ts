import type { ValueFinding } from '../../store/findings/findings.js';
import { lowerBound } from '../../text/typed-arrays.js';
import type { Probe } from '../../triage/probes/probe.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { mayProbeByQuery } from '../../triage/site/notable.js';
import type { PathTraits } from '../../triage/site/path-traits.js';
import { type DayTraffic, type Exchange, isServed, isSuccess, type RuleHit } from '../../triage/site/traffic.js';
import { sizeStep } from '../../triage/site/usual-answers.js';
import type { ChunkColumns } from '../traffic/chunk-columns.js';
import type { DayPart } from './day-rows.js';
import {
  addServed,
  hasAny,
  largestBodiless,
  oddRows,
  ROW,
  type ServedPaths,
  unknownIds,
  valuesAt,
} from './row-loops.js';
import type { ValueTraits } from './value-traits.js';

/**
 * A server that is no proxy answers every absolute target with its own home page. This many different paths show more.
 */
const VARIED_PATHS = 3;
/**
 * What it takes for a day to look like that of a forward proxy. Attackers get far fewer requests through a web server.
 */
const RELAY = { leastRequests: 5, relayedShare: 0.4, requestsPerTunnel: 20, servedPaths: 10 };
/** A size of the home page is usual if this many answers had it, or this share. A lone one was probably cut short. */
const USUAL_SIZE = { answers: 2, share: 0.1 };
/** Real files differ in size by more than this factor. A catch-all page does not. */
const REAL_FILES_SPREAD = 1.2;

/** Headers and a TLS handshake are no larger. A larger size without a body is a mistake of the log. */
const MOST_HEADER_BYTES = 6000;

/** What is known of each row of a chunk. */
interface ChunkMarks {
  readonly states: Uint8Array;
  /** The rows that have findings, in rising order, and for each its place in the survey's lists of findings. */
  readonly foundRows: readonly number[];
  readonly hitPlaces: readonly number[];
}

/** The first pass over a day: what the site served, and which of its values and requests were found hostile. */
export class DaySurvey {
  readonly day: number;
  readonly values: ValueTraits;
  requests = 0;
  logsReferers = false;
  readonly served: Uint32Array;
  /** The `sizeBits` of each of those paths. */
  readonly sizes: Uint32Array;
  readonly sections: ReadonlySet<number>;
  readonly #scripts = new Set<string>();
  readonly #linkedScripts = new Set<number>();
  /** By the query's id. */
  readonly #queryProbes = new Map<number, Probe>();
  /** By the chunk's id. */
  readonly #marks = new Map<number, ChunkMarks>();
  /** The different lists of findings that rows have. A scan repeats a few. */
  readonly #hitLists: (readonly RuleHit[])[] = [[]];
  readonly #placeOfHits = new Map<string, number>();
  #headerBytes = 0;
  #foreignRequests = 0;
  #relayed = 0;
  #tunnels = 0;
  /** How often the home page was served in each `sizeStep`. */
  readonly #rootSteps = new Map<number, number>();
  /** The first few paths served for each host that absolute targets name. */
  readonly #foreignPaths = new Map<string, Set<number>>();
  /** For each site and software, the sizes of the smallest and largest file served. */
  readonly #softwareSizes = new Map<string, [site: string, software: string, least: number, most: number]>();

  constructor(day: number, rules: RuleSet, values: ValueTraits, parts: Iterable<DayPart>) {
    this.day = day;
    this.values = values;
    const { length } = values.pathFlags;
    const served: ServedPaths = { ids: [], marks: new Uint8Array(length), sizes: new Uint32Array(length) };
    for (const part of parts) this.#survey(rules, part, served);
    this.served = new Uint32Array(served.ids);
    this.sizes = valuesAt(this.served, served.sizes);
    this.sections = values.sectionsOf(this.served);
  }

  /** About how much memory it takes. */
  get bytes(): number {
    const marks = [...this.#marks.values()].map(({ states, foundRows }) => states.length + 16 * foundRows.length);
    return marks.reduce((sum, bytes) => sum + bytes, this.served.byteLength + this.sizes.byteLength);
  }

  /** A `ROW` or 0 for each of a chunk's rows. */
  rowStates(chunk: number): Uint8Array {
    return this.#marks.get(chunk)?.states ?? new Uint8Array(0);
  }

  /** What the rules about single values found in a row. */
  foundIn(chunk: number, row: number): readonly RuleHit[] {
    const marks = this.#marks.get(chunk) as ChunkMarks;
    const at = marks.states[row] === 0 ? -1 : lowerBound(row, marks.foundRows);
    return this.#hitLists[at >= 0 && marks.foundRows[at] === row ? marks.hitPlaces[at] : 0];
  }

  queryProbe(query: number, traits: PathTraits, exchange: Exchange, hasReferer: boolean): Probe | undefined {
    return query !== 0 && mayProbeByQuery(traits, exchange, hasReferer) ? this.#queryProbes.get(query) : undefined;
  }

  traffic(sharedSteps: readonly number[]): DayTraffic {
    const { requests, logsReferers, served, sections, isRelay } = this;
    return {
      requests,
      logsReferers,
      served,
      sections,
      isRelay,
      sharedSteps,
      showsBrowsers: logsReferers && served.some((path) => this.values.isAsset(path)),
      headerBytes: Math.min(this.#headerBytes, MOST_HEADER_BYTES),
      foreignRequests: this.#foreignRequests,
      scripts: this.#scripts,
      linkedScripts: this.#linkedScripts,
      software: this.#software(),
      ownHosts: [...this.#foreignPaths].flatMap(([host, { size }]) => (size >= VARIED_PATHS ? host : [])),
      rootSteps: this.#usualRootSteps(),
    };
  }

  /** Whether the server worked as a forward proxy on this day. */
  get isRelay(): boolean {
    const paths = [...this.#foreignPaths.values()].reduce((sum, { size }) => sum + size, 0);
    const isVaried =
      paths >= VARIED_PATHS || (this.#foreignRequests === this.requests && this.#relayed >= RELAY.leastRequests);
    const opensTunnels =
      this.#tunnels >= Math.max(RELAY.leastRequests, this.requests / RELAY.requestsPerTunnel) &&
      this.served.length >= RELAY.servedPaths;
    return opensTunnels || (isVaried && this.#relayed >= RELAY.relayedShare * this.requests);
  }

  #usualRootSteps(): number[] {
    const total = [...this.#rootSteps.values()].reduce((sum, count) => sum + count, 0);
    const least = Math.min(USUAL_SIZE.answers, USUAL_SIZE.share * total);
    return [...this.#rootSteps].flatMap(([step, count]) => (count >= least ? step : []));
  }

  /** The software that each site runs, judged by the files that it served. */
  #software(): [site: string, software: string][] {
    return [...this.#softwareSizes.values()].flatMap(([site, name, least, most]) =>
      most > REAL_FILES_SPREAD * least ? [[site, name]] : [],
    );
  }

  #survey(rules: RuleSet, { columns, rows, ownRows }: DayPart, served: ServedPaths): void {
    const { values } = this;
    const [paths, kinds, bytes, queries, referers] = columns.several('path', 'kind', 'bytes', 'query', 'referer');
    const { pathFlags, kindFlags } = values;
    values.learnPaths(unknownIds(rows, paths, pathFlags));
    values.learnKinds(unknownIds(rows, kinds, kindFlags));
    const flagged = { paths, kinds, bytes, pathFlags, kindFlags };
    this.requests += ownRows.length;
    this.logsReferers ||= hasAny(rows, referers);
    this.#headerBytes = Math.max(this.#headerBytes, largestBodiless(ownRows, flagged));
    const found = columns.findingsIn(rows);
    const foundRows = found.map(([row]) => row);
    const states = new Uint8Array(columns.chunk.requests);
    for (const row of foundRows) states[row] = ROW.odd;
    addServed(ownRows, flagged, states, served);
    const odd = oddRows(rows, flagged, queries);
    for (const row of odd) states[row] = ROW.odd;
    const hitPlaces = found.map(([, findings]) => this.#placeOf(rules, findings));
    this.#marks.set(columns.chunk.id, { states, foundRows, hitPlaces });
    this.#findQueryProbes(columns, odd);
    this.#learnFrom(columns, ownRows === rows ? odd : oddRows(ownRows, flagged, queries));
  }

  #placeOf({ custom }: RuleSet, findings: readonly ValueFinding[]): number {
    const key = JSON.stringify(findings);
    if (!this.#placeOfHits.has(key)) {
      this.#placeOfHits.set(key, this.#hitLists.length);
      this.#hitLists.push(
        findings.map(({ rule, place, severity }) => ({
          rule,
          place,
          severity,
          isBuiltIn: !custom.some(({ id }) => id === rule),
        })),
      );
    }
    return this.#placeOfHits.get(key) ?? 0;
  }

  #findQueryProbes(columns: ChunkColumns, rows: readonly number[]): void {
    const [paths, queries, referers, kinds] = columns.several('path', 'query', 'referer', 'kind');
    const { values } = this;
    const wanted = rows.filter(
      (row) =>
        queries[row] !== 0 &&
        mayProbeByQuery(values.path(paths[row]), values.exchange(kinds[row]), referers[row] !== 0),
    );
    values.findQueryProbes([...new Set(wanted.map((row) => queries[row]))], this.#queryProbes);
  }

  #learnFrom(columns: ChunkColumns, rows: readonly number[]): void {
    const [paths, queries, referers, kinds] = columns.several('path', 'query', 'referer', 'kind');
    for (const row of rows) {
      const exchange = this.values.exchange(kinds[row]);
      const traits = this.values.path(paths[row]);
      if (exchange.isForeign) this.#countForeign(exchange, paths[row], traits);
      if (!isServed(exchange.status)) continue;
      // Probes ask for scripts at the root, and a catch-all page answers them. So such a script counts only with a
      // referer.
      const isOwn = !traits.probe && !traits.secret && (traits.section !== 0 || referers[row] !== 0);
      if (traits.script && isOwn) this.#scripts.add(traits.script);
      if (exchange.status !== 200 || exchange.method !== 'GET') continue;
      if (traits.script && referers[row] !== 0) this.#linkedScripts.add(paths[row]);
      if (traits.role === 'root' && queries[row] === 0) this.#addRoot(sizeStep(columns.get('bytes')[row]));
      if (traits.software) this.#addSoftware(exchange.site, traits.software, columns.get('bytes')[row]);
    }
  }

  #countForeign({ method, status, site }: Exchange, path: number, { role }: PathTraits): void {
    this.#foreignRequests++;
    if (isServed(status) || status === 302) this.#relayed++;
    if (method === 'CONNECT' && isSuccess(status)) this.#tunnels++;
    if (!isSuccess(status) || role === 'root') return;
    const paths = this.#foreignPaths.get(site) ?? new Set();
    if (paths.size < VARIED_PATHS) this.#foreignPaths.set(site, paths.add(path));
  }

  #addRoot(step: number): void {
    this.#rootSteps.set(step, (this.#rootSteps.get(step) ?? 0) + 1);
  }

  #addSoftware(site: string, software: string, bytes: number): void {
    const key = `${site} ${software}`;
    const [, , least, most] = this.#softwareSizes.get(key) ?? [site, software, bytes, bytes];
    this.#softwareSizes.set(key, [site, software, Math.min(least, bytes), Math.max(most, bytes)]);
  }
}
