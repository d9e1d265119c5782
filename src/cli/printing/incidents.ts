import type { FindingsView } from '../../library/triage/findings-view.js';
import { labelled } from '../../output/evidence-text.js';
import { INCIDENT_COLUMNS } from '../../output/finding-rows.js';
import { adviceOf, breachText, leadingEvidence, reviewText } from '../../output/incident-text.js';
import { hangingLine, linesText } from '../../output/lines.js';
import { placeLine } from '../../output/place-text.js';
import { writeRecords } from '../../output/rows.js';
import type { Sink } from '../../output/sink.js';
import { styled } from '../../output/terminal-text.js';
import { type Incident, isOpen } from '../../reports/incidents/incidents.js';
import type { Verdict } from '../../reports/incidents/verdict.js';
import { PLURALS } from '../../reports/places.js';
import { counted } from '../../text/numbers.js';
import { printable } from '../../text/printable.js';
import type { Invocation } from '../invocation/invocation.js';
import { period, someOf } from './names.js';
import { suggestion } from './suggestion.js';

const MOST_ADDRESSES = 8;
const MOST_EVIDENCE = 6;

export function verdictLine({ text, incidents }: Verdict, sink: Sink): string {
  return `${hangingLine(styled(text, incidents > 0 ? 'high' : 'bold', sink.colour), sink)}\n`;
}

function incidentText(incident: Incident, sink: Sink): string {
  const { id, label, summary, clients, evidence } = incident;
  const title = styled(`Incident ${id}`, isOpen(incident) ? 'high' : 'bold', sink.colour);
  const review = reviewText(incident);
  const head = [
    hangingLine(`${title}: ${period(incident)}${label === null ? '' : printable(`, label ${label}`)}`, sink),
    linesText(sink, [summary, ...(review ? [review] : [])], '  '),
  ];
  if (!isOpen(incident)) return `${head.join('')}\n`;
  const shown = leadingEvidence(incident, MOST_EVIDENCE);
  const left = evidence.length - shown.length;
  return [
    ...head,
    clients.length > 2 ? labelled('from', someOf(clients, MOST_ADDRESSES), sink) : '',
    placeLine(incident, sink),
    ...shown.map((breach, i) => labelled(i === 0 ? 'evidence' : '', breachText(breach), sink)),
    left > 0 ? labelled('', `and ${counted(left, 'more piece')} of evidence`, sink) : '',
    ...adviceOf(incident).map((advice, i) => labelled(i === 0 ? 'to do' : '', advice, sink)),
    '\n',
  ].join('');
}

export function incidentsText(incidents: readonly Incident[], sink: Sink): string {
  return incidents.map((incident) => incidentText(incident, sink)).join('');
}

export function incidentHints(invocation: Invocation, incidents: readonly Incident[]): string[] {
  const id = incidents.find(isOpen)?.id;
  if (id === undefined) return [];
  const story = `${suggestion(invocation, `investigate ${id}`)} tells an incident's whole story.`;
  // A review is kept in the database, and logs that are read with --from have none.
  if (invocation.settings.from) return [story];
  return [story, `${suggestion(invocation, `review ${id} --note TEXT`)} marks it as looked at.`];
}

/** `triage --by incident`. With `--new`, cron must have nothing to mail when nothing has worked, in any format. */
export async function writeIncidents(invocation: Invocation, view: FindingsView): Promise<void> {
  const { sink, format } = invocation;
  const incidents = await view.incidents({ limit: invocation.count('limit') });
  if (incidents.length === 0 && invocation.switch('new')) return;
  if (format === 'table') {
    const text = verdictLine(await view.verdict(), sink) + incidentsText(incidents, sink);
    return sink.write(`${(text + linesText(sink, incidentHints(invocation, incidents))).trimEnd()}\n`);
  }
  const flat = [...INCIDENT_COLUMNS, ...view.geoFacts.map((fact) => PLURALS[fact])];
  const columns = format === 'json' || format === 'jsonl' ? [...flat, 'evidence'] : flat;
  await writeRecords(sink, format, columns, [incidents.map((incident) => ({ ...incident }))]);
}
