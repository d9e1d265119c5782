import { useEffect, useState } from 'preact/hooks';
import type { Change } from '../../components/address.js';
import { leavePlace, returnToPlace } from './places.js';

/* The query of the page's URL is the whole state, so that Back, reload and sharing need no code of their own. */

export function currentUrlState(): URLSearchParams {
  return new URLSearchParams(location.search);
}

export function changed(...changes: Change[]): string {
  const address = currentUrlState();
  for (const change of changes) change(address);
  return `?${address}`;
}

const CHANGED = 'urlstate';

/** Each step of the history is named by the time at which it was taken. */
function currentStep(): number {
  if (typeof history.state !== 'number') history.replaceState(performance.timeOrigin + performance.now(), '');
  return history.state;
}

history.scrollRestoration = 'manual';
let shownStep = currentStep();

addEventListener('popstate', () => {
  leavePlace(shownStep);
  shownStep = currentStep();
  dispatchEvent(new Event(CHANGED));
  returnToPlace(shownStep);
});

export function go(...changes: Change[]): void {
  const [next, view] = [changed(...changes), currentUrlState().get('view')];
  if (next === changed()) return;
  leavePlace(shownStep);
  history.pushState(null, '', next);
  shownStep = currentStep();
  if (currentUrlState().get('view') !== view) scrollTo(0, 0);
  dispatchEvent(new Event(CHANGED));
}

/** As `go`, but it changes the current step, so that Back skips what that held. */
export function amend(...changes: Change[]): void {
  history.replaceState(shownStep, '', changed(...changes));
  dispatchEvent(new Event(CHANGED));
}

export function useUrlState(): URLSearchParams {
  const [address, setAddress] = useState(currentUrlState);
  useEffect(() => {
    const update = (): void => setAddress(currentUrlState());
    addEventListener(CHANGED, update);
    return () => removeEventListener(CHANGED, update);
  }, []);
  return address;
}
