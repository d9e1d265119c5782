import type { AttributeName } from '../../query/attributes.js';
import { attribute } from '../../query/expression.js';
import type { Row } from '../../query/question.js';
import { ANSWERED_PLACE, SEVERITIES, type Severity } from '../../triage/rules/rule.js';
import { type Keyed, keyed } from '../requests/one-request.js';
import { timeOrder } from '../requests/request-list.js';
import { during, type Scope } from '../scope.js';

/* Joins requests to their findings, a span of time after another, so that memory does not grow with their number. */

/** A request with what triage found in it. */
export interface JudgedRequest extends Keyed {
  /** Null unless ids were asked for. Only SQLite's fit in a number. */
  readonly id: number | null;
  readonly line: number;
  readonly timeMs: number;
  readonly client: string | null;
  readonly host: string | null;
  readonly method: string | null;
  readonly target: string | null;
  readonly path: string | null;
  readonly query: string | null;
  readonly isStatic: boolean;
  readonly status: number | null;
  readonly bytes: number | null;
  /** In alphabetical order. */
  readonly rules: string[];
  readonly severity: Severity | null;
  /** It got a 2xx that was neither the site's usual answer to anything nor a failed login. */
  readonly isUnusual: boolean;
  /** The agent or referer, if a rule matched there. */
  readonly header: string | null;
}

/** About this many findings are held at once. They take a few MiB, and each span costs two more listings. */
export const FINDINGS_AT_ONCE = 20_000;

/** Where and when a request was logged, which identifies it in both engines. */
const PLACE = ['time_ms', 'label', 'file', 'line'] as const;
const FIELDS = ['client', 'host', 'method', 'target', 'path', 'query', 'static', 'status', 'bytes'] as const;
const HEADERS: Readonly<Record<string, AttributeName>> = { 'user-agent': 'user_agent', referer: 'referer' };

function keyOf(row: Row): string {
  return PLACE.map((name) => row[name]).join('\n');
}

interface Found {
  readonly rules: string[];
  severity: number;
  isUnusual: boolean;
  header: AttributeName | undefined;
}

/** The times that cut the findings into spans of about `FINDINGS_AT_ONCE`. */
async function cutsOf({ engine, selection }: Scope): Promise<number[]> {
  const cuts = new Set<number>();
  const order = [{ by: attribute('time_ms'), ascending: true }];
  let seen = 0;
  for await (const batch of engine.list({ selection, findings: true, attributes: ['time_ms'], order }))
    for (const row of batch) if (++seen % FINDINGS_AT_ONCE === 0) cuts.add(Number(row.time_ms));
  return [...cuts];
}

async function findingsByRequest({ engine, selection }: Scope): Promise<Map<string, Found>> {
  const byRequest = new Map<string, Found>();
  const attributes = [...PLACE, 'rule', 'place', 'severity'] as const;
  for await (const batch of engine.list({ selection, findings: true, attributes })) {
    for (const row of batch) {
      const [key, rule, place] = [keyOf(row), String(row.rule), String(row.place)];
      const found = byRequest.get(key) ?? { rules: [], severity: 0, isUnusual: false, header: undefined };
      if (!found.rules.includes(rule)) found.rules.push(rule);
      found.severity = Math.max(found.severity, Number(row.severity));
      found.isUnusual ||= place.startsWith(ANSWERED_PLACE);
      // The agent wins over the referer, in whatever order the findings come.
      if (found.header !== 'user_agent') found.header = HEADERS[place] ?? found.header;
      byRequest.set(key, found);
    }
  }
  return byRequest;
}

function judged(row: Row, found: Found | undefined): JudgedRequest {
  return {
    id: row.id === undefined ? null : Number(row.id),
    key: keyed(row).key,
    line: Number(row.line),
    timeMs: Number(row.time_ms),
    client: row.client as string | null,
    host: row.host as string | null,
    method: row.method as string | null,
    target: row.target as string | null,
    path: row.path as string | null,
    query: row.query as string | null,
    isStatic: Number(row.static) === 1,
    status: row.status as number | null,
    bytes: row.bytes === null ? null : Number(row.bytes),
    rules: found?.rules.sort() ?? [],
    severity: found ? SEVERITIES[found.severity - 1] : null,
    isUnusual: found?.isUnusual ?? false,
    header: found?.header ? (row[found.header] as string | null) : null,
  };
}

/** The requests of `scope` in time order, in batches. `findings` selects their findings and answer marks. */
export async function* judgedRequests(
  scope: Scope,
  findings: Scope,
  withIds: boolean,
): AsyncGenerator<JudgedRequest[]> {
  const attributes = [...PLACE, ...FIELDS, ...Object.values(HEADERS), ...(withIds ? (['id'] as const) : [])];
  const bounds = [scope.selection.since, ...(await cutsOf(findings)), scope.selection.until];
  for (let i = 1; i < bounds.length; i++) {
    const found = await findingsByRequest(during(findings, bounds[i - 1], bounds[i]));
    const { selection } = during(scope, bounds[i - 1], bounds[i]);
    for await (const batch of scope.engine.list({ selection, attributes, order: timeOrder(true) }))
      yield batch.map((row) => judged(row, found.get(keyOf(row))));
  }
}
