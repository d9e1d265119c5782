import { type Flaw, flawNamed } from '../triage/flaws/flaws.js';
import { type Clue, cluesOf, type Part } from '../triage/flaws/signs.js';
import { allOf, anyOf, attribute, type Expression, expression, nodesOf } from './expression.js';

/*
 * Turns the names of rules and CVEs into conditions. A rule selects by stored findings. A CVE selects by the request
 * alone, so it also finds what triage excused because the site runs that software.
 */

const PARTS: Readonly<Record<Part, Expression>> = {
  method: attribute('method'),
  path: attribute('path'),
  query: attribute('query'),
  'sent-path': expression('sentPath', {}),
  'sent-query': expression('targetPart', { part: 'query' }),
  agent: attribute('user_agent'),
  referer: attribute('referer_text'),
};

function clueCondition({ part, source }: Omit<Clue, 'word'>): Expression {
  return expression('matches', { source }, expression('lower', {}, PARTS[part]));
}

/** Signs of one clue are joined for each part, so that a dictionary is read once for all of them. */
function flawsCondition(flaws: readonly Flaw[]): Expression[] {
  const ways = flaws.flatMap(({ signs }) => signs).flatMap(({ text }) => cluesOf(text));
  const lone = ways.filter((clues) => clues.length === 1).flat();
  const joined = [...new Set(lone.map(({ part }) => part))].map((part) => {
    const sources = lone.filter((clue) => clue.part === part).map(({ source }) => source);
    return [{ part, source: sources.join('|') }];
  });
  return [...joined, ...ways.filter((clues) => clues.length > 1)].map((clues) => allOf(clues.map(clueCondition)));
}

/** Holds for a request with a finding of one of these rules; without `rules`, of any rule. */
export function hasFinding(rules?: readonly string[]): Expression {
  return expression('found', { rules });
}

/** Holds for a request that aims at one of the CVEs among `names`, or where `byRules` holds for the other names. */
export function rulesCondition(
  names: readonly string[],
  byRules: (ids: readonly string[]) => Expression = hasFinding,
): Expression {
  const ids = names.filter((name) => !flawNamed(name));
  return anyOf([...(ids.length > 0 ? [byRules(ids)] : []), ...flawsCondition(flawsAmong(names))]);
}

export function flawsAmong(names: readonly string[]): Flaw[] {
  return [...new Set(names.flatMap((name) => flawNamed(name) ?? []))];
}

/** The ids of the rules that these expressions name. Undefined if they read no request's findings at all. */
export function rulesReadBy(expressions: readonly Expression[]): string[] | undefined {
  const found = nodesOf(expressions).filter((node) => node.kind === 'found');
  return found.length === 0 ? undefined : found.flatMap(({ rules = [] }) => rules);
}
