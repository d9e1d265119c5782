import { LRUCache } from 'lru-cache';

/** Returns a cache that holds up to `mostBytes`, and drops the entries that were used longest ago. */
export function sizedCache<Value extends object>(
  mostBytes: number,
  bytesOf: (value: Value) => number,
): LRUCache<string, Value> {
  return new LRUCache({ maxSize: mostBytes, sizeCalculation: (value, key) => bytesOf(value) + key.length });
}
