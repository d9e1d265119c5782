import { isIPv4 } from 'node:net';
import { among, anyOf, attribute, between, type Expression, equals, present } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import { BUSIEST_CLIENTS, type ProxySign, proxySign } from '../../triage/proxy-signs.js';
import { countRequests, type Scope, within } from '../scope.js';
import { sumByName } from '../sums.js';

const CLIENT = attribute('client');
export const IS_SERVED = anyOf([between(attribute('status'), 200, 299), equals('status', 304)]);
/** A longer list would not fit in a query for ClickHouse, so every client is counted instead. */
const MOST_NAMED = 2000;

/**
 * Holds for these addresses, or for any address if they are many. ClickHouse may hold IPv4 addresses in mapped form.
 */
export function isAmong(address: Expression, addresses: readonly string[]): Expression {
  if (addresses.length > MOST_NAMED) return present(address);
  return among(address, [...addresses, ...addresses.filter(isIPv4).map((each) => `::ffff:${each}`)]);
}

/**
 * Whether the requests come through a CDN or proxy that the log names as their client. Give it an unfiltered scope:
 * a filter could leave a few clients, which would then look like a proxy.
 */
export async function proxyAsClient(scope: Scope): Promise<ProxySign | undefined> {
  const { requests } = SUMS;
  const question = {
    selection: scope.selection,
    groups: { client: CLIENT },
    measures: { requests },
    order: [{ by: requests }],
  };
  const rows = (await scope.engine.answer({ ...question, limit: BUSIEST_CLIENTS })).filter(
    ({ client }) => client !== null,
  );
  const total = await countRequests(scope);
  const large = rows.filter((row) => Number(row.requests) >= total / 20).map(({ client }) => String(client));
  const { selection } = within(scope, among(CLIENT, large), IS_SERVED);
  const groups = { client: CLIENT, user_agent: attribute('user_agent') };
  const served = large.length > 0 ? await scope.engine.answer({ selection, groups, measures: { requests } }) : [];
  const agents = new Map(sumByName(served.map(({ client }) => [client, 1])));
  const clients = rows.map((row) => ({
    address: String(row.client),
    requests: Number(row.requests),
    agents: agents.get(row.client) ?? 0,
  }));
  return proxySign(clients, total);
}
