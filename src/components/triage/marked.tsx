import type { JSX } from 'preact';
import { counted } from '../../text/numbers.js';
import { visible } from '../wording.js';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** About as many characters as a phone shows in ten lines. */
const USUAL_ROOM = 400;
/** Characters on either side of a marked part, and at the text's two ends. */
const CONTEXT = 60;

/** The parts of a long text that are shown: its ends, and as many of the marked parts as there is room for. */
function excerpts(length: number, spans: readonly Span[], room: number): Span[] {
  if (length <= room) return [{ start: 0, end: length }];
  const kept = [{ start: 0, end: spans.length > 0 ? CONTEXT : USUAL_ROOM - CONTEXT }];
  /** Adds up to `most` characters of a range, and says how many. A short gap is closed, as its label would be longer. */
  const keep = (from: number, to: number, most: number): number => {
    const last = kept[kept.length - 1];
    const start = from - last.end < CONTEXT ? last.end : from;
    const end = Math.max(start, Math.min(to, length, start + most));
    if (start === last.end) last.end = end;
    else kept.push({ start, end });
    return end - start;
  };
  let left = room;
  for (const { start, end } of spans) if (left > CONTEXT) left -= keep(start - CONTEXT, end + CONTEXT, left);
  keep(length - CONTEXT, length, length);
  return kept;
}

function markedParts(text: string, { start: from, end: to }: Span, spans: readonly Span[]): (string | JSX.Element)[] {
  const parts: (string | JSX.Element)[] = [];
  let at = from;
  for (const span of spans) {
    const [start, end] = [Math.max(at, span.start), Math.min(to, span.end)];
    if (end <= start) continue;
    parts.push(visible(text.slice(at, start)), <mark>{visible(text.slice(start, end))}</mark>);
    at = end;
  }
  return [...parts, visible(text.slice(at, to))];
}

interface MarkedProps {
  readonly text: string;
  /** They may overlap. */
  readonly spans: readonly Span[];
  /** About how many characters are shown. */
  readonly room?: number;
}

/** Text with some parts of it marked. Padding can neither push those out of sight nor make the page slow. */
export function Marked({ text, spans, room = USUAL_ROOM }: MarkedProps): JSX.Element {
  const sorted = spans.toSorted((a, b) => a.start - b.start);
  return (
    <code class="logged">
      {excerpts(text.length, sorted, room).flatMap((excerpt, i, all) => [
        i > 0 && <span class="gap">… {counted(excerpt.start - all[i - 1].end, 'character')} …</span>,
        ...markedParts(text, excerpt, sorted),
      ])}
    </code>
  );
}
