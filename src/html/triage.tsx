import type { JSX } from 'preact';
import { only } from '../components/address.js';
import { Card, Notes } from '../components/card.js';
import { IncidentCard, periodOf, Statuses } from '../components/triage/cards.js';
import { Evidence, Severity, Status } from '../components/triage/evidence.js';
import { timeText } from '../components/wording.js';
import { plainCell } from '../output/cells.js';
import type { Suspect, Suspects } from '../reports/page/suspects.js';
import type { FindingDetail } from '../reports/triage/finding-details.js';
import { ANSWERED_CAVEAT, leftOutNotes } from '../reports/triage/totals.js';
import { counted, groupDigits } from '../text/numbers.js';
import { shellCommand } from '../text/shell.js';
import { cutShort } from '../text/shorten.js';
import { proxyNote } from '../triage/proxy-signs.js';
import { commandFor } from './commands.js';
import { usePage } from './context.js';
import { Command, LogText } from './log-text.js';

export function Incidents({ triage: { incidents, verdict } }: { triage: Suspects }): JSX.Element | null {
  const page = usePage();
  if (incidents.length === 0) return null;
  const shown = incidents.slice(0, page.mostRows);
  const left = incidents.length - shown.length;
  return (
    <Card title="Incidents" id="incidents" class={`whole ${verdict.incidents > 0 ? 'alarming' : ''}`}>
      {shown.map((incident) => (
        <div key={incident.id} id={`incident-${incident.id}`}>
          <IncidentCard incident={{ ...incident, summary: cutShort(incident.summary, page.mostCharacters) }} />
          {/* An incident's timeline would mislead under the page's filters. */}
          <Command
            text={
              page.sourceArguments && shellCommand(['logsieve', 'investigate', incident.id, ...page.sourceArguments])
            }
          />
        </div>
      ))}
      <Notes
        notes={
          left > 0 ? [`${counted(left, 'more incident')} left out; "logsieve triage --by incident" lists all.`] : []
        }
      />
    </Card>
  );
}

function Finding({ finding }: { finding: FindingDetail }): JSX.Element {
  const { mostCharacters } = usePage();
  const { time, status, method, url, file, line, reference } = finding;
  return (
    <li class="finding">
      <div class="soft">
        <p>{timeText(time)}</p>
        <p>
          <Status status={status} /> <LogText value={method} />
        </p>
      </div>
      <Evidence
        finding={finding}
        url={url && cutShort(url, mostCharacters)}
        logged={[reference, `${file}:${line}`].filter(Boolean).join('; ')}
      />
    </li>
  );
}

function SuspectRow({ suspect }: { suspect: Suspect }): JSX.Element {
  const page = usePage();
  const { name, severity, rules, requests, may_have_worked, unusual_2xx, answered_2xx } = suspect;
  const shown = suspect.findings.slice(0, page.mostFindings);
  const left = Object.values(rules).reduce((sum, count) => sum + count, 0) - shown.length;
  return (
    <details class="entry suspect">
      <summary>
        <Severity severity={severity} />
        <b class="who">
          <LogText value={name} />
        </b>
        <span class="soft rules">{plainCell(rules)}</span>
        {may_have_worked > 0 && <span class="tag high">may have worked</span>}
        {/* A 2xx that the site gives to anything, or to a failed login, is no cause for alarm. */}
        {may_have_worked === 0 && unusual_2xx > 0 && (
          <span class="tag medium">{groupDigits(unusual_2xx)} unusual 2xx</span>
        )}
        {answered_2xx > 0 && <span class="about">{groupDigits(answered_2xx)} answered 2xx</span>}
        <span>{counted(requests, 'request')}</span>
      </summary>
      <div class="inline">
        <span class="soft">{periodOf(suspect)}</span>
        <Statuses counts={suspect.statuses} />
      </div>
      <ol>
        {shown.map((finding, i) => (
          <Finding key={i} finding={finding} />
        ))}
      </ol>
      {left > 0 && <p class="about">{counted(left, 'more finding')} left out.</p>}
      {(name ?? '').length <= page.mostCharacters && (
        <Command text={commandFor(page, ['requests'], only('client', name))} />
      )}
    </details>
  );
}

export function SuspectsCard({ triage, requests }: { triage: Suspects; requests: number }): JSX.Element {
  const { mostRows, mostSuspects } = usePage();
  const { clients, highClients } = triage;
  if (clients === 0) {
    return (
      <Card title="No suspicious requests" id="suspects" class="whole">
        <Notes
          notes={[
            `No findings of medium or high severity in ${counted(requests, 'request')}.`,
            ...leftOutNotes(triage),
          ]}
        />
      </Card>
    );
  }
  const listed = triage.listed.slice(0, Math.min(mostRows, Math.max(mostSuspects, highClients)));
  const [left, leftHigh] = [clients - listed.length, highClients - listed.length];
  const notes = [
    triage.answered_2xx > 0 ? ANSWERED_CAVEAT : '',
    left > 0
      ? `${counted(left, 'more client')} left out, ${leftHigh > 0 ? groupDigits(leftHigh) : 'none'} of high severity; "logsieve triage --limit 0" lists all.`
      : '',
    ...leftOutNotes(triage),
  ];
  return (
    <Card
      title={`${counted(triage.requests, 'suspicious request')} from ${counted(clients, 'client')}`}
      about={highClients > 0 ? `${groupDigits(highClients)} of high severity` : undefined}
      id="suspects"
      class="whole"
    >
      <Notes notes={triage.proxy && [proxyNote(triage.proxy)]} />
      {listed.map((suspect) => (
        <SuspectRow key={suspect.name} suspect={suspect} />
      ))}
      <footer>
        <p>{notes.join(' ')}</p>
      </footer>
    </Card>
  );
}
