import { requestCharset } from '../../engines/sqlite/request-charset.js';
import { checked, checkedArgument, type Given, text } from '../../options.js';
import type { Row } from '../../query/question.js';
import { explainStored, findRequest } from '../../reports/requests/one-request.js';
import { type FindingDetail, findingDetails } from '../../reports/triage/finding-details.js';
import { FINDING_FILTERS } from '../../reports/triage/finding-filters.js';
import type { DecodedTarget } from '../../url/explain.js';
import { findingsState } from '../source/current-findings.js';
import type { Settings } from '../source/settings.js';
import type { Snapshot } from '../source/snapshot.js';

const REQUEST = { suppress: FINDING_FILTERS.suppress };

export type RequestOptions = Given<typeof REQUEST>;

export interface RequestDetail {
  /** Every column of the `requests` view, `url`, and what is derived from them, such as `browser`. */
  readonly fields: Row;
  /** What `decode` says of its target. Null if the line held no HTTP request. */
  readonly decoded: DecodedTarget | null;
  /** Worst first. */
  readonly findings: FindingDetail[];
}

export async function requestDetail(
  snapshot: Snapshot,
  settings: Settings,
  key: string,
  given?: RequestOptions,
): Promise<RequestDetail | undefined> {
  const { suppress } = checked(REQUEST, given);
  const found = await findRequest(snapshot, checkedArgument(text, key, 'key'));
  if (!found) return undefined;
  const { rules, staleReason } = await findingsState(snapshot, settings);
  const findings: FindingDetail[] = [];
  if (staleReason) snapshot.note(staleReason);
  else
    for await (const batch of findingDetails(found.scope, rules, { minSeverity: 'low', worstFirst: true, suppress }))
      findings.push(...batch);
  const fallback = snapshot.db && requestCharset(snapshot.db, Number(found.stored.id));
  return { fields: found.fields, decoded: explainStored(found.stored, fallback), findings };
}
