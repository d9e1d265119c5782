import { LRUCache } from 'lru-cache';
import type { PathNotes } from '../../parse/path-notes.js';
import { idLimit } from '../../store/columns/dictionaries.js';
import { type StoredValues, storedValue } from '../../store/requests/rewrite.js';
import { type Database, prepared, type Statement } from '../../store/sqlite/database.js';
import { type ByteString, NO_BYTES } from '../../text/bytes.js';
import { NumbersById } from '../../text/typed-arrays.js';
import { Judge } from '../../triage/judge.js';
import { type Probe, queryProbe } from '../../triage/probes/probe.js';
import { ruleSet } from '../../triage/rule-set.js';
import { maySeekSecret } from '../../triage/rules/files.js';
import { AGENT_KINDS, type AgentKind, agentKind } from '../../triage/site/agent-traits.js';
import { isOtherAction } from '../../triage/site/login-attempts.js';
import { isOrdinaryExchange, isOrdinaryPath, isOrdinaryTopic } from '../../triage/site/notable.js';
import {
  codeOfTraits,
  isAssetCode,
  isFrontCode,
  sectionOfCode,
  topicOfCode,
  traitsOfCode,
} from '../../triage/site/path-codes.js';
import { NO_PATH, type PathTraits, pathTraits } from '../../triage/site/path-traits.js';
import { type Exchange, isNotFound, isServed } from '../../triage/site/traffic.js';
import type { StoredTraffic } from '../traffic/stored-traffic.js';
import { FLAGS } from './row-loops.js';

/** Paths with one code share one object of traits. A site has a few codes for each of its top directories. */
const CACHED_TRAITS = 5000;
/** Of the other paths, this many are remembered. A scan may have any number. */
const CACHED_VALUES = 50_000;

/** The texts that are looked up one by one, for the few requests whose rules ask for them. */
const TEXTS = {
  path: 'coalesce(text, raw) FROM paths',
  rawPath: 'raw FROM paths',
  query: 'raw FROM queries',
  referer: 'raw FROM referers',
  agent: 'raw FROM agents',
  address: 'address FROM clients',
  user: 'user FROM details',
};
type Text = keyof typeof TEXTS;

/** A browser always names the scheme. */
const REAL_REFERER = /^[a-z][a-z\d+.-]*:\/\//i;

/**
 * Looks up and caches the traits of paths, kinds, agents and queries by id. Each value is read once, however many
 * requests share it.
 */
export class ValueTraits {
  readonly traffic: StoredTraffic;
  /** The `FLAGS` of each path and each kind, by id. An entry is 0 until the value has been learned. */
  readonly pathFlags: Uint8Array;
  readonly kindFlags: Uint8Array;
  readonly clientIdLimit: number;
  readonly #notes: PathNotes;
  readonly #otherPaths = new LRUCache<number, PathTraits>({ maxSize: CACHED_VALUES, sizeCalculation: () => 1 });
  /** By id: 1 for a referer that a browser could have sent, and -1 for one that none would. */
  readonly #referers = new NumbersById();
  readonly #traitsByCode = new Map<number, PathTraits>();
  readonly #db: Database;
  readonly #secrets = new Judge(ruleSet(), { applies: ({ needsSite }) => needsSite === true });
  readonly #exchanges: (Exchange | undefined)[];
  /** One more than a place in `AGENT_KINDS`. */
  readonly #agents = new NumbersById(Uint8Array);
  readonly #lookUps = new Map<Text, Statement>();

