import { cdnOf } from '../../net/address-owner.js';
import { type Actor, type Client, isVisitor, PAGES_OF_A_USER, type Request } from './traffic.js';

/**
 * The unit that is judged as a whole. It is a client with all its agents, or one agent at an address that many people
 * share.
 */
export interface Source {
  readonly client: Client;
  readonly isShared: boolean;
  readonly actors: readonly Actor[];
  /** In the order of time. */
  readonly requests: readonly Request[];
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

/**
 * Orders requests by time. Logs count whole seconds, so within a second refusals come first and redirects last, as in a
 * login that finally works.
 */
export function byTime(a: Request, b: Request): number {
  return a.time - b.time || (a.status % 400) - (b.status % 400) || a.bytes - b.bytes;
}

export function sourcesOf(client: Client): Source[] {
  const actors = client.actors.filter(({ requests }) => requests.length > 0);
  if (isShared(client))
    return actors.map((actor) => ({ client, isShared: true, actors: [actor], requests: actor.requests }));
  const requests = actors.length === 1 ? actors[0].requests : actors.flatMap((actor) => actor.requests).sort(byTime);
  return [{ client, isShared: false, actors, requests }];
}
