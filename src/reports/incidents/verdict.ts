import {
  allOf,
  anyOf,
  attribute,
  between,
  binary,
  equals,
  not,
  present,
  requestsWhere,
} from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import { counted, groupDigits } from '../../text/numbers.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { countRequests, isFiltered, type Scope, within } from '../scope.js';
import { type FindingFilters, findingScopes, IS_ANSWER_MARK } from '../triage/finding-filters.js';
import { leftOut } from '../triage/totals.js';
import { type FoundIncidents, isOpen } from './incidents.js';

/** Whether any attack among some requests worked. */
export interface Verdict {
  /** One line that says no more than the log shows. */
  readonly text: string;
  /** The incidents that wait for a review, and those that have had one. */
  readonly incidents: number;
  readonly reviewed: number;
  /** What the log lacks, if that keeps it from showing whether attacks work. */
  readonly lacks: 'statuses' | 'sizes' | null;
}

interface Attacks {
  readonly all: number;
  /** Those with an answer that is neither a refusal nor evidence. */
  readonly undecided: number;
}

const STATUS = attribute('status');
const NO_STATUS = not(present(STATUS));

async function countAttacks(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<Attacks> {
  const isUnsized = allOf([between(STATUS, 200, 299), not(present(attribute('bytes')))]);
  const [sums] = await scope.engine.answer({
    selection: findingScopes(scope, rules, { ...filters, onlyEvidence: false }).withAnswerMarks.selection,
    findings: true,
    measures: { all: SUMS.requests, undecided: requestsWhere(anyOf([IS_ANSWER_MARK, NO_STATUS, isUnsized])) },
  });
  return { all: Number(sums?.all ?? 0), undecided: Number(sums?.undecided ?? 0) };
}

/** A log lacks what most of its requests are without. Some servers log no size for an empty answer. */
async function lackingField(scope: Scope, requests: number): Promise<Verdict['lacks']> {
  if ((await countRequests(within(scope, NO_STATUS))) > requests / 2) return 'statuses';
  const served = within(scope, allOf([equals('status', 200), not(equals('method', 'HEAD'))]));
  const [sums] = await scope.engine.answer({
    selection: served.selection,
    measures: { all: SUMS.requests, sized: requestsWhere(binary(attribute('bytes'), '>', 0)) },
  });
  return Number(sums?.sized ?? 0) < Number(sums?.all ?? 0) / 2 ? 'sizes' : null;
}

function attacksText({ all, undecided }: Attacks): string {
  if (all === 0) return 'no attack was found';
  if (undecided === 0) return `${counted(all, 'attack')} failed`;
  if (undecided === all) return `the outcome of ${counted(all, 'attack')} does not show`;
  return `${counted(all - undecided, 'attack')} failed, and the outcome of ${groupDigits(undecided)} more does not show`;
}

function leadOf({ incidents, reviewed, lacks }: Omit<Verdict, 'text'>, attacks: Attacks, place: string): string {
  if (incidents > 0) {
    const what = incidents === 1 ? 'an attack appears' : 'attacks appear';
    const more = reviewed > 0 ? ` ${groupDigits(reviewed)} more reviewed.` : '';
    return `${counted(incidents, 'incident')}: ${what} to have worked.${more}`;
  }
  if (reviewed > 0) return `${counted(reviewed, 'incident')}, reviewed. No evidence has come since.`;
  if (lacks) return `The log has no ${lacks}, so it cannot show whether an attack worked: ${attacksText(attacks)}.`;
  return `Nothing in ${place} appears to have worked: ${attacksText(attacks)}.`;
}

/** `scope` may have conditions on findings. `logged` then has the same requests without them. */
export async function verdictOf(
  scope: Scope,
  rules: RuleSet,
  filters: FindingFilters,
  { chosen, others }: FoundIncidents,
  logged = scope,
): Promise<Verdict> {
  const requests = await countRequests(logged);
  const incidents = chosen.filter(({ incident }) => isOpen(incident)).length;
  const counts = { incidents, reviewed: chosen.length - incidents, lacks: await lackingField(logged, requests) };
  const place = isFiltered(scope) || filters.ruleIds?.length ? 'this part of the log' : 'the log';
  const elsewhere = others.filter(({ incident }) => isOpen(incident)).length;
  const { hidden } = await leftOut(scope, rules, { ...filters, minSeverity: 'low', onlyEvidence: true });
  const sentences = [
    requests > 0 ? leadOf(counts, await countAttacks(scope, rules, filters), place) : 'There is no request to judge.',
    elsewhere > 0 ? `The rest of the log has ${counted(elsewhere, 'incident')}.` : '',
    hidden > 0 ? `The config file suppresses evidence in ${counted(hidden, 'request')}.` : '',
  ];
  return { text: sentences.filter(Boolean).join(' '), ...counts };
}
