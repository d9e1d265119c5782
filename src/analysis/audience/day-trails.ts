import { AGENTLESS_SHARE } from '../../audience/obstacles.js';
import type { Database } from '../../store/sqlite/database.js';
import type { DayChunk, DayChunks } from './day-chunks.js';
import { stepColumns } from './step-columns.js';
import { labelHash, type StepValues } from './step-values.js';
import { mix, TrailBatch } from './trail-batch.js';

/** A batch takes about 60 bytes for each request. A busier day is cut into batches by address and agent. */
export const BATCH_REQUESTS = 500_000;
/** Addresses and agents are hashed into this many buckets, and a batch is a run of buckets. */
const BUCKETS = 4096;

interface Cut {
  readonly from: number;
  readonly to: number;
  readonly size: number;
}

function countByBucket({ columns, rows }: DayChunk, sizes: Uint32Array): void {
  const [clients, agents] = columns.several('client', 'agent');
  for (let i = 0; i < rows.length; i++) sizes[mix(clients[rows[i]], agents[rows[i]]) % BUCKETS]++;
}

function countAgentless({ columns, rows }: DayChunk): number {
  const agents = columns.get('agent');
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (agents[rows[i]] === 0) count++;
  return count;
}

function rowsIn({ columns, rows }: DayChunk, { from, to }: Cut): Int32Array {
  if (to - from === BUCKETS) return rows;
  const [clients, agents] = columns.several('client', 'agent');
  const found = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) {
    const bucket = mix(clients[rows[i]], agents[rows[i]]) % BUCKETS;
    if (bucket >= from && bucket < to) found[count++] = rows[i];
  }
  return found.subarray(0, count);
}

function cutsOf({ chunks, batchRequests }: DaySource, day: number): Cut[] {
  const sizes = new Uint32Array(BUCKETS);
  for (const chunk of chunks.of(day)) countByBucket(chunk, sizes);
  const cuts: Cut[] = [];
  let [from, size] = [0, 0];
  for (let bucket = 0; bucket < BUCKETS; bucket++) {
    if (size > 0 && size + sizes[bucket] > batchRequests) {
      cuts.push({ from, to: bucket, size });
      [from, size] = [bucket, 0];
    }
    size += sizes[bucket];
  }
  return [...cuts, { from, to: BUCKETS, size }];
}

export interface DaySource {
  readonly db: Database;
  readonly values: StepValues;
  readonly chunks: DayChunks;
  readonly batchRequests: number;
}

/** The requests of one day, in batches of bounded size. */
export class DayTrails {
  readonly #source: DaySource;
  readonly #day: number;
  readonly #cuts: readonly Cut[];
  /** By the label's hash. */
  readonly #agents = new Map<number, { requests: number; agentless: number }>();
  /** The batch that was read last. For most days that is the only one. */
  #kept: readonly [Cut, TrailBatch] | undefined;

  constructor(source: DaySource, day: number) {
    let size = 0;
    for (const chunk of source.chunks.of(day)) {
      size += chunk.rows.length;
      const label = labelHash(chunk.label);
      const { requests = 0, agentless = 0 } = this.#agents.get(label) ?? {};
      this.#agents.set(label, { requests: requests + chunk.rows.length, agentless: agentless + countAgentless(chunk) });
    }
    this.#source = source;
    this.#day = day;
    this.#cuts = size > source.batchRequests ? cutsOf(source, day) : [{ from: 0, to: BUCKETS, size }];
  }

  /** Whether the log of a `Step.label` has no agents on this day. */
  lacksAgents(label: number): boolean {
    const { requests = 0, agentless = 0 } = this.#agents.get(label) ?? {};
    return agentless > AGENTLESS_SHARE * requests;
  }

  /** A batch is valid until the next one is requested. */
  *batches(): Generator<TrailBatch> {
    const { db, values } = this.#source;
    for (const cut of this.#kept ? this.#cuts.toReversed() : this.#cuts) {
      if (this.#kept?.[0] !== cut) {
        this.#kept = undefined;
        this.#kept = [cut, new TrailBatch(stepColumns(db, values, this.#day, this.#chunksOf(cut), cut.size))];
      }
      yield this.#kept[1];
    }
  }

  *#chunksOf(cut: Cut): Generator<DayChunk> {
    for (const chunk of this.#source.chunks.of(this.#day)) yield { ...chunk, rows: rowsIn(chunk, cut) };
  }
}
