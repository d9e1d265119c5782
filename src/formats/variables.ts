import { Use } from '../kernel/protocol.js';
import { isCredentialName } from './credentials.js';
import type { Fields, Span } from './fields.js';
import type { PlannedVariable, Shape } from './line-plan.js';
import * as setters from './setters.js';
import { DAY_FIRST, MONTH_FIRST } from './time/spellings.js';

/** One thing that a log can record, with all its names. The most reliable name comes first. */
interface Meaning extends Omit<PlannedVariable, 'name'> {
  readonly names: string;
  readonly shape: Shape;
  readonly set: setters.FieldSetter;
  /** The character that such a value starts with, which lets it follow another without a separator. */
  readonly lead?: string;
  /** For a time whose spelling cannot be recognised without being told. */
  readonly timePattern?: RegExp;
}

export interface Variable extends Omit<Meaning, 'names'> {
  readonly name: string;
}

function into(span: (fields: Fields) => Span, use = Use.Frame): Pick<Meaning, 'set' | 'use'> {
  const set: setters.FieldSetter = ({ fields }, text, start, end) => {
    span(fields).set(text, start, end);
    return true;
  };
  return { set, use };
}

function durationIn(unit: number): Omit<Meaning, 'names'> {
  return { slot: 'duration', shape: 'number', set: setters.durationSetter(unit), use: Use.Duration, unit };
}

