import { Worker } from 'node:worker_threads';
import { errorMessage, LogsieveError } from '../../errors.js';
import { LONGEST_CHUNK } from '../../input/cursor.js';
import { packageFile } from '../../package-files.js';
import { asBuffer } from '../../text/bytes.js';
import { Remote } from '../../threads/remote.js';
import type { ChunkParser } from './chunk-parser.js';
import type { ParsedChunk, ParseJob, ParserSetup } from './parsed-chunk.js';

/** Enough chunks to keep the parser busy through a commit, and few enough to bound memory. */
export const CHUNKS_IN_FLIGHT = 12;

/** `bytes` is a copy of the job's bytes. It is overwritten once more than `CHUNKS_IN_FLIGHT` jobs have followed. */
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

/** What a parser's worker thread answers. */
export interface ParserMethods extends Pick<ChunkParser, 'parse'> {
  setUp(setup: ParserSetup): void;
}

/** Below this much input, starting a worker takes longer than it saves. */
export const WORKER_WORTHWHILE = 1024 * 1024;
/** V8 would otherwise let the worker's garbage grow to several times its live data. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 512 };

function startThread(setup: ParserSetup): Remote<ParserMethods> {
  const worker = new Worker(packageFile('dist/ingest/encode/worker.js'), { resourceLimits: HEAP_LIMITS, execArgv: [] });
  const thread = Remote.inThread<ParserMethods>(worker, (cause) => new Error(cause));
  thread.call('setUp', setup).catch((error: Error) => thread.kill(error));
  return thread;
}

/** Parses on a worker thread while this thread stores. It starts now if `isEager`, or else with the first job. */
export function workerParser(setup: ParserSetup, isEager: boolean): Parser {
  let thread = isEager ? startThread(setup) : undefined;
  // A few shared buffers are reused in turn. New buffers would be slow to touch, and make V8 collect garbage often.
  const buffers: SharedArrayBuffer[] = [];
  let jobs = 0;
  return {
    async parse(job) {
      const turn = jobs++ % (CHUNKS_IN_FLIGHT + 1);
      buffers[turn] ??= new SharedArrayBuffer(LONGEST_CHUNK + 16);
      const bytes = new Uint8Array(buffers[turn], 0, job.bytes.length);
      // Unlike `set`, `fill` copies to shared memory at full speed.
      asBuffer(bytes).fill(job.bytes);
      thread ??= startThread(setup);
      try {
        return { ...(await thread.call('parse', { ...job, bytes })), bytes: asBuffer(bytes) };
      } catch (error) {
        throw new LogsieveError(
          `The parser stopped (${errorMessage(error)}). What was stored is safe; run the import again to finish.`,
        );
      }
    },
    close: async () => thread?.kill(new Error('it was closed')),
  };
}
