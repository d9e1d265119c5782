import { isInert } from '../formats/credentials.js';
import { asBytes, type ByteString } from '../text/bytes.js';
import { memoize } from '../text/memoize.js';
import type { Privacy } from './privacy.js';

/*
 * When a log has request ids, the JSON in `extra` is different on every line, although its names never change. So the
 * names are stored once, and each request stores only its values, joined by `%s`. The `details` view puts the JSON
 * together again with printf. `detailRow` builds the same JSON the plain way, and takes over when a value needs a
 * charset or a field must be dropped.
 */

/** The table `extra_names` has this many columns. Further names are stored among the values. */
export const MOST_NAMES = 24;
const CACHED_NAME_LISTS = 1000;
const CACHED_VALUES = 20_000;
/** Longer values seldom repeat, and would make the cache large. */
const LONGEST_CACHED_VALUE = 300;
const PRINTABLE = /^[\x20-\x7e]*$/;

type Extra = readonly (readonly [name: ByteString, value: ByteString])[];

interface NameList {
  /** Unique among the lists of one compactor. */
  readonly number: number;
  readonly names: readonly ByteString[];
  /** The list as it is stored: a JSON array of the text that stands before each value in `extra`. */
  readonly stored: string;
  /** The text that stands before each value in the compact form. Undefined if these names cannot be compacted. */
  readonly separators: readonly string[] | undefined;
}

function forPrintf(text: string): string {
  return text.replaceAll('%', '%%');
}

export class ExtraCompactor {
  readonly #privacy: Privacy;
  readonly #listNamed = memoize(CACHED_NAME_LISTS, (json: string) => this.#newList(JSON.parse(json)));
  /** The key is a name, a newline and a value. Only printable names get this far. */
  readonly #cachedText = memoize(CACHED_VALUES, (key: ByteString) => {
    const newline = key.indexOf('\n');
    return this.#text(key.slice(0, newline), key.slice(newline + 1));
  });
  #listsMade = 0;
  #list: NameList;

  constructor(privacy: Privacy) {
    this.#privacy = privacy;
    this.#list = this.#newList([]);
  }

  /** The names of the fields that were compacted last. */
  get names(): NameList {
    return this.#list;
  }

  /**
   * The compact form of a request's extra fields, or undefined if they have none. `standIn` may name a text to take the
   * place of an inert value.
   */
  compact(extra: Extra, standIn?: (name: string) => string | undefined): string | undefined {
    const { separators } = this.#listOf(extra);
    if (!separators) return undefined;
    const keepsInertValues = !this.#privacy.hidesMore;
    let compact = '';
    for (let i = 0; i < extra.length; i++) {
      const [name, value] = extra[i];
      const text = keepsInertValues && isInert(value) ? (standIn?.(name) ?? value) : this.#textOf(name, value);
      if (text === undefined) return undefined;
      compact += separators[i] + text;
    }
    return compact;
  }

  #listOf(extra: Extra): NameList {
    const last = this.#list.names;
    let same = 0;
    while (same < extra.length && extra[same][0] === last[same]) same++;
    if (same < extra.length || same < last.length)
      this.#list = this.#listNamed(JSON.stringify(extra.map(([name]) => name)));
    return this.#list;
  }

  #newList(names: readonly ByteString[]): NameList {
    // `detailRow` builds an object, which drops a repeated name and moves numeric names to the front.
    const inObject = Object.keys(Object.fromEntries(names.map((name) => [name, ''])));
    const isUnchanged = (name: ByteString, i: number): boolean =>
      name === inObject[i] && PRINTABLE.test(name) && this.#privacy.text(name) === name;
    const prefixes = names.map((name, i) => `${i === 0 ? '{' : '",'}${JSON.stringify(name)}:"`);
    // Triage reads a field named `request`, and needs the whole JSON for that.
    const canCompact = names.length > 0 && names.every(isUnchanged) && !inObject.includes('request');
    const separators = prefixes.map((prefix, i) => (i === 0 ? '' : i < MOST_NAMES ? '%s' : forPrintf(prefix)));
    return {
      number: this.#listsMade++,
      names,
      stored: JSON.stringify(prefixes.slice(0, MOST_NAMES)),
      separators: canCompact ? separators : undefined,
    };
  }

  #textOf(name: ByteString, value: ByteString): string | undefined {
    return value.length > LONGEST_CACHED_VALUE
      ? this.#text(name, value)
      : this.#cachedText(asBytes(`${name}\n${value}`));
  }

  /** A value with its secrets blanked, escaped for JSON and printf. */
  #text(name: ByteString, value: ByteString): string | undefined {
    const scrubbed = this.#privacy.field(name, value);
    if (scrubbed === undefined || !PRINTABLE.test(scrubbed)) return undefined;
    return forPrintf(JSON.stringify(scrubbed).slice(1, -1));
  }
}
