import type { JSX } from 'preact';
import type { Verdict } from '../../reports/incidents/verdict.js';
import { setting, viewing } from '../address.js';
import { Link } from '../link.js';

export const TO_TRIAGE = [viewing('triage'), setting({ part: undefined, severity: undefined })];

interface VerdictProps {
  readonly verdict: Verdict | undefined;
  readonly isFailed?: boolean;
  /** At the head of triage, it has nowhere to lead. */
  readonly isHeading?: boolean;
}

/** Without a verdict, it says that one is on its way, or that none could be had. */
export function VerdictLine({ verdict, isFailed, isHeading }: VerdictProps): JSX.Element {
  const style = `card verdict ${verdict ? (verdict.incidents > 0 ? 'alarming' : '') : 'soft'}`;
  const text = verdict?.text ?? (isFailed ? 'There is no verdict on attacks.' : 'Judging attacks…');
  if (isHeading) return <p class={`${style} heading`}>{text}</p>;
  return (
    <Link class={style} title="Open triage" to={TO_TRIAGE}>
      {isFailed ? `${text} Triage says why.` : text}
    </Link>
  );
}
