import { isSentSize } from '../field-names.js';
import { isStatus, SERVER_PORT } from '../value-types.js';
import type { Column } from './column.js';
import type { Roles } from './roles.js';

/** Whether a column is zero or absent for the responses that have no body, and not for the rest. */
function isZeroWithoutBody(roles: Roles, { rows }: Column): boolean {
  const statuses = roles.of('status')?.rows ?? [];
  const isEmpty = (i: number): boolean => !(Number(rows[i]) > 0);
  const lines = (pattern: RegExp): number[] => [...statuses.keys()].filter((i) => pattern.test(statuses[i]));
  const [without, withBody] = [lines(/^[23]04$/), lines(/^200$/)];
  return without.length > 0 && without.every(isEmpty) && withBody.filter(isEmpty).length < withBody.length / 2;
}

/** Whether a column is small and varies little, as the size of a request does. */
function isSteady(column: Column): boolean {
  const smallest = Math.min(...column.values.map(Number));
  return column.values.length > 2 && smallest > 50 && column.largest < Math.min(1500, 3 * smallest);
}

/** A column cannot be the size if it is large for a redirect or for a response without a body. */
function mayBeSize(roles: Roles, column: Column): boolean {
  const isLarge = (status: string, i: number): boolean =>
    /^(?:204|30[12478])$/.test(status) && Number(column.rows[i]) > (/04$/.test(status) ? 1500 : 20_000);
  return !roles.of('status')?.rows.some(isLarge);
}

/** Whether a column is empty for pages that were fetched, as the size of a request's body is. */
function isMostlyZero(roles: Roles, column: Column): boolean {
  const methods = (roles.of('method') ?? roles.of('target'))?.rows ?? [];
  const fetched = column.rows.filter(
    (_, i) => roles.of('status')?.rows[i] === '200' && !/^(?:POST|PUT|PATCH|HEAD|OPTIONS)/.test(methods[i]),
  );
  if (fetched.length > 0) return fetched.every((row) => Number(row) <= 0);
  return column.largest === 0 && (column.isConstant || roles.of('status')?.share(/^(?:20[01]|40[0-5]|50\d)$/) === 1);
}

/** Whether a column repeats another column's seconds in a finer unit. */
function repeatsSeconds(roles: Roles, { rows }: Column): boolean {
  const isSame = (seconds: Column, perSecond: number): boolean =>
    seconds.largest > 0.004 &&
    rows.every((row, i) => Math.abs(Number(row) / perSecond - Number(seconds.rows[i])) < 0.0011);
  return roles.columns.some((other) => other.is('decimal') && (isSame(other, 1e3) || isSame(other, 1e6)));
}

/** The column after the status, not counting dashes, an upstream's status, a duration or a cache's answer. */
function afterStatus(roles: Roles): Column | undefined {
  const status = roles.of('status');
  const isBetween = (column: Column): boolean =>
    column.is('decimal', 'duration', 'cache status', 'absent') ||
    isMostlyZero(roles, column) ||
    (column.isConstant && column.share(SERVER_PORT) === 1) ||
    column.rows.every((row, i) => row === '-' || row === status?.rows[i]);
  return status && roles.columns.find((column) => roles.isBefore(status, column) && !isBetween(column));
}

/** In layouts that descend from Envoy's, the status is followed by flags, bytes received, bytes sent and a duration. */
function sizeAfterEnvoyFlags(roles: Roles): Column | undefined {
  const flags = roles.beside(roles.of('status'), 1);
  const isEnvoy =
    flags?.rows.every((row) => /^(?:-|[A-Z]{2}(?:,[A-Z]+)*)$/.test(row)) &&
    roles.of('time')?.share(/T.*\.\d{3}Z$/) === 1;
  const first = isEnvoy
    ? roles.nameless('whole number').find((column) => flags && roles.isBefore(flags, column))
    : undefined;
  return [1, 2].every((steps) => roles.beside(first, steps)?.is('whole number')) ? roles.beside(first, 1) : undefined;
}

