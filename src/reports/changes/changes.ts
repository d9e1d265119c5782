import type { Checked, Given } from '../../options.js';
import { boolean } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import {
  allOf,
  anyOf,
  attribute,
  binary,
  type Expression,
  equals,
  expression,
  present,
  requestsWhere,
} from '../../query/expression.js';
import type { Question } from '../../query/question.js';
import { counted, groupDigits } from '../../text/numbers.js';
import { humanSpan } from '../../time/span-text.js';
import { countRequests, during, type Scope, within } from '../scope.js';
import { withoutStrays } from '../strays.js';
import { CAUSES, explainChange } from './causes.js';
import { type Choice, choosePeriods } from './chosen-periods.js';
import { inPeriod, lengthOf, NOT_COMPARABLE, type Period } from './comparability.js';
import { comparedPeriods, PERIODS } from './compared-periods.js';
import type { Explanation } from './measure-change.js';

export const CHANGES = {
  ...PERIODS,
  ...CAUSES,
  /** Also finds the causes of the change. `against`, `measure` and `by` imply it. */
  explain: boolean,
};

export type ChangesOptions = Given<typeof CHANGES>;

export type Change = {
  readonly change: 'total' | 'status' | 'new-404' | 'riser' | 'faller' | 'new-client';
  /** The path, client or status. */
  readonly name: string;
  readonly before: number;
  readonly after: number;
  readonly difference: number;
};

export interface Changes {
  /**
   * The period runs from `middle` to `end`. It is compared with that from `start` to `before_end`, by default `middle`.
   */
  readonly start: string;
  readonly before_end: string;
  readonly middle: string;
  readonly end: string;
  /** The time of the last stored request, if the later period is not over by then. */
  readonly data_until: string | null;
  /** Why the periods are not alike, or were shortened to the parts that the log covers. Otherwise empty. */
  readonly caveats: string[];
  /** False if the log covers no matching parts of the two, so that their difference says nothing. */
  readonly is_comparable: boolean;
  readonly rows: Change[];
  /** Only if asked for. */
  readonly explanations?: Explanation[];
}

/** The line that follows the caveats, and says what was made of them. */
async function upshot(scope: Scope, { periods, matching, isCovered, isShortened }: Choice): Promise<string[]> {
  if (!matching) return [NOT_COMPARABLE];
  const span = humanSpan(lengthOf(matching[0]));
  if (isShortened) return [`Only the same ${span} of each are compared.`];
  if (isCovered && lengthOf(periods[0]) === lengthOf(periods[1])) return [];
  const [before, after] = [
    await countRequests(inPeriod(scope, matching[0])),
    await countRequests(inPeriod(scope, matching[1])),
  ];
  return [`Like with like, over the same ${span} of each: ${groupDigits(before)} → ${counted(after, 'request')}.`];
}

function isIn(period: Period): Expression {
  const time = expression('time', { steps: { origin: period.since, length: Math.max(lengthOf(period), 1) } });
  return allOf([binary(time, '>=', period.since), binary(time, '<', period.until)]);
}

/** One period against another. Undefined if nothing is stored. */
export async function changes(scope: Scope, options: Checked<typeof CHANGES> = {}): Promise<Changes | undefined> {
  const { mainRange, strays } = await withoutStrays(scope);
  // Wrong options are reported even if nothing is stored.
  comparedPeriods(scope, options, mainRange?.last ?? 0);
  if (!mainRange) return undefined;
  const choice = await choosePeriods(scope, options, mainRange);
  const { periods } = choice;
  const [{ since: start, until: beforeEnd }, { since: middle, until: end }] = periods;
  const limit = (options.limit ?? 10) || undefined;
  if (strays && scope.selection.until === undefined) scope.note(strays);
  const span = during(scope, Math.min(start, middle), Math.max(beforeEnd, end));
  const both = beforeEnd === middle ? span : within(span, anyOf(periods.map(isIn)));
  const [before, after] = periods.map((period) => requestsWhere(isIn(period)));
  const gain = binary(after, '-', before);
  const compare = async (
    change: Change['change'],
    name: AttributeName | undefined,
    among: Scope,
    more: Partial<Question>,
  ): Promise<Change[]> => {
    const rows = await scope.engine.answer({
      selection: (name ? within(among, present(attribute(name))) : among).selection,
      groups: name && { name: attribute(name) },
      measures: { before, after },
      limit,
      ...more,
    });
    return rows.map((row) => {
      const [was, is] = [Number(row.before), Number(row.after)];
      return { change, name: String(row.name ?? 'requests'), before: was, after: is, difference: is - was };
    });
  };
  const isNew = { having: binary(before, '=', 0), order: [{ by: after }] } satisfies Partial<Question>;
  const { against, measure, by, explain = Boolean(against ?? measure ?? by?.length) } = options;
  return {
    start: scope.zone.iso(start),
    before_end: scope.zone.iso(beforeEnd),
    middle: scope.zone.iso(middle),
    end: scope.zone.iso(end),
    data_until: choice.dataUntil,
    caveats: [...choice.caveats, ...(await upshot(scope, choice))],
    is_comparable: choice.matching !== undefined,
    ...(explain && { explanations: choice.matching ? await explainChange(scope, choice, options) : [] }),
    rows: [
      ...(await compare('total', undefined, both, {})),
      ...(await compare('status', 'status', both, {
        having: binary(gain, '<>', 0),
        order: [{ by: expression('abs', {}, gain) }],
      })),
      ...(await compare('new-404', 'path', within(both, equals('status', 404)), isNew)),
      ...(await compare('riser', 'path', both, { having: binary(gain, '>', 0), order: [{ by: gain }] })),
      ...(await compare('faller', 'path', both, {
        having: binary(gain, '<', 0),
        order: [{ by: gain, ascending: true }],
      })),
      ...(await compare('new-client', 'client', both, isNew)),
    ],
  };
}
