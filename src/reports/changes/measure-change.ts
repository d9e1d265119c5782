import { type Dimension, dimension } from '../../query/dimensions.js';
import { among, anyOf, binary, type Expression, expression, not, present } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import type { Question, Value } from '../../query/question.js';
import { shareOf } from '../../text/numbers.js';
import { type Scope, within } from '../scope.js';
import { ifAnswerable } from '../traffic/highlights.js';
import { displayOf, grouping } from '../traffic/top.js';

/* How one measure moved between two periods, and which values account for that. */

interface Quantity {
  readonly sum: Expression;
  /** How many of the sum's units make one of the answer's. */
  readonly per: number;
  /** A count can differ by chance, by about its square root. */
  readonly isCount: boolean;
}

const QUANTITIES = {
  requests: { sum: SUMS.requests, per: 1, isCount: true },
  errors: { sum: SUMS.errors, per: 1, isCount: true },
  time: { sum: expression('coalesce', {}, SUMS.duration, 0), per: 1000, isCount: false },
} as const satisfies Record<string, Quantity>;

export type ChangeMeasure = keyof typeof QUANTITIES;
export const CHANGE_MEASURES = Object.keys(QUANTITIES) as ChangeMeasure[];

export type Cause = {
  readonly dimension: string;
  readonly value: Value;
  /** Requests, errors, or milliseconds of total time. */
  readonly before: number;
  readonly after: number;
  /** Its part of the whole change. Other values may have moved the other way, so it can exceed 1. */
  readonly explains: number;
};

export interface Explanation {
  readonly measure: ChangeMeasure;
  readonly before: number;
  readonly after: number;
  /** The most telling first. Empty if the change is spread evenly over all traffic. */
  readonly causes: Cause[];
}

export type Pair<Item> = readonly [before: Item, after: Item];

interface Amount {
  readonly sum: number;
  readonly requests: number;
}

/** A value that may be a cause. */
interface Candidate {
  readonly cause: Cause;
  /** The higher, the earlier it is listed. */
  readonly weight: number;
  /** It would be worth telling even if the total had changed little. */
  readonly isClear: boolean;
}

/** A total that changed by this part of itself is explained without being asked. */
const NOTABLE = 0.2;
/** Among fewer requests than this, a single slow one can change a total by any amount. */
const FEWEST_REQUESTS = 10;
/** A cause explains at least this part of the change, beyond what its share of the traffic would. */
export const LEAST_PART = 0.05;
/** A change too small to be notable is still told if a cause scores this much: it explains most, and about doubled. */
const CLEAR_SCORE = 0.35;
/**
 * "No value" can be a cause only if it usually has less than this share. Most requests lack a referer, whoever sends
 * them.
 */
const RARE = 0.1;
const MOST_CANDIDATES = 300;
const NONE: Amount = { sum: 0, requests: 0 };

async function amounts(scope: Scope, sum: Expression, question: Partial<Question> = {}): Promise<Map<Value, Amount>> {
  const rows = await scope.engine.answer({
    selection: scope.selection,
    ...question,
    measures: { sum, requests: SUMS.requests },
  });
  return new Map(rows.map((row) => [row.d0 ?? null, { sum: Number(row.sum), requests: Number(row.requests) }]));
}

/**
 * One scraper shows up as a client, a network, an agent and a route. After three such repeats, the rest go to the end.
 */
function withRepeatsLast(causes: readonly Cause[]): Cause[] {
  const isRepeat = (cause: Cause, i: number): boolean =>
    causes
      .slice(0, i)
      .filter((other) => other.dimension !== cause.dimension && Math.abs(other.explains - cause.explains) < 0.01)
      .length >= 3;
  return [...causes.filter((cause, i) => !isRepeat(cause, i)), ...causes.filter(isRepeat)];
}

/** One measure over two periods. The earlier one's sums are scaled by `scale`, to the length of the later. */
export class MeasureChange {
  readonly measure: ChangeMeasure;
  readonly change: number;
  readonly #scopes: Pair<Scope>;
  readonly #totals: Pair<Amount>;
  readonly #scale: number;

  private constructor(measure: ChangeMeasure, scopes: Pair<Scope>, totals: Pair<Amount>, scale: number) {
    this.measure = measure;
    this.#scopes = scopes;
    this.#totals = totals;
    this.#scale = scale;
    this.change = totals[1].sum - totals[0].sum * scale;
  }

  static async between(scopes: Pair<Scope>, measure: ChangeMeasure, scale: number): Promise<MeasureChange> {
    const total = async (scope: Scope): Promise<Amount> =>
      (await amounts(scope, QUANTITIES[measure].sum)).get(null) ?? NONE;
    return new MeasureChange(measure, scopes, [await total(scopes[0]), await total(scopes[1])], scale);
  }

