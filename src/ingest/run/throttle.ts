/** The pause after each run of a task. */
interface Spacing {
  readonly leastMs: number;
  readonly mostMs: number;
  /** Within those bounds, the pause is this many times as long as the task took. */
  readonly timesItsCost: number;
}

/**
 * Spaces out a recurring task by its cost, so that it takes a fixed share of the time however large the database is.
 */
export class Throttle {
  readonly #spacing: Spacing;
  #next: number;

  constructor(spacing: Spacing, firstInMs = 0) {
    this.#spacing = spacing;
    this.#next = performance.now() + firstInMs;
  }

  get isDue(): boolean {
    return performance.now() >= this.#next;
  }

  /** Call this when the task begins, and call the returned function when the task is done. */
  start(): () => void {
    const { leastMs, mostMs, timesItsCost } = this.#spacing;
    const started = performance.now();
    return () => {
      const now = performance.now();
      this.#next = now + Math.min(mostMs, Math.max(leastMs, timesItsCost * (now - started)));
    };
  }
}
