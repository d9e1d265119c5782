import { LRUCache } from 'lru-cache';

/** A full cache takes in only one new key of so many. Most are ids that never recur, and evicting for each is slow. */
const MISSES_PER_EVICTION = 16;

/** Caches the results of a pure function of one string, for up to `most` recently used strings. */
export function memoize<Key extends string, Result>(most: number, compute: (key: Key) => Result): (key: Key) => Result {
  let cache: LRUCache<string, { readonly result: Result }> | undefined;
  let misses = 0;
  return (key) => {
    // The cache sets its room aside at once, and most commands never call a memoized function.
    cache ??= new LRUCache({ max: most });
    const cached = cache.get(key);
    if (cached) return cached.result;
    if (cache.size === most && ++misses % MISSES_PER_EVICTION !== 0) return compute(key);
    // In V8, a slice of a log line keeps the line's whole block in memory. A copy does not, and JSON copies fastest.
    const copy: Key = JSON.parse(JSON.stringify(key));
    const result = compute(copy);
    cache.set(copy, { result });
    return result;
  };
}
