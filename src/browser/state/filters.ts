import { adding, type Change, removing, setting } from '../../components/address.js';
import { groupBy } from '../../text/group-by.js';
import { groupDigits } from '../../text/numbers.js';
import type { Query } from './api.js';
import type { About } from './screen.js';

/* Filters are kept in the URL under the names of the command line's options. */

function filterNames({ filters, switches }: About): string[] {
  return [
    'since',
    'until',
    'q',
    ...filters.flatMap(({ name }) => [name, `not-${name}`]),
    ...switches.map(({ name }) => name),
  ];
}

export function filtersIn(address: URLSearchParams, about: About): Query {
  return Object.fromEntries(filterNames(about).map((name) => [name, address.getAll(name)]));
}

export function unfiltered(about: About): Change {
  return (address) => {
    const finds = [...address.keys()].filter((name) => name.startsWith('find.'));
    for (const name of [...filterNames(about), ...finds]) address.delete(name);
  };
}

export interface Chip {
  readonly name: string;
  readonly given: string;
  readonly isExcluded: boolean;
  readonly subject: string;
  readonly value: string;
  /** A request has to match only one of the chips that share this. */
  readonly choice: string;
}

const MOST_NAMED = 3;

/** `404 or 500`, from a filter that lists values between commas. */
function alternatives(given: string): string {
  const values = given.split(',').map((value) => value.trim());
  const rest = values.length - MOST_NAMED;
  return [...values.slice(0, MOST_NAMED), ...(rest > 0 ? [`${groupDigits(rest)} more`] : [])].join(' or ');
}

function chipOf(name: string, given: string, { filters, switches }: About): Chip {
  const plain = name.replace(/^not-/, '');
  const isExcluded = plain !== name;
  // Every exclusion holds, and so does every `absent`.
  const isAlone = isExcluded || plain === 'absent';
  const chip = { name, given, isExcluded, subject: plain, value: given, choice: isAlone ? `${name}=${given}` : name };
  const [, dimension = plain, value = given] = /^([^=]*)=(.*)$/s.exec(given) ?? [];
  const ofDimension = { ...chip, choice: `${chip.choice} ${dimension}` };
  if (switches.some((each) => each.name === name)) return { ...chip, isExcluded: given === 'false', value: '' };
  if (plain === 'where') return { ...ofDimension, subject: dimension, value: value || '(empty)' };
  if (plain === 'contains') return { ...ofDimension, subject: `${dimension} has`, value };
  if (plain === 'absent') return { ...chip, subject: given, value: '(none)' };
  if (filters.some((each) => each.name === plain && each.takes_commas)) return { ...chip, value: alternatives(given) };
  return plain === 'q' ? { ...chip, subject: 'search' } : chip;
}

/** A chip for each filter but the times. A request must match one chip of every list. */
export function chipsIn(address: URLSearchParams, about: About): Chip[][] {
  const names = filterNames(about).filter((name) => name !== 'since' && name !== 'until');
  const chips = [...address]
    .filter(([name]) => names.includes(name))
    .map(([name, given]) => chipOf(name, given, about));
  return [...groupBy(chips, ({ choice }) => choice).values()];
}

export function isFiltered(address: URLSearchParams, about: About): boolean {
  return filterNames(about).some((name) => address.has(name));
}

/** Makes a chip exclude what it kept, or keep what it excluded. */
export function inverted({ name, given, isExcluded, value }: Chip): Change {
  if (value === '' && /^(?:true|false)$/.test(given)) return setting({ [name]: String(isExcluded) });
  return (address) => {
    removing(name, given)(address);
    adding(isExcluded ? name.slice('not-'.length) : `not-${name}`, given)(address);
  };
}
