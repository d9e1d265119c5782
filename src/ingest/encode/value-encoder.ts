import { randomUUID } from 'node:crypto';
import type { DictionaryName, FindingRow, HitColumns, NewValues } from '../../store/columns/batch.js';
import { asBytes, toByteString } from '../../text/bytes.js';
import { codeOfPath } from '../../triage/site/path-codes.js';
import { charsetFor } from '../../url/charset.js';
import { type FlagSet, NON_ASCII } from '../../url/flags.js';
import type { Describer } from './describe.js';
import {
  DECODED_MARK,
  type GatheredRows,
  LOGGED,
  type LoggedName,
  type LooseValue,
  perLogged,
} from './gathered-rows.js';
import type { NewShapes, Shape } from './kind-shapes.js';
import { type Describe, ValueCache } from './value-cache.js';

const FLAG_SETS = 2 * NON_ASCII;

export interface EncodedRows {
  readonly hits: HitColumns;
  readonly values: Record<Exclude<DictionaryName, 'detail'>, NewValues>;
  readonly pathCodes: Int32Array;
  readonly findings: readonly FindingRow[];
  /** The indexes of the lines whose request has a flag. */
  readonly flagged: readonly number[];
}

function describers(describer: Describer): Record<LoggedName, Describe> {
  return {
    client: (value) => describer.client(value),
    path: (value) => (value[0] === DECODED_MARK ? describer.path(value.slice(1), true) : describer.path(value, false)),
    query: (value) => describer.query(value),
    referer: (value) => describer.referer(value),
    agent: (value) => describer.agent(value),
  };
}

/** The second half of the parser: it numbers the values of rows a column at a time, and decodes and judges new ones. */
export class ValueEncoder {
  readonly #describer: Describer;
  readonly #describe: Record<LoggedName, Describe>;
  readonly #inCharsets = new Map<string, Record<LoggedName, Describe>>();
  /** The same bytes are another value in another charset. Their key then starts with this, which no log can hold. */
  readonly #charsetMark = randomUUID();
  readonly #caches = { ...perLogged((name) => new ValueCache(name)), kind: new ValueCache('kind') };
  readonly #shapes: Shape[] = [];
  /** The numbers of kinds, by shape and flags. */
  readonly #kinds = new Map<number, number>();

  constructor(describer: Describer) {
    this.#describer = describer;
    this.#describe = describers(describer);
  }

  encode({ hits, shapes, ranges, loose }: GatheredRows, bytes: Buffer): EncodedRows {
    const caches = this.#caches;
    const findings: FindingRow[] = [];
    for (const name of LOGGED) {
      caches[name].numberRanges(hits[name], ranges[name], bytes, this.#describe[name]);
      for (const value of loose[name]) hits[name][value[0]] = this.#looseNumber(name, value);
    }
    this.#learn(shapes);
    const flagged = this.#completeKinds(hits);
    for (const name of ['kind', ...LOGGED] as const) caches[name].collectFindings(hits[name], hits.line, findings);
    const values = { ...perLogged((name) => caches[name].takeNew()), kind: caches.kind.takeNew() };
    const pathCodes = new Int32Array(values.path.rows.map((row) => (typeof row === 'string' ? codeOfPath(row) : 0)));
    return { hits, values, pathCodes, findings, flagged };
  }

  #looseNumber(name: LoggedName, [, value, charset]: LooseValue): number {
    if (charset === undefined) return this.#caches[name].numberOf(value, this.#describe[name]);
    const describe = this.#inCharsets.get(charset) ?? describers(this.#describer.inCharset(charsetFor(charset)));
    this.#inCharsets.set(charset, describe);
    return this.#caches[name].numberOf(asBytes(`${this.#charsetMark} ${charset} ${value}`), () =>
      describe[name](value),
    );
  }

  #learn({ first, shapes }: NewShapes): void {
    if (first <= this.#shapes.length || this.#caches.kind.wasRenumbered) this.#kinds.clear();
    this.#shapes.length = first - 1;
    for (const shape of shapes) this.#shapes.push(shape);
  }

  /** Replaces each row's shape by its kind, and returns the lines that have a flag. */
  #completeKinds({ line, kind, path, query }: HitColumns): number[] {
    const { path: paths, query: queries } = this.#caches;
    const numbers = this.#kinds;
    const flagged: number[] = [];
    for (let row = 0; row < kind.length; row++) {
      const flags = paths.flags(path[row] | 0) | queries.flags(query[row] | 0);
      const key = (kind[row] | 0) * FLAG_SETS + flags;
      let number = numbers.get(key);
      if (number === undefined) {
        number = this.#kindNumber(this.#shapes[kind[row] - 1], flags);
        numbers.set(key, number);
      }
      kind[row] = number;
      if ((flags & ~NON_ASCII) !== 0) flagged.push(line[row]);
    }
    return flagged;
  }

  #kindNumber(shape: Shape, flags: FlagSet): number {
    return this.#caches.kind.numberOf(toByteString(JSON.stringify([shape, flags])), () =>
      this.#describer.kind(shape.kind, flags, shape.hasTarget),
    );
  }
}