  constructor(traffic: StoredTraffic) {
    const { db } = traffic;
    this.traffic = traffic;
    this.#db = db;
    this.#exchanges = new Array(idLimit(db, 'kind'));
    this.pathFlags = new Uint8Array(idLimit(db, 'path'));
    this.clientIdLimit = idLimit(db, 'client');
    this.#notes = traffic.paths;
    this.pathFlags[0] = FLAGS.known;
    this.kindFlags = new Uint8Array(this.#exchanges.length);
  }

  learnPaths(ids: readonly number[]): void {
    this.traffic.notePaths(ids);
    const uncoded = ids.filter((id) => this.#notes.code(id) === 0);
    this.traffic.read<[ByteString, string]>('paths', 'json_array(raw, coalesce(text, raw))', uncoded, (rows, some) => {
      for (const [i, id] of some.entries()) this.#learnPath(id, this.#traitsOf(...rows[i]));
    });
    for (const id of ids) {
      const code = this.#notes.code(id);
      this.pathFlags[id] |=
        (isFrontCode(code) ? FLAGS.front : 0) | (isOrdinaryTopic(topicOfCode(code)) ? 0 : FLAGS.odd);
    }
  }

  /** The id must have been given to `learnPaths`. */
  path(id: number): PathTraits {
    const code = this.#notes.code(id);
    if (code !== 0) return this.#traitsByCode.get(code) ?? this.#expand(code);
    if (id === 0) return NO_PATH;
    return (
      this.#otherPaths.get(id) ?? this.#learnPath(id, this.#traitsOf(this.#text('rawPath', id), this.pathText(id)))
    );
  }

  isAsset(id: number): boolean {
    const code = this.#notes.code(id);
    return code === 0 ? this.path(id).role === 'asset' : isAssetCode(code);
  }

  /** Whether a request has a referer, and one that its sender did not plainly make up. */
  isLinked(path: number, traits: PathTraits, { method, status }: Exchange, referer: number): boolean {
    if (referer === 0) return false;
    if (!traits.probe && !traits.secret && (isServed(status) || traits.isContent || traits.role === 'asset'))
      return true;
    if (this.#referers.get(referer) === 0)
      this.#referers.set(referer, REAL_REFERER.test(this.#text('referer', referer)) ? 1 : -1);
    if (this.#referers.get(referer) < 0) return false;
    // A page that is not there has no link to itself.
    if (!isNotFound(status) || method === 'POST' || !(traits.probe || traits.secret || traits.script)) return true;
    return this.#text('referer', referer).replace(/^[^/]*\/\/[^/]*|\?.*/g, '') !== this.#text('rawPath', path);
  }

  /** Returns the sections that these paths are in, leaving out probes and secret files. */
  sectionsOf(ids: Uint32Array): Set<number> {
    const sections = new Set<number>();
    // Nearly every section is a repeat, and this small table filters those out faster than the set would.
    const recent = new Int32Array(256);
    for (let i = 0; i < ids.length; i++) {
      const code = this.#notes.code(ids[i]);
      const other = code === 0 ? this.path(ids[i]) : undefined;
      const section = !other ? sectionOfCode(code) : other.probe || other.secret ? 0 : other.section;
      if (recent[section & 255] === section || section === 0) continue;
      recent[section & 255] = section;
      sections.add(section);
    }
    return sections;
  }

  learnKinds(ids: readonly number[]): void {
    for (const id of ids) {
      const exchange = this.exchange(id);
      const { status, method } = exchange;
      this.kindFlags[id] |=
        (isOrdinaryExchange(exchange) ? 0 : FLAGS.odd) |
        (isServed(status) ? FLAGS.served : 0) |
        (status === 200 && method !== 'HEAD' ? FLAGS.whole : 0) |
        (status === 304 || status === 204 ? FLAGS.bodiless : 0);
    }
  }

  /** Adds each of these queries that is a probe to `probes`. */
  findQueryProbes(ids: readonly number[], probes: Map<number, Probe>): void {
    this.traffic.read<string>('queries', 'coalesce(text, raw)', ids, (texts, some) => {
      for (const [i, id] of some.entries()) {
        const probe = queryProbe(texts[i]);
        if (probe) probes.set(id, probe);
      }
    });
  }

  exchange(id: number): Exchange {
    this.#exchanges[id] ??= this.#readExchange(id);
    return this.#exchanges[id];
  }

  agent(id: number): AgentKind {
    if (this.#agents.get(id) === 0) this.#agents.set(id, AGENT_KINDS.indexOf(agentKind(this.#text('agent', id))) + 1);
    return AGENT_KINDS[this.#agents.get(id) - 1];
  }

  pathText(id: number): string {
    return this.#lookUp('path', id) ?? '';
  }

  queryText(id: number): string {
    return this.#text('query', id);
  }

  address(id: number): string {
    return this.#lookUp('address', id) ?? '';
  }

  user(detail: number): string | undefined {
    return detail === 0 ? undefined : this.#lookUp('user', detail);
  }

  isOtherAction(query: number): boolean {
    return query !== 0 && isOtherAction(this.queryText(query));
  }

  #lookUp(text: Text, id: number): ByteString | undefined {
    if (!this.#lookUps.has(text))
      this.#lookUps.set(text, prepared(this.#db, `SELECT ${TEXTS[text]} WHERE id = ?`).pluck());
    return (this.#lookUps.get(text)?.get(id) as ByteString | null) ?? undefined;
  }

  #text(text: Text, id: number): ByteString {
    return (id !== 0 && this.#lookUp(text, id)) || NO_BYTES;
  }

  #learnPath(id: number, traits: PathTraits): PathTraits {
    const code = codeOfTraits(traits);
    if (code === 0) this.#otherPaths.set(id, traits);
    this.#notes.setCode(id, code);
    this.pathFlags[id] |=
      (isOrdinaryPath(traits) && isOrdinaryTopic(traits.topic) ? 0 : FLAGS.odd) | (traits.isFront ? FLAGS.front : 0);
    return traits;
  }

  #expand(code: number): PathTraits {
    const traits = traitsOfCode(code);
    if (this.#traitsByCode.size === CACHED_TRAITS) this.#traitsByCode.clear();
    this.#traitsByCode.set(code, traits);
    return traits;
  }

  #traitsOf(raw: ByteString, text: string): PathTraits {
    return pathTraits(text, maySeekSecret(raw) ? this.#secrets.field('path', raw)[0] : undefined);
  }

  #readExchange(id: number): Exchange {
    const kind: StoredValues['kind'] | undefined = storedValue(this.#db, 'kind', id);
    return {
      method: kind?.method ?? '',
      status: kind?.status ?? 0,
      site: kind?.host?.toLowerCase().replace(/^www\./, '') ?? '',
      // HTTP/2 and HTTP/3 always name the host, and HAProxy logs that as an absolute target.
      isForeign: kind?.method === 'CONNECT' || (kind?.foreign_target === 1 && !/^HTTP\/[23]/.test(kind.protocol ?? '')),
    };
  }
}
