import { printable } from '../text/printable.js';
import { type Finding, isInHeader } from '../triage/evidence.js';
import type { Sink } from './sink.js';
import { styled, wrap } from './terminal-text.js';

const LABEL_WIDTH = 11;

/** A label and its text, which is wrapped and indented if it is too long. */
export function labelled(label: string, text: string, sink: Sink): string {
  const lines = wrap(printable(text), Math.max(20, sink.width - LABEL_WIDTH));
  return lines.map((line, i) => `${(i === 0 ? `  ${label}` : '').padEnd(LABEL_WIDTH)}${line}\n`).join('');
}

/** Printable ASCII with carets under a range of it. Only the part around the range is shown if it does not fit. */
export function pointedAt(label: string, raw: string, start: number, end: number, sink: Sink): string {
  const room = Math.max(20, sink.width - LABEL_WIDTH);
  const from = raw.length <= room ? 0 : Math.max(0, Math.min(start - Math.floor(room / 4), raw.length - room));
  const to = Math.min(raw.length, from + room);
  const shown =
    (from > 0 ? '…' : raw.slice(0, 1)) +
    raw.slice(from + 1, to - 1) +
    (to < raw.length ? '…' : raw.slice(Math.max(to - 1, 1), to));
  const carets = styled('^'.repeat(Math.max(0, Math.min(end, to) - start)), 'high', sink.colour);
  return `${`  ${label}`.padEnd(LABEL_WIDTH)}${shown}\n${carets && `${' '.repeat(LABEL_WIDTH + start - from)}${carets}\n`}`;
}

export function severityTag(severity: Finding['severity'], sink: Sink): string {
  return styled(severity.toUpperCase(), severity, sink.colour);
}

/** Where a rule matched, how the match was disguised, and why it matters. */
export function findingText(finding: Finding, sink: Sink, decoded?: string | null): string {
  const isHeader = isInHeader(finding);
  return [
    finding.raw &&
      pointedAt(isHeader ? finding.place.replace('user-', '') : 'raw', finding.raw, finding.start, finding.end, sink),
    decoded && labelled(isHeader ? 'url' : 'decoded', decoded, sink),
    finding.steps && labelled('disguise', finding.steps, sink),
    labelled('why', `${finding.summary}${finding.reference && ` (${finding.reference})`}`, sink),
  ]
    .filter(Boolean)
    .join('');
}
