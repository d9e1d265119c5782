import type { BatchWriter } from '../store/requests/batch-writer.js';
import type { WriteSession } from '../store/sessions/session.js';
import type { Parser } from './encode/parser-thread.js';
import type { KnownContent } from './identity/known-content.js';
import type { KnownLines } from './known-lines.js';
import type { LineCounts } from './summary.js';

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
  readonly content: KnownContent;
  readonly knownLines: KnownLines;
  readonly parser: Parser;
  readonly writer: BatchWriter;
  /** The summary's notes. Each comes from a request that is stored. */
  readonly notes: string[];
  /** Called between chunks, where a commit is safe. `urgent` means that no more input is at hand. */
  progress(counts: Partial<LineCounts>, urgent: boolean): void;
}
