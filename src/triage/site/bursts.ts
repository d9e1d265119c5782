/** One request in a possible burst. Requests with the same `key` count as one. */
export interface BurstEvent {
  readonly time: number;
  readonly key: number | string;
}

/**
 * Returns the events that lie in some window with at least `least` different keys. The events must be sorted by time.
 */
export function inBursts<Event extends BurstEvent>(events: readonly Event[], least: number, windowMs: number): Event[] {
  const inWindow = new Map<number | string, number>();
  const found: Event[] = [];
  let first = 0;
  let taken = 0;
  events.forEach(({ time, key }, last) => {
    inWindow.set(key, (inWindow.get(key) ?? 0) + 1);
    for (; time - events[first].time > windowMs; first++) {
      const left = (inWindow.get(events[first].key) ?? 0) - 1;
      if (left > 0) inWindow.set(events[first].key, left);
      else inWindow.delete(events[first].key);
    }
    if (inWindow.size < least) return;
    for (taken = Math.max(taken, first); taken <= last; taken++) found.push(events[taken]);
  });
  return found;
}
