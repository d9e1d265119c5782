import type { Fields } from '../../formats/fields.js';
import { HOLE } from '../../kernel/protocol.js';
import { ExtraCompactor } from '../../parse/compact-extra.js';
import type { Privacy } from '../../parse/privacy.js';
import { type Details, detailsOf } from '../../parse/value-rows.js';
import { asBytes, type ByteString, byteOf, NO_BYTES } from '../../text/bytes.js';
import { type Charset, charsetFor } from '../../url/charset.js';
import type { AnalyzedValue, ValueAnalyzer } from './value-analyzer.js';

/** No log has more lists of names, unless its clients can make them up. */
const MOST_NAME_LISTS = 1000;

type Heading = readonly [names: number, user: ByteString | null, forwardedFor: ByteString | null];

const isAscii = (value: ByteString | null): boolean => value === null || !/[\x80-\xff]/.test(value);

function plainKey(details: Details, charset: Charset | undefined): ByteString {
  return asBytes(JSON.stringify([charset?.name, details]));
}

/**
 * Writes the rarer fields of a request as one value, and reads that again: the user, the forwarding list, and all that
 * goes to `extra`. The value is a `Heading`, a newline and the compact form of `extra`, or else it is JSON.
 */
export class DetailKeys {
  readonly #analyzer: ValueAnalyzer;
  readonly #extras: ExtraCompactor;
  /** The lists of names as they are stored, by their numbers. */
  readonly #nameLists = new Map<number, string>();
  #last: { readonly text: string; readonly heading: Heading } | undefined;

  constructor(analyzer: ValueAnalyzer, privacy: Privacy) {
    this.#analyzer = analyzer;
    this.#extras = new ExtraCompactor(privacy);
  }

  /** Undefined for a request without details. `charset` is given if the request's site has its own. */
  keyOf(fields: Fields, charset: Charset | undefined): ByteString | undefined {
    const details = detailsOf(fields);
    return details && (this.#compactKey(details) ?? plainKey(details, charset));
  }

  /**
   * The key with a hole in place of each inert value that has one of these names, and of the address `forwarded`, if
   * any, which must occur only once. Only a compact key has holes for names.
   */
  patternOf(fields: Fields, names: readonly string[], forwarded: string): ByteString {
    const details = detailsOf(fields);
    if (!details) return NO_BYTES;
    const standIn = (name: string): string | undefined => (names.includes(name) ? byteOf(HOLE) : undefined);
    const key = this.#compactKey(details, standIn) ?? plainKey(details, undefined);
    return forwarded ? asBytes(key.replace(forwarded, byteOf(HOLE))) : key;
  }

  analyze(key: ByteString): AnalyzedValue {
    const newline = key.indexOf('\n');
    if (newline < 0) {
      const [charset, details]: [string | null, Details] = JSON.parse(key);
      return (charset ? this.#analyzer.inCharset(charsetFor(charset)) : this.#analyzer).details(details);
    }
    const text = key.slice(0, newline);
    if (this.#last?.text !== text) this.#last = { text, heading: JSON.parse(text) };
    const [names, user, forwardedFor] = this.#last.heading;
    return this.#analyzer.compactDetails(user, forwardedFor, key.slice(newline + 1), this.#nameLists.get(names) ?? '');
  }

  /** Forgets the lists of names if there are too many, and says whether it did. Patterns are then invalid. */
  evict(): boolean {
    const isFull = this.#nameLists.size > MOST_NAME_LISTS;
    if (isFull) this.#nameLists.clear();
    return isFull;
  }

  #compactKey(
    [user, forwardedFor, junk, extra]: Details,
    standIn?: (name: string) => string | undefined,
  ): ByteString | undefined {
    const compact =
      junk === null && isAscii(user) && isAscii(forwardedFor) ? this.#extras.compact(extra, standIn) : undefined;
    if (compact === undefined) return undefined;
    const { number, stored } = this.#extras.names;
    this.#nameLists.set(number, stored);
    return asBytes(`${JSON.stringify([number, user, forwardedFor] satisfies Heading)}\n${compact}`);
  }
}
