import type { JSX } from 'preact';
import { Card, Empty, Notes } from '../../../components/card.js';
import { CampaignCard, Client, IncidentCard } from '../../../components/triage/cards.js';
import { Evidence, Status } from '../../../components/triage/evidence.js';
import { shortened, timeText, visible } from '../../../components/wording.js';
import type { Envelope } from '../../../serve/api/route.js';
import { counted, groupDigits } from '../../../text/numbers.js';
import { Answered, Refresh } from '../../parts/answered.js';
import { AskedVerdict } from '../../parts/asked-verdict.js';
import { Copyable, ExportMenu } from '../../parts/export-menu.js';
import { useLimit } from '../../parts/more.js';
import { Segments } from '../../parts/segments.js';
import type { Query } from '../../state/api.js';
import { useScreen } from '../../state/screen.js';
import { type Asking, useAnswer } from '../../state/use-answer.js';

const NOTHING = 'No findings among these requests.';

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

function Campaigns({ query }: { query: Query }): JSX.Element {
  const [limit, more] = useLimit(25);
  const asking = useAnswer('triage', { ...query, limit }, false);
  const found = asking.failure ? undefined : asking.answer;
  const summary = found && found.requests > 0 && (
    <span class="soft caption">
      {counted(found.requests, 'suspicious request')} from {counted(found.total_clients, 'client')} in{' '}
      {counted(found.total_campaigns, 'campaign')}
    </span>
  );
  return (
    <>
      <AskedVerdict asking={asking} />
      {found?.proxy && <p class="advice">{visible(found.proxy)}</p>}
      {found && found.incidents.length > 0 && (
        <Card title="Incidents" class={found.verdict.incidents > 0 ? 'alarming' : ''}>
          {found.incidents.map((incident) => (
            <IncidentCard key={incident.id} incident={incident} />
          ))}
        </Card>
      )}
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
              {answer.campaigns.map((campaign, i) => (
                <CampaignCard key={i} campaign={campaign} />
              ))}
              {answer.campaigns.length === 0 && <Empty>{NOTHING}</Empty>}
              {answer.campaigns.length < answer.total_campaigns && more}
              <Notes notes={[...answer.left_out, ...notesOf(answer)]} />
            </>
          )}
        </Answered>
      </Card>
    </>
  );
}

function Findings({ query }: { query: Query }): JSX.Element {
  const [limit, more] = useLimit(50);
  const asking = useAnswer('findings', { ...query, limit }, false);
  return (
    <Card title="Evidence" tools={tools('Evidence', asking)}>
      <Answered asking={asking}>
        {(answer) => (
          <>
            {answer.findings.map((finding, i) => (
              <article class="entry finding" key={i}>
                <div class="soft">
                  <p>{timeText(finding.time)}</p>
                  {finding.client && <Client address={finding.client} />}
                  <p>
                    <Status status={finding.status} /> {shortened(finding.method)}
                  </p>
                </div>
                <Evidence
                  finding={finding}
                  url={finding.url}
                  logged={`${finding.file.split('/').at(-1)}:${finding.line}`}
                />
              </article>
            ))}
            {answer.findings.length === 0 && <Empty>{NOTHING}</Empty>}
            {answer.has_more && more}
            <Notes notes={notesOf(answer)} />
          </>
        )}
      </Answered>
    </Card>
  );
}

function BlockList({ query }: { query: Query }): JSX.Element {
  const asking = useAnswer('block-list', { ...query, syntax: useScreen().address.get('syntax') }, false);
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
  const Part = part === 'evidence' ? Findings : part === 'block' ? BlockList : Campaigns;
  return (
    <>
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
      <Part query={query} />
    </>
  );
}
