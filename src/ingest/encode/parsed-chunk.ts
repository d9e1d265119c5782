import type { StreamState } from '../../formats/format.js';
import type { SealedPeople } from '../../parse/forgotten-people.js';
import type { ParseOptions } from '../../parse/options.js';
import type { ReadingReport } from '../../parse/reading-report.js';
import type { RejectedExample } from '../../parse/rejected-example.js';
import type { Batch, RejectRow } from '../../store/columns/batch.js';
import type { CustomRule } from '../../triage/rule-set.js';

export interface ParserSetup extends ParseOptions {
  readonly label?: string;
  readonly rules?: readonly CustomRule[];
  readonly forgotten?: SealedPeople;
  /** The states after the label's latest chunks that had an inferred layout. */
  readonly recentStates: readonly StreamState[];
}

export interface ParseJob {
  readonly bytes: Uint8Array;
  /** The parser's state and the running hash before these lines. By default, the lines follow the last job's. */
  readonly after?: { readonly state: StreamState; readonly hash: number };
  /** The stored lines before these, if they end inside a line that a container runtime split. */
  readonly earlier?: Uint8Array;
}

/** What is known of a chunk once its lines are read. */
export interface ChunkFacts {
  readonly rejects: readonly RejectRow[];
  /** The indexes of the lines that belong to a forgotten person, and are from before they were forgotten. */
  readonly forgotten: readonly number[];
  /** For each line: the offset of its end, the running hash after it, and its fingerprint. */
  readonly ends: Uint32Array;
  readonly hashes: Uint32Array;
  readonly fingerprints: Uint32Array;
  readonly digest: Uint8Array;
  readonly provisional: boolean;
  readonly state: StreamState;
  readonly report: ReadingReport;
  /** The first rejected line, apart from a server's notices about itself. */
  readonly firstRejected?: RejectedExample & { readonly line: number };
}

export interface ParsedChunk extends ChunkFacts, Batch {
  /** The indexes of the lines whose request has a flag. */
  readonly flagged: readonly number[];
}
