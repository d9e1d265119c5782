import { randomUUID } from 'node:crypto';
import { notesOfPaths } from '../../parse/path-notes.js';
import type { FindingRow, HitColumns, NewValues } from '../../store/columns/batch.js';
import type { DictionaryName } from '../../store/columns/dictionaries.js';
import { asBytes, toByteString } from '../../text/bytes.js';
import { charsetFor } from '../../url/charset.js';
import { type FlagSet, NON_ASCII } from '../../url/flags.js';
import {
  DECODED_MARK,
  type DetachedValue,
  type GatheredRows,
  LOGGED,
  type LoggedName,
  perLogged,
} from './gathered-rows.js';
import type { NewPartialKinds, PartialKind } from './partial-kinds.js';
import type { ValueAnalyzer } from './value-analyzer.js';
import { type Analyze, ValueCache } from './value-cache.js';

const FLAG_SETS = 2 * NON_ASCII;

export interface EncodedRows {
  readonly hits: HitColumns;
  readonly values: Record<Exclude<DictionaryName, 'detail'>, NewValues>;
  readonly pathNotes: Int32Array;
  readonly findings: readonly FindingRow[];
  /** The indexes of the lines whose request has a flag. */
  readonly flagged: readonly number[];
}

function analyzers(analyzer: ValueAnalyzer): Record<LoggedName, Analyze> {
  return {
    client: (value) => analyzer.client(value),
    path: (value) => (value[0] === DECODED_MARK ? analyzer.path(value.slice(1), true) : analyzer.path(value, false)),
    query: (value) => analyzer.query(value),
    referer: (value) => analyzer.referer(value),
    agent: (value) => analyzer.agent(value),
  };
}

/** The parser's second stage. It numbers the values of rows column by column, and decodes and judges the new values. */
export class ValueEncoder {
  readonly #analyzer: ValueAnalyzer;
  readonly #analyze: Record<LoggedName, Analyze>;
  readonly #inCharsets = new Map<string, Record<LoggedName, Analyze>>();
  /** The same bytes are a different value in another charset, so their key then starts with this random text. */
  readonly #charsetMark = randomUUID();
  readonly #caches = { ...perLogged((name) => new ValueCache(name)), kind: new ValueCache('kind') };
  readonly #partialKinds: PartialKind[] = [];
  /** The numbers of kinds, by partial kind and flags. */
  readonly #kinds = new Map<number, number>();

  constructor(analyzer: ValueAnalyzer) {
    this.#analyzer = analyzer;
    this.#analyze = analyzers(analyzer);
  }

  encode({ hits, partialKinds, ranges, detached }: GatheredRows, bytes: Buffer): EncodedRows {
    const caches = this.#caches;
    const findings: FindingRow[] = [];
    for (const name of LOGGED) {
      caches[name].numberRanges(hits[name], ranges[name], bytes, this.#analyze[name]);
      for (const value of detached[name]) hits[name][value[0]] = this.#detachedNumber(name, value);
    }
    this.#learn(partialKinds);
    const flagged = this.#completeKinds(hits);
    for (const name of ['kind', ...LOGGED] as const) caches[name].collectFindings(hits[name], hits.line, findings);
    const values = { ...perLogged((name) => caches[name].takeNew()), kind: caches.kind.takeNew() };
    return { hits, values, pathNotes: notesOfPaths(values.path.rows), findings, flagged };
  }

  #detachedNumber(name: LoggedName, [, value, charset]: DetachedValue): number {
    if (charset === undefined) return this.#caches[name].numberOf(value, this.#analyze[name]);
    const analyze = this.#inCharsets.get(charset) ?? analyzers(this.#analyzer.inCharset(charsetFor(charset)));
    this.#inCharsets.set(charset, analyze);
    return this.#caches[name].numberOf(asBytes(`${this.#charsetMark} ${charset} ${value}`), () => analyze[name](value));
  }

  #learn({ first, partialKinds }: NewPartialKinds): void {
    if (first <= this.#partialKinds.length || this.#caches.kind.wasRenumbered) this.#kinds.clear();
    this.#partialKinds.length = first - 1;
    for (const partialKind of partialKinds) this.#partialKinds.push(partialKind);
  }

  /** Replaces each row's partial kind by its kind, and returns the lines that have a flag. */
  #completeKinds({ line, kind, path, query }: HitColumns): number[] {
    const { path: paths, query: queries } = this.#caches;
    const numbers = this.#kinds;
    const flagged: number[] = [];
    for (let row = 0; row < kind.length; row++) {
      const flags = paths.flags(path[row] | 0) | queries.flags(query[row] | 0);
      const key = (kind[row] | 0) * FLAG_SETS + flags;
      let number = numbers.get(key);
      if (number === undefined) {
        number = this.#kindNumber(this.#partialKinds[kind[row] - 1], flags);
        numbers.set(key, number);
      }
      kind[row] = number;
      if ((flags & ~NON_ASCII) !== 0) flagged.push(line[row]);
    }
    return flagged;
  }

  #kindNumber(partialKind: PartialKind, flags: FlagSet): number {
    return this.#caches.kind.numberOf(toByteString(JSON.stringify([partialKind, flags])), () =>
      this.#analyzer.kind(partialKind.kind, flags, partialKind.hasTarget),
    );
  }
}
