import { NO_PATH, type PathTraits } from './path-traits.js';
import { type Exchange, isRedirect, isServed } from './traffic.js';
import { sizeStep } from './usual-answers.js';

/* Decides which requests the site rules need to see one by one. These tests run very often, and must be quick. */

/** Whether a request could earn a finding, or tell the history something, by its path and answer. */
export function isNotable(
  traits: PathTraits,
  { method, status }: Exchange,
  hasQuery: boolean,
  hasReferer: boolean,
): boolean {
  const { role, script } = traits;
  if (traits.secret || traits.login) return true;
  if (role === 'asset') return traits.probe !== undefined && !hasReferer && !isServed(status);
  if (status >= 400 && status < 500) return role !== 'expected' || traits === NO_PATH;
  if (traits.probe) return true;
  if (script === undefined) return false;
  return method === 'POST' ? !traits.isEndpoint || !hasReferer : !hasReferer && !hasQuery && traits.section === 0;
}

/**
 * Whether a request is for a missing article, or a missing page beside served ones. Such a request matters only as part
 * of a scan, or from a client that is otherwise hostile.
 */
export function isLikeDeadLink(traits: PathTraits, { method, status }: Exchange, isSectionServed: boolean): boolean {
  if (traits.probe || traits.secret || traits.login || traits.script || status === 401) return false;
  return (traits.isContent || isSectionServed) && (method === 'GET' || method === 'HEAD' || method === 'POST');
}

/**
 * Whether a request that is not notable could be part of its client's search. `probeSteps` are the `sizeStep`s of the
 * answers to that client's probes.
 */
export function mayBeSearching(
  role: PathTraits['role'],
  { method, status }: Exchange,
  hasReferer: boolean,
  bytes: number,
  probeSteps: ReadonlySet<number> | undefined,
): boolean {
  if (role === 'page' && status >= 400) return status < 500;
  if (hasReferer || role === 'expected') return false;
  if (role === 'root') return method === 'POST';
  if (!isServed(status)) return status < 500 && (role === 'page' || !isRedirect(status));
  if (!probeSteps) return false;
  const step = sizeStep(bytes);
  return probeSteps.has(step) || probeSteps.has(step - 1) || probeSteps.has(step + 1);
}

/**
 * Whether a query is worth testing for a probe. Testing all would be slow, so successful requests with a referer are
 * skipped.
 */
export function mayProbeByQuery({ isFront }: PathTraits, { status }: Exchange, hasReferer: boolean): boolean {
  return isFront && (!hasReferer || status >= 300);
}

/** Whether a path matters only if it is refused. The history learns nothing from such a path but that it is served. */
export function isOrdinaryPath({ role, secret, login, probe, script, software }: PathTraits): boolean {
  return role !== 'root' && !secret && !login && !probe && !script && !software;
}

export function isOrdinaryExchange({ status, isForeign }: Exchange): boolean {
  return !isForeign && (status < 400 || status >= 500);
}
