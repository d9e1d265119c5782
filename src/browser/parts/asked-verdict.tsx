import type { JSX } from 'preact';
import { VerdictLine } from '../../components/triage/verdict.js';
import type { Verdict } from '../../reports/incidents/verdict.js';
import type { Asking } from '../state/use-answer.js';

/** The verdict on other filters would be a false one, so none is shown while the answer is on its way. */
export function AskedVerdict({
  asking,
  isHeading,
}: {
  asking: Asking<{ readonly verdict: Verdict }>;
  isHeading?: boolean;
}): JSX.Element {
  const { answer, failure, isLoading } = asking;
  return (
    <VerdictLine
      verdict={failure || isLoading ? undefined : answer?.verdict}
      isFailed={Boolean(failure)}
      isHeading={isHeading}
    />
  );
}
