import type { Worker } from 'node:worker_threads';
import { errorMessage, LogsieveError } from '../../errors.js';
import { LONGEST_CHUNK } from '../../input/cursor.js';
import { asBuffer } from '../../input/peek.js';
import { threadCount } from '../../threads.js';
import type { ChunkParser } from './chunk-parser.js';
import { joinHalves, type ParsedChunk, type ParseJob, type ParserSetup } from './parsed-chunk.js';
import { takeWorker } from './worker-start.js';

/** Enough chunks with the parser to keep it busy through a commit, and few enough to bound memory. */
export const CHUNKS_IN_FLIGHT = 12;

/** `bytes` is a copy of the job's. It is valid for as long as no more than `CHUNKS_IN_FLIGHT` jobs have followed. */
export type ParseResult = ParsedChunk & { readonly bytes: Buffer };

/** Parses jobs in the order given. It copies a job's bytes before it returns. */
export interface Parser {
  parse(job: ParseJob): Promise<ParseResult>;
  close(): Promise<unknown>;
}

/** Parses on this thread, which is quicker than starting another for a small import. */
export function inlineParser(setup: ParserSetup): Parser {
  let loading: Promise<{ parse(job: ParseJob): ParsedChunk }> | undefined;
  return {
    async parse(job) {
      loading ??= import('./chunk-parser.js').then(({ ChunkParser }) => new ChunkParser(setup));
      const bytes = Buffer.from(job.bytes);
      return { ...(await loading).parse({ ...job, bytes }), bytes };
    },
    close: async () => {},
  };
}

/** A `ChunkParser` on a worker thread, which starts with the first job or when it is told to. */
class ParserThread {
  readonly #setup: ParserSetup;
  readonly #waiting: { resolve(result: never): void; reject(error: Error): void }[] = [];
  #worker: Worker | undefined;
  #failure: Error | undefined;

  constructor(setup: ParserSetup) {
    this.#setup = setup;
  }

  start(): Worker {
    if (this.#worker) return this.#worker;
    this.#worker = takeWorker()
      .on('message', (result: unknown) => this.#waiting.shift()?.resolve(result as never))
      .on('error', (error) => this.#fail(errorMessage(error)))
      .on('exit', (code) => this.#fail(`exit code ${code}`));
    this.#worker.postMessage(this.#setup);
    return this.#worker;
  }

  run<Step extends keyof ChunkParser>(
    step: Step,
    job: Parameters<ChunkParser[Step]>[0],
  ): Promise<ReturnType<ChunkParser[Step]>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#waiting.push({ resolve, reject });
      this.start().postMessage([step, job]);
    });
  }

  async close(): Promise<void> {
    this.#fail('it was closed');
    await this.#worker?.terminate();
  }

  #fail(cause: string): void {
    this.#failure ??= new LogsieveError(
      `The parser stopped (${cause}). What was stored is safe; run the import again to finish.`,
    );
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
  }
}

/** One thread stores, and V8 compiles and collects garbage on another. */
const CORES_FOR_TWO_HALVES = 4;

/** Parses on worker threads while this one stores. They start at once if `eager`, and otherwise with the first job. */
export function workerParser(setup: ParserSetup, eager: boolean): Parser {
  const first = new ParserThread(setup);
  const second = threadCount() >= CORES_FOR_TWO_HALVES ? new ParserThread(setup) : undefined;
  // Fresh memory is slow to touch, and V8 collects garbage for every few buffers that are handed over. So the same
  // few are shared with the workers, in turn.
  const buffers: SharedArrayBuffer[] = [];
  let jobs = 0;
  const parse = async (job: ParseJob): Promise<ParsedChunk> => {
    if (!second) return first.run('parse', job);
    const scanned = await first.run('scan', job);
    return joinHalves(scanned, await second.run('encode', { rows: scanned.rows, bytes: job.bytes }));
  };
  if (eager) for (const thread of [first, second]) thread?.start();
  return {
    async parse(job) {
      const turn = jobs++ % (CHUNKS_IN_FLIGHT + 1);
      buffers[turn] ??= new SharedArrayBuffer(LONGEST_CHUNK + 16);
      const bytes = new Uint8Array(buffers[turn], 0, job.bytes.length);
      // Unlike `set`, this copies to shared memory at full speed.
      asBuffer(bytes).fill(job.bytes);
      return { ...(await parse({ ...job, bytes })), bytes: asBuffer(bytes) };
    },
    close: () => Promise.all([first.close(), second?.close()]),
  };
}
