import type { ComponentChildren, JSX } from 'preact';
import { Card, Notes } from '../components/card.js';
import { HistoryTable } from '../components/panels/history.js';
import { VerdictLine } from '../components/triage/verdict.js';
import type { PageData } from '../reports/page/page-data.js';
import { PANEL_GROUPS, type PanelId } from '../reports/page/panel-plans.js';
import { PeopleChart, TrafficCharts } from './charts.js';
import { PageContext, type Room } from './context.js';
import { htmlDocument } from './document.js';
import { Headline, Masthead, titleOf } from './headline.js';
import { HealthCards } from './health.js';
import { LargestCard, PanelCard } from './lists.js';
import { Incidents, SuspectsCard } from './triage.js';

const MOST_BYTES = 980_000;

const AMPLE: Room = {
  mostRows: Infinity,
  mostResortedRows: Infinity,
  mostSuspects: Infinity,
  mostFindings: 8,
  mostCharacters: 2000,
  spellsCommands: true,
};
const TIGHT: Room = { ...AMPLE, mostResortedRows: 100, mostSuspects: 100, mostFindings: 2, spellsCommands: false };
const FEW_ROWS = 20;

/** Ever smaller layouts, to try until the page fits. Details go first, then rows, and only then are URLs cut short. */
function* rooms(longest: number): Generator<Room> {
  yield AMPLE;
  yield { ...AMPLE, spellsCommands: false };
  yield TIGHT;
  for (let rows = Math.floor(longest * 0.8); rows > FEW_ROWS; rows = Math.floor(rows * 0.8))
    yield { ...TIGHT, mostRows: rows };
  for (const [mostRows, mostCharacters] of [
    [FEW_ROWS, 2000],
    [10, 1000],
    [10, 200],
    [3, 100],
    [1, 40],
  ])
    yield { ...TIGHT, mostRows, mostCharacters };
}

type Part = readonly [id: string, title: string, cards: readonly ComponentChildren[]];

/** The parts of the page that have something to show. */
function partsOf({ dashboard: model, request, history }: PageData): Part[] {
  const { triage, audience, largest } = model;
  const { requests } = model.overview.totals;
  const panels = (ids: readonly PanelId[]): JSX.Element[] =>
    model.panels.filter(({ id }) => ids.includes(id)).map((panel) => <PanelCard key={panel.id} panel={panel} />);
  const months = history && (
    <Card title="Months" about="each one whole, pruned requests too" id="months" class="list whole">
      <div class="answer">
        <HistoryTable rows={history.rows} prunedUntil={history.prunedUntil} />
      </div>
      <Notes notes={history.notes} />
    </Card>
  );
  const people = panels(PANEL_GROUPS.people);
  const attacks = request.triageProblem ? (
    <p class="advice whole">{request.triageProblem}</p>
  ) : (
    triage && requests > 0 && <SuspectsCard triage={triage} requests={requests} />
  );
  const parts: Part[] = [
    ['audience', 'Audience', [people.length > 0 && <PeopleChart key="chart" audience={audience} />, ...people]],
    ['others', people.length > 0 ? 'Who else came' : 'Who came', panels(PANEL_GROUPS.others)],
    ['history', 'History', [months]],
    ['over-time', 'Traffic', [requests > 0 && <TrafficCharts key="charts" model={model} />]],
    ['triage', 'Triage', [attacks]],
    [
      'top',
      'Top lists',
      [...panels(PANEL_GROUPS.page), largest.length > 0 && <LargestCard key="largest" rows={largest} />],
    ],
    ['health', 'Encoding health', [requests > 0 && <HealthCards key="health" model={model} />]],
  ];
  return parts.filter(([, , cards]) => cards.some(Boolean));
}

function Report({ data }: { data: PageData }): JSX.Element {
  const { dashboard: model } = data;
  const parts = partsOf(data);
  const triage = model.overview.totals.requests > 0 ? model.triage : undefined;
  return (
    <>
      <header class="masthead">
        <Masthead model={model} />
        <nav aria-label="Sections">
          {parts.map(([id, title]) => (
            <a key={id} href={`#${id}`}>
              {title}
            </a>
          ))}
        </nav>
      </header>
      <main>
        {triage && (
          <a id="verdict" href={triage.incidents.length > 0 ? '#incidents' : '#triage'}>
            <VerdictLine verdict={triage.verdict} />
          </a>
        )}
        <Headline model={model} />
        {triage && <Incidents triage={triage} />}
        {parts.map(([id, title, cards]) => (
          <div key={id} id={id} class="cards">
            <h2 class="part">{title}</h2>
            {cards}
          </div>
        ))}
      </main>
    </>
  );
}

/** The whole report as one file of under 1 MB that loads nothing, and how many rows its lists had room for. */
export function renderPage(data: PageData): { page: string; mostRows: number } {
  const { dashboard: model, request } = data;
  const longest = Math.max(
    model.triage?.listed.length ?? 0,
    ...model.panels.map(({ rankings }) => rankings[0].rows.length),
  );
  const footnote = request.sourceArguments && 'Open a row for the command that lists its requests.';
  let made = { page: '', mostRows: 0 };
  for (const room of rooms(longest)) {
    const content = (
      <PageContext.Provider value={{ ...request, ...room }}>
        <Report data={data} />
      </PageContext.Provider>
    );
    made = { page: htmlDocument(titleOf(model), content, footnote), mostRows: room.mostRows };
    if (Buffer.byteLength(made.page) <= MOST_BYTES) break;
  }
  return made;
}
