import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { Card, Empty, Notes } from '../../../components/card.js';
import { Action } from '../../../components/link.js';
import { CampaignCard, IncidentCard } from '../../../components/triage/cards.js';
import { visible } from '../../../components/wording.js';
import type { Envelope } from '../../../serve/api/route.js';
import type { AnswerOf } from '../../../serve/api/routes.js';
import { counted, groupDigits } from '../../../text/numbers.js';
import { Answered, Refresh } from '../../parts/answered.js';
import { AskedVerdict } from '../../parts/asked-verdict.js';
import { Copyable, ExportMenu } from '../../parts/export-menu.js';
import { useLimit } from '../../parts/more.js';
import { Segments } from '../../parts/segments.js';
import type { Query } from '../../state/api.js';
import { isFiltered, unfiltered } from '../../state/filters.js';
import { useScreen } from '../../state/screen.js';
import { type Asking, useAnswer } from '../../state/use-answer.js';
import { FindingList, NOTHING, USUAL_FINDINGS } from './findings.js';

const USUAL_INCIDENTS = 5;
const USUAL_CAMPAIGNS = 25;

type Triage = AnswerOf<'triage'>;

function tools(title: string, asking: Asking<Envelope>): JSX.Element {
  return (
    <>
      <Refresh asking={asking} />
      <ExportMenu title={title} asking={asking} />
    </>
  );
}

/** The core's note on an empty answer repeats what the screen says. */
function notesOf({ notes }: Envelope): string[] {
  return notes.filter((note) => !note.startsWith('No findings.'));
}

function Incidents({ found: { incidents, verdict } }: { found: Triage }): JSX.Element | null {
  const [limit, more] = useLimit(USUAL_INCIDENTS, 'incidents');
  if (incidents.length === 0) return null;
  return (
    <Card title="Incidents" class={verdict.incidents > 0 ? 'alarming' : ''}>
      {incidents.slice(0, limit).map((incident) => (
        <IncidentCard key={incident.id} incident={incident} />
      ))}
      {incidents.length > limit && more}
    </Card>
  );
}

function Campaigns({ asking, more }: { asking: Asking<Triage>; more: JSX.Element }): JSX.Element {
  const found = asking.failure ? undefined : asking.answer;
  const summary = found && found.requests > 0 && (
    <span class="soft caption">
      {counted(found.requests, 'suspicious request')} from {counted(found.total_clients, 'client')} in{' '}
      {counted(found.total_campaigns, 'campaign')}
    </span>
  );
  return (
    <Card
      title="Campaigns"
      class="wrapping"
      tools={
        <>
          {summary}
          {tools('Campaigns', asking)}
        </>
      }
    >
      <Answered asking={asking}>
        {(answer) => (
          <>
            {answer.campaigns.map((campaign) => (
              <CampaignCard key={campaign.key} campaign={campaign} />
            ))}
            {answer.campaigns.length === 0 && <Empty>{NOTHING}</Empty>}
            {answer.campaigns.length < answer.total_campaigns && more}
            <Notes notes={[...answer.left_out, ...notesOf(answer)]} />
          </>
        )}
      </Answered>
    </Card>
  );
}

function Findings({ query }: { query: Query }): JSX.Element {
  const [limit, more] = useLimit(USUAL_FINDINGS, 'findings');
  const asking = useAnswer('findings', { ...query, limit }, false);
  return (
    <Card title="Evidence" tools={tools('Evidence', asking)}>
      <Answered asking={asking}>
        {(answer) => (
          <>
            <FindingList findings={answer.findings} />
            {answer.has_more && more}
            <Notes notes={notesOf(answer)} />
          </>
        )}
      </Answered>
    </Card>
  );
}

function BlockList({ query }: { query: Query }): JSX.Element {
  const { about, address } = useScreen();
  const asking = useAnswer('block-list', { ...query, syntax: address.get('syntax') }, false);
  const syntaxes = (
    <Segments
      name="syntax"
      label="Syntax"
      choices={{ '': 'Addresses', nft: 'nftables', nginx: 'nginx', 'nginx-deny': 'nginx deny' }}
    />
  );
  return (
    <Card
      title="Safe to block"
      class="wrapping"
      tools={
        <>
          {syntaxes}
          {tools('Block list', asking)}
        </>
      }
    >
      <Answered asking={asking}>
        {(answer) => (
          <>
            {isFiltered(address, about) && (
              <p class="advice">
                This list has only the clients that the filters select.{' '}
                <Action class="button" to={[unfiltered(about)]}>
                  List them all
                </Action>
              </p>
            )}
            {answer.addresses.length === 0 ? (
              <Empty>{answer.spared.length > 0 ? 'No suspicious client is safe to block.' : NOTHING}</Empty>
            ) : (
              <div class="block-list">
                <Copyable
                  text={answer.text}
                  label={`Copy ${groupDigits(answer.addresses.length)} ${answer.addresses.length === 1 ? 'address' : 'addresses'}`}
                />
              </div>
            )}
            <Notes notes={[...answer.warnings, ...answer.left_out, ...notesOf(answer)]} />
          </>
        )}
      </Answered>
    </Card>
  );
}

export function TriageView(): JSX.Element {
  const { address, filters } = useScreen();
  const part = address.get('part');
  const query = { ...filters, 'min-severity': address.get('severity') };
  const [limit, more] = useLimit(USUAL_CAMPAIGNS, 'campaigns');
  const asking = useAnswer('triage', { ...query, limit }, false);
  const found = asking.failure ? undefined : asking.answer;
  // The lists wait until they are asked to refresh. The verdict does not, and a new incident brings them along.
  const judging = useAnswer('suspicious', query);
  const hasNews =
    asking.isBehind && !judging.isLoading && judging.answer?.verdict.incidents !== found?.verdict.incidents;
  useEffect(() => void (hasNews && asking.askAgain()), [hasNews]);
  return (
    <>
      <AskedVerdict asking={judging} isHeading />
      {found && <Incidents found={found} />}
      {found?.proxy && <p class="advice">{visible(found.proxy)}</p>}
      <div class="toolbar">
        <Segments
          name="part"
          label="What to show"
          choices={{ '': 'Campaigns', evidence: 'Evidence', block: 'Block list' }}
        />
        <Segments
          name="severity"
          label="Least severity"
          choices={{ high: 'High only', '': 'Medium and up', low: 'All' }}
        />
      </div>
      {part === 'evidence' ? (
        <Findings query={query} />
      ) : part === 'block' ? (
        <BlockList query={query} />
      ) : (
        <Campaigns asking={asking} more={more} />
      )}
    </>
  );
}
