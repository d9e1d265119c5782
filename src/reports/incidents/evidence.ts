import { groupBy } from '../../text/group-by.js';
import { counted, groupDigits, humanBytes } from '../../text/numbers.js';
import { cutShort } from '../../text/shorten.js';
import type { Zone } from '../../time/zone.js';
import { type OutcomeRuleId, outcomeOf } from '../../triage/rules/outcomes.js';
import type { Answers, Sighting } from './sightings.js';

/** One piece of an incident's evidence: the requests for one path that show in one way that an attack worked. */
export interface Breach {
  readonly rule: string;
  /** What it means, and what to check. */
  readonly summary: string;
  readonly host: string | null;
  readonly method: string | null;
  /** Null for the rest of a client's paths, if it had very many. */
  readonly path: string | null;
  readonly status: number | null;
  /** The size of the largest answer, and the target that got it. */
  readonly bytes: number | null;
  readonly target: string | null;
  /** Names the request that got it, for `request`. Only with the option `keys`. */
  readonly key?: string;
  readonly requests: number;
  /** The latest first. */
  readonly addresses: string[];
  readonly first_seen: string;
  readonly last_seen: string;
}

type Seen = Answers & Pick<Sighting, 'rule' | 'client'>;

/** A sentence stays readable with a target this long. */
const LONGEST_NAME = 100;

function answersOf(sightings: readonly Sighting[]): Seen[] {
  return sightings
    .flatMap(({ rule, client, answers }) => [...answers.values()].map((each) => ({ ...each, rule, client })))
    .sort((a, b) => a.first - b.first);
}

function total(seen: readonly Seen[], name: 'requests' | 'bytes'): number {
  return seen.reduce((sum, each) => sum + each[name], 0);
}

function largestOf(seen: readonly Seen[]): Seen {
  return seen.reduce((a, b) => ((b.largest ?? -1) > (a.largest ?? -1) ? b : a));
}

function distinct(seen: readonly Seen[], name: 'client' | 'path'): string[] {
  return [...new Set(seen.flatMap((each) => each[name] ?? []))];
}

/** In the order of time. */
export function evidenceOf(sightings: readonly Sighting[], zone: Zone): Breach[] {
  const alike = groupBy(answersOf(sightings), ({ rule, host, method, path, status }) =>
    JSON.stringify([rule, host, method, path, status]),
  );
  return [...alike.values()].map((seen) => {
    const [{ rule, host, method, path, status, first }] = seen;
    const { largest, target, key } = largestOf(seen);
    const latestFirst = seen.toSorted((a, b) => b.last - a.last);
    return {
      rule,
      summary: outcomeOf(rule).summary,
      host,
      method,
      path,
      status,
      bytes: largest,
      target,
      ...(key && { key }),
      requests: total(seen, 'requests'),
      addresses: distinct(latestFirst, 'client'),
      first_seen: zone.iso(first),
      last_seen: zone.iso(latestFirst[0].last),
    };
  });
}

function sentenceOf(rule: OutcomeRuleId, seen: readonly Seen[]): string {
  const [clients, paths] = [distinct(seen, 'client'), distinct(seen, 'path')];
  const others = paths.length > 1 ? ` and ${counted(paths.length - 1, 'other path')}` : '';
  const more = seen.some(({ path }) => path === null) ? ' and many other paths' : others;
  const { largest, target } = largestOf(seen);
  const who = clients.length > 2 ? `${groupDigits(clients.length)} addresses` : clients.join(' and ') || 'A client';
  const deed = outcomeOf(rule).told({
    paths: cutShort(paths[0] ?? '-', LONGEST_NAME) + more,
    targets: cutShort(target ?? '-', LONGEST_NAME) + (largest === null ? '' : ` (${humanBytes(largest)})`) + more,
    requests: counted(total(seen, 'requests'), 'request'),
    size: largest === null ? 'an unlogged size' : humanBytes(total(seen, 'bytes')),
  });
  return `${who} ${deed}.`;
}

/** A sentence for each kind of evidence, in the order of time. */
export function summaryOf(sightings: readonly Sighting[]): string {
  return [...groupBy(answersOf(sightings), ({ rule }) => rule)].map((each) => sentenceOf(...each)).join(' ');
}
