import { mayBePersonName } from '../host-names.js';
import type { Column } from './column.js';
import type { Roles } from './roles.js';

const NAME = /^(?!https?$|[\da-f-]{16,}$|.*-\d+$)[A-Z]?[a-z][\w.@-]*$/;

/** Outside its usual place, a user column must look like names, and be absent where nobody signed in. */
function isName(column: Column): boolean {
  return column.share(NAME) > 0.5 && !column.isNeverAbsent;
}

/** The columns that look like hosts, but whose values could all be the names of people. */
function personLike(roles: Roles): Column[] {
  const referers = roles.of('referer')?.values ?? [];
  return roles.nameless('host').filter((column) => column.share((name) => mayBePersonName(name, referers)) === 1);
}

/** Returns the user column if `column` is the client in `client - user [time]`, or in something close to that. */
export function commonLogUser(roles: Roles, column: Column): Column | undefined {
  const [before, ident, second, ...later] = [-1, 1, 2, 3, 4, 5].map((steps) => roles.beside(column, steps));
  const isTime = (other: Column | undefined): boolean => other?.is('time', 'unordered time') === true;
  const free = [...roles.nameless('absent', 'other'), ...personLike(roles)].filter(
    (other) => other.share(/^https?$|^[\da-f-]{16,}$|[=/]/) < 0.5,
  );
  if (!ident || !second) return undefined;
  if (isTime(second)) return free.includes(ident) && isName(ident) ? ident : undefined;
  if (!free.includes(second)) return undefined;
  const isDash = ident.is('absent') && !ident.name;
  return (isDash && later.some(isTime)) || (isName(second) && (isTime(later[0]) || (isDash && isTime(before))))
    ? second
    : undefined;
}

/** Finds the user by its name, by its usual place after one of `addresses`, or else by its values. */
export function findUser(roles: Roles, addresses: readonly (Column | undefined)[]): void {
  const named = roles.named('user').find((column) => column.share(/^[[{]/) === 0);
  const byPlace = addresses.map((column) => column && commonLogUser(roles, column)).find(Boolean);
  const isNear = (column: Column): boolean =>
    roles.isBefore(column, roles.beside(roles.of('target'), 2) ?? roles.of('target')) ||
    [-1, 1].some((steps) => roles.beside(column, steps) === addresses[0]);
  const isBeforeTime = (column: Column): boolean =>
    roles.beside(column, 1) === roles.of('time') && addresses[0] !== undefined && roles.isBefore(addresses[0], column);
  const words = [...roles.nameless('other'), ...personLike(roles).filter(isName)].filter(
    (column) => column.share(NAME) > 0.5,
  );
  const possible = words.filter(isNear);
  const likely = possible.filter((column) => isName(column) || (isBeforeTime(column) && column.share(/\d$/) < 1));
  const byType = likely.length === 1 ? likely[0] : undefined;
  const choices = [named, byPlace, byType].filter((column) => column !== undefined);
  const user = choices.find((column) => !column.is('absent')) ?? choices[0];
  roles.assign(user, 'user', 'remote_user');
  if (user && user !== named && user !== byPlace)
    roles.notes.push(
      'A field that holds names was read as the user. If it is something else, rename it in --log-format.',
    );
  const open = user ? [] : words.filter((column) => isName(column) || (isNear(column) && !column.isConstant));
  if (open.length > 0)
    roles.notes.push(
      `The user could be ${roles.list(open)}, which stays in extra. If it is, ${roles.advice('remote_user')}.`,
    );
}
