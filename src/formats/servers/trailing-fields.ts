import { isAddress } from '../../net/address.js';
import { hopsIn } from '../../net/forwarding.js';
import { asBytes, type ByteString } from '../../text/bytes.js';
import { memoize } from '../../text/memoize.js';
import { isUnnamedCredential } from '../credentials.js';
import { nameHintOf } from '../evidence/names.js';
import type { ParseContext } from '../format.js';
import { BACKSLASH } from '../match/escaping.js';
import { durationSetter } from '../setters.js';
import { FIRST_CLIENT_PORT, portOf, valueTypeOf } from '../value-types.js';
import { extraVariable } from '../variables.js';

/**
 * `name=value`, `"quoted"`, `[bracketed]` or a bare word, which goes on after `, ` as nginx's upstream lists do.
 * A quoted list goes on after a comma, as a Network Load Balancer's `"h2","http/1.1"` does.
 */
const TOKEN =
  /(?:[ \t]+|^)(?:([\w.-]{1,64})=)?(?:"([^"\\]*(?:(?:\\.|",")[^"\\]*){0,1000})"?|\[([^\] ]{0,256})\](?![^ \t])|([^ \t]*(?:(?<=,) [^ \t]+){0,100}))/y;

const MOST_FIELDS = 200;

function tokens(tail: ByteString): [name: string | undefined, value: ByteString, quoted: boolean][] | undefined {
  const found: [string | undefined, ByteString, boolean][] = [];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < tail.length; ) {
    const token = TOKEN.exec(tail);
    if (!token?.[0] || found.length === MOST_FIELDS) return undefined;
    found.push([token[1], BACKSLASH.undo(asBytes(token[2] ?? token[3] ?? token[4])), token[2] !== undefined]);
  }
  return found;
}

/** A log has only a few names, unless its clients can make them up. */
const MOST_CACHED_NAMES = 1000;
const variableNamed = memoize(MOST_CACHED_NAMES, extraVariable);

function setExtra(context: ParseContext, name: string, value: ByteString): void {
  if (value !== '-') variableNamed(name).set(context, value, 0, value.length);
}

/** For formats whose vendor adds fields at the end: the known ones by name, later ones by number. */
export function namedTail(names: string): (tail: ByteString, context: ParseContext) => boolean {
  const known = names.split(' ');
  return (tail, context) => {
    const found = tokens(tail);
    found?.forEach(([key, value], i) => {
      setExtra(context, known[i] ?? `field_${i + 1}`, key ? asBytes(`${key}=${value}`) : value);
    });
    return found !== undefined;
  };
}

/** Whether a value is a list of clients. An address with a server's port is an upstream instead. */
function isForwarded(value: ByteString): boolean {
  return hopsIn(value).some(isAddress) && !(portOf(value) < FIRST_CLIENT_PORT);
}

function isSite(value: ByteString): boolean {
  return valueTypeOf(value) === 'host' && !/\.(?:internal|local|localdomain)\b|:(?!80$|443$)\d+$/.test(value);
}

const setSeconds = durationSetter(1e6);
const roleOf = memoize(MOST_CACHED_NAMES, (name: string) => nameHintOf(name)?.role);

/** Puts a named value into its column, if it has one. Returns false if the value should go to `extra`. */
function setNamed(context: ParseContext, name: string, value: ByteString): boolean {
  const { fields } = context;
  const role = roleOf(name);
  if (role === 'forwarded') fields.forwardedFor.value = value;
  const isHost = role === 'host' && !fields.host.present && valueTypeOf(value) === 'host';
  if (isHost) fields.host.value = value;
  const isSeconds = (name === 'rt' || name === 'request_time') && /^\d{1,8}\.\d{3}$/.test(value);
  const isDuration =
    isSeconds || (role === 'duration' && Number.isNaN(fields.duration) && valueTypeOf(value) === 'duration');
  if (isDuration) setSeconds(context, value, 0, value.length);
  return role === 'forwarded' || isHost || isSeconds;
}

function setUnnamed(context: ParseContext, place: number, value: ByteString): void {
  const { fields } = context;
  const name = value[0] === '[' ? value.slice(1, -1) : value;
  if (!fields.host.present && /^[^/ ]+\.[a-z]/.test(name) && isSite(name)) {
    fields.host.value = name;
    return;
  }
  if (value.endsWith('s') && Number.isNaN(fields.duration) && valueTypeOf(value) === 'duration')
    setSeconds(context, value, 0, value.length);
  setExtra(context, `field_${place}`, value);
  fields.notes.push(
    'Unnamed fields at the end of lines are in extra as field_1, field_2, ... Name them with --log-format.',
  );
}

/** Reads fields that a site has appended to a known format. Only unmistakable ones get a column. */
export function readUnknownTail(tail: ByteString, context: ParseContext): boolean {
  if (tail === ' "-"') return true;
  const found = /\d\] "[A-Z]+ /.test(tail) ? undefined : tokens(tail);
  found?.forEach(([name, value, quoted], i) => {
    if (value === '-' || value === '') return;
    if (name) {
      if (!setNamed(context, name, value)) setExtra(context, name, value);
    } else if (i === 0 && quoted && isForwarded(value)) {
      context.fields.forwardedFor.value = value;
    } else if (!isUnnamedCredential(value)) {
      setUnnamed(context, i + 1, value);
    }
  });
  return found !== undefined;
}
