import type { AttributeName } from '../../query/attributes.js';
import {
  allOf,
  anyOf,
  attribute,
  between,
  binary,
  concat,
  type Expression,
  equals,
  expression,
  firstOf,
  not,
  requestsWhere,
  sameAs,
} from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { ANSWERED_PLACE, type Severity } from '../../triage/rule.js';
import { BREACH_RULES } from '../../triage/rules/site.js';
import { within } from '../scope.js';
import { type FindingScopes, IS_ANSWER_MARK } from './finding-filters.js';

/** The findings of one group, added up. Severities are ranks and times are milliseconds. */
export interface FindingSum {
  readonly keys: readonly (string | null)[];
  readonly requests: number;
  readonly answered: number;
  readonly ownAnswers: number;
  readonly breaches: number;
  readonly worst: number;
  readonly clients: number;
  readonly first: number;
  readonly last: number;
  /** Requests by rule, worst first, and by status. */
  readonly rules: readonly (readonly [rule: string, requests: number])[];
  readonly statuses: readonly (readonly [status: string, requests: number])[];
  readonly example: Example | undefined;
}

/** A group as answers show it. */
export interface Described {
  readonly severity: Severity;
  readonly requests: number;
  /** Requests that were answered with 2xx. That proves no breach: many sites answer 200 to anything. */
  readonly answered_2xx: number;
  readonly clients: number;
  /** Requests by rule, worst first, and by status. */
  readonly rules: Record<string, number>;
  readonly statuses: Record<string, number>;
  readonly first_seen: string;
  readonly last_seen: string;
  /** The target or header, as sent, of the request that earned the group its place, and how its disguise unfolds. */
  readonly example: string | null;
  readonly steps: string | null;
}

export interface Standing {
  /** Requests with a finding that says so. */
  readonly may_have_worked: number;
  /** Of the 2xx answers, those that were neither the site's usual answer to anything nor a failed login. */
  readonly unusual_2xx: number;
  readonly example_status: number | null;
}

interface Example {
  /** Sorts as groups are ranked. */
  readonly rank: string;
  readonly rule: string;
  readonly status: number | null;
  readonly sent: string;
}

export const ANSWERED = requestsWhere(between(attribute('status'), 200, 299));
export const WORST = expression('greatest', {}, attribute('severity'));
export const IS_BREACH = anyOf(BREACH_RULES.map((id) => equals('rule', id)));

const isIn = (place: string): Expression => anyOf([equals('place', place), equals('place', ANSWERED_PLACE + place)]);
const digit = (condition: Expression): Expression => firstOf([[condition, '1']], '0');
const RANK_DIGITS = 3;

/** With its rank in front of what was sent, the greatest is the very request that earned the group its place. */
const EXAMPLE = expression(
  'greatest',
  {},
  concat(
    digit(IS_BREACH),
    digit(IS_ANSWER_MARK),
    firstOf(
      [
        [equals('severity', 3), '3'],
        [equals('severity', 2), '2'],
      ],
      '1',
    ),
    firstOf(
      [
        [isIn('user-agent'), concat('user-agent: ', attribute('user_agent'))],
        [isIn('referer'), concat('referer: ', attribute('referer'))],
      ],
      attribute('target'),
    ),
  ),
);
/** With more groups than this, asking about all of them is simpler than naming each. */
const MOST_NAMED = 100;

function exampleOf({ example, rule, status }: Row): Example[] {
  if (typeof example !== 'string') return [];
  return [
    {
      rank: example.slice(0, RANK_DIGITS),
      rule: String(rule),
      status: status as number | null,
      sent: example.slice(RANK_DIGITS),
    },
  ];
}

