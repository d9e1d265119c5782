import type { JSX } from 'preact';
import { Card, Empty, Notes } from '../../components/card.js';
import { Figure, movementText, PEOPLE_FIGURES } from '../../components/panels/figures.js';
import { HistoryTable } from '../../components/panels/history.js';
import { dayText, measureText, visible } from '../../components/wording.js';
import { PANEL_GROUPS } from '../../reports/page/panel-plans.js';
import type { AnswerOf } from '../../serve/api/routes.js';
import { Answered } from '../parts/answered.js';
import { ExportMenu } from '../parts/export-menu.js';
import { moveAmongRows } from '../parts/row-keys.js';
import { useScreen } from '../state/screen.js';
import { useAnswer } from '../state/use-answer.js';
import { Panel } from './panel.js';
import { PeopleTimeline } from './timeline.js';

function PeopleFigures({ totals, previous }: AnswerOf<'audience'>): JSX.Element {
  if (totals.people === null) return <Empty>{visible(totals.people_note ?? 'People cannot be counted.')}</Empty>;
  return (
    <>
      {PEOPLE_FIGURES.map((name) => {
        const [before = null, now] = [previous?.[name], totals[name]];
        return (
          <Figure key={name} name={name} value={now}>
            {before !== null && now !== null && (
              <span title={`${measureText(name, before)} in the period before`}>
                {movementText(name, Number(before), now)}
              </span>
            )}
          </Figure>
        );
      })}
    </>
  );
}

function Panels({ ids }: { ids: readonly string[] }): JSX.Element {
  return (
    <div class="panels">
      {ids.map((id) => (
        <Panel key={id} id={id} />
      ))}
    </div>
  );
}

/** It has every month whatever the period, so that it is also the way to another. */
function History(): JSX.Element {
  const { about, filters } = useScreen();
  const asking = useAnswer('history', { ...filters, since: undefined, until: undefined });
  const isRefused = asking.failure?.status === 400 && about.pruned_until !== null;
  return (
    <Card
      title="History"
      about="every month, pruned ones too"
      class="list"
      tools={<ExportMenu title="History" asking={asking} />}
    >
      {isRefused ? (
        <Empty>
          Of pruned requests only the day and the host are kept. Remove the other filters to see the history.
        </Empty>
      ) : (
        <Answered asking={asking}>
          {({ rows, notes }) => (
            <>
              {rows.length > 0 && (
                <HistoryTable rows={rows} prunedUntil={about.pruned_until} onKeyDown={moveAmongRows} />
              )}
              <Notes notes={notes.filter((note) => !note.startsWith('People cannot'))} />
            </>
          )}
        </Answered>
      )}
    </Card>
  );
}

export function AudienceView(): JSX.Element {
  const { about, filters } = useScreen();
  const asking = useAnswer('audience', filters);
  const totals = asking.failure?.status === 400 ? undefined : asking.answer?.totals;
  const isCounted = totals !== undefined && totals.people !== null;
  const pruned = about.pruned_until;
  return (
    <>
      {isCounted && totals.people_note && <p class="advice">{visible(totals.people_note)}</p>}
      <section class="card headline" aria-label="Totals">
        <Answered asking={asking}>{(answer) => <PeopleFigures {...answer} />}</Answered>
        <ExportMenu title="Totals" asking={asking} />
      </section>
      {pruned && (
        <Notes
          notes={[
            `Requests up to ${dayText(pruned)} ${pruned.slice(0, 4)} were pruned. Only the history, below, counts them.`,
          ]}
        />
      )}
      {isCounted && <PeopleTimeline />}
      {isCounted && <Panels ids={PANEL_GROUPS.people} />}
      {totals && (
        <>
          <h2 class="part">{isCounted ? 'Who else came' : 'Who came'}</h2>
          <Panels ids={PANEL_GROUPS.others.filter((id) => id !== 'audiences' || about.has_audience)} />
          <History />
        </>
      )}
    </>
  );
}
