import { cdnOf } from '../../net/address-owner.js';
import type { Attempt } from './login-attempts.js';
import { type Actor, byTime, type Client, isVisitor, PAGES_OF_A_USER, type Request } from './traffic.js';

/**
 * The unit that is judged as a whole. It is a client with all its agents, or one agent at an address that many people
 * share.
 */
export interface Source {
  readonly client: Client;
  readonly isShared: boolean;
  readonly actors: readonly Actor[];
  /** Its actors' `requests`, those with their `others`, and its attempts to log in. All are in the order of time. */
  readonly requests: readonly Request[];
  readonly steps: readonly Request[];
  readonly attempts: readonly Attempt[];
}

/**
 * An address is shared if this many agents really use the site from it. An attacker may vary its agent, but does not
 * browse under each.
 */
const USERS_OF_A_SHARED_ADDRESS = 3;

function isShared({ address, actors }: Client): boolean {
  const users = actors.filter((actor) => isVisitor(actor) || actor.pages >= PAGES_OF_A_USER);
  return users.length >= USERS_OF_A_SHARED_ADDRESS || address === '' || cdnOf(address) !== undefined;
}

function merged(lists: readonly (readonly Request[])[]): readonly Request[] {
  const filled = lists.filter(({ length }) => length > 0);
  if (filled.length === 1) return filled[0];
  // `flat` takes several times as long.
  const all: Request[] = [];
  for (const list of filled) for (const request of list) all.push(request);
  return all.sort(byTime);
}

export function sourcesOf(client: Client, attemptsOf: (actor: Actor) => Attempt[]): Source[] {
  const shared = isShared(client);
  const active = client.actors.filter(({ requests, others }) => requests.length + others.length > 0);
  return (shared ? active.map((actor) => [actor]) : [active]).map((actors) => ({
    client,
    isShared: shared,
    actors,
    requests: merged(actors.map(({ requests }) => requests)),
    steps: merged(actors.flatMap(({ requests, others }) => [requests, others])),
    attempts: actors.flatMap(attemptsOf).sort((a, b) => byTime(a.request, b.request)),
  }));
}
