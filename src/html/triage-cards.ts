import { plainCell } from '../output/cells.js';
import type { Dashboard } from '../reports/page/dashboard.js';
import type { Suspect } from '../reports/page/suspects.js';
import type { FindingDetail } from '../reports/triage/finding-details.js';
import { ANSWERED_CAVEAT, leftOutNotes } from '../reports/triage/totals.js';
import { counted, groupDigits } from '../text/numbers.js';
import { isInHeader } from '../triage/evidence.js';
import { proxyNote } from '../triage/proxy-signs.js';
import { commandBox, requestsCommand } from './commands.js';
import { logText, type PageContext, shortTime } from './context.js';
import { html, type Markup } from './markup.js';

/** The raw text with the matching bytes marked. Of a very long one, the part around them. */
function marked({ raw, start, end }: FindingDetail, { mostCharacters }: PageContext): Markup {
  const from = raw.length > mostCharacters ? Math.max(0, start - Math.floor(mostCharacters / 4)) : 0;
  const to = from + mostCharacters;
  const match = raw.slice(start, Math.min(end, to));
  return html`${from > 0 && '…'}${raw.slice(from, start)}${match && html`<mark>${match}</mark>`}${raw.slice(end, to)}${raw.length > to && '…'}`;
}

function findingItem(finding: FindingDetail, context: PageContext): Markup {
  const isHeader = isInHeader(finding);
  const status = /^2\d\d$/.test(String(finding.status))
    ? html`<span class="tag answered">answered ${finding.status}</span>`
    : html`status <b>${finding.status ?? 'none'}</b>`;
  return html`<li>
    <p><span class="tag ${finding.severity}">${finding.severity}</span> <b>${finding.rule}</b> <span class="about">${finding.summary} ${finding.reference}</span></p>
    <dl>
      <div><dt>${isHeader ? finding.place : 'raw'}</dt><dd><code>${marked(finding, context)}</code></dd></div>
      ${finding.url !== null && html`<div><dt>${isHeader ? 'url' : 'decoded'}</dt><dd><code>${logText(finding.url, context)}</code></dd></div>`}
      ${finding.steps && html`<div class="steps"><dt>disguise</dt><dd><code>${finding.steps}</code></dd></div>`}
    </dl>
    <p class="about">${finding.time} · ${logText(finding.method, context)} · ${status} · ${logText(`${finding.file}:${finding.line}`, context)}</p>
  </li>`;
}

/** A 2xx that the site gives to anything, or to a failed login, is no cause for alarm. */
function answers({ may_have_worked, unusual_2xx, answered_2xx }: Suspect): Markup {
  const style = may_have_worked + unusual_2xx > 0 ? 'tag answered' : 'about usual';
  return html`${may_have_worked > 0 && html`<span class="tag high">may have worked</span> `}
    ${answered_2xx > 0 && html`<span class="${style}">${groupDigits(answered_2xx)} answered 2xx</span> `}`;
}

function clientCard(group: Suspect, context: PageContext): Markup {
  const shown = group.findings.slice(0, context.mostFindings);
  const left = Object.values(group.rules).reduce((sum, count) => sum + count, 0) - shown.length;
  const hasCommand = (group.name ?? '').length <= context.mostCharacters;
  return html`<details class="suspect">
    <summary>
      <span class="tag ${group.severity}">${group.severity}</span>
      <b class="who">${logText(group.name, context)}</b>
      <span class="rules">${plainCell(group.rules)}</span>
      <span class="count">${answers(group)}${counted(group.requests, 'request')}</span>
    </summary>
    <p class="about">${shortTime(group.first_seen)} to ${shortTime(group.last_seen)} · status ${plainCell(group.statuses).slice(0, 300)}</p>
    <ol>${shown.map((finding) => findingItem(finding, context))}</ol>
    ${left > 0 && html`<p class="about">${counted(left, 'more finding')} left out.</p>`}
    ${hasCommand && commandBox(requestsCommand({ client: group.name }, context))}
  </details>`;
}

export function triageCard({ triage, overview }: Dashboard, context: PageContext): Markup | undefined {
  if (context.triageProblem) return html`<section class="card wide"><p>${context.triageProblem}</p></section>`;
  if (!triage || overview.totals.requests === 0) return undefined;
  if (triage.clients === 0) {
    return html`<section class="card wide" id="suspects">
      <header><h3>No suspicious requests</h3></header>
      <p class="about">No findings of medium or high severity in ${counted(overview.totals.requests, 'request')}. ${leftOutNotes(triage).join(' ')}</p>
    </section>`;
  }
  const room = Math.min(context.mostRows, Math.max(context.mostSuspects, triage.highClients));
  const listed = triage.listed.slice(0, room);
  const left = triage.clients - listed.length;
  const leftHigh = Math.max(0, triage.highClients - listed.length);
  const notes = [
    triage.answered_2xx > 0 ? ANSWERED_CAVEAT : '',
    left > 0
      ? `${counted(left, 'more client')} left out, ${leftHigh > 0 ? groupDigits(leftHigh) : 'none'} of high severity; "logsieve triage --limit 0" lists all.`
      : '',
    ...leftOutNotes(triage),
  ];
  const high = triage.highClients > 0 && html` <small>${groupDigits(triage.highClients)} of high severity</small>`;
  return html`<section class="card wide" id="suspects">
    <header><h3>${counted(triage.requests, 'suspicious request')} from ${counted(triage.clients, 'client')}${high}</h3></header>
    ${triage.proxy && html`<p class="about proxy">${proxyNote(triage.proxy)}</p>`}
    ${listed.map((suspect) => clientCard(suspect, context))}
    <footer><p>${notes.join(' ')}</p></footer>
  </section>`;
}
