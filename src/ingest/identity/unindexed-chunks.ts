import type { ChunkSpan } from '../../store/chunks/chunk-search.js';
import { DAY } from '../../time/calendar.js';
import type { ParsedLines } from './parsed-lines.js';
import { overlap } from './time-spans.js';

/** A new chunk up to this size is indexed whatever its time, so that thousands cannot pile up here. */
const SMALL_CHUNK_LINES = 256;

export interface Unindexed extends ChunkSpan {
  /** The lines before this index are already indexed. */
  readonly from: number;
  readonly isSmallAndNew: boolean;
}

const isAlwaysWanted = (chunk: Unindexed): boolean => chunk.isSmallAndNew || chunk.first_time === null;

/** The chunks of one label that have lines which are not in its index. */
export class UnindexedChunks {
  readonly #all: Map<number, Unindexed>;
  /** Those that may be wanted for lines on the days of `#days`. Going through all for each new chunk would be quadratic. */
  #near = new Map<number, Unindexed>();
  #days = '';

  constructor(stored: readonly ChunkSpan[]) {
    this.#all = new Map(stored.map((span) => [span.id, { ...span, from: 0, isSmallAndNew: false }]));
  }

  has(id: number): boolean {
    return this.#all.has(id);
  }

  /** `from` is the index of the first line that is new or changed. */
  add(span: ChunkSpan, from: number): void {
    const earlier = this.#all.get(span.id)?.from ?? from;
    const chunk = { ...span, from: Math.min(from, earlier), isSmallAndNew: span.lines <= SMALL_CHUNK_LINES };
    for (const chunks of [this.#all, this.#near]) chunks.set(span.id, chunk);
  }

  delete(id: number): void {
    for (const chunks of [this.#all, this.#near]) chunks.delete(id);
  }

  /** The chunks that may hold one of these lines. */
  around({ span, zone }: ParsedLines): Unindexed[] {
    const [first, last] = [span.first_time, span.last_time].map((time) => Math.floor(Number(time) / DAY));
    if (this.#days !== `${first} ${last}`) {
      const days = { first_time: first * DAY, last_time: (last + 1) * DAY };
      this.#days = `${first} ${last}`;
      this.#near = new Map([...this.#all].filter(([, chunk]) => isAlwaysWanted(chunk) || overlap(chunk, days, true)));
    }
    return [...this.#near.values()].filter(
      (chunk) => isAlwaysWanted(chunk) || overlap(chunk, span, (chunk.zone ?? undefined) !== zone),
    );
  }
}
