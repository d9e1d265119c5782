import type { FindingsView } from '../../library/triage/findings-view.js';
import { plainCell } from '../../output/cells.js';
import { labelled, severityTag } from '../../output/evidence-text.js';
import { CAMPAIGN_COLUMNS } from '../../output/finding-rows.js';
import { hangingLine, writeLines } from '../../output/lines.js';
import { placeLine } from '../../output/place-text.js';
import { writeRecords } from '../../output/rows.js';
import type { Sink } from '../../output/sink.js';
import { styled, widthOf } from '../../output/terminal-text.js';
import { PLURALS } from '../../reports/places.js';
import type { Campaign, Campaigns } from '../../reports/triage/campaigns.js';
import { leftOutNotes } from '../../reports/triage/totals.js';
import { counted, groupDigits } from '../../text/numbers.js';
import { printable } from '../../text/printable.js';
import type { Invocation } from '../invocation/invocation.js';
import { incidentHints, incidentsText, verdictLine } from './incidents.js';
import { period, shortened, someOf } from './names.js';
import { suggestion } from './suggestion.js';
import { answeredText, exampleText, headline, limitOf, tellLeftOut } from './triage-groups.js';

const MOST_ADDRESSES = 4;

function headText(campaign: Campaign, sink: Sink): string {
  const { severity, addresses, requests } = campaign;
  const who =
    addresses.length > 1 ? `${groupDigits(addresses.length)} addresses` : printable(shortened(addresses[0] ?? '-'));
  const counts = `${counted(requests, 'request')}${answeredText(campaign, sink)}`;
  return `${severityTag(severity, sink)} ${styled(who, 'bold', sink.colour)}: ${counts}`;
}

/** One line, which has as many of the campaign's rules as fit. */
function campaignLine(campaign: Campaign, sink: Sink): string {
  const head = headText(campaign, sink);
  const rules = Object.keys(campaign.rules);
  const lines = rules.map((_, i) => `${head}; ${printable(someOf(rules, i + 1))}`);
  return hangingLine(lines.findLast((line) => widthOf(line) <= sink.width) ?? head, sink) + placeLine(campaign, sink);
}

export function campaignText(campaign: Campaign, sink: Sink, mostAddresses = MOST_ADDRESSES): string {
  const { addresses, agents, sought, paths, distinct_paths } = campaign;
  return [
    hangingLine(headText(campaign, sink), sink),
    addresses.length > 1 ? labelled('from', someOf(addresses, mostAddresses), sink) : '',
    placeLine(campaign, sink),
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

function campaignCount({ total_clients, total_campaigns }: Campaigns): string {
  return `${counted(total_clients, 'client')} in ${counted(total_campaigns, 'campaign')}`;
}

/** `triage --by campaign`. */
export async function writeCampaigns(invocation: Invocation, view: FindingsView): Promise<void> {
  const { sink, format } = invocation;
  const limit = limitOf(invocation);
  const found = await view.campaigns({ limit });
  if (format !== 'table' || found.requests === 0) {
    await writeRecords(
      sink,
      format,
      [...CAMPAIGN_COLUMNS, ...view.geoFacts.map((fact) => PLURALS[fact])],
      [found.campaigns.map((campaign) => ({ ...campaign }))],
    );
    return tellLeftOut(invocation, found);
  }
  await sink.write(verdictLine(await view.verdict(), sink));
  await writeLines(sink, headline(found, campaignCount(found)));
  await sink.write(
    found.campaigns.map((each) => campaignText(each, sink, limit === 0 ? Infinity : undefined)).join(''),
  );
  const left = found.total_campaigns - found.campaigns.length;
  await writeLines(sink, [
    '',
    ...(left > 0 ? [`${counted(left, 'more campaign')}; --limit 0 shows all, with every address.`] : []),
    ...leftOutNotes(found),
    `To go on, run ${suggestion(invocation, 'investigate ADDRESS')}, or add --details or --by client.`,
  ]);
}

/** Plain `triage`: the verdict, the incidents in full, and a line for each campaign. */
export async function writeTriage(invocation: Invocation, view: FindingsView): Promise<void> {
  const { sink } = invocation;
  const found = await view.campaigns({ limit: limitOf(invocation) });
  const incidents = await view.incidents();
  const isQuiet = found.requests === 0 && incidents.length === 0;
  if (isQuiet && invocation.switch('new')) return;
  const verdict = verdictLine(await view.verdict(), sink);
  if (isQuiet) {
    await sink.write(`${verdict.trimEnd()}\n`);
    return tellLeftOut(invocation, found);
  }
  await sink.write(verdict + incidentsText(incidents, sink));
  const title = `${counted(found.requests, 'suspicious request')} from ${campaignCount(found)}`;
  await sink.write(hangingLine(styled(title, 'bold', sink.colour), sink));
  await sink.write(found.campaigns.map((each) => campaignLine(each, sink)).join(''));
  const left = found.total_campaigns - found.campaigns.length;
  await writeLines(sink, [
    ...(left > 0 ? [`${counted(left, 'more campaign')}; --limit 0 shows all.`] : []),
    '',
    ...leftOutNotes(found),
    ...incidentHints(invocation, incidents),
    `For more, add --by campaign or --details, or run ${suggestion(invocation, 'investigate ADDRESS')}.`,
  ]);
}