/** Names are nginx's variables, the columns of the `requests` view, and keys that JSON logs commonly use. */
// biome-ignore format: one meaning a line
const MEANINGS: readonly Meaning[] = [
  { slot: 'time', shape: 'time', set: setters.timeSetter(), use: Use.Time, names: 'msec time_iso8601 time_local time timestamp @timestamp ts datetime date_time start_time time_ms' },
  { slot: 'time', shape: 'time', set: setters.utcTimeSetter(), names: 'time_utc' },
  { slot: 'time', shape: 'text', set: setters.utcTimeSetter(DAY_FIRST), names: 'time_utc_dmy' },
  { slot: 'time', shape: 'text', set: setters.utcTimeSetter(MONTH_FIRST), names: 'time_utc_mdy' },
  { slot: 'time', shape: 'word', set: setters.setSerialTime, names: 'time_serial' },
  { slot: 'time', shape: 'time', set: setters.timeSetter(DAY_FIRST), timePattern: DAY_FIRST, names: 'time_dmy' },
  { slot: 'time', shape: 'time', set: setters.timeSetter(MONTH_FIRST), timePattern: MONTH_FIRST, names: 'time_mdy' },
  { slot: 'date', shape: 'word', ...into((f) => f.date), names: 'date' },
  { slot: 'date', shape: 'word', set: setters.dateSetter('$2-$1'), names: 'date_dmy' },
  { slot: 'date', shape: 'word', set: setters.dateSetter('$1-$2'), names: 'date_mdy' },
  { slot: 'clock', shape: 'word', ...into((f) => f.clock), names: 'time_of_day' },
  { slot: 'zone', shape: 'word', ...into((f) => f.offset), names: 'time_offset' },
  { slot: 'client', shape: 'list', ...into((f) => f.client, Use.Client), names: 'remote_addr client client_ip clientip remote_ip remoteip remote_address remote_host client_addr ip src_ip remote' },
  { slot: 'client', shape: 'word', set: setters.setClientAndPort, names: 'client_and_port downstream_remote_address' },
  { slot: 'client', shape: 'word', set: setters.setSocketAddress, names: 'socket_address' },
  { slot: 'client', shape: 'list', ...into((f) => f.client, Use.Client), names: 'http_cf_connecting_ip http_true_client_ip http_fastly_client_ip http_x_real_ip http_x_client_ip http_x_cluster_client_ip http_incap_client_ip http_x_azure_clientip http_fly_client_ip proxy_protocol_addr realip_remote_addr peer' },
  { slot: 'forwarded', shape: 'list', ...into((f) => f.forwardedFor, Use.Forwarded), names: 'http_x_forwarded_for forwarded_for x_forwarded_for xff proxy_add_x_forwarded_for' },
  { slot: 'user', shape: 'text', ...into((f) => f.user), names: 'remote_user user username' },
  { slot: 'host', shape: 'word', ...into((f) => f.host), names: 'host http_host vhost server_name authority' },
  { slot: 'target', shape: 'text', set: setters.setRequest, use: Use.Request, names: 'request request_line' },
  { slot: 'target', shape: 'text', ...into((f) => f.target, Use.Target), lead: '/', names: 'request_uri target url path request_path' },
  { slot: 'target', shape: 'text', set: setters.setUrl, names: 'request_url' },
  { slot: 'target', shape: 'text', set: setters.setHostAndPath, names: 'host_and_path' },
  { slot: 'target', shape: 'text', set: setters.pathAndQuerySetter('-'), lead: '/', names: 'uri_is_args_args' },
  { slot: 'target', shape: 'text', set: setters.pathAndQuerySetter(''), lead: '/', names: 'uri_and_query' },
  { slot: 'target', shape: 'text', set: setters.setServerPath, use: Use.DecodedPath, lead: '/', names: 'document_uri' },
  { slot: 'target', shape: 'text', set: setters.setDecodedPath, use: Use.DecodedPath, lead: '/', names: 'uri' },
  { slot: 'query', shape: 'text', set: setters.setQueryWithMark, use: Use.Query, lead: '?', names: 'query' },
  { slot: 'query', shape: 'text', set: setters.setQueryAfterMark, names: 'mark_and_query' },
  { slot: 'query', shape: 'text', ...into((f) => f.query, Use.Query), names: 'args query_string request_query' },
  { slot: 'mark', shape: 'question-mark', set: setters.discard, lead: '?', names: 'is_args' },
  { slot: 'method', shape: 'word', ...into((f) => f.method), names: 'request_method method http_method verb' },
  { slot: 'protocol', shape: 'word', ...into((f) => f.protocol), names: 'server_protocol protocol request_proto proto http_version' },
  { slot: 'status', shape: 'number', set: setters.setStatus, names: 'status status_code response_status response_code http_status code original_status' },
  { slot: 'bytes', shape: 'number', set: setters.setBytes, use: Use.Bytes, names: 'body_bytes_sent bytes bytes_sent response_size response_bytes size' },
  { ...durationIn(1), names: 'duration_us' },
  { ...durationIn(1e3), names: 'duration_ms request_time_ms response_time_ms' },
  { ...durationIn(1e6), names: 'request_time duration_s' },
  { ...durationIn(1e-3), names: 'duration_ns' },
  { slot: 'bytes', shape: 'word', set: setters.withDecimalComma(setters.setBytes), names: 'bytes_decimal_comma' },
  ...Object.entries({ s: 1e6, ms: 1e3, us: 1, ns: 1e-3 }).map(([unit, microseconds]): Meaning => (
    { slot: 'duration', shape: 'word', set: setters.withDecimalComma(setters.durationSetter(microseconds)), names: `duration_${unit}_decimal_comma` })),
  { slot: 'duration', shape: 'word', set: setters.durationSetter(Number.NaN), names: 'duration_with_unit' },
  { slot: 'referer', shape: 'text', ...into((f) => f.referer, Use.Referer), names: 'http_referer referer referrer http_referrer' },
  { slot: 'agent', shape: 'text', ...into((f) => f.userAgent, Use.Agent), names: 'http_user_agent user_agent useragent agent' },
  { slot: 'agent', shape: 'text', set: setters.setAgentWithPlus, names: 'user_agent_plus' },
  { slot: 'agent', shape: 'text', set: setters.setEncodedAgent, names: 'user_agent_encoded' },
  { slot: 'headers', shape: 'text', set: setters.setHeaderList, names: 'header_list' },
  { slot: 'level', shape: 'word', set: setters.setLevel, names: 'log_level' },
  { slot: 'type', shape: 'text', set: setters.extraSetter('content_type'), names: 'sent_http_content_type response_content_type' },
];

