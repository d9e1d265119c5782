import { cdnOf } from '../../net/address-owner.js';
import { among, attribute, not, present } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import type { Severity } from '../../triage/rules/rule.js';
import { type ClientVerdict, clientVerdicts } from '../audience/client-verdicts.js';
import { findIncidents, type Incident } from '../incidents/incidents.js';
import { type Places, placesOf } from '../places.js';
import type { OriginalLine } from '../requests/original-line.js';
import { noteEmptyAnswer, within } from '../scope.js';
import type { Campaign } from '../triage/campaigns.js';
import { findingScopes } from '../triage/finding-filters.js';
import { triageTotals } from '../triage/totals.js';
import { judgedRequests } from './judged-requests.js';
import { frequentValues, type RelatedClient, relatedClients, sharingRareValues } from './related-clients.js';
import { sharedCampaigns } from './shared-campaigns.js';
import { foldedSteps, type LinePlace, type Steps } from './steps.js';
import { type StoryClient, storyClients } from './story-clients.js';
import { type Subject, type SubjectContext, subjectsCondition } from './subjects.js';

/** One story of all the requests that some subjects stand for. */
export interface Investigation extends Steps, Places {
  readonly subjects: Subject[];
  /** The address, if one is the only subject. */
  readonly client: string | null;
  /** The CDN that this address belongs to. Its story is then that of many clients. */
  readonly cdn: string | null;
  readonly requests: number;
  readonly bytes: number;
  readonly suspicious: number;
  readonly severity: Severity | null;
  readonly first_seen: string | null;
  readonly last_seen: string | null;
  /** The most suspicious first, and then the busiest. */
  readonly clients: StoryClient[];
  /** However many are listed. */
  readonly total_clients: number;
  /** Requests by status, and by agent for the most frequent agents. */
  readonly statuses: Record<string, number>;
  readonly agents: { readonly agent: string | null; readonly requests: number }[];
  /** Whether these are the requests of people, and why. Null on ClickHouse. */
  readonly audience: ClientVerdict[] | null;
  /** Those with evidence among these requests. */
  readonly incidents: Incident[];
  /** The campaigns of several addresses that its suspicious clients are in. */
  readonly campaigns: Campaign[];
  /** Those with the most in common first. */
  readonly related: RelatedClient[];
  /** The original lines of the steps, with secrets blanked. Null unless logs were named. */
  readonly lines: OriginalLine[] | null;
}

export interface StoryOptions {
  readonly limit: number | undefined;
  /** Finds the original lines of some requests. */
  readonly findLines: ((places: readonly LinePlace[]) => Promise<OriginalLine[]>) | undefined;
}

function nothingFound(subjects: readonly Subject[]): string {
  const [{ kind, name }] = subjects;
  if (subjects.length > 1) return 'No requests match any of the subjects.';
  return `No requests ${kind === 'address' || kind === 'network' ? 'from' : 'for'} ${name}.`;
}

export async function investigate(
  context: SubjectContext,
  subjects: readonly Subject[],
  { limit, findLines }: StoryOptions,
): Promise<Investigation> {
  const { scope, rules, filters } = context;
  const isMeant = await subjectsCondition(subjects, context);
  const own = within(scope, isMeant);
  const audience = await clientVerdicts(own);
  const { requests, bytes, first, last, visitors } = SUMS;
  const measures = { requests, bytes, first, last, visitors };
  const [sums] = await scope.engine.answer({ selection: own.selection, measures });
  const isSeen = Number(sums?.requests ?? 0) > 0;
  if (!isSeen) await noteEmptyAnswer(scope, nothingFound(subjects));
  const scopes = findingScopes(own, rules, filters);
  const totals = await triageTotals(own, rules, filters);
  const agents = await frequentValues(own, 'user_agent');
  const clients = await storyClients(own, scopes.shown);
  const judged = judgedRequests(own, scopes.withAnswerMarks, findLines !== undefined || Boolean(filters.keys));
  const { places, ...steps } = await foldedSteps(judged, { zone: scope.zone, rules, limit, keys: filters.keys });
  const client = subjects.length === 1 && subjects[0].kind === 'address' ? subjects[0].name : null;
  const names = clients.map((each) => each.client);
  const others = within(
    scope,
    not(isMeant),
    present(attribute('client')),
    ...(names.length > 0 ? [not(among(attribute('client'), names))] : []),
  );
  return {
    subjects: [...subjects],
    client,
    cdn: (client && cdnOf(client)) ?? null,
    requests: Number(sums?.requests ?? 0),
    bytes: Number(sums?.bytes ?? 0),
    suspicious: totals.requests,
    severity: totals.worst,
    first_seen: isSeen ? scope.zone.iso(Number(sums.first)) : null,
    last_seen: isSeen ? scope.zone.iso(Number(sums.last)) : null,
    clients,
    ...placesOf(scope, names),
    total_clients: Number(sums?.visitors ?? 0),
    statuses: Object.fromEntries(
      (await frequentValues(own, 'status')).map(([status, count]) => [status ?? '-', count]),
    ),
    agents: agents.map(([agent, count]) => ({ agent: agent as string | null, requests: count })),
    audience,
    ...steps,
    incidents: (await findIncidents(own, rules, filters)).chosen.map(({ incident }) => incident),
    campaigns: await sharedCampaigns(context, clients),
    related: relatedClients(
      await sharingRareValues(others, 'path', await frequentValues(scopes.shown, 'path', true)),
      await sharingRareValues(others, 'user_agent', agents),
    ),
    lines: (await findLines?.(places)) ?? null,
  };
}
