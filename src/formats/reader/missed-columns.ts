import { addressList, canonicalAddress, isAddress } from '../../net/address.js';
import { isPrivateAddress } from '../../net/address-owner.js';
import { columnsOf } from '../check/dry-run.js';
import { isCredential } from '../credentials.js';
import { namesOtherParty, wordsOf } from '../field-names.js';
import type { Fields } from '../fields.js';
import { Column } from '../infer/column.js';
import { FIRST_CLIENT_PORT, isStatus, portOf, SERVER_PORT } from '../value-types.js';

/*
 * The last check on an import, whatever the format. If a column stays empty while a field in `extra` looks like it or
 * is named like it, the summary says so. No value is moved, so these tests can afford to be loose.
 */

interface ColumnSigns {
  readonly column: string;
  /** What the summary calls the column. */
  readonly noun: string;
  readonly variable: string;
  /** Matches a field's name, written as lower-case words with a space around each. */
  readonly names: RegExp;
  /** Whether the values of a field with such a name could belong in the column. */
  readonly fitsIfNamed: (field: Column) => boolean;
  /** Whether the values alone show that the field belongs in the column. */
  readonly fitsAnyName: (field: Column) => boolean;
}

const isUnnamed = ({ name = '' }: Column): boolean => /^(?:field_\d+|ident)$/.test(name);
const isNumber = (field: Column): boolean => field.is('whole number', 'decimal');
const isText = (field: Column): boolean => field.share(/^(?:true|false|[[{].*|[\d.]+)$/) < 1;

/** Whether an unnamed field is a number that varies, and is neither a status nor a port. */
function isMeasure(field: Column): boolean {
  const isKnown = field.share(SERVER_PORT) === 1 || (field.values.length > 2 && field.share(isStatus) === 1);
  return isUnnamed(field) && isNumber(field) && !isKnown && !(field.isConstant && field.is('whole number'));
}

function isVisitor(value: string): boolean {
  const [first, second] = addressList(value);
  return isAddress(first) && !(portOf(value) < FIRST_CLIENT_PORT) && (second !== undefined || !isPrivateAddress(first));
}

// biome-ignore format: one column an entry
const COLUMN_SIGNS: readonly ColumnSigns[] = [
  {
    column: 'forwarded_for', noun: 'forwarded list', variable: 'http_x_forwarded_for',
    names: /forward| xff | fwd /, fitsIfNamed: (field) => field.is('address'),
    fitsAnyName: (field) => field.share(isVisitor) > 0 && !(field.isConstant && field.isNeverAbsent),
  },
  {
    column: 'user', noun: 'user', variable: 'remote_user',
    names: / (?:user|user ?name|login|login name) $/, fitsIfNamed: isText,
    fitsAnyName: (field) => isUnnamed(field) && field.share(/^[\w.-]+(?:@[\w-]+\.[a-z.]+|\\[\w.-]+)$/) > 0.5,
  },
  {
    column: 'host', noun: 'host', variable: 'host',
    names: /host|domain| site | server name /, fitsIfNamed: (field) => field.is('host'),
    fitsAnyName: (field) => field.share(/^www\.|"Host","value"/i) > 0 || (isUnnamed(field) && field.is('host')),
  },
  {
    column: 'method', noun: 'method', variable: 'request_method',
    names: / method | verb /, fitsIfNamed: (field) => field.share(/^(?:get|post|head|put)$/i) > 0,
    fitsAnyName: (field) => field.is('method', 'request'),
  },
  {
    column: 'query', noun: 'query of the target', variable: 'query',
    names: / query | args | qs | params /, fitsIfNamed: (field) => field.share(/^\S+=\S*$/) > 0,
    fitsAnyName: (field) => field.share(/^\?\S/) > 0,
  },
  {
    column: 'protocol', noun: 'protocol', variable: 'server_protocol',
    names: / proto| http ver/, fitsIfNamed: (field) => field.share(/^(?:h[23]|(?:http.?)?[1-3](?:\.[01])?)$/i) > 0.5,
    fitsAnyName: (field) => field.share(/(?:^| )HTTP\/\d(?:\.\d)?$/) > 0.5,
  },
  {
    column: 'bytes', noun: 'size', variable: 'body_bytes_sent',
    names: /^(?!.* (?:req|request|rx|in|received|read|cs|headers?) ).*(?:byte|size| len| sent )/, fitsIfNamed: (field) => field.share(/^\d/) > 0,
    fitsAnyName: (field) => (isMeasure(field) && field.is('whole number')) || field.share(/^\d[\d.]* ?[kKMG]i?B$|^[\d-]+(?:;\d+)+$/) > 0,
  },
  {
    column: 'duration', noun: 'duration', variable: 'duration_ms',
    names: /time |latenc|duration| (?:took|taken|elapsed|cost|spent|rt|dur|[mun]s|[mu]secs?|millis?|micros?|seconds) /,
    fitsIfNamed: (field) => isNumber(field) || field.is('duration'),
    fitsAnyName: (field) => isMeasure(field) || (isUnnamed(field) && field.share(/^[\d.]+ ?(?:[mun]|..)?s$|^[\d+-]+(?:\/[\d+-]+){3,5}$|^\**\d+\/\d{4,}|time=\d/) > 0.5),
  },
  {
    column: 'referer', noun: 'referer', variable: 'http_referer',
    names: / refer+er | ref $/, fitsIfNamed: (field) => field.is('url', 'host'),
    fitsAnyName: (field) => isUnnamed(field) && field.share(/^https?:\/\/[^/]*[a-z][^/]*\//) > 0.5,
  },
  {
    column: 'user_agent', noun: 'user agent', variable: 'http_user_agent',
    names: / user ?agent | ua $| browser $/, fitsIfNamed: isText,
    fitsAnyName: (field) => field.share(/Mozilla\/\d|"User-Agent"/i) > 0 || (isUnnamed(field) && field.is('agent')),
  },
];

type Response = Pick<Fields, 'status' | 'bytes'>;

/** A size that counts the headers and a TLS handshake stays below this when there is no body. */
const LARGEST_WITHOUT_BODY = 20_000;

/** Checks the size against responses that have no body, for which a real size is zero or small. */
function sizeNotes(responses: readonly Response[], fields: readonly Column[]): string[] {
  const mostly = (statuses: readonly number[], test: (i: number) => boolean): boolean => {
    const lines = [...responses.keys()].filter((i) => statuses.includes(responses[i].status));
    return lines.filter(test).length > 0.7 * lines.length;
  };
  if (!mostly([204, 304], (i) => responses[i].bytes > 0)) return [];
  const alternative = fields
    .filter(isMeasure)
    .find(({ rows }) => mostly([204, 304], (i) => !Number(rows[i])) && mostly([200], (i) => Number(rows[i]) > 100));
  if (alternative)
    return [`The size could also be ${alternative.name}. If it is, write $body_bytes_sent for it in --log-format.`];
  return mostly([204, 304], (i) => responses[i].bytes > LARGEST_WITHOUT_BODY)
    ? [
        'The size is large for responses that have no body. If it is a duration, write $duration_us for it in --log-format.',
      ]
    : [];
}

const SPACED_QUERY =
  'The target has a space before its query. If the log has them as two fields, write $uri and $query for them in --log-format.';

/** A note names no more fields than this. */
const MOST_NAMED = 4;
/** Names come from the log, and end up on a terminal. */
const PRINTABLE = /^[\w .:()@-]{1,80}$/;

/** Collects a sample of a log's requests, and reports the fields that may have missed their columns. */
export class MissedColumns {
  readonly #filled = new Set<string>();
  readonly #extras: Map<string, string>[] = [];
  readonly #responses: Response[] = [];
  #isJson = false;
  /** For each target that has a query, whether a space stands before it. */
  readonly #spaced: boolean[] = [];

  add(fields: Fields): void {
    if (!fields.target.present) return;
    const columns = columnsOf(fields);
    for (const [name, value] of Object.entries(columns)) if (value !== undefined) this.#filled.add(name);
    const target = fields.target.value ?? '';
    // No note on forwarding is needed without a client, which has its own warning, or with a `peer`, where a header was
    // used.
    if (!fields.client.present || fields.extraValue('peer')) this.#filled.add('forwarded_for');
    if (target.includes('?')) {
      this.#filled.add('query');
      this.#spaced.push(target.includes(' ?'));
    }
    if (/^\w+:\/\//.test(target)) this.#filled.add('host');
    this.#isJson = fields.line[0] === '{';
    // A value that is already in some column is not missing.
    const stored = [canonicalAddress(fields.client.value ?? ''), columns.target, columns.host, columns.user_agent];
    const extra = fields.extra.filter(
      ([name, value]) => !isCredential(name, value) && !stored.includes(canonicalAddress(value)),
    );
    this.#extras.push(new Map(extra));
    this.#responses.push({ status: fields.status, bytes: fields.bytes });
  }

  /** `earlierNotes` are already in the summary. A column that they mention gets no second note. */
  notes(earlierNotes: readonly string[]): string[] {
    const fields = [...new Set(this.#extras.flatMap((extra) => [...extra.keys()]))]
      .filter((name) => PRINTABLE.test(name) && !/\bsec-/i.test(name))
      .map(
        (name) =>
          new Column(
            this.#extras.map((extra) => extra.get(name) ?? ''),
            name,
          ),
      );
    const missed = COLUMN_SIGNS.flatMap(({ column, noun, variable, names, fitsIfNamed, fitsAnyName }) => {
      if (this.#filled.has(column) || earlierNotes.some((note) => note.startsWith(`The ${noun} `))) return [];
      const found = fields
        .filter(({ name = '', hint }) => !namesOtherParty(name) || hint?.role === column)
        .filter(
          (field) =>
            fitsAnyName(field) || (names.test(` ${wordsOf(field.name ?? '').join(' ')} `) && fitsIfNamed(field)),
        )
        .slice(0, MOST_NAMED)
        .map(({ name }) => name);
      const advice = this.#isJson ? `add ${variable}=KEY to a json: mapping` : `write $${variable} for it`;
      const units = column === 'duration' ? ', or duration_s or duration_us' : '';
      return found.length === 0
        ? []
        : `The ${noun} could be ${found.join(' or ')}, which stays in extra. If it is, ${advice} in --log-format${units}.`;
    });
    const sizes = earlierNotes.some((note) => note.startsWith('The size ')) ? [] : sizeNotes(this.#responses, fields);
    const isSpaced = this.#spaced.length > 1 && !this.#spaced.includes(false);
    return [...sizes, ...missed, ...(isSpaced ? [SPACED_QUERY] : [])];
  }
}
