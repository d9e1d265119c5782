import type { Chunk } from '../../store/chunks/chunks.js';
import type { BatchWriter } from '../../store/requests/batch-writer.js';
import type { WriteSession } from '../../store/sessions/session.js';
import type { Parser } from '../encode/parser-thread.js';
import type { LineMatcher } from '../identity/line-matcher.js';
import type { Position } from '../identity/position.js';
import type { StoredLines } from '../identity/stored-lines.js';
import type { FileSummary } from '../summary.js';
import type { InputTally, TallyContext } from './input-tally.js';
import type { LogZones } from './log-zones.js';
import type { OptionMismatches } from './option-mismatches.js';

/** The state of an `import --reread`. */
export interface RereadState {
  /** Whether any line has been read again. */
  hasChanged: boolean;
  /** Whether the new options hide something that the old options stored. */
  hidesMore: boolean;
  /** By chunk id, a 1 for each line that has been read again. Two copies of a log lead to the same lines. */
  readonly done: Map<number, Uint8Array>;
}

/** What the inputs of one run share. */
export interface RunContext extends TallyContext {
  readonly session: WriteSession;
  readonly runId: number;
  readonly label: string;
  /** The run's options, as the JSON that chunks record. */
  readonly options: string;
  readonly reread: RereadState | undefined;
  readonly stored: StoredLines;
  readonly zones: LogZones;
  readonly mismatches: OptionMismatches;
  /** By the id of a log, the ids of the logs that it was found to differ from. */
  readonly differentLogs: Map<number, ReadonlySet<number>>;
  /** The summaries of the run's inputs, by input id. */
  readonly summaries: Map<number, FileSummary>;
  /** The ids of the requests that were added to chunks that were already stored. */
  readonly lateRequests: number[];
  readonly parser: Parser;
  readonly writer: BatchWriter;
  /** Called between chunks when a slow input has nothing more for now. It may commit. */
  onIdle(): Promise<void>;
}

/** The state of the import of one input. */
export interface InputState {
  readonly file: string;
  /** The end of the input's last finished line. */
  position: Position;
  /** The provisional chunks that hold a start of the input's next line. */
  unfinished: Chunk[];
  readonly matcher: LineMatcher;
  /** The ids of the chunks that the input has added. */
  readonly addedChunks: number[];
  readonly tally: InputTally;
  /** The input's row in `inputs`, which is written when the input first stores something. */
  readonly inputId: number | undefined;
  /** Returns `inputId`, and writes that row first if need be. */
  ensureInputId(): number;
}
