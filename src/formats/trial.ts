import { isAddress } from '../net/address.js';
import type { ChosenFormat } from './custom.js';
import { type Doubt, doubtOf, hasField } from './doubts.js';
import type { Fields } from './fields.js';
import { Reading, type StreamState } from './format.js';
import { isSiteName } from './host-names.js';
import { type Look, lookOf } from './looks.js';
import type { Layer } from './wrappers/layers.js';

/* Tries a format on sample lines, apart from the reading of the log itself. */

/** A doubt takes this many lines when it is slight, or when earlier lines were read well. */
export const ENOUGH_LINES = 3;

let scratch: Reading | undefined;

/** The fields of a line, valid until the next call; undefined if the format does not read it. */
export function tryLine({ parse }: ChosenFormat, layer: Layer, state: StreamState): Fields | undefined {
  scratch ??= new Reading('UTC');
  scratch.state = { ...state };
  return scratch.attempt(parse, layer) ? undefined : scratch.fields;
}

/** The values that have columns of their own, undefined where a line has none. */
export function columnsOf(fields: Fields): Record<string, string | number | undefined> {
  const number = (value: number): number | undefined => (Number.isNaN(value) ? undefined : value);
  return {
    time: fields.time,
    client: fields.client.value,
    forwarded_for: fields.forwardedFor.value,
    user: fields.user.value,
    host: fields.host.value,
    method: fields.method.value,
    target: fields.target.value,
    protocol: fields.protocol.value,
    status: number(fields.status),
    bytes: number(fields.bytes),
    duration: number(fields.duration),
    referer: fields.referer.value,
    user_agent: fields.userAgent.value,
  };
}

/** How many values a format puts in columns, less something for each line that is in doubt. */
export function explained(format: ChosenFormat, lines: readonly Layer[], state: StreamState): number {
  return lines.reduce((sum, line) => {
    const fields = tryLine(format, line, state);
    if (!fields) return sum;
    const filled = Object.values(columnsOf(fields)).filter((value) => value !== undefined).length;
    const hasOddReferer = fields.referer.present && lookOf(fields.referer.value ?? '') !== 'url';
    return sum + filled - Number(hasOddReferer) - (doubtOf(fields) ? 1.5 : 0);
  }, 0);
}

type Columns = ReturnType<typeof columnsOf>;

/** Scanners ask for a site by its address, but a server has few. */
const MOST_OWN_ADDRESSES = 4;

/** The signs that no single line can give. */
function doubtOfAll(lines: readonly Columns[], format: string): Doubt | undefined {
  const valuesOf = (name: string): string[] => lines.map((line) => String(line[name] ?? ''));
  const [clients, users, hosts, referers] = ['client', 'user', 'host', 'referer'].map(valuesOf);
  const allLook = (values: readonly string[], look: Look): boolean =>
    values.length > 0 && values.every((value) => lookOf(value) === look);
  // A server has one address of its own, or logs each with its port. A forwarded list is now this, now that.
  const named = hosts.filter(Boolean);
  const isBare = allLook(named, 'address') && !named.some((host) => /[.\]]\d*:\d+$/.test(host));
  // lighttpd logs the Host header, and a site that is asked for by its address has that in its referers too.
  const isNamedElse =
    format === 'lighttpd' && referers.some(Boolean) && !referers.some((url) => url.includes(hosts[0]));
  const hasMany = new Set(named.filter(isAddress)).size > MOST_OWN_ADDRESSES;
  if (hasMany || (isBare && (new Set(hosts).size > 1 || isNamedElse)))
    return { field: 'host', holds: 'an address', weight: 'likely' };
  if (allLook(clients, 'host') && clients.some((name) => isSiteName(name, referers)))
    return { field: 'client', holds: "the site's name", weight: 'likely' };
  if (users.length > 1 && new Set(users).size === users.length && users.every((user) => /^[\da-f-]{32,36}$/.test(user)))
    return { field: 'user', holds: "the request's identifier", weight: 'likely' };
  const isHost = lines.length >= ENOUGH_LINES && allLook(referers, 'host');
  return isHost ? { field: 'referer', holds: 'a host', weight: 'slight' } : undefined;
}

/** The doubt that enough of the lines share to count against a format. */
export function sharedDoubt(
  format: ChosenFormat,
  lines: readonly Layer[],
  state: StreamState,
  isEstablished: boolean,
): Doubt | undefined {
  const readings = lines.flatMap((line) => {
    const fields = tryLine(format, line, state);
    return fields ? [{ line, doubt: doubtOf(fields), columns: columnsOf(fields) }] : [];
  });
  const doubts = readings.flatMap(({ doubt }) => doubt ?? []);
  const kinds = new Map(doubts.map((doubt) => [doubt.field + doubt.weight, doubt]));
  const counts = ({ field, weight }: Doubt): boolean => {
    const count = doubts.filter((doubt) => doubt.field === field).length;
    if (count < ENOUGH_LINES && ((isEstablished && field !== 'referer') || weight === 'slight')) return false;
    if (weight === 'shifted') return count >= ENOUGH_LINES || count >= readings.length / 2;
    // Once a log has shown that its format is right, odd values are its clients' doing.
    if (state.isConfirmed || count < readings.length / 5) return false;
    const present = readings.filter(({ line }) => hasField(tryLine(format, line, state) as Fields, field)).length;
    return count > present * (weight === 'likely' ? 0.5 : 0.7);
  };
  const shared = [...kinds.values()].find(counts);
  // What lines have shown of one built-in format says nothing for another.
  const isConfirmed = state.isConfirmed && [state.format, 'inferred'].includes(format.name);
  const maySpeak = !isConfirmed && (!isEstablished || readings.length >= ENOUGH_LINES);
  return (
    shared ??
    (maySpeak
      ? doubtOfAll(
          readings.map(({ columns }) => columns),
          format.name,
        )
      : undefined)
  );
}