function chooseSize(roles: Roles, numbers: readonly Column[]): Column | undefined {
  const proven = numbers.filter((column) => isZeroWithoutBody(roles, column));
  if (proven.length === 1) return proven[0];
  // The Common Log Format has the size after the status, and most formats descend from it.
  const next = numbers.find((column) => column === afterStatus(roles));
  const possible = numbers.filter((column) => mayBeSize(roles, column) && !isSteady(column));
  if (!next || !mayBeSize(roles, next)) return possible.length === 1 ? possible[0] : undefined;
  if (isSteady(next) && ['200', '304'].every((status) => roles.of('status')?.rows.includes(status))) return undefined;
  // A request's size and a duration in milliseconds stay small, while responses do not.
  const second = numbers.find((column) => column === roles.beside(next, roles.beside(next, 1)?.is('decimal') ? 2 : 1));
  const isOutgrown =
    second && mayBeSize(roles, second) && next.values.length > 1 && next.largest < Math.min(1500, second.largest / 3);
  return isOutgrown ? undefined : next;
}

/** In a short layout with only one number, that number is just as likely a duration. */
function mayBeDuration(roles: Roles, size: Column): boolean {
  const isDuration = (column: Column): boolean => column.is('duration', 'decimal') || column.hint?.role === 'duration';
  return !roles.of('agent') && !roles.columns.some(isDuration) && !isZeroWithoutBody(roles, size);
}

export function findSize(roles: Roles): void {
  // If a line counts bytes twice, the count before the request is the request's own size. So is nginx's
  // $content_length, which is recognised by being mostly absent.
  const isOfResponse = (column: Column, _: number, all: Column[]): boolean =>
    !roles.isBefore(column, roles.of('target')) || !all.some((other) => other !== column && other.name === column.name);
  const spelt = roles.columns.filter((column) => column.is('whole number') && isSentSize(column.name ?? ''));
  const named = [...roles.named('bytes', 'whole number', 'absent', 'decimal'), ...spelt]
    .filter(isOfResponse)
    .find(
      (column) =>
        !/^(?:http_)?content.?length$/i.test(column.name ?? '') || column.values.length > column.rows.length / 2,
    );
  const isPort = (column: Column): boolean =>
    column.share(SERVER_PORT) === 1 ||
    (column.share((value) => Number(value) > 1023 && Number(value) < 65_536) === 1 &&
      roles.beside(column, -1)?.is('address') === true &&
      !roles.isBefore(roles.of('status') ?? column, column));
  const status = roles.of('status');
  const next = roles.beside(status, 1);
  // If every response so far had no body and its size is `-`, a later number must not be taken for the size.
  const isUnknown = next?.is('absent') && !next.name && status?.share(/^[23]04$|^30[12]$/) === 1;
  const isOtherStatus = (column: Column): boolean =>
    column.rows.every((row, i) => row === '-' || row === status?.rows[i]) ||
    (column.values.length > 2 && column.share(isStatus) === 1 && column.rows.some((row, i) => row === status?.rows[i]));
  // A constant column can still be the size if every request is for the same page.
  const isFixed = (column: Column): boolean =>
    column.isConstant && (column.largest === 0 || !roles.of('target')?.isConstant);
  const candidates = roles
    .nameless('whole number')
    .filter(
      (column) =>
        column.share(/^-/) === 0 && !isOtherStatus(column) && (column === next || !repeatsSeconds(roles, column)),
    )
    .filter((column, _, all) => all.length === 1 || !isMostlyZero(roles, column))
    .filter(
      (column) =>
        column === afterStatus(roles) ||
        (column === next && column.largest === 0) ||
        !(isFixed(column) || isPort(column)),
    );
  const size = named ?? sizeAfterEnvoyFlags(roles) ?? (isUnknown ? undefined : chooseSize(roles, candidates));
  roles.assign(size, 'bytes', 'body_bytes_sent');
  const namedLike = roles
    .withType('whole number')
    .filter(({ name }) => !size && /byte|size|length|^\w$/i.test(name ?? '') && !/req|rec|in$/i.test(name ?? ''));
  const others = [...candidates.filter((column) => column !== size), ...namedLike];
  const advice = roles.advice('body_bytes_sent');
  if (named) return;
  if (size) roles.noteAlternatives('size', others, 'body_bytes_sent');
  if (!size && others.length > 0) {
    roles.notes.push(`The size could be ${roles.list(others)}, which stays in extra. To choose one, ${advice}.`);
  } else if (size && others.length === 0 && (size !== afterStatus(roles) || mayBeDuration(roles, size))) {
    roles.notes.push(
      'The one number that has no name was read as the size. If it is a duration or something else, rename it in --log-format.',
    );
  }
}
