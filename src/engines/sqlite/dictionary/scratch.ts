import { release } from '../../../store/columns/release.js';

/*
 * A question about millions of values needs arrays of as many numbers. The garbage collector would let those of
 * several questions pile up, so they are freed as soon as their question is answered.
 */

/** A smaller array is not worth the call. */
const LEAST_FREED_BYTES = 2 ** 16;

let pending: ArrayBufferView[] | undefined;

/** Marks an array that nothing reads once the enclosing `withScratch` has returned. Outside of one, it does nothing. */
export function scratch<Items extends ArrayBufferView>(array: Items): Items {
  if (array.byteLength >= LEAST_FREED_BYTES) pending?.push(array);
  return array;
}

/** Runs synchronous work, and then frees the arrays that it marked as `scratch`. */
export function withScratch<Result>(work: () => Result): Result {
  const outer = pending;
  const own: ArrayBufferView[] = [];
  pending = own;
  try {
    return work();
  } finally {
    pending = outer;
    for (const array of own) release(array);
  }
}
