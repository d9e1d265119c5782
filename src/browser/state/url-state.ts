import { useEffect, useState } from 'preact/hooks';

/* The query of the page's URL is the whole state, so that Back, reload and sharing need no code of their own. */

export type Change = (address: URLSearchParams) => void;

export function currentUrlState(): URLSearchParams {
  return new URLSearchParams(location.search);
}

export function changed(...changes: Change[]): string {
  const address = currentUrlState();
  for (const change of changes) change(address);
  return `?${address}`;
}

export function go(...changes: Change[]): void {
  const next = changed(...changes);
  if (next === changed()) return;
  history.pushState(null, '', next);
  dispatchEvent(new Event('popstate'));
}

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

export function useUrlState(): URLSearchParams {
  const [address, setAddress] = useState(currentUrlState);
  useEffect(() => {
    const update = (): void => setAddress(currentUrlState());
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  return address;
}
