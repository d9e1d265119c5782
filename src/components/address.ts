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

/** Goes to a view, and closes any drawer or menu of the previous view. */
export function viewing(view: string): Change {
  return setting({ view: view === 'overview' ? undefined : view, request: undefined, story: undefined });
}

function exactly(dimension: string, value: Value): [name: string, value: string] {
  return value === null ? ['absent', dimension] : ['where', `${dimension}=${value}`];
}

/** Keeps just the requests behind a row. */
export function only(dimension: string, value: Value): Change {
  return (address) => {
    const others = address.getAll('where').filter((given) => given.startsWith(`${dimension}=`));
    // A request has several flags, so a second one narrows the first. Other values of one dimension are alternatives.
    if (dimension === 'flag' && others.length > 0) return adding('flag', String(value))(address);
    for (const other of others) address.delete('where', other);
    adding(...exactly(dimension, value))(address);
    // For --where, a dash also matches an absent value, which has a row of its own.
    if (value === '-') adding('not-absent', dimension)(address);
  };
}

export function without(dimension: string, value: Value): Change {
  const [name, given] = exactly(dimension, value);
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
