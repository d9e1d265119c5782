import type { Place } from '../../net/geoip.js';
import { boolean, count, type Given } from '../../options.js';
import { attribute } from '../../query/expression.js';
import type { Listing, Row, Value } from '../../query/question.js';
import { decodedUrl, targetBytes } from '../../query/request-columns.js';
import { type ByteString, percentDecode, readBytes, toByteString } from '../../text/bytes.js';
import { EvidenceFinder, type Finding, namingFlaws, type RequestBytes } from '../../triage/evidence.js';
import { isProbeRule } from '../../triage/probes/family.js';
import { soughtBy } from '../../triage/probes/probe.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { ANSWERED_PLACE } from '../../triage/rules/rule.js';
import { type Keyed, keyed } from '../requests/one-request.js';
import { timeOrder } from '../requests/request-list.js';
import { type Scope, within } from '../scope.js';
import { type FindingFilters, findingScopes, IS_ANSWER_MARK } from './finding-filters.js';

/** One finding, with its request and where that was logged. */
export interface FindingDetail extends Finding, Place, Keyed {
  readonly time: string;
  readonly client: string | null;
  readonly method: string | null;
  readonly status: number | null;
  /** The target as sent, and decoded. */
  readonly target: string | null;
  readonly url: string | null;
  readonly file: string;
  readonly line: number;
}

export const FINDING_LIST = {
  /** By default every finding. */
  limit: count,
  /** Sorts by severity before time. */
  worstFirst: boolean,
  /** Only the findings that a group counts in `unusual_2xx`. */
  onlyUnusual: boolean,
};

export type ListOptions = Given<typeof FINDING_LIST>;

const ATTRIBUTES = [
  'time_ms',
  'client',
  'method',
  'status',
  'target',
  'target_hex',
  'path',
  'query',
  'user_agent',
  'referer',
  'host',
  'extra',
  'file',
  'line',
  'rule',
  'place',
  'severity',
] as const;

/** Stored headers have their controls as `%XX`; rules read the bytes. */
function headerBytes(text: Value): ByteString | undefined {
  return text === null ? undefined : toByteString(String(text)).replace(/%(?:[01][\dA-F]|7F)/g, percentDecode);
}

function bytesOf(row: Row): RequestBytes {
  const target = targetBytes(row);
  return {
    method: row.method === null ? undefined : String(row.method),
    target: target ? readBytes(target) : undefined,
    userAgent: headerBytes(row.user_agent),
    referer: headerBytes(row.referer),
    host: headerBytes(row.host),
  };
}

function evidenceFor(row: Row, request: RequestBytes, finder: EvidenceFinder): Finding {
  const [rule, severity] = [String(row.rule), Number(row.severity)];
  const stored = String(row.place);
  const place = stored.startsWith(ANSWERED_PLACE) ? stored.slice(ANSWERED_PLACE.length) : stored;
  const notHttp: string | undefined =
    row.target === null && row.extra !== null ? JSON.parse(String(row.extra)).request : undefined;
  const bare = finder.plain(rule, severity, place, String(row.target ?? notHttp ?? ''));
  const sought = isProbeRule(rule) ? soughtBy(String(row.path ?? ''), row.query as string | null) : undefined;
  if (place === 'client' || place === 'request') return sought ? { ...bare, summary: `Looks for ${sought}.` } : bare;
  return finder.findings(request).find((finding) => finding.rule === rule && finding.place === place) ?? bare;
}

function findingOf(row: Row, finder: EvidenceFinder): Finding {
  const request = bytesOf(row);
  return namingFlaws([evidenceFor(row, request, finder)], request)[0];
}

/** Which findings are listed, and in what order. */
export function findingListing(
  scope: Scope,
  rules: RuleSet,
  options: ListOptions & FindingFilters,
): Omit<Listing, 'attributes'> {
  const { shown, withAnswerMarks } = findingScopes(scope, rules, options);
  const { selection } = options.onlyUnusual ? within(withAnswerMarks, IS_ANSWER_MARK) : shown;
  const bySeverity = { by: attribute('severity') };
  const order = [
    ...(options.worstFirst ? [bySeverity] : []),
    ...timeOrder(true),
    bySeverity,
    ...[attribute('rule'), attribute('place')].map((by) => ({ by, ascending: true })),
  ];
  return { selection, findings: true, order, limit: options.limit || undefined };
}

/** Findings one by one in time order, each with the matching part located. */
export async function* findingDetails(
  scope: Scope,
  rules: RuleSet,
  options: ListOptions & FindingFilters = {},
): AsyncGenerator<FindingDetail[]> {
  const finder = new EvidenceFinder(rules);
  const attributes = options.keys ? ([...ATTRIBUTES, 'id'] as const) : ATTRIBUTES;
  for await (const batch of scope.engine.list({ ...findingListing(scope, rules, options), attributes })) {
    yield batch.map((row) => ({
      time: scope.zone.iso(Number(row.time_ms)),
      client: row.client as string | null,
      method: row.method as string | null,
      status: row.status as number | null,
      target: row.target as string | null,
      url: decodedUrl(row),
      file: String(row.file),
      line: Number(row.line),
      ...keyed(row),
      ...findingOf(row, finder),
      ...scope.geoip?.placeOf(row.client as string | null),
    }));
  }
}
