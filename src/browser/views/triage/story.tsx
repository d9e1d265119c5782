import type { JSX } from 'preact';
import { only, setting, viewing } from '../../../components/address.js';
import { Empty, Notes } from '../../../components/card.js';
import { Icon } from '../../../components/icon.js';
import { Link } from '../../../components/link.js';
import {
  CampaignCard,
  Client,
  Fact,
  fromAnyOf,
  IncidentCard,
  periodOf,
  RequestLink,
  Statuses,
} from '../../../components/triage/cards.js';
import { Severity, Status } from '../../../components/triage/evidence.js';
import { shortened, timeText, visible } from '../../../components/wording.js';
import {
  foldedText,
  headerText,
  omissionText,
  requestText,
  sizeText,
  varies,
  verdictText,
} from '../../../output/step-text.js';
import type { Investigation } from '../../../reports/investigation/investigation.js';
import type { Step } from '../../../reports/investigation/steps.js';
import { counted, groupDigits, humanBytes } from '../../../text/numbers.js';
import { Answered } from '../../parts/answered.js';
import { Drawer } from '../../parts/drawer.js';
import { ExportMenu } from '../../parts/export-menu.js';
import { useLimit } from '../../parts/more.js';
import { apiUrl } from '../../state/api.js';
import { unfiltered } from '../../state/filters.js';
import { useScreen } from '../../state/screen.js';
import { useAnswer } from '../../state/use-answer.js';

const USUAL_STEPS = 40;

function StepRow({ step, withClient, withHost }: { step: Step; withClient: boolean; withHost: boolean }): JSX.Element {
  const remarks = [headerText(step), step.reason ?? ''].filter(Boolean);
  return (
    <li class={step.role === 'evidence' ? 'marked' : undefined}>
      <span class="soft time">{timeText(step.time)}</span>
      <Status status={step.status} />
      <span class="soft size">{sizeText(step)}</span>
      <div>
        {withClient && step.client && <Client address={step.client} />}{' '}
        <RequestLink requestKey={step.key}>{visible(requestText(step, withHost))}</RequestLink>{' '}
        <bdi class="soft">{visible(foldedText(step))}</bdi>{' '}
        {step.role !== 'ordinary' && <span class={`tag ${step.severity ?? ''}`}>{visible(verdictText(step))}</span>}
        {remarks.map((remark) => (
          <p key={remark} class="soft">
            {visible(remark)}
          </p>
        ))}
      </div>
    </li>
  );
}

function Story({ story, more }: { story: Investigation; more: JSX.Element }): JSX.Element {
  const { about } = useScreen();
  const { first_seen, last_seen, incidents, steps, campaigns, related } = story;
  if (!first_seen || !last_seen) return <Empty>No requests from this client are stored.</Empty>;
  const [subject] = story.subjects;
  const isIncident = subject.kind === 'incident';
  const facts = (
    <dl class="facts">
      <Fact name="Requests">
        {groupDigits(story.requests)}, of which {groupDigits(story.suspicious)} suspicious; {humanBytes(story.bytes)}{' '}
        sent {story.severity && <Severity severity={story.severity} />}
      </Fact>
      <Fact name="Seen">{periodOf({ first_seen, last_seen })}</Fact>
      <Fact name="Answers">
        <Statuses counts={story.statuses} />
      </Fact>
      <Fact name="Agents">
        {story.agents.map(({ agent, requests }) => (
          <p key={agent}>
            <bdi>{shortened(agent ?? '(none)')}</bdi> <span class="soft">×{groupDigits(requests)}</span>
          </p>
        ))}
      </Fact>
    </dl>
  );
  const withHost = varies(steps, 'host');
  return (
    <>
      {story.cdn && <p class="advice">This address is {story.cdn}’s, so these may be many clients. Do not block it.</p>}
      {incidents.map((incident) => (
        <IncidentCard key={incident.id} incident={incident} isOpen={incident.id === subject.name} />
      ))}
      {!isIncident && facts}
      <h3>
        {subject.kind === 'address' ? 'What it tried and got' : 'Timeline'}
        {steps.length < story.total_steps &&
          `: the ${steps.length} most telling of ${counted(story.total_steps, 'step')}`}
      </h3>
      <ol class="steps">
        {steps.map((step) => (
          <StepRow key={step.key} step={step} withClient={story.client === null} withHost={withHost} />
        ))}
      </ol>
      {story.omitted.map((omission) => (
        <p key={omission.role} class="soft omitted">
          Left out: {visible(omissionText(omission))}
        </p>
      ))}
      {steps.length < story.total_steps && more}
      {isIncident && <h3>In all</h3>}
      {isIncident && facts}
      {campaigns.length > 0 && <h3>Its campaign</h3>}
      {campaigns.map((campaign) => (
        <CampaignCard key={campaign.key} campaign={campaign} reset={unfiltered(about)} />
      ))}
      {related.length > 0 && <h3>Other clients with the same rare paths or agent</h3>}
      <ul class="steps">
        {related.map(({ client, paths, agents }) => (
          <li key={client}>
            <span class="time">
              <Client address={client} />
            </span>
            <span class="logged soft">
              {[...(agents.length > 0 ? ['the same agent'] : []), ...paths.slice(0, 2).map(shortened)].join(', ')}
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

/** A story ignores the screen's filters. With only one status, say, it would mislead. */
export function StoryDrawer({ client }: { client: string }): JSX.Element {
  const { about, address } = useScreen();
  const [limit, more] = useLimit(USUAL_STEPS, `story ${client}`);
  const question = { address: client, 'min-severity': address.get('severity') };
  const asking = useAnswer('investigate', { ...question, limit });
  const story = asking.answer;
  const kind = story?.subjects[0].kind;
  const own =
    story && kind === 'incident'
      ? fromAnyOf(story.clients.map((each) => each.client))
      : kind === 'network'
        ? setting({ client })
        : only(kind === 'path' ? 'path' : 'client', story?.client ?? client);
  const title = kind === 'incident' ? `Incident ${client}` : shortened(client);
  return (
    <Drawer name="story" title={title} tools={<ExportMenu title="Story" asking={asking} />}>
      <Answered asking={asking}>
        {(answer) => (
          <>
            <div class="buttons">
              <a class="button" href={apiUrl('investigate', { ...question, format: 'markdown' })} download>
                <Icon name="download" />
                Hand-over report
              </a>
              <Link class="button" to={[unfiltered(about), own, viewing('requests')]}>
                {kind === 'incident' ? 'All from its clients' : 'All its requests'}
              </Link>
            </div>
            <Story story={answer} more={more} />
            <Notes notes={answer.requests > 0 ? answer.notes : []} />
          </>
        )}
      </Answered>
    </Drawer>
  );
}
