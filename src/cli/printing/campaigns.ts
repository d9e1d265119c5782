import type { FindingsView } from '../../library/triage/findings-view.js';
import { plainCell } from '../../output/cells.js';
import { labelled, severityTag } from '../../output/evidence-text.js';
import { CAMPAIGN_COLUMNS } from '../../output/finding-rows.js';
import { hangingLine, writeLines } from '../../output/lines.js';
import { writeRecords } from '../../output/rows.js';
import type { Sink } from '../../output/sink.js';
import { styled } from '../../output/terminal-text.js';
import type { Breach } from '../../reports/triage/breaches.js';
import type { Campaign } from '../../reports/triage/campaigns.js';
import { leftOutNotes } from '../../reports/triage/totals.js';
import { counted, groupDigits, humanBytes } from '../../text/numbers.js';
import { printable } from '../../text/printable.js';
import type { Invocation } from '../invocation/invocation.js';
import { answeredText, exampleText, headline, limitOf, period, shortened, tellLeftOut } from './triage-groups.js';

const MOST_ADDRESSES = 4;
const MOST_BREACHES = 10;

/** The first few of a list, and how many more there are. */
export function someOf(items: readonly string[], most: number, total = items.length): string {
  const more = total > most ? ` and ${groupDigits(total - most)} more` : '';
  return (
    items
      .slice(0, most)
      .map((item) => shortened(item, 100))
      .join(', ') + more
  );
}

function breachText(breach: Breach, sink: Sink): string {
  const size = breach.bytes === null ? '' : `, ${humanBytes(breach.bytes)}`;
  const request = shortened(`${breach.method ?? '-'} ${breach.host ?? ''}${breach.path ?? ''}`);
  return [
    hangingLine(
      `${severityTag('high', sink)} ${styled(breach.rule, 'bold', sink.colour)} ${printable(request)}: status ${breach.status}${size}`,
      sink,
    ),
    labelled('from', someOf(breach.addresses, MOST_ADDRESSES) || '-', sink),
    labelled('when', `${period(breach)}; ${counted(breach.requests, 'request')}`, sink),
    labelled('why', breach.summary, sink),
  ].join('');
}

export async function writeBreaches(sink: Sink, breaches: readonly Breach[], most = MOST_BREACHES): Promise<void> {
  if (breaches.length === 0) return;
  await sink.write(`${styled('May have worked', 'bold', sink.colour)}\n`);
  await sink.write(
    breaches
      .slice(0, most)
      .map((breach) => breachText(breach, sink))
      .join(''),
  );
  const left = breaches.length - most;
  await writeLines(sink, [...(left > 0 ? [`${groupDigits(left)} more; triage --limit 0 shows all.`] : []), '']);
}

export function campaignText(campaign: Campaign, sink: Sink, mostAddresses = MOST_ADDRESSES): string {
  const { addresses, agents, sought, paths, distinct_paths } = campaign;
  const who =
    addresses.length > 1 ? `${groupDigits(addresses.length)} addresses` : printable(shortened(addresses[0] ?? '-'));
  const counts = `${counted(campaign.requests, 'request')}${answeredText(campaign, sink)}`;
  return [
    hangingLine(`${severityTag(campaign.severity, sink)} ${styled(who, 'bold', sink.colour)}: ${counts}`, sink),
    addresses.length > 1 ? labelled('from', someOf(addresses, mostAddresses), sink) : '',
    sought.length > 0 ? labelled('sought', sought.slice(0, 3).join('; '), sink) : '',
    labelled('rules', plainCell(campaign.rules), sink),
    distinct_paths > 1 ? labelled('paths', someOf(paths, 3, distinct_paths), sink) : '',
    agents.length > 0
      ? labelled('agent', `${shortened(agents[0], 150)}${agents.length > 1 ? ' and others' : ''}`, sink)
      : '',
    labelled('status', `${plainCell(campaign.statuses)}; ${period(campaign)}`, sink),
    exampleText(campaign, sink),
  ].join('');
}

export async function writeCampaigns(invocation: Invocation, view: FindingsView): Promise<void> {
  const { sink, format } = invocation;
  const limit = limitOf(invocation);
  const found = await view.campaigns({ limit });
  if (format !== 'table' || found.requests === 0) {
    await writeRecords(sink, format, CAMPAIGN_COLUMNS, [found.campaigns.map((campaign) => ({ ...campaign }))]);
    return tellLeftOut(invocation, found);
  }
  await writeLines(
    sink,
    headline(found, `${counted(found.total_clients, 'client')} in ${counted(found.total_campaigns, 'campaign')}`),
  );
  const breaches = await view.breaches();
  await writeBreaches(sink, breaches, limit === 0 ? Infinity : undefined);
  if (breaches.length > 0) await sink.write(`${styled('Campaigns', 'bold', sink.colour)}\n`);
  await sink.write(
    found.campaigns.map((each) => campaignText(each, sink, limit === 0 ? Infinity : undefined)).join(''),
  );
  const left = found.total_campaigns - found.campaigns.length;
  await writeLines(sink, [
    '',
    ...(left > 0 ? [`${counted(left, 'more campaign')}; --limit 0 shows all, with every address.`] : []),
    ...leftOutNotes(found),
    'To go on, run "logsieve investigate ADDRESS", or add --details or --by client.',
  ]);
}
