import type { JSX } from 'preact';
import type { Verdict } from '../../reports/incidents/verdict.js';
import { setting, viewing } from '../address.js';
import { Link } from '../link.js';

export const TO_TRIAGE = [viewing('triage'), setting({ part: undefined, severity: undefined })];

/** Without a verdict, it says that one is on its way, or that none could be had. */
export function VerdictLine({ verdict, isFailed }: { verdict: Verdict | undefined; isFailed?: boolean }): JSX.Element {
  const style = verdict ? (verdict.incidents > 0 ? 'alarming' : '') : 'soft';
  return (
    <Link class={`card verdict ${style}`} title="Open triage" to={TO_TRIAGE}>
      {verdict?.text ?? (isFailed ? 'There is no verdict on attacks. Triage says why.' : 'Judging attacks…')}
    </Link>
  );
}
