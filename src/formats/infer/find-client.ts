import { canonicalAddress } from '../../net/address.js';
import { isPrivateAddress } from '../../net/address-owner.js';
import { isSiteName } from '../host-names.js';
import { FIRST_CLIENT_PORT, portOf } from '../value-types.js';
import type { Column } from './column.js';
import { commonLogUser, findUser } from './find-user.js';
import type { Roles } from './roles.js';

/** Whether a column is a forwarding header, which unlike the peer's address may be absent or a list. */
function isHeader(column: Column): boolean {
  return !column.isNeverAbsent || column.share(/,/) > 0;
}

function isPrivate(column: Column): boolean {
  return column.share((value) => isPrivateAddress(canonicalAddress(value))) === 1;
}

/** Servers listen on a few low ports. Clients behind NAT may have low ports too, but those keep changing. */
function isServer(column: Column): boolean {
  const ports = column.values.map(portOf).filter((port) => port > 0);
  const isFew = new Set(ports).size <= Math.max(3, ports.length / 4);
  return (
    column.share(/^unix:./) > 0 ||
    (ports.length > 0 &&
      isFew &&
      ports.every((port) => port < FIRST_CLIENT_PORT) &&
      ports.some((port) => port < 10_000))
  );
}

/** Picks the public column that varies far more than the others. A site's own machines are few, and are private. */
function mostVariedAddress(roles: Roles, candidates: readonly Column[]): Column | undefined {
  const outside = candidates.filter((column) => !isPrivate(column));
  const [most, second] = (outside.length > 0 ? outside : candidates).toSorted((a, b) => b.distinct - a.distinct);
  const isLeastVaried = most.isConstant && candidates.some((column) => !column.isConstant);
  if (isLeastVaried || (second && most.distinct < 3 * second.distinct)) return undefined;
  const others = candidates.filter((column) => column !== most);
  roles.noteAlternatives('client', others, 'remote_addr');
  return most;
}

/** Picks the peer among unnamed columns of addresses. Returns undefined if no column stands out. */
function choosePeer(roles: Roles, addresses: readonly Column[]): Column | undefined {
  const peers = addresses.filter((column) => !isHeader(column));
  const candidates = (peers.length > 0 ? peers : addresses).filter(
    (column, i, all) => all.findIndex((other) => other.equals(column)) === i,
  );
  const [first, ...others] = candidates;
  if (others.length === 0) return first;
  const withPort = candidates.filter(
    (column) => column.share((value) => portOf(value) > 0) === 1 && !column.isConstant,
  );
  if (withPort.length === 1) return withPort[0];
  const standsAlone = (column: Column): boolean => !candidates.some((other) => other === roles.beside(column, -1));
  const head = candidates.find((column) => commonLogUser(roles, column) && standsAlone(column));
  if (head) return head;
  // People add fields at the end of a format, so an address before the request is the original client field.
  const early = candidates.filter((column) => roles.isBefore(column, roles.of('target')));
  const mayBeOwn = first.isConstant && isPrivate(first) && others.some((other) => !other.isConstant && !other.isQuoted);
  if (early.length !== 1 || mayBeOwn) return mostVariedAddress(roles, candidates);
  if (isPrivate(first))
    roles.noteAlternatives(
      'client',
      others.filter((other) => !isPrivate(other)),
      'remote_addr',
    );
  return first;
}

/** Recognises X-Forwarded-For by a list, by its usual place, or by being absent now and then. */
function chooseForwarded(roles: Roles, addresses: readonly Column[], peer: Column): Column | undefined {
  const others = addresses.filter((column) => column !== peer && !column.name);
  return (
    addresses.find((column) => column !== peer && column.share(/,/) > 0) ??
    others.find((column) => column.isQuoted && column === roles.beside(roles.of('agent'), 1)) ??
    others.find((column) => isHeader(column) && [-1, 1].some((steps) => roles.beside(peer, steps) === column)) ??
    others.find((column) => isHeader(column) && !isPrivate(column) && column.share(/\.\d+:/) === 0)
  );
}

/** Finds the client, the list that proxies forwarded, and the user. */
export function findClient(roles: Roles): void {
  const [forwarded] = roles.named('forwarded', 'address', 'absent', 'other');
  roles.assign(forwarded, 'forwarded', 'http_x_forwarded_for');
  const addresses = roles.withType('address').filter((column) => !isServer(column));
  const byName =
    roles.named('client', 'address')[0] ??
    roles.named('client', 'host', 'other').find(({ name }) => /remote|client.?(?:ip|addr)/i.test(name ?? ''));
  // Some logs call the client `host`, after Apache's %h.
  const asHost = roles
    .named('host', 'address')
    .filter((column) => /^host(?:name)?$|\.hostname$/.test(column.name ?? '') && !isServer(column));
  const isLtsv = asHost.length > 0 && roles.columns.some(({ name }) => name === 'forwardedfor');
  const byPlace = roles
    .nameless('host')
    .find(
      (column) =>
        commonLogUser(roles, column) &&
        addresses.length === 0 &&
        column.share((name) => isSiteName(name, roles.of('referer')?.values ?? [])) === 0,
    );
  const peer =
    byName ??
    (addresses.length > 0 ? choosePeer(roles, addresses) : undefined) ??
    roles.named('client header', 'address')[0] ??
    byPlace ??
    (addresses.length === 0 && (!forwarded?.is('address') || isLtsv)
      ? (asHost[0] ?? roles.named('client', 'absent')[0])
      : undefined);
  roles.assign(peer, 'client', peer?.share(/^\/[\d[]/) ? 'socket_address' : 'remote_addr');
  if (peer && !forwarded) roles.assign(chooseForwarded(roles, addresses, peer), 'forwarded', 'http_x_forwarded_for');
  if (!peer && addresses.length > 1) {
    roles.notes.push(
      `The client could be ${roles.list(addresses)}, which stays in extra. To choose one, ${roles.advice('remote_addr')}.`,
    );
  }
  findUser(roles, [peer, ...addresses]);
}