/** Builds every variable with the same keys in the same order, so that V8 gives them one hidden class. */
function uniform({ name, key, slot, shape, set, use, unit, lead, timePattern }: Variable): Variable {
  return { name, key, slot, shape, set, use, unit, lead, timePattern };
}

/** After the first name of a header, the user or the query, this makes words such as `None` count as no value. */
export const OR_NULL = '_or_null';

const NULLABLE = ['forwarded_for', 'user', 'args', 'referer', 'user_agent']
  .flatMap((name) => MEANINGS.filter(({ names }) => names.split(' ').includes(name)))
  .map(
    ({ slot, shape, set, names }): Meaning => ({
      slot,
      shape,
      set: setters.orNull(set),
      names: names.split(' ')[0] + OR_NULL,
    }),
  );

const KNOWN = new Map<string, Variable>(
  [...MEANINGS, ...NULLABLE].flatMap(({ names, ...meaning }) =>
    names.split(' ').map((name) => [name, uniform({ ...meaning, name })] as const),
  ),
);

export const VARIABLE_NAMES: readonly string[] = [...KNOWN.keys()];

export function slotOf(name: string): string | undefined {
  return KNOWN.get(name)?.slot;
}

const EXTRA_SHAPES: readonly (readonly [names: RegExp, shape: Shape])[] = [
  [/^(?:(?:server|remote)_port|request_length|request_count|connection|connection_requests|pid)$/, 'number'],
  [/^upstream_|^field_\d+$|^req_id$/, 'list'],
  [/^time_\d+$/, 'time'],
  [/^status_text$/, 'reason'],
];

/** A field that has no column of its own. One that is named like a cookie or credential is dropped, in every format. */
export function extraVariable(name: string): Variable {
  const shape = EXTRA_SHAPES.find(([names]) => names.test(name))?.[1] ?? 'text';
  if (isCredentialName(name)) return uniform({ name, slot: '', shape, set: setters.discard, use: Use.None });
  return uniform({ name, key: name, slot: '', shape, set: setters.extraSetter(name), use: Use.Extra });
}

/** A logged field: the variable that it is, and the name that it has in `extra` if it has no column. */
export interface LoggedField {
  readonly variable: string;
  /** ASCII, or the bytes that the log has. */
  readonly name: string;
}

/** Binds each field to a variable. Each slot goes to the field with the most reliable name. */
export function bindFields(logged: readonly LoggedField[]): Variable[] {
  const best = new Map<string, LoggedField>();
  const rank = (field: LoggedField): number => VARIABLE_NAMES.indexOf(field.variable);
  for (const field of logged) {
    const slot = slotOf(field.variable);
    const current = slot && best.get(slot);
    if (slot && (!current || rank(field) < rank(current))) best.set(slot, field);
  }
  return logged.map((field) => {
    const known = KNOWN.get(field.variable);
    if (!known) return extraVariable(field.name);
    if (best.get('forwarded') === field && !best.has('client'))
      return uniform({ ...known, set: setters.setForwardedAsClient });
    const { key, set, use } = extraVariable(field.name);
    return best.get(known.slot) === field ? known : uniform({ ...known, slot: '', key, set, use });
  });
}

export function hasTime(variables: readonly Variable[]): boolean {
  return variables.some(({ slot }) => slot === 'time' || slot === 'date' || slot === 'clock');
}

/** Names the field that a format lacks to describe a request, if it lacks one. */
export function missingField(variables: readonly Variable[], mayLackTime = false): string | undefined {
  if (!mayLackTime && !hasTime(variables)) return 'time';
  return variables.some(({ slot }) => slot === 'target') ? undefined : 'request';
}
