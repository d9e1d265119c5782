import type { JSX } from 'preact';
import type { Value } from '../../query/question.js';
import type { Finding } from '../../triage/evidence.js';
import { useSurface } from '../surface.js';
import { shortened, statusClass, visible } from '../wording.js';
import { Marked } from './marked.js';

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
        <span class="soft">
          {visible([end > start && `In ${shortened(place)}`, logged].filter(Boolean).join('; '))}
        </span>
      </p>
      {raw && (end > start || logged) && <Marked text={raw} spans={end > start ? [finding] : []} />}
      {url && url !== raw && <p class="logged soft">URL: {shortened(url)}</p>}
      {steps && <p class="logged soft">{visible(steps)}</p>}
    </div>
  );
}
