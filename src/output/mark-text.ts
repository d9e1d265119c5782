import { groupBy } from '../text/group-by.js';
import { counted, groupDigits } from '../text/numbers.js';
import type { LocatedFlag } from '../url/explain.js';

/* The explanation of a URL, as `decode` and the explorer both give it. */

/** A URL can hold thousands of faults. So many explanations fill a screen. */
export const MOST_MARKS = 20;

export const PART_NAMES = { path: 'segment', name: 'parameter', value: 'value' } as const;

interface LeadingMarks {
  readonly shown: LocatedFlag[];
  /** A sentence that counts the others, if there are any. */
  readonly rest: string | undefined;
}

/** Each explanation once, up to `most`. The first of every flag is among them, so that a flood of one hides no other. */
export function leadingMarks(marks: readonly LocatedFlag[], most = MOST_MARKS): LeadingMarks {
  const firstsBy = (name: 'explanation' | 'flag'): LocatedFlag[] =>
    [...groupBy(marks, (mark) => mark[name]).values()].map(([first]) => first);
  const distinct = firstsBy('explanation');
  const chosen = new Set([...new Set([...firstsBy('flag'), ...distinct])].slice(0, most));
  const left = distinct.filter((mark) => !chosen.has(mark));
  const counts = [...groupBy(left, ({ flag }) => flag)].map(([flag, own]) => `${groupDigits(own.length)} ${flag}`);
  return {
    shown: distinct.filter((mark) => chosen.has(mark)),
    rest: left.length > 0 ? `Left out: ${counted(left.length, 'more explanation')} (${counts.join(', ')}).` : undefined,
  };
}
