import type { Report } from '../../library/reporting/report.js';
import { humanCell, humanHeading } from '../../output/humanise.js';
import type { Section } from '../../output/sections.js';
import type { Row } from '../../query/question.js';
import { PLURALS } from '../../reports/places.js';
import { counted, groupDigits, humanBytes, humanShare } from '../../text/numbers.js';
import { humanSpan } from '../../time/span-text.js';
import type { Invocation } from '../invocation/invocation.js';
import { suggestion } from './suggestion.js';

const MOST_FLAGS = 3;
/** Unless the user gives a limit. It leaves room for the attackers and the unknown beside the chief kinds of bot. */
const MOST_OTHERS = 8;

function countsOf(rows: readonly Row[], name: string): string {
  return rows.map((row) => `${humanCell(row[name], name)} ${groupDigits(Number(row.requests))}`).join(', ');
}

function peopleLines({
  people,
  visits,
  pageviews,
  bounce_rate,
  visit_duration,
  people_note,
}: Report['totals']): string[] {
  const note = people_note === null ? [] : [people_note];
  if (people === null || visits === null || pageviews === null) return note;
  const counts = `${groupDigits(people)} ${people === 1 ? 'person' : 'people'}, ${counted(visits, 'visit')}, ${counted(pageviews, 'page view')}`;
  const habits = `; ${humanCell(bounce_rate, 'bounce_rate')} of visits bounced, and the mean visit took ${humanSpan(visit_duration ?? 0)}`;
  return [counts + (visits > 0 ? habits : ''), ...note];
}

/** An incident comes before everything else. */
function headline(invocation: Invocation, { totals, triage, verdict, status_classes }: Report): string[] {
  const { requests, visitors, bytes, error_rate, first_seen, last_seen } = totals;
  const more = triage?.requests ? ` See ${suggestion(invocation, 'triage')}.` : '';
  const attacks = verdict ? [verdict.text + more] : [];
  const traffic = [
    ...peopleLines(totals),
    `${counted(requests, 'request')} from ${first_seen} to ${last_seen}`,
    `${groupDigits(visitors)} ${visitors === 1 ? 'address' : 'addresses'}, ${humanBytes(bytes)} sent, ${humanShare(error_rate)} errors (${countsOf(status_classes, 'status-class')})`,
  ];
  return verdict?.incidents ? [...attacks, ...traffic] : [...traffic, ...attacks];
}

function flaggedLine(invocation: Invocation, { totals, flags }: Report): string[] {
  if (totals.flagged === 0) return [];
  const kinds = countsOf(flags.slice(0, MOST_FLAGS), 'flag') + (flags.length > MOST_FLAGS ? ', ...' : '');
  return [
    `Flagged URLs: ${groupDigits(totals.flagged)} (${kinds}). See ${suggestion(invocation, 'top target --flag any')}.`,
  ];
}

/** Where people are known, their pages take the place of all paths and the busiest clients. */
function forPeople(invocation: Invocation, report: Report, limit: number, measures: readonly string[]): Section[] {
  const { pages, others, totals } = report;
  const asked = measures.map((name) => `${humanHeading(name)} ${humanCell(totals[name], name)}`).join(', ');
  const sections: Section[] = [
    {
      id: 'totals',
      title: 'Totals',
      rows: {},
      summary: [...headline(invocation, report), ...(asked ? [asked] : []), ...flaggedLine(invocation, report)],
    },
    { id: 'pages', title: 'Top pages', rows: pages },
    { id: 'sources', title: 'Sources', rows: report.sources },
    { id: 'countries', title: 'Countries', rows: report.countries ?? [] },
    { id: 'asns', title: 'Autonomous systems', rows: report.asns ?? [] },
    { id: 'paths', title: 'Top paths', rows: pages.length > 0 ? [] : report.paths },
    { id: 'clients', title: 'Top clients', rows: pages.length > 0 ? [] : report.clients },
    { id: 'server_errors', title: 'Server errors', rows: report.server_errors },
    { id: 'not_found', title: 'Not found', rows: report.not_found },
    { id: 'slowest_routes', title: 'Slowest routes', rows: report.slowest_routes },
  ];
  const rest: Section =
    report.totals.people === null
      ? { id: 'bot_kinds', title: 'Bots', rows: report.bot_kinds }
      : { id: 'others', title: 'Who else came', rows: others };
  return [...sections, { ...rest, mostShown: limit || undefined }];
}

const LISTS = [
  ...(['status_classes', 'paths', 'clients', 'not_found', 'slowest_routes', 'bot_kinds'] as const),
  ...([
    'encodings',
    'flags',
    'flagged_urls',
    'legacy_referers',
    'pages',
    'sources',
    'server_errors',
    'others',
  ] as const),
];

function forPrograms(report: Report): Section[] {
  const { totals, triage, verdict } = report;
  const attacks = {
    suspicious: triage?.requests ?? null,
    incidents: verdict?.incidents ?? null,
    verdict: verdict?.text ?? null,
  };
  return [
    { id: 'totals', title: 'totals', rows: { ...totals, ...attacks } },
    ...LISTS.map((id) => ({ id, title: id, rows: report[id] })),
    ...Object.values(PLURALS).flatMap((id) => (report[id] ? { id, title: id, rows: report[id] } : [])),
  ];
}

/** People get what there is to say. Programs get every list, so that none goes missing when it is empty. */
export function overviewSections(
  invocation: Invocation,
  report: Report,
  limit: number | undefined,
  measures: readonly string[],
): Section[] {
  return invocation.format === 'table' || invocation.format === 'markdown'
    ? forPeople(invocation, report, limit ?? MOST_OTHERS, measures)
    : forPrograms(report);
}
