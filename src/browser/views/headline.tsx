import type { JSX } from 'preact';
import { Figure } from '../../components/panels/figures.js';
import { Answered } from '../parts/answered.js';
import { AskedVerdict } from '../parts/asked-verdict.js';
import { ExportMenu } from '../parts/export-menu.js';
import { useScreen } from '../state/screen.js';
import { useAnswer } from '../state/use-answer.js';

const COUNTS = ['requests', 'visitors', 'bytes', 'error_rate'] as const;
const PERCENTILES = ['p50', 'p95'] as const;

export function Headline({ withVerdict = false }: { withVerdict?: boolean }): JSX.Element {
  const { about, filters } = useScreen();
  const asking = useAnswer('totals', filters);
  // Percentiles are slow, and findings may have to be made first. So the counts wait for neither.
  const measures = ['server_error_rate', ...(about.has_durations ? PERCENTILES : [])] as const;
  const further = useAnswer('measures', { ...filters, measure: measures });
  const triage = useAnswer('suspicious', filters);
  return (
    <>
      {withVerdict && <AskedVerdict asking={triage} />}
      <section class="card headline" aria-label="Totals">
        <Answered asking={asking}>
          {({ totals }) => (
            <>
              {COUNTS.map((name) => (
                <Figure key={name} name={name} value={totals[name]} />
              ))}
              {measures.map((name) => (
                <Figure
                  key={name}
                  name={name}
                  value={further.isLoading ? undefined : (further.answer?.totals[name] ?? null)}
                />
              ))}
              <Figure name="flagged" value={totals.flagged} />
              <Figure name="suspicious" value={triage.isLoading ? undefined : (triage.answer?.requests ?? null)} />
            </>
          )}
        </Answered>
        <ExportMenu title="Totals" asking={further} />
      </section>
    </>
  );
}
