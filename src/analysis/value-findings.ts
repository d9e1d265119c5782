import type { RequestKind } from '../parse/request-kind.js';
import { toByteString } from '../text/bytes.js';
import { type Judge, NO_VERDICTS, type Verdict } from '../triage/judge.js';

/* Importing and judging again both use these functions, so that they give the same findings. */

/** The findings that follow from a request's host. */
export function judgeKind(judge: Judge, { host }: Pick<RequestKind, 'host'>): readonly Verdict[] {
  return host ? judge.field('host', toByteString(host)) : NO_VERDICTS;
}

/**
 * Judges a request field that is not HTTP, which is stored in `extra` under `request`. The findings count only for a
 * request with no target. In any other request, a key named `request` is an ordinary logged field.
 */
export function judgeExtra(judge: Judge, extra: string | null): readonly Verdict[] {
  const junk: string | undefined = extra?.includes('"request":') ? JSON.parse(extra).request : undefined;
  return junk === undefined ? NO_VERDICTS : judge.request({ junk });
}

/** Returns the detail id of each request that has no target, and 0 for the others. */
export function detailsWithoutTarget(details: Float64Array, paths: Float64Array): Float64Array {
  return details.map((detail, row) => (paths[row] === 0 ? detail : 0));
}