/** Worst first, then by requests. A request has one status, so its counts by status add up. */
function ruleCounts(rows: readonly Row[]): [string, number][] {
  const worstOf = (rule: string): number => Math.max(...rows.map((row) => (row.rule === rule ? Number(row.worst) : 0)));
  return totalsOf(rows.map((row) => [String(row.rule), Number(row.requests)]))
    .map(([rule, requests]) => ({ rule, requests, worst: worstOf(rule) }))
    .sort((a, b) => b.worst - a.worst || b.requests - a.requests || (a.rule < b.rule ? -1 : 1))
    .map(({ rule, requests }) => [rule, requests]);
}

/** The first of those with the highest rank. */
export function best(examples: readonly Example[]): Example | undefined {
  return examples.reduce<Example | undefined>((a, b) => (a && a.rank >= b.rank ? a : b), undefined);
}

/** Groups that are named after their attributes. */
export function attributes(names: readonly AttributeName[]): Record<string, Expression> {
  return Object.fromEntries(names.map((name) => [name, attribute(name)]));
}

/** Adds up the findings by some attributes, in the order of their rank. */
export async function findingSums(
  { shown, marked }: FindingScopes,
  by: readonly AttributeName[],
  limit?: number,
): Promise<FindingSum[]> {
  const { engine } = shown;
  const groups = attributes(by);
  const keysOf = (row: Row): (string | null)[] => by.map((name) => row[name] as string | null);
  const [requests, own, breaches] = [not(IS_ANSWER_MARK), IS_ANSWER_MARK, IS_BREACH].map(requestsWhere);
  const { visitors: clients, first, last } = SUMS;
  const having = binary(requests, '>', 0);
  const rows = await engine.answer({
    selection: marked.selection,
    findings: true,
    groups,
    measures: { requests, answered: ANSWERED, own, breaches, worst: WORST, clients, first, last },
    having,
    order: [binary(breaches, '>', 0), binary(own, '>', 0), WORST, requests].map((each) => ({ by: each })),
    limit,
  });
  const areFew = rows.length === limit && limit <= MOST_NAMED && rows.every((row) => keysOf(row).join().length < 500);
  const named = areFew
    ? [anyOf(rows.map((row) => allOf(keysOf(row).map((key, i) => sameAs(groups[by[i]], key)))))]
    : [];
  const detail = async (
    more: readonly AttributeName[],
    measures: Record<string, Expression>,
    order: Expression[],
  ): Promise<Map<string, Row[]>> => {
    const { selection } = within(marked, ...named);
    const question = { selection, findings: true, groups: { ...groups, ...attributes(more) }, measures, having };
    const byGroup = new Map<string, Row[]>();
    for (const row of await engine.answer({ ...question, order: order.map((each) => ({ by: each })) })) {
      const key = JSON.stringify(keysOf(row));
      if (!byGroup.get(key)?.push(row)) byGroup.set(key, [row]);
    }
    return byGroup;
  };
  const perRule = await detail(['rule', 'status'], { requests, worst: WORST, example: EXAMPLE }, [WORST, requests]);
  const perStatus = await detail(['status'], { requests }, []);
  return rows.map((row) => {
    const keys = keysOf(row);
    const [rules = [], statuses = []] = [perRule, perStatus].map((each) => each.get(JSON.stringify(keys)));
    return {
      keys,
      requests: Number(row.requests),
      answered: Number(row.answered),
      ownAnswers: Number(row.own),
      breaches: Number(row.breaches),
      worst: Number(row.worst),
      clients: Number(row.clients),
      first: Number(row.first),
      last: Number(row.last),
      rules: ruleCounts(rules),
      statuses: statuses.map((each) => [String(each.status ?? '-'), Number(each.requests)]),
      example: best(rules.flatMap(exampleOf)),
    };
  });
}

/** Adds counts up by their names, in the order in which the names first occur. */
export function totalsOf<Name>(counts: Iterable<readonly [Name, number]>): [Name, number][] {
  const totals = new Map<Name, number>();
  for (const [name, count] of counts) totals.set(name, (totals.get(name) ?? 0) + count);
  return [...totals];
}
