import type { ValueFinding } from '../../store/findings/findings.js';
import type { Probe } from '../../triage/probes/probe.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { mayProbeByQuery } from '../../triage/site/notable.js';
import type { PathTraits } from '../../triage/site/path-traits.js';
import { type Exchange, isServed, isSuccess, type RuleHit } from '../../triage/site/traffic.js';
import { sizeStep } from '../../triage/site/usual-answers.js';
import type { ChunkColumns, DayPart } from './day-rows.js';
import { addServed, oddRows, unknownIds } from './row-loops.js';
import type { ValueTraits } from './value-traits.js';

/**
 * A server that is no proxy answers every absolute target with its own home page. This many different paths show more.
 */
const VARIED_PATHS = 3;
/**
 * What it takes for a day to look like that of a forward proxy. Attackers get far fewer requests through a web server.
 */
const RELAY = { leastRequests: 5, relayedShare: 0.4, requestsPerTunnel: 20, servedPaths: 10 };
/** A size of the home page is usual if at least one in this many answers had it. Rarer ones were probably cut short. */
const ANSWERS_PER_USUAL_SIZE = 10;
/** Real files differ in size by more than this factor. A catch-all page does not. */
const REAL_FILES_SPREAD = 1.2;

function findingsByRow({ custom }: RuleSet, columns: ChunkColumns, rows: Int32Array): Map<number, RuleHit[]> {
  const stored = columns.findingsIn(rows);
  const withOrigin = (finding: ValueFinding): RuleHit => ({
    ...finding,
    isBuiltIn: !custom.some(({ id }) => id === finding.rule),
  });
  return new Map(stored.map(([row, findings]) => [row, findings.map(withOrigin)]));
}

/** The first pass over a day: what the site served, and which of its values and requests were found hostile. */
export class DaySurvey {
  requests = 0;
  logsReferers = false;
  readonly served: Uint32Array;
  readonly sections: ReadonlySet<number>;
  readonly scripts = new Set<string>();
  /** By the query's id. */
  readonly queryProbes = new Map<number, Probe>();
  /** By the chunk's id: its odd rows, and the findings of single values by row. */
  readonly parts = new Map<
    number,
    { readonly odd: readonly number[]; readonly found: ReadonlyMap<number, RuleHit[]> }
  >();
  foreignRequests = 0;
  #relayed = 0;
  #tunnels = 0;
  /** How often the home page was served in each `sizeStep`. */
  readonly #rootSteps = new Map<number, number>();
  /** The first few paths served for each host that absolute targets name. */
  readonly #foreignPaths = new Map<string, Set<number>>();
  /** For each site and software, the sizes of the smallest and largest file served. */
  readonly #softwareSizes = new Map<string, [site: string, software: string, least: number, most: number]>();
  readonly #values: ValueTraits;
  readonly #isServed: Uint8Array;
  readonly #served: number[] = [];

  constructor(rules: RuleSet, values: ValueTraits, parts: Iterable<DayPart>) {
    this.#values = values;
    this.#isServed = new Uint8Array(values.pathFlags.length);
    for (const part of parts) this.#survey(rules, part);
    this.served = new Uint32Array(this.#served);
    this.sections = values.sectionsOf(this.served);
  }

  /** Whether the server worked as a forward proxy on this day. */
  get isRelay(): boolean {
    const paths = [...this.#foreignPaths.values()].reduce((sum, { size }) => sum + size, 0);
    const isVaried =
      paths >= VARIED_PATHS || (this.foreignRequests === this.requests && this.#relayed >= RELAY.leastRequests);
    const opensTunnels =
      this.#tunnels >= Math.max(RELAY.leastRequests, this.requests / RELAY.requestsPerTunnel) &&
      this.served.length >= RELAY.servedPaths;
    return opensTunnels || (isVaried && this.#relayed >= RELAY.relayedShare * this.requests);
  }

  /** The usual sizes of the home page, as `sizeStep`s. */
  get rootSteps(): number[] {
    const total = [...this.#rootSteps.values()].reduce((sum, count) => sum + count, 0);
    return [...this.#rootSteps].flatMap(([step, count]) => (count >= total / ANSWERS_PER_USUAL_SIZE ? [step] : []));
  }

  get ownHosts(): string[] {
    return [...this.#foreignPaths].flatMap(([host, { size }]) => (size >= VARIED_PATHS ? [host] : []));
  }

  /** The software that each site runs, judged by the files that it served. */
  get software(): [site: string, software: string][] {
    return [...this.#softwareSizes.values()].flatMap(([site, name, least, most]) =>
      most > REAL_FILES_SPREAD * least ? [[site, name]] : [],
    );
  }

  #survey(rules: RuleSet, part: DayPart): void {
    const { columns, rows, ownRows } = part;
    const values = this.#values;
    const [paths, kinds] = [columns.get('path'), columns.get('kind')];
    const { pathFlags, kindFlags } = values;
    values.learnPaths(unknownIds(rows, paths, pathFlags));
    values.learnKinds(unknownIds(rows, kinds, kindFlags));
    const flagged = { paths, kinds, pathFlags, kindFlags };
    this.requests += ownRows.length;
    const referers = columns.get('referer');
    this.logsReferers ||= rows.some((row) => referers[row] !== 0);
    addServed(ownRows, flagged, this.#isServed, this.#served);
    const odd = oddRows(rows, flagged, columns.get('query'));
    const found = findingsByRow(rules, columns, rows);
    this.parts.set(columns.chunk.id, {
      found,
      odd: found.size > 0 ? [...new Set([...odd, ...found.keys()])] : odd,
    });
    this.#findQueryProbes(columns, odd);
    this.#learnFrom(columns, ownRows === rows ? odd : oddRows(ownRows, flagged, columns.get('query')));
  }

  #findQueryProbes(columns: ChunkColumns, rows: readonly number[]): void {
    const [paths, queries, referers, kinds] = columns.several('path', 'query', 'referer', 'kind');
    const values = this.#values;
    const wanted = rows.filter(
      (row) =>
        queries[row] !== 0 &&
        mayProbeByQuery(values.path(paths[row]), values.exchange(kinds[row]), referers[row] !== 0),
    );
    values.findQueryProbes([...new Set(wanted.map((row) => queries[row]))], this.queryProbes);
  }

  #learnFrom(columns: ChunkColumns, rows: readonly number[]): void {
    const [paths, queries, referers, kinds] = columns.several('path', 'query', 'referer', 'kind');
    for (const row of rows) {
      const exchange = this.#values.exchange(kinds[row]);
      const traits = this.#values.path(paths[row]);
      if (exchange.isForeign) this.#countForeign(exchange, paths[row], traits);
      if (!isServed(exchange.status)) continue;
      // Probes ask for scripts at the root, and a catch-all page answers them. So such a script counts only with a
      // referer.
      const isOwn = !traits.probe && !traits.secret && (traits.section !== 0 || referers[row] !== 0);
      if (traits.script && isOwn) this.scripts.add(traits.script);
      if (exchange.status !== 200 || exchange.method !== 'GET') continue;
      if (traits.role === 'root' && queries[row] === 0) this.#addRoot(sizeStep(columns.get('bytes')[row]));
      if (traits.software) this.#addSoftware(exchange.site, traits.software, columns.get('bytes')[row]);
    }
  }

  #countForeign({ method, status, site }: Exchange, path: number, { role }: PathTraits): void {
    this.foreignRequests++;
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
