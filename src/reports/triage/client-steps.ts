import type { Row } from '../../query/question.js';
import { soughtBy } from '../../triage/probes/probe.js';
import { ANSWERED_PLACE, SEVERITIES, type Severity } from '../../triage/rules/rule.js';
import { BREACH_RULES } from '../../triage/rules/site.js';
import { timeOrder } from '../requests/request-list.js';
import type { Scope } from '../scope.js';
import type { FindingScopes } from './finding-filters.js';

/** Requests in a row that were alike: ordinary ones, or suspicious ones with the same path, answer and findings. */
export interface Step {
  /** The time, method, target, status and size are those of the first request. */
  readonly time: string;
  readonly method: string | null;
  readonly target: string | null;
  readonly status: number | null;
  readonly bytes: number | null;
  requests: number;
  /** Null for ordinary requests. */
  readonly severity: Severity | null;
  readonly rules: string[];
  readonly sought: string | null;
  /** It got a 2xx that was neither the site's usual answer to anything nor a failed login. */
  readonly unusual_2xx: boolean;
  readonly may_have_worked: boolean;
}

export interface Steps {
  readonly steps: Step[];
  /** Whatever the limit. */
  readonly total_steps: number;
}

/** Ids in ClickHouse are too large for a number, so requests are identified by where and when they were logged. */
const PLACE = ['time_ms', 'label', 'file', 'line'] as const;

function keyOf(row: Row): string {
  return PLACE.map((name) => row[name]).join('\n');
}

interface Found {
  readonly rules: Set<string>;
  severity: number;
  isAnswered: boolean;
}

async function findingsByRequest({ engine, selection }: Scope): Promise<Map<string, Found>> {
  const byRequest = new Map<string, Found>();
  for await (const batch of engine.list({
    selection,
    findings: true,
    attributes: [...PLACE, 'rule', 'place', 'severity'],
  })) {
    for (const row of batch) {
      const found = byRequest.get(keyOf(row)) ?? { rules: new Set(), severity: 0, isAnswered: false };
      found.rules.add(String(row.rule));
      found.severity = Math.max(found.severity, Number(row.severity));
      found.isAnswered ||= String(row.place).startsWith(ANSWERED_PLACE);
      byRequest.set(keyOf(row), found);
    }
  }
  return byRequest;
}

/**
 * Chooses `limit` steps and keeps their order. It prefers what may have worked, then the first and the last step, then
 * the first step of each kind.
 */
function mostTelling(steps: readonly Step[], limit: number): Step[] {
  const seen = new Set<string>();
  const weights = steps.map((step, i) => {
    const kind = `${step.rules} ${step.sought} ${step.status}`;
    const isFirstOfKind = step.severity !== null && !seen.has(kind);
    seen.add(kind);
    const signs = [
      step.may_have_worked,
      i === 0 || i === steps.length - 1,
      step.unusual_2xx && isFirstOfKind,
      isFirstOfKind,
      step.severity !== null,
    ];
    return signs.includes(true) ? signs.indexOf(true) : signs.length;
  });
  const chosen = [...steps.keys()].sort((a, b) => weights[a] - weights[b] || a - b).slice(0, limit);
  return chosen.sort((a, b) => a - b).map((i) => steps[i]);
}

/** What the selected requests tried and got, in order. */
export async function clientSteps(
  scope: Scope,
  { withAnswerMarks }: FindingScopes,
  limit: number | undefined,
): Promise<Steps> {
  const findings = await findingsByRequest(withAnswerMarks);
  const attributes = [...PLACE, 'method', 'target', 'path', 'query', 'status', 'bytes'] as const;
  const steps: Step[] = [];
  let last: string | undefined;
  for await (const batch of scope.engine.list({ selection: scope.selection, attributes, order: timeOrder(true) })) {
    for (const row of batch) {
      const found = findings.get(keyOf(row));
      const rules = [...(found?.rules ?? [])].sort();
      const kind = found ? [rules, found.isAnswered, row.method, row.path, row.status].join('\n') : '';
      if (kind === last) steps[steps.length - 1].requests++;
      else
        steps.push({
          time: scope.zone.iso(Number(row.time_ms)),
          method: row.method as string | null,
          target: row.target as string | null,
          status: row.status as number | null,
          bytes: row.bytes as number | null,
          requests: 1,
          severity: found ? SEVERITIES[found.severity - 1] : null,
          rules,
          sought: (found && soughtBy(String(row.path ?? ''), row.query as string | null)) ?? null,
          unusual_2xx: found?.isAnswered ?? false,
          may_have_worked: rules.some((rule) => BREACH_RULES.includes(rule)),
        });
      last = kind;
    }
  }
  return { steps: limit ? mostTelling(steps, limit) : steps, total_steps: steps.length };
}
