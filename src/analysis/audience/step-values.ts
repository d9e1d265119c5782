import { isBot, LONGEST_AGENT } from '../../agents/is-bot.js';
import { releaseYear } from '../../audience/browser-age.js';
import type { Addresses } from '../../audience/proxy-study.js';
import { ROLES, roleOfQuery } from '../../audience/roles.js';
import { MAY_NAME_CAMPAIGN, originOfHost, siteName } from '../../audience/sources.js';
import { type Agent, hashOf, type Referer } from '../../audience/steps.js';
import { storedValue } from '../../store/requests/rewrite.js';
import { type Database, first, scalar } from '../../store/sqlite/database.js';
import { asBytes } from '../../text/bytes.js';
import { NumbersById } from '../../text/typed-arrays.js';
import { charsetFor } from '../../url/charset.js';
import { decodeParameters } from '../../url/decode.js';
import { hostAndPort } from '../../url/split.js';
import type { StoredTraffic } from '../stored-traffic.js';

/** No host has a space in its name, so a label never passes for one. */
export function labelHash(label: string): number {
  return hashOf(`label ${label}`);
}

/** The fields of a request that have few values. */
export interface Exchange {
  readonly method: string;
  readonly status: number;
  readonly isHttp1: boolean;
  /** 0 if the log names no host. */
  readonly site: number;
}

/** One more than a place in this list is stored by id, so that 0 means that a value has not been read. */
const QUERY_KINDS = ['plain', 'campaign', 'call', 'file'] as const;

