import { UsageError } from '../../errors.js';
import { FILTER_NAMES, type Filters, filterArguments, SWITCH_NAMES } from '../../query/filters.js';
import { oneOf } from '../../text/names.js';
import { decodedSpellings } from './spellings.js';

const LISTS = FILTER_NAMES.flatMap((name) => [name, `not-${name}`]);

/** The filters of the command line, and `q` for the search box. */
export const FILTER_PARAMETERS: readonly string[] = ['since', 'until', 'q', ...LISTS, ...SWITCH_NAMES];

/** These say nothing of what an answer holds. */
const UNTOLD = ['token', 'format', 'limit', 'bars'];
/** File systems take names of up to 255 bytes. */
const LONGEST_DESCRIPTION = 120;

/** The query of one HTTP request. Its names are those of the command line's options. */
export class Parameters {
  readonly #given: URLSearchParams;

  constructor(query: string) {
    this.#given = new URLSearchParams(query);
  }

  /** A misspelt filter would otherwise give an answer that looks right. */
  allowOnly(known: readonly string[]): void {
    for (const name of this.#given.keys()) oneOf('parameter', name.slice(0, 60), known);
  }

  list(name: string): string[] {
    return this.#given.getAll(name);
  }

  /** Of a repeated parameter, the last. */
  text(name: string): string | undefined {
    return this.list(name).at(-1);
  }

  required(name: string): string {
    const value = this.text(name);
    if (!value) throw new UsageError(`Give the parameter "${name}".`);
    return value;
  }

  choice<Name extends string>(name: string, choices: readonly Name[]): Name | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : oneOf(name, value, choices);
  }

  switch(name: string): boolean | undefined {
    const value = this.choice(name, ['true', 'false']);
    return value === undefined ? undefined : value === 'true';
  }

  count(name: string, least: number, most: number): number | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    if (/^\d{1,9}$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new UsageError(`"${name}" takes a whole number from ${least} to ${most}.`);
  }

  filters(): Filters {
    const q = this.text('q');
    if (q && this.#given.has('search')) throw new UsageError('Give "q" or "search", not both.');
    const given = (name: string): string[] => (name === 'search' && q ? decodedSpellings(q) : this.list(name));
    const lists = LISTS.map((name) => [name, given(name)] as const);
    return {
      since: this.text('since'),
      until: this.text('until'),
      ...Object.fromEntries(lists.filter(([, values]) => values.length > 0)),
      ...Object.fromEntries(SWITCH_NAMES.map((name) => [name, this.switch(name)])),
    };
  }

  /** Those of these parameters that were given, as options of a command. */
  options(...names: string[]): string[] {
    return names.flatMap((name) => this.list(name).flatMap((value) => [`--${name}`, value]));
  }

  /** What was asked, in words that are safe in a file's name. Of a route's own parameters, the value says enough. */
  description(): string {
    const words = [...this.#given].flatMap(([name, value]) => {
      if (UNTOLD.includes(name)) return [];
      if (value === 'true' || value === 'false') return value === 'true' ? name : ['no', name];
      return FILTER_PARAMETERS.includes(name) ? [name.replace(/where$/, ''), value] : value;
    });
    const plain = [...new Set(words)].join(' ').normalize('NFD').replace(/\p{M}/gu, '');
    return (plain.slice(0, LONGEST_DESCRIPTION).match(/\w+(?:\.\w+)*/g) ?? []).join('-');
  }

  /** The filters, as options of a command. */
  filterOptions(): string[] {
    return [...this.options('since', 'until'), ...filterArguments(this.filters())];
  }
}
