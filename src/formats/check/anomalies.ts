import type { Fields, Span } from '../fields.js';
import { mayBePersonName } from '../host-names.js';
import { isStatus, METHOD, type ValueType, valueTypeOf } from '../value-types.js';

/*
 * A format can match a line and still misread it: one more field, or two in another order, puts values in the wrong
 * columns. An anomaly is a sign of that. Clients can send anything, so a value is an anomaly only if it is clearly
 * something else, and not merely odd. `dry-run.ts` decides how many lines must share an anomaly before it counts.
 */

export interface Anomaly {
  readonly field: keyof typeof SPANS | 'status' | 'extra';
  /** What the field seems to hold instead, as the words of a message. */
  readonly holds: string;
  /**
   * `shifted`: hardly any client could cause it, so the fields are out of place.
   * `likely`: a client could cause it, but seldom does.
   * `slight`: scanners often cause it, so it counts only if most lines have it.
   */
  readonly weight: 'shifted' | 'likely' | 'slight';
}

const SPANS = {
  client: (fields: Fields): Span => fields.client,
  user: (fields: Fields): Span => fields.user,
  host: (fields: Fields): Span => fields.host,
  method: (fields: Fields): Span => fields.method,
  target: (fields: Fields): Span => fields.target,
  request: (fields: Fields): Span => fields.junk,
  referer: (fields: Fields): Span => fields.referer,
  'user agent': (fields: Fields): Span => fields.userAgent,
};

const REQUEST = new RegExp(`(?:^|[ :"])${METHOD} [/h]`);
const NUMBERS: readonly ValueType[] = ['whole number', 'decimal', 'duration', 'epoch', 'time', 'date', 'clock'];

type Sign = readonly ValueType[] | RegExp;

