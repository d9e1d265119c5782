import { createHash } from 'node:crypto';
import { cdnOf, isPrivateAddress } from '../../net/address-owner.js';
import { attribute } from '../../query/expression.js';
import type { Row } from '../../query/question.js';
import { DAY } from '../../time/calendar.js';
import type { RuleSet } from '../../triage/rule-set.js';
import type { OutcomeRuleId } from '../../triage/rules/outcomes.js';
import { keyed } from '../requests/one-request.js';
import type { Scope } from '../scope.js';
import { type FindingFilters, findingScopes } from '../triage/finding-filters.js';

/** Requests of one sighting that went to the same path and got the same status. Times are in milliseconds. */
export interface Answers {
  readonly host: string | null;
  readonly method: string | null;
  /** Null for those beyond `MOST_PATHS`. */
  readonly path: string | null;
  readonly status: number | null;
  readonly first: number;
  last: number;
  requests: number;
  bytes: number;
  /** The largest answer, and the target that got it. */
  largest: number | null;
  target: string | null;
  /** The key of that request, if keys were asked for. */
  key: string | undefined;
}

/** One client's evidence of one kind on one day. Incidents are made of these, and reviews remember them. */
export interface Sighting {
  /** It does not change as requests arrive, and is the same in every database that holds them. */
  readonly id: string;
  /** What the id is a hash of. */
  readonly key: string;
  readonly label: string | null;
  readonly client: string | null;
  /** Set only where many share the address, so that the agent has to tell them apart. */
  readonly agent: string | null | undefined;
  readonly rule: OutcomeRuleId;
  readonly first: number;
  last: number;
  requests: number;
  readonly answers: Map<string, Answers>;
}

/** A walk through records has a path for each. So many show what it took, and more would only use up memory. */
const MOST_PATHS = 20;
/** Short enough to type. Two of a thousand sightings share one in about one database of 8,000. */
const ID_DIGITS = 8;
export const INCIDENT_ID = new RegExp(`^[\\da-f]{${ID_DIGITS}}$`, 'i');

/** What `sightingKey` reads. */
export const SIGHTING_ATTRIBUTES = ['time_ms', 'label', 'client', 'user_agent', 'rule'] as const;
const ATTRIBUTES = [...SIGHTING_ATTRIBUTES, 'host', 'method', 'path', 'target', 'status', 'bytes'] as const;

/** The order must not rest on files or lines, which depend on how the logs were cut. */
const ORDER = (['time_ms', 'target', 'client', 'rule'] as const).map((name) => ({
  by: attribute(name),
  ascending: true,
}));

function tellingAgent(row: Row): Sighting['agent'] {
  const client = row.client as string | null;
  const isShared = client === null || cdnOf(client) !== undefined || isPrivateAddress(client);
  return isShared ? (row.user_agent as string | null) : undefined;
}

export function sightingKey(row: Row): string {
  return JSON.stringify([row.label, row.client, tellingAgent(row), row.rule, Math.floor(Number(row.time_ms) / DAY)]);
}

function addAnswer(sighting: Sighting, row: Row): void {
  const { answers } = sighting;
  const [time, bytes] = [Number(row.time_ms), row.bytes === null ? null : Number(row.bytes)];
  const keyOf = (path: Row[string]): string => JSON.stringify([row.host, row.method, path, row.status]);
  const path = answers.size < MOST_PATHS || answers.has(keyOf(row.path)) ? row.path : null;
  const same = answers.get(keyOf(path)) ?? {
    host: row.host as string | null,
    method: row.method as string | null,
    path: path as string | null,
    status: row.status as number | null,
    first: time,
    last: time,
    requests: 0,
    bytes: 0,
    largest: null,
    target: row.target as string | null,
    key: keyed(row).key,
  };
  answers.set(keyOf(path), same);
  for (const sum of [same, sighting]) {
    sum.last = time;
    sum.requests++;
  }
  same.bytes += bytes ?? 0;
  if (bytes !== null && bytes > (same.largest ?? -1))
    Object.assign(same, { largest: bytes, target: row.target, ...keyed(row) });
}

/** The evidence among some requests, earliest first. */
export async function sightingsIn(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<Sighting[]> {
  const { selection } = findingScopes(scope, rules, { ...filters, onlyEvidence: true }).shown;
  const sightings = new Map<string, Sighting>();
  const attributes = filters.keys ? ([...ATTRIBUTES, 'id'] as const) : ATTRIBUTES;
  for await (const batch of scope.engine.list({ selection, findings: true, attributes, order: ORDER })) {
    for (const row of batch) {
      const [key, time] = [sightingKey(row), Number(row.time_ms)];
      const sighting = sightings.get(key) ?? {
        id: createHash('sha256').update(key).digest('hex').slice(0, ID_DIGITS),
        key,
        label: row.label as string | null,
        client: row.client as string | null,
        agent: tellingAgent(row),
        rule: row.rule as OutcomeRuleId,
        first: time,
        last: time,
        requests: 0,
        answers: new Map(),
      };
      sightings.set(key, sighting);
      addAnswer(sighting, row);
    }
  }
  return [...sightings.values()];
}
