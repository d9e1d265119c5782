import type { Fields, Span } from './fields.js';
import { mayBePersonName } from './host-names.js';
import { isStatus, type Look, lookOf, METHOD } from './looks.js';

/*
 * A format that matches a line is not yet right: one more field, or two in another order, puts values in the wrong
 * columns. This holds a reading against what its fields can plausibly be. Clients send anything, so a doubt rests on
 * a value that is clearly something else, never on one that is merely odd, and it takes many lines to count.
 */

export interface Doubt {
  readonly field: keyof typeof SPANS | 'status' | 'extra';
  /** What it seems to hold instead. */
  readonly holds: string;
  /**
   * `shifted`: hardly any client could cause it. `likely`: a client could, but seldom does.
   * `slight`: scanners do, so it counts only if nearly every line has it.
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
const NUMBERS: readonly Look[] = ['whole number', 'decimal', 'duration', 'epoch', 'time', 'date', 'clock'];

type Sign = readonly Look[] | RegExp;

// biome-ignore format: one sign a line
const SIGNS: readonly (readonly [field: keyof typeof SPANS, weight: Doubt['weight'], sign: Sign, holds?: string])[] = [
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

/** Values that have no name and should have had a column. */
function strayOf(fields: Fields): Doubt | undefined {
  const agent = fields.userAgent.value;
  const client = fields.client.value ?? '';
  for (const [name, value] of fields.extra) {
    if (!name.startsWith('field_')) continue;
    const look = lookOf(value);
    if (look === 'agent' && (agent === undefined || lookOf(agent) !== 'agent'))
      return { field: 'extra', holds: 'a user agent', weight: value.startsWith('Mozilla/') ? 'shifted' : 'slight' };
    // Names that are looked up for clients nearly always have a digit.
    if (look === 'address' && !/\d/.test(client) && lookOf(client) === 'host')
      return { field: 'extra', holds: 'the only address', weight: 'slight' };
    if (look === 'host' && fields.host.present && lookOf(fields.host.value ?? '') === 'other')
      return { field: 'extra', holds: "the site's name", weight: 'slight' };
    if (look === 'request' && !fields.target.present) return { field: 'extra', holds: 'a request', weight: 'shifted' };
    if (
      look === 'url' &&
      !fields.referer.present &&
      !/^\w+:\/\/[\d.]+:\d+/.test(value) &&
      !value.endsWith(fields.target.value ?? '\n')
    )
      return { field: 'extra', holds: 'a referer', weight: 'slight' };
  }
  return undefined;
}

/** The gravest doubt about the fields of one line, if there is any. */
export function doubtOf(fields: Fields): Doubt | undefined {
  const doubts = SIGNS.flatMap(([field, weight, sign, holds]): Doubt[] => {
    const value = SPANS[field](fields).value?.slice(0, 1000);
    if (value === undefined) return [];
    if (sign instanceof RegExp) return sign.test(value) ? [{ field, weight, holds: holds ?? '' }] : [];
    if (field === 'user' && mayBePersonName(value, [fields.referer.value ?? ''])) return [];
    const look = lookOf(value);
    return sign.includes(look) ? [{ field, weight, holds: `${/^[ae]/.test(look) ? 'an' : 'a'} ${look}` }] : [];
  });
  const isSwapped = fields.bytes > 0 && isStatus(String(fields.bytes)) && !isStatus(String(fields.status));
  if (fields.status >= 600 || (fields.status > 0 && (fields.status < 100 || isSwapped)))
    doubts.push({ field: 'status', holds: 'another number', weight: 'slight' });
  if (lookOf(fields.userAgent.value ?? '') === 'url' && ['agent', 'other'].includes(lookOf(fields.referer.value ?? '')))
    doubts.push({ field: 'referer', holds: 'a user agent', weight: 'likely' });
  if (fields.extraValue('ident') !== undefined && lookOf(fields.user.value ?? '') === 'whole number')
    doubts.push({ field: 'user', holds: 'a number', weight: 'likely' });
  const stray = strayOf(fields);
  if (stray) doubts.push(stray);
  return (
    doubts.find(({ weight }) => weight === 'shifted') ?? doubts.find(({ weight }) => weight === 'likely') ?? doubts[0]
  );
}

/** Whether the line has a value in the field that a doubt is about. */
export function hasField(fields: Fields, field: Doubt['field']): boolean {
  if (field === 'request') return fields.junk.present || fields.target.present;
  if (field === 'status') return !Number.isNaN(fields.status);
  return field === 'extra' ? fields.extra.length > 0 : SPANS[field](fields).present;
}

function firstOf({ start, source }: Span): number {
  return start < 0 ? 0 : source.charCodeAt(start);
}

/** A test of a few characters that is cheap enough for every line, and says which lines `doubtOf` should see. */
export function looksOdd({ client, user, host, method, target, junk, referer }: Fields): boolean {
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
