import { isAddress } from '../../net/address.js';
import type { Fields } from '../fields.js';
import { type ChosenFormat, ParseContext, type StreamState } from '../format.js';
import { isSiteName } from '../host-names.js';
import { type ValueType, valueTypeOf } from '../value-types.js';
import type { Layer } from '../wrappers/layers.js';
import { type Anomaly, anomalyOf, hasField } from './anomalies.js';

/* Tries a format on sample lines and scores it, without disturbing the reader of the log. */

/** A slight anomaly needs this many lines to count. So does any anomaly once earlier lines were read well. */
export const MIN_EVIDENCE_LINES = 3;

let scratch: ParseContext | undefined;

/** Returns the fields of a line, or undefined if the format does not read it. They are valid until the next call. */
export function tryLine({ parse }: ChosenFormat, layer: Layer, state: StreamState): Fields | undefined {
  scratch ??= new ParseContext('UTC');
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

/** Counts the values that a format puts into columns, with a penalty for each line that has an anomaly. */
export function coverageScore(format: ChosenFormat, lines: readonly Layer[], state: StreamState): number {
  return lines.reduce((sum, line) => {
    const fields = tryLine(format, line, state);
    if (!fields) return sum;
    const filled = Object.values(columnsOf(fields)).filter((value) => value !== undefined).length;
    const hasOddReferer = fields.referer.present && valueTypeOf(fields.referer.value ?? '') !== 'url';
    return sum + filled - Number(hasOddReferer) - (anomalyOf(fields) ? 1.5 : 0);
  }, 0);
}

type Columns = ReturnType<typeof columnsOf>;

/** Scanners ask for a site by its address, but a server has few. */
const MOST_OWN_ADDRESSES = 4;

/** Finds the anomalies that show only across several lines. */
function anomalyAcrossLines(lines: readonly Columns[], format: string): Anomaly | undefined {
  const valuesOf = (name: string): string[] => lines.map((line) => String(line[name] ?? ''));
  const [clients, users, hosts, referers] = ['client', 'user', 'host', 'referer'].map(valuesOf);
  const allHaveType = (values: readonly string[], valueType: ValueType): boolean =>
    values.length > 0 && values.every((value) => valueTypeOf(value) === valueType);
  // A server has one address, or logs each address with its port. Varying bare addresses are probably a forwarded list.
  const named = hosts.filter(Boolean);
  const isBare = allHaveType(named, 'address') && !named.some((host) => /[.\]]\d*:\d+$/.test(host));
  // lighttpd logs the Host header. If visitors really ask for a site by its address, the referers have that address
  // too.
  const isNamedElse =
    format === 'lighttpd' && referers.some(Boolean) && !referers.some((url) => url.includes(hosts[0]));
  const hasMany = new Set(named.filter(isAddress)).size > MOST_OWN_ADDRESSES;
  if (hasMany || (isBare && (new Set(hosts).size > 1 || isNamedElse)))
    return { field: 'host', holds: 'an address', weight: 'likely' };
  if (allHaveType(clients, 'host') && clients.some((name) => isSiteName(name, referers)))
    return { field: 'client', holds: "the site's name", weight: 'likely' };
  if (users.length > 1 && new Set(users).size === users.length && users.every((user) => /^[\da-f-]{32,36}$/.test(user)))
    return { field: 'user', holds: "the request's identifier", weight: 'likely' };
  const isHost = lines.length >= MIN_EVIDENCE_LINES && allHaveType(referers, 'host');
  return isHost ? { field: 'referer', holds: 'a host', weight: 'slight' } : undefined;
}

/**
 * Returns an anomaly that enough of the lines share to count against a format. `isEstablished` says that earlier lines
 * of the log were read well.
 */
export function commonAnomaly(
  format: ChosenFormat,
  lines: readonly Layer[],
  state: StreamState,
  isEstablished: boolean,
): Anomaly | undefined {
  const readings = lines.flatMap((line) => {
    const fields = tryLine(format, line, state);
    return fields ? [{ line, anomaly: anomalyOf(fields), columns: columnsOf(fields) }] : [];
  });
  const anomalies = readings.flatMap(({ anomaly }) => anomaly ?? []);
  const kinds = new Map(anomalies.map((anomaly) => [anomaly.field + anomaly.weight, anomaly]));
  const counts = ({ field, weight }: Anomaly): boolean => {
    const count = anomalies.filter((anomaly) => anomaly.field === field).length;
    if (count < MIN_EVIDENCE_LINES && ((isEstablished && field !== 'referer') || weight === 'slight')) return false;
    if (weight === 'shifted') return count >= MIN_EVIDENCE_LINES || count >= readings.length / 2;
    // Once a log has confirmed its format, odd values are put down to its clients.
    if (state.isConfirmed || count < readings.length / 5) return false;
    const present = readings.filter(({ line }) => hasField(tryLine(format, line, state) as Fields, field)).length;
    return count > present * (weight === 'likely' ? 0.5 : 0.7);
  };
  const shared = [...kinds.values()].find(counts);
  // A confirmation holds only for the built-in format that was confirmed.
  const isConfirmed = state.isConfirmed && [state.format, 'inferred'].includes(format.name);
  const maySpeak = !isConfirmed && (!isEstablished || readings.length >= MIN_EVIDENCE_LINES);
  return (
    shared ??
    (maySpeak
      ? anomalyAcrossLines(
          readings.map(({ columns }) => columns),
          format.name,
        )
      : undefined)
  );
}
