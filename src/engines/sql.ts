import { attribute, type Expression, type ExpressionKind } from '../query/expression.js';
import type { Listing, Question } from '../query/question.js';

/* The SQL that every engine shares. */

/** For each of some kinds of expression, a function that writes its SQL, given the SQL of its operands. */
export type Spellings<Kinds extends ExpressionKind> = {
  readonly [Kind in Kinds]: (node: Expression<Kind>, operands: readonly string[]) => string;
};

export type Compile = (expression: Expression) => string;

export function holds(condition: string): string {
  return `coalesce(${condition}, 0) = 1`;
}

/**
 * SQLite refuses expressions over 1,000 levels deep, and counts each AND or OR as a level, so long lists are halved.
 */
function chain(conditions: readonly string[], word: 'AND' | 'OR'): string {
  if (conditions.length === 0) return word === 'AND' ? '1' : '0';
  if (conditions.length <= 16) return `(${conditions.map((each) => `coalesce(${each}, 0)`).join(` ${word} `)})`;
  const half = conditions.length >> 1;
  return `(${chain(conditions.slice(0, half), word)} ${word} ${chain(conditions.slice(half), word)})`;
}

function caseSql(operands: readonly string[]): string {
  const branches = operands.slice(0, -1).map((sql, i) => (i % 2 === 0 ? `WHEN ${holds(sql)}` : `THEN ${sql}`));
  return `(CASE ${branches.join(' ')} ELSE ${operands.at(-1)} END)`;
}

type CommonKind =
  | 'operator'
  | 'all'
  | 'any'
  | 'not'
  | 'present'
  | 'case'
  | 'coalesce'
  | 'lower'
  | 'start'
  | 'abs'
  | 'ratio'
  | 'greatest';

const COMMON: Spellings<CommonKind> = {
  operator: ({ operator }, [left, right]) => `(${left} ${operator} ${right})`,
  all: (_, conditions) => chain(conditions, 'AND'),
  any: (_, conditions) => chain(conditions, 'OR'),
  not: (_, [condition]) => `(coalesce(${condition}, 0) = 0)`,
  present: (_, [value]) => `(${value} IS NOT NULL)`,
  case: (_, operands) => caseSql(operands),
  coalesce: (_, values) => `coalesce(${values.join(', ')})`,
  lower: (_, [value]) => `lower(${value})`,
  start: ({ length }, [value]) => `substring(${value}, 1, ${length})`,
  abs: (_, [value]) => `abs(${value})`,
  ratio: (_, [dividend, divisor]) => `(${dividend} * 1.0 / ${divisor})`,
  greatest: (_, [value]) => `max(${value})`,
};

/** What each engine must spell for itself. */
export type Dialect = Spellings<Exclude<ExpressionKind, CommonKind>>;

export function compilerFor(dialect: Dialect): Compile {
  const spellings: Spellings<ExpressionKind> = { ...COMMON, ...dialect };
  const compile = <Kind extends ExpressionKind>(node: Expression<Kind>): string =>
    spellings[node.kind](node, node.operands.map(compile));
  return compile;
}

/** Writes a number or NULL. The brackets keep two minus signs from forming a comment. */
export function numberSql(value: number | null): string {
  return value === null ? 'NULL' : value < 0 ? `(${value})` : String(value);
}

export function whereSql(conditions: readonly string[]): string {
  return conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : '';
}

function orderSql({ order = [], limit }: Question | Listing, compile: Compile, keys: readonly string[]): string {
  const terms = [
    ...order.map(({ by, ascending }) => `${compile(by)} ${ascending ? 'ASC' : 'DESC'}`),
    ...keys.map((key) => `${key} ASC`),
  ];
  const sorted = terms.length > 0 ? ` ORDER BY ${terms.map((term) => `${term} NULLS LAST`).join(', ')}` : '';
  return sorted + (limit === undefined ? '' : ` LIMIT ${limit}`);
}

/** `source` is the statement's FROM and WHERE clauses. */
export function questionSql(question: Question, compile: Compile, source: string): string {
  const groups = Object.values(question.groups ?? {}).map((group, i) => `${compile(group)} AS g${i}`);
  const measures = Object.values(question.measures).map((measure, i) => `${compile(measure)} AS m${i}`);
  const keys = groups.map((_, i) => `g${i}`);
  const grouped = keys.length > 0 ? ` GROUP BY ${keys.join(', ')}` : '';
  const having = question.having ? ` HAVING ${compile(question.having)}` : '';
  return `SELECT ${[...groups, ...measures].join(', ')} ${source}${grouped}${having}${orderSql(question, compile, keys)}`;
}

export function listingSql(listing: Listing, compile: Compile, source: string): string {
  const columns = listing.attributes.map((name, i) => `${compile(attribute(name))} AS a${i}`);
  return `SELECT ${columns.join(', ')} ${source}${orderSql(listing, compile, [])}`;
}
