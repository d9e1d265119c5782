import { counted, groupDigits } from '../text/numbers.js';
import type { MissingFields } from './reading-report.js';

/** Counts of the new lines of one log. */
interface ReadCounts {
  readonly requests: number;
  /** Rejected lines, other than a server's notices about itself. */
  readonly unread: number;
  readonly missing: MissingFields;
  readonly formats: readonly string[];
}

/** A field is reported as missing if this share of the requests lacks it. */
const NEARLY_ALL = 0.9;
/** A follower often reads only one or two lines, which say nothing about the format. */
const FEWEST_LINES = 3;

/** Warnings for a log of which little was understood. `isWhole` says that the counts cover the whole log. */
export function poorReadingWarnings({ requests, unread, missing, formats }: ReadCounts, isWhole: boolean): string[] {
  const warnings: string[] = [];
  const fewest = isWhole ? 1 : FEWEST_LINES;
  if (unread > requests && unread >= fewest) {
    warnings.push(
      `${groupDigits(unread)} of ${counted(unread + requests, 'line')} could not be read. ` +
        'If they are requests, give their format with --log-format. "logsieve status" gives the reasons.',
    );
  }
  // A Network Load Balancer logs connections, which have no target or status.
  const expected = formats.some((name) => name.startsWith('nlb'))
    ? (['client'] as const)
    : (['client', 'target', 'status'] as const);
  const absent = expected.filter((name) => requests >= fewest && missing[name] >= NEARLY_ALL * requests);
  if (absent.length > 0) {
    warnings.push(
      `${absent.every((name) => missing[name] === requests) ? 'no' : 'hardly any'} new request has a ${absent.join(' or ')}. ` +
        'If the log does have that, name the field with --log-format.',
    );
  }
  return warnings;
}
