import type { ComponentChildren, JSX } from 'preact';
import { adviceOf, breachParts, leadingEvidence, reviewText } from '../../output/incident-text.js';
import type { Incident } from '../../reports/incidents/incidents.js';
import type { Campaign } from '../../reports/triage/campaigns.js';
import { counted, groupDigits } from '../../text/numbers.js';
import { type Change, only, opening, setting, viewing } from '../address.js';
import { Action, InExplorer, Link } from '../link.js';
import { labelOf, shortened, spanText, timeText, visible } from '../wording.js';
import { Severity, Status } from './evidence.js';

const MOST_NAMED = 4;
const MOST_EVIDENCE = 6;
/** A link filters by at most this many addresses. More would not fit in a URL. */
const MOST_IN_FILTER = 300;

export function periodOf({ first_seen, last_seen }: { first_seen: string; last_seen: string }): string {
  return first_seen === last_seen ? timeText(first_seen) : spanText(first_seen, last_seen);
}

/** An address that opens its story. */
export function Client({ address }: { address: string }): JSX.Element {
  return (
    <Action class="address" title="Tell this client’s story" to={[opening('story', address)]}>
      <bdi>{shortened(address)}</bdi>
    </Action>
  );
}

function Clients({ addresses }: { addresses: readonly string[] }): JSX.Element {
  const named = (some: readonly string[]): JSX.Element[] =>
    some.map((address) => <Client key={address} address={address} />);
  const rest = addresses.slice(MOST_NAMED);
  return (
    <div class="inline">
      {named(addresses.slice(0, MOST_NAMED))}
      {rest.length > 0 && (
        <details>
          <summary class="soft">{groupDigits(rest.length)} more</summary>
          <div class="inline">
            {named(rest.slice(0, MOST_IN_FILTER))}
            {rest.length > MOST_IN_FILTER && <span class="soft">The CSV has them all.</span>}
          </div>
        </details>
      )}
    </div>
  );
}