// biome-ignore format: one sign a line
const SIGNS: readonly (readonly [field: keyof typeof SPANS, weight: Anomaly['weight'], sign: Sign, holds?: string])[] = [
  ['client', 'shifted', /^[^\w:[]|^\[(?![\da-f:.]+[\]%])|["|=\x1b]|[^,] |[:\]](?<![:\da-f]:|unix:|[\da-f:]\])$/i, 'more than an address'],
  ['client', 'shifted', ['time', 'date', 'clock', 'decimal', 'epoch', 'level', 'method', 'cache status']],
  ['host', 'shifted', /^[^\w[*.]|^\[(?![\da-f:.]+\])|[|=\x1b]|[:,]$/i, 'more than a name'],
  ['host', 'likely', [...NUMBERS, 'level', 'method', 'cache status', 'agent', 'url']],
  ['host', 'likely', /^(?:[A-Z]{2}|https?|(?:TLS|SSL)v[\d.]+)$/, 'a country or a scheme'],
  ['host', 'likely', /^(?=.*\d)[\w@-]{20,}$/, 'an identifier'],
  ['user', 'shifted', /^- | -$| - /, 'further fields'],
  ['user', 'likely', ['host', 'address', 'cache status', 'decimal', 'duration', 'time', 'url', 'level']],
  ['user', 'likely', /^[[("].+[\])"]$|(?:^| )\d+\.\d+\.\d+\.\d+(?: |$)/, 'another field'],
  ['method', 'shifted', /[.:/"[\]]|^\d+$|^https?$/, 'no method'],
  ['target', 'likely', /^(?!\/|\*|\w+:\/\/|[\w.[\]:-]+:\d+$)\S* | HTTP\/\d|^(?:[\w-]+\.)+[a-z]{2,}\//, 'further fields'],
  ['target', 'likely', /^\S+ (?:-|[\w.]+=\S*)$/, 'a query after a space'],
  ['target', 'slight', [...NUMBERS, 'method', 'protocol', 'agent']],
  ['request', 'likely', REQUEST, 'further fields'],
  ['request', 'slight', [...NUMBERS, 'host', 'address', 'path', 'url', 'method', 'agent']],
  ['referer', 'likely', /^Mozilla\/|^curl\//, 'a user agent'],
  ['referer', 'likely', /^[\w.$-]+=[^ ;]*(?:;|$)/, 'a cookie'],
  ['user agent', 'slight', / (?:rt=)?\d+\.\d{3}$/, 'a timing too'],
  ['user agent', 'slight', /"[,;|]|\t/, 'further fields'],
  ['referer', 'slight', [...NUMBERS, 'agent', 'address', 'request', 'protocol', 'cache status']],
  ['user agent', 'slight', [...NUMBERS, 'url', 'address', 'host', 'request', 'protocol', 'cache status']],
];

/** Finds an unnamed value in `extra` that should have gone into a column. */
function misplacedExtra(fields: Fields): Anomaly | undefined {
  const agent = fields.userAgent.value;
  const client = fields.client.value ?? '';
  for (const [name, value] of fields.extra) {
    if (!name.startsWith('field_')) continue;
    const valueType = valueTypeOf(value);
    if (valueType === 'agent' && (agent === undefined || valueTypeOf(agent) !== 'agent'))
      return { field: 'extra', holds: 'a user agent', weight: value.startsWith('Mozilla/') ? 'shifted' : 'slight' };
    // The reverse DNS name of a client nearly always has a digit, so a name without one is probably the site's.
    if (valueType === 'address' && !/\d/.test(client) && valueTypeOf(client) === 'host')
      return { field: 'extra', holds: 'the only address', weight: 'slight' };
    if (valueType === 'host' && fields.host.present && valueTypeOf(fields.host.value ?? '') === 'other')
      return { field: 'extra', holds: "the site's name", weight: 'slight' };
    if (valueType === 'request' && !fields.target.present)
      return { field: 'extra', holds: 'a request', weight: 'shifted' };
    if (
      valueType === 'url' &&
      !fields.referer.present &&
      !/^\w+:\/\/[\d.]+:\d+/.test(value) &&
      !value.endsWith(fields.target.value ?? '\n')
    )
      return { field: 'extra', holds: 'a referer', weight: 'slight' };
  }
  return undefined;
}

/** Returns the most serious anomaly in the fields of one line, if there is any. */
export function anomalyOf(fields: Fields): Anomaly | undefined {
  const anomalies = SIGNS.flatMap(([field, weight, sign, holds]): Anomaly[] => {
    const value = SPANS[field](fields).value?.slice(0, 1000);
    if (value === undefined) return [];
    if (sign instanceof RegExp) return sign.test(value) ? [{ field, weight, holds: holds ?? '' }] : [];
    if (field === 'user' && mayBePersonName(value, [fields.referer.value ?? ''])) return [];
    const valueType = valueTypeOf(value);
    return sign.includes(valueType)
      ? [{ field, weight, holds: `${/^[ae]/.test(valueType) ? 'an' : 'a'} ${valueType}` }]
      : [];
  });
  const isSwapped = fields.bytes > 0 && isStatus(String(fields.bytes)) && !isStatus(String(fields.status));
  if (fields.status >= 600 || (fields.status > 0 && (fields.status < 100 || isSwapped)))
    anomalies.push({ field: 'status', holds: 'another number', weight: 'slight' });
  if (
    valueTypeOf(fields.userAgent.value ?? '') === 'url' &&
    ['agent', 'other'].includes(valueTypeOf(fields.referer.value ?? ''))
  )
    anomalies.push({ field: 'referer', holds: 'a user agent', weight: 'likely' });
  if (fields.extraValue('ident') !== undefined && valueTypeOf(fields.user.value ?? '') === 'whole number')
    anomalies.push({ field: 'user', holds: 'a number', weight: 'likely' });
  const stray = misplacedExtra(fields);
  if (stray) anomalies.push(stray);
  return (
    anomalies.find(({ weight }) => weight === 'shifted') ??
    anomalies.find(({ weight }) => weight === 'likely') ??
    anomalies[0]
  );
}

/** Whether the line has a value in this field. */
export function hasField(fields: Fields, field: Anomaly['field']): boolean {
  if (field === 'request') return fields.junk.present || fields.target.present;
  if (field === 'status') return !Number.isNaN(fields.status);
  return field === 'extra' ? fields.extra.length > 0 : SPANS[field](fields).present;
}

function firstOf({ start, source }: Span): number {
  return start < 0 ? 0 : source.charCodeAt(start);
}

/** A test of first characters that is cheap enough for every line. It picks the lines that `anomalyOf` should check. */
export function mayHaveAnomaly({ client, user, host, method, target, junk, referer }: Fields): boolean {
  const address = firstOf(client);
  const verb = firstOf(method);
  const path = firstOf(target);
  return (
    (address !== 0 && (address < 0x30 || address > 0x3a) && address < 0x61) ||
    (verb !== 0 && (verb < 0x41 || verb > 0x5a)) ||
    (path !== 0x2f && path !== 0x68 && path !== 0) ||
    junk.present ||
    firstOf(referer) === 0x4d ||
    firstOf(host) === 0x5b ||
    (user.present && (firstOf(user) === 0x2d || user.source.charCodeAt(user.end - 1) === 0x2d))
  );
}
