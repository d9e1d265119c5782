import type { ExampleLine } from '../parse/reading-report.js';

/** Every line that was read is counted in exactly one of `new`, `known`, `rejected` and `skipped`. */
export interface LineCounts {
  /** Requests stored now. */
  new: number;
  /** Lines that an earlier import already accounted for. */
  known: number;
  rejected: number;
  /** Blank lines and W3C directives. */
  skipped: number;
  /** New requests that have a flag. */
  flagged: number;
}

export interface FileSummary extends LineCounts {
  readonly file: string;
  /** `skipped` is for a file that was found in a directory and is not an access log. */
  state: 'done' | 'failed' | 'skipped' | 'stopped';
  formats: string[];
  /** Why it failed or was skipped. */
  problem: string | null;
  /** The first line that could not be read, with the place where matching stopped. */
  first_rejected: string | null;
  /** If its layout was inferred: a `--log-format` that reads it in the same way, and the values of one line. */
  inferred?: { readonly log_format: string; readonly example: ExampleLine };
}

export interface ImportSummary extends LineCounts {
  /** The number to give to `undo`; null for a dry run, or when there was nothing to read. */
  run: number | null;
  /**
   * How many new requests have a finding of `medium` or above, before any suppression. A dry run does not count them.
   */
  suspicious?: number;
  /** With `reread`: how many of the known lines had their request replaced. */
  reread?: number;
  /** With `keep`: how many requests were pruned, old or new. */
  pruned?: number;
  readonly files: FileSummary[];
  /** Guesses that the import made, such as the zone of times without an offset. */
  readonly notes: string[];
  /** Signs that something is wrong although the import went through. */
  readonly warnings: string[];
}

export function noLines(): LineCounts {
  return { new: 0, known: 0, rejected: 0, skipped: 0, flagged: 0 };
}

export function addCounts(total: LineCounts, counts: Partial<LineCounts>, sign = 1): void {
  for (const name of Object.keys(noLines()) as (keyof LineCounts)[]) total[name] += sign * (counts[name] ?? 0);
}

export function emptySummary(): ImportSummary {
  return { run: null, ...noLines(), files: [], notes: [], warnings: [] };
}

export function emptyFileSummary(file: string): FileSummary {
  return { file, state: 'done', formats: [], ...noLines(), problem: null, first_rejected: null };
}
