/**
 * Something that a day's requests showed, such as "this path was a dead link". It is a 52-bit hash of its parts, so the
 * stored history holds no text from a log.
 */
export type Fact = number;

export function fact(...parts: readonly (string | number)[]): Fact {
  const text = parts.join('\n');
  let high = 0x811c_9dc5;
  let low = 0x9e37_79b9;
  for (let i = 0; i < text.length; i++) {
    high = Math.imul(high ^ text.charCodeAt(i), 0x0100_0193);
    low = Math.imul(low ^ text.charCodeAt(i), 0x85eb_ca6b);
    low ^= low >>> 15;
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

/**
 * Answers questions about how often facts were seen. Answers are yes or no, so most stay the same as the counts grow,
 * and few days need judging again.
 */
export interface Facts {
  atLeast(least: number, seen: Fact): boolean;
  /** Whether count(seen) >= least + factor * count(other). */
  outweighs(least: number, seen: Fact, factor: number, other: Fact): boolean;
}

/** What a site's whole log has shown, including the days before and after the one being judged. */
export interface History extends Facts {
  /** The day that is being judged, counted from 1970. */
  readonly day: number;
  everServed(path: number): boolean;
  servedEarlier(path: number): boolean;
  /** Whether the log holds at least this many requests from earlier days. */
  hasEarlier(requests: number): boolean;
}

export class FactCounts implements Facts {
  readonly #counts = new Map<Fact, number>();

  add(seen: Fact, times = 1): void {
    if (times > 0) this.#counts.set(seen, this.count(seen) + times);
  }

  /** Each fact followed by its count. */
  packed(): Float64Array {
    return Float64Array.from([...this.#counts].flat());
  }

  count(seen: Fact): number {
    return this.#counts.get(seen) ?? 0;
  }

  atLeast(least: number, seen: Fact): boolean {
    return this.count(seen) >= least;
  }

  outweighs(least: number, seen: Fact, factor: number, other: Fact): boolean {
    return this.count(seen) >= least + factor * this.count(other);
  }
}
