import { dimension } from '../../query/dimensions.js';
import { groupBy } from '../../text/group-by.js';
import { shareOf } from '../../text/numbers.js';
import type { Scope } from '../scope.js';
import { ifAnswerable } from '../traffic/highlights.js';
import { type Amount, type Movement, movementsIn, type Pair, totalOf } from './movements.js';
import { type ChangeMeasure, NOTABLE, QUANTITIES, type Quantity } from './quantities.js';
import { type Cause, withoutRepeats } from './repeated-causes.js';

/* How one measure moved between two periods, and which values account for that. */

export interface Explanation {
  readonly measure: ChangeMeasure;
  readonly before: number;
  readonly after: number;
  /** What `after` would be at the rate of `before`. Given if the log covers more of one period than of the other. */
  readonly expected?: number;
  /** Given if a rise and a drop hide each other in the total. Both are positive. */
  readonly cancelling?: { readonly rise: number; readonly drop: number };
  /** The most telling first. Empty if the change is spread evenly over all traffic. */
  readonly causes: Cause[];
}

/** A value that may be a cause. */
interface Candidate {
  readonly cause: Cause;
  /** The higher, the earlier it is listed. */
  readonly weight: number;
  /** It would be worth telling even if the total had changed little. */
  readonly isClear: boolean;
}

/** Among fewer requests than this, a single slow one can change a total by any amount. */
const FEWEST_REQUESTS = 10;
/** A cause explains at least this part of the change, beyond what its share of the traffic would. */
const LEAST_SCORE = 0.05;
/** It also explains this part outright. */
const LEAST_PART = 0.1;
/** A total that changed by this part is explained if a cause scores this much: it explains most, and about doubled. */
const CLEAR = { change: 0.05, score: 0.35 };
/** A rise and a drop cancel if each is this part of the larger total, and a value that doubled or halved shows one. */
const CANCELLING = 0.1;
/**
 * By how many standard deviations a count must move. Among hundreds of values, some always move by three. Where a change
 * is established or asked about, its `part` needs fewer.
 */
const DEVIATIONS = { total: 3, value: 4, part: 2 };
/**
 * "No value" can be a cause only if it usually has less than this share. Most requests lack a referer, whoever sends
 * them.
 */
const RARE = 0.1;

/** The first of each list, then the second of each, and so on. */
function inTurns<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const placed = lists.flatMap((list) => list.map((item, place) => ({ item, place })));
  return placed.sort((a, b) => a.place - b.place).map(({ item }) => item);
}

/** One measure over two periods. The earlier one's sums are scaled by `scale`, to the time that the later covers. */
export class MeasureChange {
  readonly #measure: ChangeMeasure;
  readonly #quantity: Quantity;
  readonly #scopes: Pair<Scope>;
  readonly #totals: Pair<Amount>;
  readonly #scale: number;

  private constructor(measure: ChangeMeasure, scopes: Pair<Scope>, totals: Pair<Amount>, scale: number) {
    this.#measure = measure;
    this.#quantity = QUANTITIES[measure];
    this.#scopes = scopes;
    this.#totals = totals;
    this.#scale = scale;
  }

  static async between(scopes: Pair<Scope>, measure: ChangeMeasure, scale: number): Promise<MeasureChange> {
    const sum = QUANTITIES[measure].sum(scopes[1]);
    return new MeasureChange(measure, scopes, [await totalOf(scopes[0], sum), await totalOf(scopes[1], sum)], scale);
  }

  get isNotable(): boolean {
    const deviation = this.#quantity.isCount ? this.#deviationOf(this.#totals) : this.#leastDeviationOf(this.#totals);
    return this.#exceeds(NOTABLE) && Math.abs(this.#changeOf(this.#totals)) > DEVIATIONS.total * deviation;
  }

