import type { HistorySettings } from '../history/prune.js';
import { abortSignal, boolean, type Checked, callback, text } from '../options.js';
import { PARSE } from '../parse/option-schemas.js';
import type { WaitOptions } from '../store/sqlite/waiting.js';
import type { CustomRule } from '../triage/rule-set.js';
import type { LineCounts } from './summary.js';

export interface ImportProgress extends Readonly<LineCounts> {
  readonly file: string;
  /** Bytes of input read so far, and in all; the total is 0 when it is unknown. */
  readonly bytes_read: number;
  readonly bytes_total: number;
}

export const IMPORT = {
  ...PARSE,
  /** Keeps these logs apart from those of other servers. */
  label: text,
  /** Reads known lines again with these options, and replaces their requests: all of them, or none if it fails. */
  reread: boolean,
  /** Prunes requests older than this, such as `90d`, during the import. */
  keep: text,
  /** Counts what would be imported, and writes nothing. */
  dryRun: boolean,
  /** Stops the import between chunks. What was read is kept, and the summary says `stopped`. */
  signal: abortSignal,
  onProgress: callback<(progress: ImportProgress) => void>(),
};

/** The options of one import run, with the settings of the `Logsieve`. */
export interface RunOptions extends Checked<typeof IMPORT>, WaitOptions, HistorySettings {
  readonly db: string;
  readonly rules?: readonly CustomRule[];
  /** Leaves the days unjudged, for a temporary database that is asked about neither findings nor people. */
  readonly skipsJudging?: boolean;
}
