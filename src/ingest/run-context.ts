import type { Chunk } from '../store/chunks/chunks.js';
import type { BatchWriter } from '../store/requests/batch-writer.js';
import type { WriteSession } from '../store/sessions/session.js';
import type { Parser } from './encode/parser-thread.js';
import type { LineMatcher } from './identity/line-matcher.js';
import type { Position } from './identity/position.js';
import type { StoredLines } from './identity/stored-lines.js';
import type { InputTally } from './input-tally.js';
import type { LogZones } from './log-zones.js';
import type { OtherOptions } from './other-options.js';
import type { Reread } from './second-reading.js';
import type { FileSummary, LineCounts } from './summary.js';

/** What the inputs of one run share. */
export interface RunContext {
  readonly session: WriteSession;
  readonly runId: number;
  readonly label: string;
  /** The `--log-format`, or `''`. */
  readonly readAs: string;
  /** The options as chunks record them. */
  readonly options: string;
  readonly following: boolean;
  readonly reread: Reread | undefined;
  readonly stored: StoredLines;
  readonly zones: LogZones;
  readonly otherOptions: OtherOptions;
  /** By the id of a log, those that it has been found to differ from. */
  readonly otherLogs: Map<number, ReadonlySet<number>>;
  /** By the ids of the run's inputs, their summaries. */
  readonly summaries: Map<number, FileSummary>;
  /** The ids of the requests that were added to chunks after those were stored. */
  readonly lateRequests: number[];
  readonly parser: Parser;
  readonly writer: BatchWriter;
  /** The summary's notes. Each comes from a request that is stored. */
  readonly notes: string[];
  /** Called between chunks, where a commit is safe. */
  progress(counts: Partial<LineCounts>): void;
  /** Called there too, when a slow input has no more at hand. */
  idle(): Promise<void>;
}

/** How far the import of one input has come. */
export interface Progress {
  readonly file: string;
  /** Where its finished lines end. */
  position: Position;
  /** The stored unfinished forms of its next line. */
  unfinished: Chunk[];
  readonly matcher: LineMatcher;
  /** The chunks that it has added. */
  readonly added: number[];
  readonly tally: InputTally;
  /** Set once it has stored anything. */
  readonly inputId: number | undefined;
  /** The same, but it records the input if need be. */
  recordedId(): number;
}
