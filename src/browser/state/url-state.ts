import { useEffect, useState } from 'preact/hooks';
import type { Change } from '../../components/address.js';

/* The query of the page's URL is the whole state, so that Back, reload and sharing need no code of their own. */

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

export function useUrlState(): URLSearchParams {
  const [address, setAddress] = useState(currentUrlState);
  useEffect(() => {
    const update = (): void => setAddress(currentUrlState());
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  return address;
}
