import { LogsieveError } from '../../errors.js';
import { count, type Given } from '../../options.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { type Places, placesOf } from '../places.js';
import { isFiltered, type Scope, unfiltered } from '../scope.js';
import type { FindingFilters } from '../triage/finding-filters.js';
import { type Breach, evidenceOf, summaryOf } from './evidence.js';
import { joined } from './joining.js';
import { type Sighting, sightingsIn } from './sightings.js';

/** An attack that the log shows to have worked, or to have very likely worked. */
export interface Incident extends Places {
  readonly id: string;
  /** It is `reopened` if evidence has come since it was reviewed. */
  readonly state: 'open' | 'reopened' | 'reviewed';
  /** Who did what, in plain sentences. */
  readonly summary: string;
  readonly label: string | null;
  /** In the order in which they first appear. */
  readonly clients: string[];
  readonly paths: string[];
  readonly rules: string[];
  /** How many requests are evidence. */
  readonly requests: number;
  readonly first_seen: string;
  readonly last_seen: string;
  /** Of its latest review. */
  readonly reviewed_at: string | null;
  readonly note: string | null;
  readonly evidence: Breach[];
}

export const INCIDENTS = {
  /** By default every incident. */
  limit: count,
};

export type IncidentsOptions = Given<typeof INCIDENTS>;

/** An incident, with what it was made of. */
export interface FoundIncident {
  readonly incident: Incident;
  readonly sightings: readonly Sighting[];
}

export interface FoundIncidents {
  /** Those with evidence among the chosen requests. The reviewed come last, and otherwise the latest first. */
  readonly chosen: FoundIncident[];
  readonly others: FoundIncident[];
}

export function isOpen({ state }: Incident): boolean {
  return state !== 'reviewed';
}

function lastTime(sightings: readonly Sighting[]): number {
  return sightings.reduce((most, { last }) => Math.max(most, last), -Infinity);
}

function incidentOf(sightings: readonly Sighting[], scope: Scope): Incident {
  const { zone, reviewOf } = scope;
  const clients = [...new Set(sightings.flatMap(({ client }) => client ?? []))];
  const [{ id, label, first }] = sightings;
  const reviews = sightings.map((sighting) => reviewOf?.(sighting.id));
  const [latest] = reviews.filter((review) => review !== undefined).sort((a, b) => b.time - a.time);
  const isCovered = sightings.every(({ last, requests }, i) => {
    const review = reviews[i];
    return review !== undefined && review.last >= last && review.requests >= requests;
  });
  const evidence = evidenceOf(sightings, zone);
  return {
    id,
    state: isCovered ? 'reviewed' : latest ? 'reopened' : 'open',
    summary: summaryOf(sightings),
    label,
    clients,
    ...placesOf(scope, clients),
    paths: [...new Set(evidence.flatMap(({ path }) => path ?? []))],
    rules: [...new Set(evidence.map(({ rule }) => rule))],
    requests: sightings.reduce((sum, { requests }) => sum + requests, 0),
    first_seen: zone.iso(first),
    last_seen: zone.iso(lastTime(sightings)),
    reviewed_at: latest ? zone.iso(latest.time) : null,
    note: latest?.note ?? null,
    evidence,
  };
}

/** Filters choose among incidents, and never cut one. So an incident has the same id and evidence in every answer. */
export async function findIncidents(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<FoundIncidents> {
  const all = await sightingsIn(unfiltered(scope), rules, { suppress: filters.suppress, keys: filters.keys });
  const isPart = all.length > 0 && (isFiltered(scope) || !!filters.ruleIds?.length);
  const chosenIds = new Set((isPart ? await sightingsIn(scope, rules, filters) : all).map(({ id }) => id));
  const found = joined(all)
    .map((sightings) => ({ incident: incidentOf(sightings, scope), sightings, last: lastTime(sightings) }))
    .sort((a, b) => Number(isOpen(b.incident)) - Number(isOpen(a.incident)) || b.last - a.last);
  const isChosen = ({ sightings }: FoundIncident): boolean => sightings.some(({ id }) => chosenIds.has(id));
  return { chosen: found.filter(isChosen), others: found.filter((each) => !isChosen(each)) };
}

/** An incident also answers to the ids that it had before earlier evidence was imported, or two became one. */
export async function incidentNamed(
  name: string,
  scope: Scope,
  rules: RuleSet,
  { suppress }: FindingFilters,
): Promise<FoundIncident> {
  const { chosen } = await findIncidents(unfiltered(scope), rules, { suppress });
  const found = chosen.find(({ sightings }) => sightings.some(({ id }) => id === name.toLowerCase()));
  if (!found) throw new LogsieveError(`There is no incident ${name}. "logsieve triage --by incident" lists them.`);
  return found;
}
