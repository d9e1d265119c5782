import { adding, type Change, removing, setting } from '../../components/address.js';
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
}

function chipOf(name: string, given: string, isSwitch: boolean): Chip {
  const plain = name.replace(/^not-/, '');
  const chip = { name, given, isExcluded: plain !== name, subject: plain, value: given };
  const [, dimension = plain, value = given] = /^([^=]*)=(.*)$/s.exec(given) ?? [];
  if (isSwitch) return { ...chip, isExcluded: given === 'false', value: '' };
  if (plain === 'where') return { ...chip, subject: dimension, value: value || '(empty)' };
  if (plain === 'contains') return { ...chip, subject: `${dimension} has`, value };
  if (plain === 'absent') return { ...chip, subject: given, value: '(none)' };
  return plain === 'q' ? { ...chip, subject: 'search' } : chip;
}

/** One chip for each filter but the times, in the order in which they were added. */
export function chipsIn(address: URLSearchParams, about: About): Chip[] {
  const names = filterNames(about).filter((name) => name !== 'since' && name !== 'until');
  const isSwitch = (name: string): boolean => about.switches.some((each) => each.name === name);
  return [...address]
    .filter(([name]) => names.includes(name))
    .map(([name, given]) => chipOf(name, given, isSwitch(name)));
}

/** Makes a chip exclude what it kept, or keep what it excluded. */
export function inverted({ name, given, isExcluded, value }: Chip): Change {
  if (value === '' && /^(?:true|false)$/.test(given)) return setting({ [name]: String(isExcluded) });
  return (address) => {
    removing(name, given)(address);
    adding(isExcluded ? name.slice('not-'.length) : `not-${name}`, given)(address);
  };
}
