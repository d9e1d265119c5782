import type { ParseOptions } from '../parse/options.js';
import type { WaitOptions } from '../store/sqlite/waiting.js';
import type { CustomRule } from '../triage/rule-set.js';
import type { LineCounts } from './summary.js';

export interface ImportProgress extends Readonly<LineCounts> {
  readonly file: string;
  /** Bytes of input read so far, and in all; the total is 0 when it is unknown. */
  readonly bytesRead: number;
  readonly bytesTotal: number;
}

export interface ImportOptions extends ParseOptions, WaitOptions {
  /** The database's path. It is created if need be. */
  readonly db: string;
  /** Keeps these logs apart from those of other servers. */
  readonly label?: string;
  /** Your own triage rules. The default is the rules that the database was last judged with; `[]` drops those. */
  readonly rules?: readonly CustomRule[];
  /** Reads known lines again with these options, and replaces their requests: all of them, or none if it fails. */
  readonly reread?: boolean;
  /** Prunes requests older than this, such as `90d`, during the import. */
  readonly keep?: string;
  /** Counts what would be imported, and writes nothing. */
  readonly dryRun?: boolean;
  /** Stops the import between chunks. What was read is kept, and the summary says `stopped`. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: ImportProgress) => void;
}
