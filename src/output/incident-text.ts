import type { Breach } from '../reports/incidents/evidence.js';
import type { Incident } from '../reports/incidents/incidents.js';
import { groupBy } from '../text/group-by.js';
import { counted, humanBytes } from '../text/numbers.js';
import { cutShort } from '../text/shorten.js';

/* An incident in words, for the terminal, the page, the explorer and Markdown. Each makes them safe for its medium. */

const LONGEST_TARGET = 200;

/** What was asked for, and how it was answered. */
export function breachParts({ method, host, path, target, status, bytes, requests }: Breach): [string, string] {
  const sent = path === null ? 'other paths' : `${host ?? ''}${target ?? path}`;
  const shown = cutShort(sent, LONGEST_TARGET);
  const size = bytes === null ? '' : `, ${requests > 1 ? 'up to ' : ''}${humanBytes(bytes)}`;
  const times = requests > 1 ? `, ${counted(requests, 'request')}` : '';
  return [`${method ?? '-'} ${shown}`, `status ${status ?? '-'}${size}${times}`];
}

export function breachText(breach: Breach): string {
  return `${breachParts(breach).join(': ')} [${breach.rule}]`;
}

/** The first piece of each kind of evidence, and then the earliest others up to `most`. */
export function leadingEvidence({ evidence }: Incident, most: number): Breach[] {
  const firsts = [...groupBy(evidence, ({ rule }) => rule).values()].map(([first]) => first);
  const shown = new Set([...new Set([...firsts, ...evidence])].slice(0, Math.max(most, firsts.length)));
  return evidence.filter((breach) => shown.has(breach));
}

/** What each kind of its evidence means, and what to check. */
export function adviceOf({ evidence }: Incident): string[] {
  return [...new Set(evidence.map(({ summary }) => summary))];
}

export function reviewText({ state, reviewed_at, note }: Incident): string | undefined {
  if (state === 'open') return undefined;
  const lead = state === 'reopened' ? 'There is new evidence since the review of' : 'Reviewed';
  return `${lead} ${reviewed_at}${note === null ? '.' : `: ${note}`}`;
}