  /**
   * How large the change is, as the logarithm of a ratio. Other measures than requests are taken per request, to allow
   * for more traffic.
   */
  get size(): number {
    const [before, after] = this.#totals;
    const traffic = (after.requests + 1) / (before.requests * this.#scale + 1);
    const own = (after.sum + 1) / (before.sum * this.#scale + 1);
    if (this.#measure === 'requests') return Math.abs(Math.log(own));
    return Math.max(0, Math.sign(this.#changeOf(this.#totals)) * Math.log(own / traffic));
  }

  /** Unless `isAsked`, it is undefined where there is nothing worth telling. `limit` is the most causes to give. */
  async explain(
    names: readonly string[],
    isAsked: boolean,
    limit: number | undefined,
  ): Promise<Explanation | undefined> {
    if (!isAsked && !this.#canTell) return undefined;
    const isWanted = isAsked || this.isNotable;
    const isMoved = isWanted || this.#exceeds(CLEAR.change);
    const net = this.#changeOf(this.#totals);
    const smallestChange = Math.min(this.#leastCancelling, (isMoved && Math.abs(net)) || Infinity);
    const movements = await this.#movements(names, LEAST_PART * smallestChange);
    const cancelling = this.#cancelling(movements);
    if (!cancelling && !isMoved) return undefined;
    const changes = cancelling ? [cancelling.rise, -cancelling.drop] : [net];
    const causes = inTurns(
      (net < 0 ? changes.toReversed() : changes).map((change) => {
        const candidates = this.#candidates(movements, change).filter(({ isClear }) => isWanted || isClear);
        return withoutRepeats(candidates.map(({ cause }) => cause));
      }),
    );
    if (!isWanted && causes.length === 0) return undefined;
    const { per } = this.#quantity;
    return {
      measure: this.#measure,
      before: this.#totals[0].sum / per,
      after: this.#totals[1].sum / per,
      ...(this.#scale !== 1 && { expected: Math.round((this.#totals[0].sum * this.#scale) / per) }),
      ...(cancelling && {
        cancelling: { rise: Math.round(cancelling.rise) / per, drop: Math.round(cancelling.drop) / per },
      }),
      causes: causes.slice(0, limit),
    };
  }

  #changeOf([before, after]: Pair<Amount>): number {
    return after.sum - before.sum * this.#scale;
  }

  #largerOf([before, after]: Pair<Amount>): number {
    return Math.max(before.sum * this.#scale, after.sum);
  }

  get #leastCancelling(): number {
    return CANCELLING * this.#largerOf(this.#totals);
  }

  /** When requests stop, the other measures fall with them, which needs no explanation. */
  get #canTell(): boolean {
    const [before, after] = this.#totals;
    return before.requests + after.requests >= FEWEST_REQUESTS && (!this.#hasStopped || this.#measure === 'requests');
  }

  /** Whether the whole moved by this part of what it was. */
  #exceeds(part: number): boolean {
    return this.#canTell && Math.abs(this.#changeOf(this.#totals)) > part * this.#totals[0].sum * this.#scale;
  }

  get #hasStopped(): boolean {
    return this.#totals[1].requests < (this.#totals[0].requests * this.#scale) / 100;
  }

  /** The earlier period is empty, so no value has a usual share. */
  get #hasStarted(): boolean {
    return this.#totals[0].requests === 0;
  }

  #isBeyondChance(amounts: Pair<Amount>, deviations: number): boolean {
    const [before, after] = amounts;
    if (!this.#quantity.isCount) return before.requests + after.requests >= FEWEST_REQUESTS;
    return Math.abs(this.#changeOf(amounts)) > deviations * this.#deviationOf(amounts);
  }

  #deviationOf([before, after]: Pair<Amount>): number {
    return Math.sqrt(before.sum * this.#scale ** 2 + after.sum);
  }

  /** Bytes and times vary by chance at least as much as the number of their requests does. */
  #leastDeviationOf([before, after]: Pair<Amount>): number {
    const variance = ({ sum, requests }: Amount): number => sum ** 2 / (requests || 1);
    return Math.sqrt(variance(before) * this.#scale ** 2 + variance(after));
  }

  async #movements(names: readonly string[], least: number): Promise<Movement[]> {
    const sum = this.#quantity.sum(this.#scopes[1]);
    const found: Movement[] = [];
    for (const name of least > 0 ? names : []) {
      const own = movementsIn(this.#scopes, sum, dimension(name), [least / this.#scale, least]);
      found.push(...(await ifAnswerable(this.#scopes[1], `Causes by ${name}`, own)));
    }
    return found;
  }

  /** The part of a value's larger sum by which it changed: 1 if it came or went, and 0.5 if it doubled or halved. */
  #ownChange({ amounts }: Movement): number {
    return Math.abs(this.#changeOf(amounts)) / this.#largerOf(amounts);
  }

  /** The rise and the drop that the total hides, if it does. Either may be spread over many values. */
  #cancelling(movements: readonly Movement[]): Explanation['cancelling'] {
    const stark = movements.filter(
      (each) =>
        each.value !== null &&
        Math.abs(this.#changeOf(each.amounts)) >= this.#leastCancelling &&
        this.#ownChange(each) >= 0.5 &&
        this.#isBeyondChance(each.amounts, DEVIATIONS.value),
    );
    // A request has a value in every dimension, so only the values of one dimension add up.
    const byDimension = [...groupBy(stark, ({ dimension }) => dimension).values()];
    const moved = (sign: number): number =>
      Math.max(
        0,
        ...byDimension.map((own) =>
          own.reduce((sum, { amounts }) => sum + Math.max(0, sign * this.#changeOf(amounts)), 0),
        ),
      );
    const net = this.#changeOf(this.#totals);
    const rise = Math.max(moved(1), net + moved(-1));
    const hidden = Math.min(rise, rise - net);
    const chance = this.#quantity.isCount ? DEVIATIONS.part * this.#deviationOf(this.#totals) : 0;
    const isReal = (moved(1) > 0 && moved(-1) > 0) || (stark.length > 0 && hidden > chance);
    return isReal && hidden >= this.#leastCancelling ? { rise, drop: rise - net } : undefined;
  }

  /** The values that account for a change of this size and sign, the most telling first. */
  #candidates(movements: readonly Movement[], change: number): Candidate[] {
    const found = change === 0 ? [] : movements.flatMap((movement) => this.#candidate(movement, change) ?? []);
    // When all traffic stops or starts, only a value that covers most of it can be the cause, and a status never is.
    const isOfAll = this.#hasStopped || (this.#hasStarted && this.#scopes[1].selection.conditions.length === 0);
    const kept = found.filter(({ cause }) => !isOfAll || (cause.explains > 0.8 && cause.dimension !== 'status'));
    // A status describes errors, and rarely tells where they come from.
    const isLast = ({ cause }: Candidate): number => Number(this.#measure === 'errors' && cause.dimension === 'status');
    const place = ({ cause }: Candidate): number =>
      movements.findIndex(({ dimension }) => dimension === cause.dimension);
    return kept.sort(
      (a, b) =>
        isLast(a) - isLast(b) || b.weight - a.weight || place(a) - place(b) || b.cause.explains - a.cause.explains,
    );
  }

  #candidate(movement: Movement, change: number): Candidate | undefined {
    const { dimension, value, amounts } = movement;
    const explains = this.#changeOf(amounts) / change;
    // A site's only host would explain 100% of any change. So a value's usual share of the traffic is subtracted.
    const [quieter, traffic] = [change > 0 ? 0 : 1, this.#quantity.isAudience ? 'sum' : 'requests'] as const;
    const usual = shareOf(amounts[quieter][traffic], this.#totals[quieter][traffic]);
    // A value that grew from nothing says more than a common one that grew by a little.
    const score = (Math.min(1, explains) - usual) * this.#ownChange(movement);
    const isTelling = value !== null || (usual < RARE && !this.#hasStopped && !this.#hasStarted);
    const isChance =
      this.#quantity.isCount && this.#ownChange(movement) < 1 && !this.#isBeyondChance(amounts, DEVIATIONS.part);
    if (explains < LEAST_PART || score < LEAST_SCORE || !isTelling || isChance) return undefined;
    const [before, after] = amounts.map(({ sum }) => sum / this.#quantity.per);
    return {
      cause: { dimension, value, before, after, explains: shareOf(explains, 1) },
      // Close scores are a tie, which the order of the dimensions decides.
      weight: Math.round(score * 20),
      isClear: score >= CLEAR.score && this.#isBeyondChance(amounts, DEVIATIONS.value),
    };
  }
}
