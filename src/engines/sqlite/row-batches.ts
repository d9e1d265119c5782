export const BATCH_ROWS = 500;

/** Cuts rows, or their keys, into batches. Only the last can be short. */
export function* batches<Item>(items: Iterable<Item>, size: number = BATCH_ROWS): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
