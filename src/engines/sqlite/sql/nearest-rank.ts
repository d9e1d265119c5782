/** Absorbs the rounding error of the product, which makes 0.07 * 100 slightly more than 7. */
const ROUNDING_ERROR = 1e-9;

/** Returns the index of a percentile among `count` sorted values, by the nearest-rank method. */
export function rankIndex(count: number, fraction: number): number {
  return Math.ceil(fraction * count - ROUNDING_ERROR) - 1;
}
