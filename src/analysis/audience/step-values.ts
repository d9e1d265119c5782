import { isBot, LONGEST_AGENT } from '../../agents/is-bot.js';
import { releaseYear } from '../../audience/browser-age.js';
import type { Addresses } from '../../audience/proxy-study.js';
import { roleOfQuery } from '../../audience/roles.js';
import { MAY_NAME_CAMPAIGN, originOfHost, siteName } from '../../audience/sources.js';
import { type Agent, hashOf, type Referer } from '../../audience/steps.js';
import { hashOfPath } from '../../parse/path-notes.js';
import { storedValue } from '../../store/requests/rewrite.js';
import { type Database, first, scalar } from '../../store/sqlite/database.js';
import { asBytes } from '../../text/bytes.js';
import { NumbersById } from '../../text/typed-arrays.js';
import { charsetFor } from '../../url/charset.js';
import { decodeParameters } from '../../url/decode.js';
import { hostAndPort } from '../../url/split.js';
import type { StoredTraffic } from '../traffic/stored-traffic.js';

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

/** Returns each id that has no number yet once, apart from 0. */
function withoutNumber(ids: Int32Array, numbers: NumbersById): number[] {
  const found: number[] = [];
  for (let i = 0; i < ids.length; i++) {
    if (ids[i] === 0 || numbers.get(ids[i]) !== 0) continue;
    numbers.set(ids[i], 1);
    found.push(ids[i]);
  }
  for (const id of found) numbers.set(id, 0);
  return found;
}

function hasGap(ids: Int32Array, numbers: Int32Array): boolean {
  for (let i = 0; i < ids.length; i++) if (numbers[i] === 0 && ids[i] !== 0) return true;
  return false;
}

export function isScript(refererPlace: number): boolean {
  return refererPlace < 0;
}

/** Reads what the audience rules need to know of stored values. Each is read once, and is kept as a few bytes. */
export class StepValues implements Addresses {
  /** By the id of a kind. */
  readonly exchanges: Exchange[] = [];
  readonly #db: Database;
  readonly #traffic: StoredTraffic;
  readonly #queryKinds = new NumbersById(Uint8Array);
  /** One more than a place in `#referers`. It is negative if the referer is a script. */
  readonly #refererPlaces = new NumbersById();
  readonly #refererPaths = new NumbersById();
  readonly #referers: (Referer | undefined)[] = [undefined];
  readonly #placeOfAuthority = new Map<string, number>();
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

  /** Writes the hash of each path, and its role as a place in `ROLES`. A request without a path is a `file`. */
  lookUpPaths(ids: Int32Array, hashes: Int32Array, roles: Uint8Array): void {
    const { paths } = this.#traffic;
    paths.hashes.gather(ids, hashes);
    if (hasGap(ids, hashes)) this.#fillGaps(ids, hashes);
    for (let i = 0; i < ids.length; i++) roles[i] = paths.role(ids[i]);
  }

  /** The `learn` methods take a column of ids. Only ids that were learned may be asked about. */
  learnKinds(ids: Int32Array): void {
    for (let i = 0; i < ids.length; i++) this.exchanges[ids[i]] ??= this.#readExchange(ids[i]);
  }

  learnQueries(ids: Int32Array): void {
    this.#learn('queries', 'raw', ids, this.#queryKinds, (raw) => {
      const kind = roleOfQuery(raw) ?? (MAY_NAME_CAMPAIGN.test(raw) ? 'campaign' : 'plain');
      return QUERY_KINDS.indexOf(kind) + 1;
    });
  }

  /** Writes the hash of each referer's path, and replaces its id by its place for `refererAt` and `isScript`. */
  lookUpReferers(ids: Int32Array, paths: Int32Array): void {
    this.#learn('referers', 'coalesce(text, raw)', ids, this.#refererPlaces, (text, id) => {
      const [, authority, path] = REFERER.exec(text) ?? [];
      if (!authority) return 1;
      this.#refererPaths.set(id, hashOf(path || '/'));
      return (WORKER_SCRIPT.test(path) ? -1 : 1) * (this.#placeOf(authority) + 1);
    });
    this.#refererPaths.gather(ids, paths);
    this.#refererPlaces.gather(ids, ids);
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

  queryKind(id: number): (typeof QUERY_KINDS)[number] {
    return QUERY_KINDS[this.#queryKinds.get(id) - 1];
  }

  parameters(query: number): [string, string][] {
    const sql = 'SELECT raw, reading FROM queries WHERE id = ?';
    const { raw = '', reading = '' } = first<{ raw: string; reading: string }>(this.#db, sql, query) ?? {};
    return decodeParameters(asBytes(raw), charsetFor(reading || undefined));
  }

  refererAt(place: number): Referer | undefined {
    return place === 0 ? undefined : this.#referers[Math.abs(place) - 1];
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

  #fillGaps(paths: Int32Array, hashes: Int32Array): void {
    const missing = paths.filter((_, i) => hashes[i] === 0);
    const read = new NumbersById();
    this.#traffic.notePaths(withoutNumber(missing, read));
    this.#learn('paths', 'raw', missing, read, hashOfPath);
    for (let i = 0; i < paths.length; i++) hashes[i] ||= read.get(paths[i]);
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
    const { source, channel } = originOfHost(host);
    const place = host ? this.#referers.push({ source, channel, site: hashOf(siteName(host)) }) - 1 : 0;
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
    this.#traffic.read<string | null>(table, text, withoutNumber(ids, results), (texts, some) => {
      for (let i = 0; i < some.length; i++) results.set(some[i], read(texts[i] ?? '', some[i]));
    });
  }
}
