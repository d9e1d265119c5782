import type { Value } from '../query/question.js';

/** A step to another state of the explorer, whose whole state is the query of its URL. */
export type Change = (address: URLSearchParams) => void;

/** Sets each name to its value, or removes it where the value is undefined or empty. */
export function setting(values: Readonly<Record<string, string | undefined>>): Change {
  return (address) => {
    for (const [name, value] of Object.entries(values)) {
      if (value) address.set(name, value);
      else address.delete(name);
    }
  };
}

export function adding(name: string, value: string): Change {
  return (address) => {
    if (!address.has(name, value)) address.append(name, value);
  };
}

export function removing(name: string, value: string): Change {
  return (address) => address.delete(name, value);
}

/** The parameters that each open a drawer. A later one lies over an earlier one. */
export const DRAWERS = ['story', 'campaign', 'request'] as const;
export type DrawerName = (typeof DRAWERS)[number];

/** Closes a drawer, and those over it. */
export function closing(drawer: DrawerName = DRAWERS[0]): Change {
  const names = DRAWERS.slice(DRAWERS.indexOf(drawer));
  return (address) => {
    for (const name of names) address.delete(name);
    if (!address.has('campaign')) address.delete('only');
  };
}

export function opening(drawer: DrawerName, value: string): Change {
  return (address) => {
    closing(drawer)(address);
    address.set(drawer, value);
  };
}

/** Goes to a view, and closes any drawer or menu of the previous view. */
export function viewing(view: string): Change {
  return (address) => {
    closing()(address);
    setting({ view: view === 'overview' ? undefined : view })(address);
  };
}

/** Servers accept a URL of 8 KiB, and a filter encodes it once more. A longer filter would not reach the explorer. */
const LONGEST_EXACT = 24_000;
/** Enough of a longer value to tell it from all but its own kind. */
const TELLING_START = 500;

/** The filter that selects a value. One that is too long for a URL or a command is selected by how it starts. */
export function filterFor(dimension: string, value: Value): [name: string, value: string] {
  if (value === null) return ['absent', dimension];
  const text = String(value);
  if (String(new URLSearchParams({ text })).length <= LONGEST_EXACT) return ['where', `${dimension}=${text}`];
  return ['contains', `${dimension}=${[...text.slice(0, 2 * TELLING_START)].slice(0, TELLING_START).join('')}`];
}

/** Keeps just the requests behind a row. */
export function only(dimension: string, value: Value): Change {
  return (address) => {
    const others = address.getAll('where').filter((given) => given.startsWith(`${dimension}=`));
    // A request has several flags, so a second one narrows the first. Other values of one dimension are alternatives.
    if (dimension === 'flag' && others.length > 0) return adding('flag', String(value))(address);
    for (const other of others) address.delete('where', other);
    adding(...filterFor(dimension, value))(address);
    // For --where, a dash also matches an absent value, which has a row of its own.
    if (value === '-') adding('not-absent', dimension)(address);
  };
}

export function without(dimension: string, value: Value): Change {
  const [name, given] = filterFor(dimension, value);
  return (address) => {
    removing(name, given)(address);
    adding(`not-${name}`, given)(address);
  };
}

/** Keeps the requests with at least this status, out of those that are selected. */
export function statusFrom(least: 400 | 500): Change {
  return (address) =>
    (address.has('status') ? adding('not-status', `000-${least - 1}`) : adding('status', `${least}-999`))(address);
}

export function between(since: string | undefined, until: string | undefined): Change {
  return setting({ since, until });
}