/** The place of every bot in the list of agents. */
const BOT = 1;
/** An agent can name any version. */
const LAST_YEAR = 2200;
/** A service worker fetches pages ahead of time, and names its script as the referer. */
const WORKER_SCRIPT = /\.m?js$/;
/** The host and the path of a referer. A browser always names the scheme. */
const REFERER = /^[a-z][a-z\d+.-]*:\/\/([^/?#]{1,255})([^?#]*)/i;

/** Returns the ids that have no number yet, apart from 0. */
function withoutNumber(ids: Int32Array, numbers: NumbersById): number[] {
  const found: number[] = [];
  for (let i = 0; i < ids.length; i++) if (ids[i] !== 0 && numbers.get(ids[i]) === 0) found.push(ids[i]);
  return found;
}

/** Reads what the audience rules need to know of stored values. Each is read once, and is kept as a few bytes. */
export class StepValues implements Addresses {
  readonly #db: Database;
  readonly #traffic: StoredTraffic;
  readonly #queryKinds = new NumbersById(Uint8Array);
  /** One more than a place in `#referers`. It is negative if the referer is a script. */
  readonly #refererPlaces = new NumbersById();
  readonly #refererPaths = new NumbersById();
  readonly #referers: (Referer | undefined)[] = [undefined];
  readonly #placeOfAuthority = new Map<string, number>();
  readonly #exchanges: (Exchange | undefined)[] = [];
  /** Places in `#agents`. */
  readonly #agentPlaces = new NumbersById();
  readonly #agents: Agent[] = [
    { claim: 'none', year: undefined },
    { claim: 'bot', year: undefined },
  ];
  readonly #placeOfYear = new Map<number | undefined, number>();

  constructor(traffic: StoredTraffic) {
    this.#db = traffic.db;
    this.#traffic = traffic;
  }

  /** The `learn` methods take a column of ids. Only ids that were learned may be asked about. */
  learnPaths(ids: Int32Array): void {
    this.#traffic.notePaths([...new Set(withoutNumber(ids, this.#traffic.paths.hashes))]);
  }

  learnQueries(ids: Int32Array): void {
    this.#learn('queries', 'raw', ids, this.#queryKinds, (raw) => {
      const kind = roleOfQuery(raw) ?? (MAY_NAME_CAMPAIGN.test(raw) ? 'campaign' : 'plain');
      return QUERY_KINDS.indexOf(kind) + 1;
    });
  }

  learnReferers(ids: Int32Array): void {
    this.#learn('referers', 'coalesce(text, raw)', ids, this.#refererPlaces, (text, id) => {
      const [, authority, path] = REFERER.exec(text) ?? [];
      if (!authority) return 1;
      this.#refererPaths.set(id, hashOf(path || '/'));
      return (WORKER_SCRIPT.test(path) ? -1 : 1) * (this.#placeOf(authority) + 1);
    });
  }

  learnAgents(ids: Int32Array): void {
    this.#learn('agents', 'coalesce(text, raw)', ids, this.#agentPlaces, (text) => {
      if (text === '' || isBot(text)) return BOT;
      const exact = releaseYear(text.slice(0, LONGEST_AGENT));
      const year = exact && Math.round(10 * Math.min(exact, LAST_YEAR)) / 10;
      const place = this.#placeOfYear.get(year) ?? this.#agents.push({ claim: 'browser', year }) - 1;
      this.#placeOfYear.set(year, place);
      return place;
    });
  }

  /** As a place in `ROLES`. A request without a path is a `file`. */
  pathRole(path: number): number {
    return this.#traffic.paths.roles.get(path);
  }

  /** The role of a request for what looks like a page, as a place in `ROLES`. */
  pageRole(path: number, query: number, referer: number): number {
    const kind = query === 0 ? 'plain' : QUERY_KINDS[this.#queryKinds.get(query) - 1];
    if (kind === 'call' || kind === 'file') return ROLES.indexOf(kind);
    return this.#refererPlaces.get(referer) < 0 ? ROLES.indexOf('call') : this.pathRole(path);
  }

  pathHash(id: number): number {
    return this.#traffic.paths.hashes.get(id);
  }

  mayNameCampaign(query: number): boolean {
    return QUERY_KINDS[this.#queryKinds.get(query) - 1] === 'campaign';
  }

  parameters(query: number): [string, string][] {
    const sql = 'SELECT raw, reading FROM queries WHERE id = ?';
    const { raw = '', reading = '' } = first<{ raw: string; reading: string }>(this.#db, sql, query) ?? {};
    return decodeParameters(asBytes(raw), charsetFor(reading || undefined));
  }

  referer(id: number): Referer | undefined {
    return id === 0 ? undefined : this.#referers[Math.abs(this.#refererPlaces.get(id)) - 1];
  }

  refererPath(id: number): number {
    return this.#refererPaths.get(id);
  }

  client(id: number): string | undefined {
    return scalar<string | null>(this.#db, 'SELECT address FROM clients WHERE id = ?', id) ?? undefined;
  }

  peer(detail: number): string | undefined {
    if (detail === 0) return undefined;
    return scalar<string | null>(this.#db, "SELECT extra ->> '$.peer' FROM details WHERE id = ?", detail) ?? undefined;
  }

  agent(id: number): Agent {
    return this.#agents[this.#agentPlaces.get(id)];
  }

  exchange(id: number): Exchange {
    this.#exchanges[id] ??= this.#readExchange(id);
    return this.#exchanges[id];
  }

  #readExchange(id: number): Exchange {
    const { method, status, protocol, host } = storedValue(this.#db, 'kind', id) ?? {};
    return {
      method: method ?? '',
      status: status ?? 0,
      isHttp1: /^HTTP\/[01]/.test(protocol ?? ''),
      site: host ? hashOf(siteName(host)) : 0,
    };
  }

  #placeOf(authority: string): number {
    const known = this.#placeOfAuthority.get(authority);
    if (known !== undefined) return known;
    const { host } = hostAndPort(authority);
    const place = host ? this.#referers.push({ ...originOfHost(host), site: hashOf(siteName(host)) }) - 1 : 0;
    this.#placeOfAuthority.set(authority, place);
    return place;
  }

  /** Stores the result of `read` for each id that has none. */
  #learn(
    table: string,
    text: string,
    ids: Int32Array,
    results: NumbersById,
    read: (text: string, id: number) => number,
  ): void {
    this.#traffic.read<string | null>(table, text, [...new Set(withoutNumber(ids, results))], (texts, some) => {
      for (let i = 0; i < some.length; i++) results.set(some[i], read(texts[i] ?? '', some[i]));
    });
  }
}