export function Fact({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function Statuses({ counts }: { counts: Readonly<Record<string, number>> }): JSX.Element {
  return (
    <div class="inline">
      {Object.entries(counts).map(([status, count]) => (
        <span key={status}>
          <Status status={status} /> <span class="soft">×{groupDigits(count)}</span>
        </span>
      ))}
    </div>
  );
}

/** Words about a request, which open it if its key is known. */
export function RequestLink({
  requestKey,
  children,
}: {
  requestKey: string | undefined;
  children: ComponentChildren;
}): JSX.Element {
  if (!requestKey) return <span class="logged">{children}</span>;
  return (
    <Action class="logged opens" title="Open this request" to={[opening('request', requestKey)]}>
      {children}
    </Action>
  );
}

function Breaches({ incident }: { incident: Incident }): JSX.Element {
  const shown = leadingEvidence(incident, MOST_EVIDENCE);
  const left = incident.evidence.length - shown.length;
  return (
    <>
      {shown.map((breach, i) => {
        const [asked, answered] = breachParts(breach);
        return (
          <p key={i}>
            <RequestLink requestKey={breach.key}>{visible(asked)}</RequestLink> <span class="soft">{answered}</span>{' '}
            <span class="tag">{breach.rule}</span>
          </p>
        );
      })}
      {left > 0 && <p class="soft">Its timeline has {groupDigits(left)} more.</p>}
    </>
  );
}

interface IncidentProps {
  readonly incident: Incident;
  /** Whether its timeline follows, which has all the evidence. */
  readonly isOpen?: boolean;
}

export function IncidentCard({ incident, isOpen }: IncidentProps): JSX.Element {
  const { id, state, summary, clients } = incident;
  const review = reviewText(incident);
  return (
    <article class="entry incident">
      <header>
        <span class={state === 'reviewed' ? 'tag' : 'tag high'}>{state}</span>
        <b>Incident {id}</b>
        <span class="soft when">{periodOf(incident)}</span>
        {!isOpen && (
          <InExplorer>
            <Action class="button primary" to={[opening('story', id)]}>
              Timeline and report
            </Action>
          </InExplorer>
        )}
      </header>
      <p class="summary">{visible(summary)}</p>
      <dl class="facts">
        {review && <Fact name="Review">{visible(review)}</Fact>}
        <Fact name="From">
          <Clients addresses={clients} />
        </Fact>
        {!isOpen && (
          <Fact name="Evidence">
            <Breaches incident={incident} />
          </Fact>
        )}
        <Fact name="To do">{adviceOf(incident).join(' ')}</Fact>
      </dl>
    </article>
  );
}

export function fromAnyOf(addresses: readonly string[]): Change {
  if (addresses.length <= 1) return only('client', addresses[0] ?? null);
  return setting({ client: addresses.slice(0, MOST_IN_FILTER).join(',') });
}

interface CampaignProps {
  readonly campaign: Campaign;
  /** Leads to the filters under which it was counted, if those are not the screen's. */
  readonly reset?: Change;
}

export function CampaignCard({ campaign, reset }: CampaignProps): JSX.Element {
  const { addresses, sought, paths, distinct_paths, agents, example, steps, may_have_worked, unusual_2xx } = campaign;
  const [[mainRule] = ['']] = Object.entries(campaign.rules).sort((a, b) => b[1] - a[1]);
  const evidence = (part?: string): Change[] => [opening('campaign', campaign.key ?? ''), setting({ only: part })];
  const part =
    addresses.length > MOST_IN_FILTER ? `All from its worst ${MOST_IN_FILTER} addresses` : 'All from these addresses';
  return (
    <article class="entry">
      <header>
        <Severity severity={campaign.severity} />
        <b>{visible(labelOf(mainRule))}</b>
        <span class="soft">
          {counted(campaign.requests, 'request')} from {counted(addresses.length, 'client')}
        </span>
        {may_have_worked > 0 && (
          <Action class="tag high" to={evidence('worked')}>
            {groupDigits(may_have_worked)} may have worked
          </Action>
        )}
        {may_have_worked === 0 && unusual_2xx > 0 && (
          <Action class="tag medium" to={evidence('unusual')}>
            {groupDigits(unusual_2xx)} unusual 2xx
          </Action>
        )}
        <span class="soft when">{periodOf(campaign)}</span>
        <InExplorer>
          <span class="buttons">
            <Action class="button" to={evidence()}>
              Evidence
            </Action>
            <Link
              class="button"
              title={part}
              to={[...(reset ? [reset] : []), fromAnyOf(addresses), viewing('requests')]}
            >
              All their requests
            </Link>
          </span>
        </InExplorer>
      </header>
      <dl class="facts">
        <Fact name="From">
          <Clients addresses={addresses} />
        </Fact>
        <Fact name="Rules">
          <div class="inline">
            {Object.entries(campaign.rules).map(([rule, count]) => (
              <Action key={rule} class="tag" to={evidence(rule)}>
                {visible(rule)} ×{groupDigits(count)}
              </Action>
            ))}
          </div>
        </Fact>
        <Fact name="Answers">
          <Statuses counts={campaign.statuses} />
        </Fact>
        {example !== null && (
          <Fact name="Example">
            <Status status={campaign.example_status} /> <span class="logged">{shortened(example)}</span>
            {steps && <p class="logged soft">{visible(steps)}</p>}
          </Fact>
        )}
        {distinct_paths > 1 && (
          <Fact name="Paths">
            <span class="logged">{paths.slice(0, 3).map(shortened).join('  ')}</span>
            {distinct_paths > 3 && <span class="soft"> and {groupDigits(distinct_paths - 3)} more</span>}
          </Fact>
        )}
        {sought.length > 0 && <Fact name="Sought">{visible(sought.slice(0, 3).join('; '))}</Fact>}
        {agents.length > 0 && (
          <Fact name="Agent">
            <p class="soft one-line" title={shortened(agents[0])}>
              {agents.length > 1 && 'Among others, '}
              <bdi>{shortened(agents[0])}</bdi>
            </p>
          </Fact>
        )}
      </dl>
    </article>
  );
}