  /** Whether the whole moved by this part of what it was. */
  exceeds(part: number): boolean {
    const [before, after] = this.#totals;
    // When requests stop, errors and time fall with them, which needs no explanation.
    if (before.requests + after.requests < FEWEST_REQUESTS || (this.#hasStopped && this.measure !== 'requests'))
      return false;
    return Math.abs(this.change) > part * before.sum * this.#scale;
  }

  get isNotable(): boolean {
    return this.exceeds(NOTABLE) && this.#isBeyondChance(this.#totals, 3);
  }

  get #hasStopped(): boolean {
    return this.#totals[1].requests < (this.#totals[0].requests * this.#scale) / 100;
  }

  /** The earlier period is empty, so no value has a usual share. */
  get #hasStarted(): boolean {
    return this.#totals[0].requests === 0;
  }

  #isBeyondChance([before, after]: Pair<Amount>, deviations: number): boolean {
    if (!QUANTITIES[this.measure].isCount) return before.requests + after.requests >= FEWEST_REQUESTS;
    const deviation = Math.sqrt(before.sum * this.#scale ** 2 + after.sum);
    return Math.abs(after.sum - before.sum * this.#scale) > deviations * deviation;
  }

  /**
   * How large the change is, as the logarithm of a ratio. Errors and time are taken per request, to allow for more
   * traffic.
   */
  get size(): number {
    const [before, after] = this.#totals;
    const traffic = (after.requests + 1) / (before.requests * this.#scale + 1);
    const own = (after.sum + 1) / (before.sum * this.#scale + 1);
    if (this.measure === 'requests') return Math.abs(Math.log(own));
    return Math.max(0, Math.sign(this.change) * Math.log(own / traffic));
  }

  /** The values that account for the change, the most telling first. */
  async candidates(names: readonly string[]): Promise<Candidate[]> {
    const found: Candidate[] = [];
    for (const name of this.change === 0 ? [] : names)
      found.push(...(await ifAnswerable(this.#scopes[1], `Causes by ${name}`, this.#candidatesIn(dimension(name)))));
    // When all traffic stops or starts, only a value that covers most of it can be the cause, and a status never is.
    const isOfAll = this.#hasStopped || (this.#hasStarted && this.#scopes[1].selection.conditions.length === 0);
    const kept = found.filter(({ cause }) => !isOfAll || (cause.explains > 0.8 && cause.dimension !== 'status'));
    // A status describes errors, and rarely tells where they come from.
    const isLast = ({ cause }: Candidate): number => Number(this.measure === 'errors' && cause.dimension === 'status');
    return kept.sort((a, b) => isLast(a) - isLast(b) || b.weight - a.weight);
  }

  explanation(candidates: readonly Candidate[], limit: number | undefined): Explanation {
    const [before, after] = this.#totals.map(({ sum }) => sum / QUANTITIES[this.measure].per);
    return {
      measure: this.measure,
      before,
      after,
      causes: withRepeatsLast(candidates.map(({ cause }) => cause)).slice(0, limit),
    };
  }

  /**
   * A value's sum in the larger period is at least its part of the change. So only that period's large values are
   * compared.
   */
  async #candidatesIn(named: Dimension): Promise<Candidate[]> {
    const { sum, per } = QUANTITIES[this.measure];
    const hasRisen = this.change > 0;
    const [larger, smaller] = hasRisen ? this.#scopes.toReversed() : this.#scopes;
    const least = (LEAST_PART * Math.abs(this.change)) / (hasRisen ? 1 : this.#scale);
    const inLarger = await amounts(larger, sum, {
      ...grouping(larger, [named]),
      having: binary(sum, '>=', least),
      order: [{ by: sum }],
      limit: MOST_CANDIDATES,
    });
    if (inLarger.size === 0) return [];
    const value = named.expression(smaller);
    const known = [...inLarger.keys()].filter((each) => typeof each === 'string' || typeof each === 'number');
    const theirs = value.kind === 'each' ? smaller : within(smaller, anyOf([among(value, known), not(present(value))]));
    const inSmaller = await amounts(theirs, sum, grouping(theirs, [named]));
    const show = await displayOf(larger, named);
    return [...inLarger].flatMap(([key, own]) => {
      const [before, after] = hasRisen ? [inSmaller.get(key) ?? NONE, own] : [own, inSmaller.get(key) ?? NONE];
      const explains = (after.sum - before.sum * this.#scale) / this.change;
      // A site's only host would explain 100% of any change. So a value's usual share of the traffic is subtracted.
      const usual = hasRisen
        ? shareOf(before.requests, this.#totals[0].requests)
        : shareOf(after.requests, this.#totals[1].requests);
      // A value that grew from nothing says more than a common one that grew by a little.
      const ownChange = (explains * Math.abs(this.change)) / Math.max(after.sum, before.sum * this.#scale);
      const score = (Math.min(1, explains) - usual) * ownChange;
      const isTelling = key !== null || (usual < RARE && !this.#hasStopped && !this.#hasStarted);
      if (explains < 2 * LEAST_PART || score < LEAST_PART || !isTelling) return [];
      const sums = { before: before.sum / per, after: after.sum / per };
      return {
        cause: { dimension: named.name, value: show(key), ...sums, explains: shareOf(explains, 1) },
        // Close scores are a tie, which the order of the dimensions decides.
        weight: Math.round(score * 20),
        // Among hundreds of values, some always move by three deviations.
        isClear: score >= CLEAR_SCORE && this.#isBeyondChance([before, after], 4),
      };
    });
  }
}
