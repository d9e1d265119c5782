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
import { type CauseOptions, type Explanation, explainChange } from './causes.js';
import { type Fairness, fairness, inPeriod, lengthOf, NOT_COMPARABLE, type Period } from './comparability.js';
import { comparedPeriods, type WindowOptions } from './compared-periods.js';

export interface ChangesOptions extends WindowOptions, CauseOptions {
  /** Rows of each kind. By default 10, and 5 causes; 0 for all. */
  readonly limit?: number;
  /** Also finds the causes of the change. `against`, `measure` and `by` imply it. */
  readonly explain?: boolean;
}

export type Change = {
  readonly change: 'total' | 'status' | 'new-404' | 'riser' | 'faller' | 'new-client';
  /** The path, client or status. */
  readonly name: string;
  readonly before: number;
  readonly after: number;
  readonly difference: number;
};

export interface Changes {
  /** The period runs from `middle` to `end`. It is compared with that from `start` to `beforeEnd`, by default `middle`. */
  readonly start: string;
  readonly beforeEnd: string;
  readonly middle: string;
  readonly end: string;
  /** The time of the last stored request, if the later period is not over by then. */
  readonly dataUntil: string | null;
  /** What keeps the two from being alike, and how matching parts of them compare. Empty if nothing does. */
  readonly caveats: string[];
  readonly rows: Change[];
  /** Only if asked for. */
  readonly explanations?: Explanation[];
}

async function likeForLike(scope: Scope, { alike }: Fairness): Promise<string> {
  if (!alike) return NOT_COMPARABLE;
  const [before, after] = [
    await countRequests(inPeriod(scope, alike[0])),
    await countRequests(inPeriod(scope, alike[1])),
  ];
  return `Like with like, over the same ${humanSpan(lengthOf(alike[0]))} of each: ${groupDigits(before)} → ${counted(after, 'request')}.`;
}

function isIn(period: Period): Expression {
  const time = expression('time', { steps: { origin: period.since, length: Math.max(lengthOf(period), 1) } });
  return allOf([binary(time, '>=', period.since), binary(time, '<', period.until)]);
}

/** One period against another. Undefined if nothing is stored. */
export async function changes(scope: Scope, options: ChangesOptions = {}): Promise<Changes | undefined> {
  const { bulk, strays } = await withoutStrays(scope);
  const periods = comparedPeriods(scope, options, bulk?.last ?? 0);
  const [{ since: start, until: beforeEnd }, { since: middle, until: end }] = periods;
  const limit = (options.limit ?? 10) || undefined;
  if (!bulk) return undefined;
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
  const fair = await fairness(scope, bulk, ...periods);
  const { against, measure, by, explain = Boolean(against ?? measure ?? by?.length) } = options;
  return {
    start: scope.zone.iso(start),
    beforeEnd: scope.zone.iso(beforeEnd),
    middle: scope.zone.iso(middle),
    end: scope.zone.iso(end),
    dataUntil: fair.dataUntil,
    caveats: fair.caveats.length > 0 ? [...fair.caveats, await likeForLike(scope, fair)] : [],
    // Causes are sought in the parts that are alike, or a log that stops early would be the cause of everything.
    ...(explain && {
      explanations: fair.alike ? await explainChange(scope, fair.isCovered ? periods : fair.alike, options) : [],
    }),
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
