import type { JSX } from 'preact';
import type { Value } from '../../query/question.js';
import type { Finding } from '../../triage/evidence.js';
import { useSurface } from '../surface.js';
import { shortened, statusClass, visible } from '../wording.js';

export function Status({ status, named }: { status: Value | undefined; named?: boolean }): JSX.Element {
  const name = useSurface().statuses[String(status)];
  return (
    <>
      <span class={`status swatch ${statusClass(status)}`} title={name}>
        {visible(status ?? '–')}
      </span>
      {named && name && <span class="soft"> {name}</span>}
    </>
  );
}

export function Severity({ severity }: { severity: string }): JSX.Element {
  return <span class={`tag ${severity}`}>{severity}</span>;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Text with some parts of it marked. Spans may overlap. */
export function Marked({ text, spans }: { text: string; spans: readonly Span[] }): JSX.Element {
  const parts: (string | JSX.Element)[] = [];
  let at = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (end <= at) continue;
    parts.push(visible(text.slice(at, start)), <mark>{visible(text.slice(Math.max(at, start), end))}</mark>);
    at = end;
  }
  return (
    <code class="logged">
      {parts}
      {visible(text.slice(at))}
    </code>
  );
}

interface EvidenceProps {
  readonly finding: Finding;
  /** The decoded URL and where it was logged, unless the screen has them elsewhere. */
  readonly url?: string | null;
  readonly logged?: string;
}

/** Why a rule matched: the text that it read, with the matching part marked. */
export function Evidence({ finding, url, logged }: EvidenceProps): JSX.Element {
  const { severity, rule, place, summary, raw, start, end, steps } = finding;
  return (
    <div class="evidence">
      <p>
        <Severity severity={severity} /> <b>{visible(rule)}</b> {visible(summary)}{' '}
        <span class="soft">{visible([end > start && `In ${place}`, logged].filter(Boolean).join('; '))}</span>
      </p>
      {raw && (end > start || logged) && <Marked text={raw} spans={end > start ? [finding] : []} />}
      {url && url !== raw && <p class="logged soft">URL: {shortened(url)}</p>}
      {steps && <p class="logged soft">{visible(steps)}</p>}
    </div>
  );
}
