import { type Database, first, scalar } from '../../store/sqlite/database.js';
import type { ByteString } from '../../text/bytes.js';
import { NumbersById } from '../../text/growing-array.js';
import { Judge } from '../../triage/judge.js';
import { type Probe, queryProbe } from '../../triage/probes/probe.js';
import { ruleSet } from '../../triage/rule-set.js';
import { maySeekSecret } from '../../triage/rules/files.js';
import { type AgentKind, agentKind } from '../../triage/site/agent-traits.js';
import { isOtherAction } from '../../triage/site/login-attempts.js';
import { isPlainExchange, isPlainPath } from '../../triage/site/notable.js';
import { codeOfTraits, isFrontCode, sectionOfCode, traitsOfCode } from '../../triage/site/path-codes.js';
import { NO_PATH, type PathTraits, pathTraits } from '../../triage/site/path-traits.js';
import { type Exchange, isServed } from '../../triage/site/traffic.js';
import { FLAGS } from './row-loops.js';

const MOST_SHARED_TRAITS = 50_000;

/** What the site rules make of the values behind ids. Each is read and studied once, however many requests share it. */
export class ValueTraits {
  /** What the loop over every request needs to know, by the id of its path and of its kind. 0 until it is learned. */
  readonly pathFlags: Uint8Array;
  readonly kindFlags: Uint8Array;
  /** By id, for the ordinary paths that are known so far. */
  readonly #pathCodes: NumbersById;
  readonly #otherPaths = new Map<number, PathTraits>();
  readonly #traitsByCode = new Map<number, PathTraits>();
  readonly #db: Database;
  readonly #secrets = new Judge(ruleSet(), { applies: ({ needsSite }) => needsSite === true });
  readonly #exchanges: (Exchange | undefined)[];
  readonly #agents = new Map<number, AgentKind>([[0, 'other']]);

  /** `pathCodes` are any that an import has worked out already. More are added to them. */
  constructor(db: Database, pathCodes = new NumbersById()) {
    this.#db = db;
    this.#exchanges = new Array(this.idsIn('kinds'));
    this.pathFlags = new Uint8Array(this.idsIn('paths'));
    this.#pathCodes = pathCodes;
    this.pathFlags[0] = FLAGS.known;
    this.kindFlags = new Uint8Array(this.#exchanges.length);
  }

  /** One more than the highest id of a dictionary. */
  idsIn(table: 'paths' | 'kinds' | 'clients'): number {
    return scalar<number>(this.#db, `SELECT coalesce(max(id), 0) + 1 FROM ${table}`);
  }

  learnPaths(ids: readonly number[]): void {
    const codes = this.#pathCodes;
    const unknown = ids.filter((id) => codes.get(id) === 0);
    const [raws, texts] = this.#columns<ByteString>('paths', unknown);
    unknown.forEach((id, i) => {
      const secret = maySeekSecret(raws[i]) ? this.#secrets.field('path', raws[i])[0] : undefined;
      const traits = pathTraits(texts[i] ?? raws[i], secret);
      codes.set(id, codeOfTraits(traits));
      if (codes.get(id) === 0) this.#otherPaths.set(id, traits);
      this.pathFlags[id] |= (isPlainPath(traits) ? 0 : FLAGS.odd) | (traits.isFront ? FLAGS.front : 0);
    });
    for (const id of ids) if (isFrontCode(codes.get(id))) this.pathFlags[id] |= FLAGS.front;
  }

  /** Of a path that was given to `learnPaths`. */
  path(id: number): PathTraits {
    const code = this.#pathCodes.get(id);
    if (code === 0) return this.#otherPaths.get(id) ?? NO_PATH;
    const known = this.#traitsByCode.get(code);
    if (known) return known;
    if (this.#traitsByCode.size >= MOST_SHARED_TRAITS) this.#traitsByCode.clear();
    const traits = traitsOfCode(code);
    this.#traitsByCode.set(code, traits);
    return traits;
  }

  /** The sections that some paths are in, other than probes. */
  sectionsOf(ids: Uint32Array): Set<number> {
    const sections = new Set<number>();
    // Nearly all are repeats, which this small table catches faster than the set.
    const recent = new Int32Array(256);
    for (let i = 0; i < ids.length; i++) {
      const code = this.#pathCodes.get(ids[i]);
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
      this.kindFlags[id] |=
        (isPlainExchange(exchange) ? 0 : FLAGS.odd) | (isServed(exchange.status) ? FLAGS.served : 0);
    }
  }

  /** Adds those of some queries that are probes to `probes`. */
  findQueryProbes(ids: readonly number[], probes: Map<number, Probe>): void {
    const [raws, texts] = this.#columns<string>('queries', ids);
    ids.forEach((id, i) => {
      const probe = queryProbe(texts[i] ?? raws[i]);
      if (probe) probes.set(id, probe);
    });
  }

  exchange(id: number): Exchange {
    this.#exchanges[id] ??= this.#readExchange(id);
    return this.#exchanges[id];
  }

  agent(id: number): AgentKind {
    const kind = this.#agents.get(id) ?? agentKind(scalar(this.#db, 'SELECT raw FROM agents WHERE id = ?', id));
    this.#agents.set(id, kind);
    return kind;
  }

  address(id: number): string {
    return scalar<string | null>(this.#db, 'SELECT address FROM clients WHERE id = ?', id) ?? '';
  }

  user(detail: number): string | undefined {
    return detail === 0
      ? undefined
      : (scalar<string | null>(this.#db, 'SELECT user FROM details WHERE id = ?', detail) ?? undefined);
  }

  isOtherAction(query: number): boolean {
    return query !== 0 && isOtherAction(scalar(this.#db, 'SELECT raw FROM queries WHERE id = ?', query));
  }

  #readExchange(id: number): Exchange {
    type Row = {
      method: string | null;
      protocol: string | null;
      status: number | null;
      host: string | null;
      foreign_target: number;
    };
    const kind = first<Row>(this.#db, 'SELECT * FROM kinds WHERE id = ?', id);
    return {
      method: kind?.method ?? '',
      status: kind?.status ?? 0,
      site: kind?.host?.toLowerCase().replace(/^www\./, '') ?? '',
      // HTTP/2 and HTTP/3 always name the host, and HAProxy logs that as an absolute target.
      isForeign: kind?.method === 'CONNECT' || (kind?.foreign_target === 1 && !/^HTTP\/[23]/.test(kind.protocol ?? '')),
    };
  }

  /** The raw and decoded values of some ids. One JSON text crosses from SQLite far faster than many rows. */
  #columns<Raw extends string>(table: string, ids: readonly number[]): [Raw[], (string | null)[]] {
    if (ids.length === 0) return [[], []];
    const sql = `SELECT '[' || json_group_array(raw) || ',' || json_group_array(text) || ']'
      FROM json_each(?) AS wanted CROSS JOIN ${table} AS v ON v.id = wanted.value`;
    return JSON.parse(scalar(this.#db, sql, JSON.stringify(ids)));
  }
}
