import { UsageError } from '../errors.js';
import { groupDigits } from '../text/numbers.js';
import { parseDuration } from '../time/duration.js';
import { parseMoment } from '../time/moment.js';
import type { AttributeName } from './attributes.js';
import { IS_PAGE_VIEW, IS_PERSON, STARTS_VISIT } from './audience.js';
import {
  clientsCondition,
  flagCondition,
  holdsText,
  inTargetCondition,
  pathCondition,
  searchCondition,
  statusCondition,
} from './conditions.js';
import type { QueryContext } from './context.js';
import { type Dimension, dimension } from './dimensions.js';
import {
  among,
  anyOf,
  attribute,
  binary,
  type Expression,
  equals,
  isAttribute,
  matchesGlob,
  not,
  present,
} from './expression.js';
import type { Selection } from './question.js';
import { rulesCondition } from './rule-conditions.js';

interface Filter {
  readonly about: string;
  /** Its values never hold a comma, so one option may list several. */
  readonly commas?: boolean;
  /** Holds for a request that matches any of the values. */
  condition(values: readonly string[], context: QueryContext): Expression;
  /** Groups the values. A request must match one value of every group. By default, all values are one group. */
  subject?(value: string): string;
  /** Its values are compared whole, so their length is not limited. */
  readonly exact?: boolean;
}

/**
 * Each value becomes a condition that every distinct value in the log is tested against, so their number is limited.
 */
const MOST_VALUES = 5000;

function contains(name: AttributeName, about: string): Filter {
  return { about, condition: oneByOne((value) => holdsText(attribute(name), value)) };
}

function dimensionAndValue(given: string, filter = 'where'): [Dimension, string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
  if (!name) throw new UsageError(`Write --${filter} as DIMENSION=VALUE, such as browser=Firefox, not "${given}".`);
  return [dimension(name), value];
}

/** Tables show the absent value as a dash, so a dash selects what is behind such a row. */
function whereCondition(given: string, context: QueryContext): Expression {
  const [named, value] = dimensionAndValue(given);
  if (value !== '-' || named.skipsAbsent) return named.condition(value, context);
  return anyOf([named.condition(null, context), ...(named.isFreeText ? [named.condition(value, context)] : [])]);
}

function containsCondition(given: string, context: QueryContext): Expression {
  const [named, text] = dimensionAndValue(given, 'contains');
  const value = named.expression(context);
  if (!(named.isFreeText || named.spelling) || value.kind === 'each')
    throw new UsageError(
      `The values of "${named.name}" cannot be searched. Choose one with --where ${named.name}=VALUE.`,
    );
  return isAttribute(value, 'target') && text !== '' ? inTargetCondition(text) : holdsText(value, text);
}

function oneByOne(condition: (value: string, context: QueryContext) => Expression): Filter['condition'] {
  return (values, context) => {
    if (values.length > MOST_VALUES)
      throw new UsageError(`A filter other than --client takes up to ${groupDigits(MOST_VALUES)} values.`);
    return anyOf(values.map((value) => condition(value, context)));
  };
}

export const FILTERS = {
  status: { about: 'status, class or range: 404, 4xx, 500-504', commas: true, condition: oneByOne(statusCondition) },
  client: { about: 'client address or network: 203.0.113.0/24', commas: true, condition: clientsCondition },
  path: { about: "glob on the decoded path: '/wp-*'", condition: oneByOne(pathCondition) },
  method: {
    about: 'request method',
    commas: true,
    condition: (values) =>
      among(
        attribute('method'),
        values.flatMap((value) => [value, value.toUpperCase()]),
      ),
  },
  host: {
    about: 'virtual host, or a glob',
    condition: oneByOne((value) =>
      anyOf([equals('host', value.toLowerCase()), matchesGlob(attribute('host'), value.toLowerCase())]),
    ),
  },
  flag: { about: 'URL flag, or "any"', commas: true, condition: oneByOne(flagCondition) },
  rule: {
    about: 'triage rule or CVE; `logsieve rules` lists them',
    commas: true,
    condition: (values) => rulesCondition(values),
  },
  label: { about: "an import's label", condition: (values) => among(attribute('label'), values) },
  'user-agent': contains('user_agent', 'text in the user agent'),
  referer: contains('referer_text', 'text in the decoded referer'),
  search: { about: 'text in the decoded URL', condition: oneByOne(searchCondition) },
  where: {
    about: 'exact value of a dimension: browser=Firefox',
    exact: true,
    condition: oneByOne(whereCondition),
    subject: (value) => dimensionAndValue(value)[0].id,
  },
  contains: {
    about: 'text in the value of a dimension: route=cart',
    condition: oneByOne(containsCondition),
    subject: (value) => dimensionAndValue(value, 'contains')[0].id,
  },
  absent: {
    about: 'requests that have no value for this dimension: referer',
    condition: ([name], context) => dimension(name).condition(null, context),
    subject: (name) => dimension(name).id,
  },
  'slower-than': {
    about: 'requests that took longer than this: 500ms, 2s',
    condition: oneByOne((value) => binary(attribute('duration_us'), '>', Math.round(parseDuration(value) * 1000))),
  },
} as const satisfies Record<string, Filter>;

export type FilterName = keyof typeof FILTERS;
export const FILTER_NAMES = Object.keys(FILTERS) as FilterName[];

/** Kinds of request that can be asked for (true) or left out (false). */
export const SWITCHES = {
  bots: { about: 'crawlers and tools', condition: present(attribute('bot')) },
  people: { about: 'requests of people, as told by their conduct', condition: IS_PERSON },
  pageviews: { about: "people's page views", condition: IS_PAGE_VIEW },
  visits: { about: 'the first page view of each visit', condition: STARTS_VISIT },
  static: { about: 'styles, scripts, images, fonts and media', condition: equals('static', 1) },
} as const;

export type SwitchName = keyof typeof SWITCHES;
export const SWITCH_NAMES = Object.keys(SWITCHES) as SwitchName[];

type Values = string | number | readonly (string | number)[];

/** Named as on the command line. A request must pass every filter, and passes one by matching any of its values. */
export type Filters = { readonly since?: string | Date; readonly until?: string | Date } & {
  readonly [Name in FilterName | `not-${FilterName}`]?: Values;
} & { readonly [Name in SwitchName]?: boolean };

const LONGEST_VALUE = 4096;

/** The values of a filter, one by one. */
export function listed(name: FilterName, values: Values | undefined): string[] {
  const filter: Filter = FILTERS[name];
  return [values ?? []].flat().flatMap((value) =>
    filter.commas
      ? String(value)
          .split(',')
          .map((part) => part.trim())
      : String(value),
  );
}

function conditionsFor(name: FilterName, values: Values | undefined, context: QueryContext): Expression[] {
  const filter: Filter = FILTERS[name];
  const list = listed(name, values);
  if (!filter.exact && list.some((value) => value.length > LONGEST_VALUE))
    throw new UsageError(`A value of --${name} may be up to ${LONGEST_VALUE} characters long.`);
  const subjectOf = filter.subject ?? ((): string => '');
  return [...new Set(list.map(subjectOf))].map((subject) =>
    filter.condition(
      list.filter((value) => subjectOf(value) === subject),
      context,
    ),
  );
}

export function selectionOf(filters: Filters, context: QueryContext, now = Date.now()): Selection {
  const [since, until] = [filters.since, filters.until].map((time) =>
    typeof time === 'string' ? parseMoment(time, context.local.zone, now) : time?.getTime(),
  );
  if (since !== undefined && until !== undefined && since > until)
    throw new UsageError('--since must be before --until.');
  const conditions: Expression[] = [];
  for (const name of FILTER_NAMES) {
    conditions.push(
      ...conditionsFor(name, filters[name], context),
      ...conditionsFor(name, filters[`not-${name}`], context).map(not),
    );
  }
  for (const name of SWITCH_NAMES) {
    if (filters[name] !== undefined)
      conditions.push(filters[name] ? SWITCHES[name].condition : not(SWITCHES[name].condition));
  }
  return { since, until, conditions };
}

/** The filters other than times, as command-line arguments. */
export function filterArguments(filters: Filters): string[] {
  return Object.entries(filters).flatMap(([name, values]) => {
    if (name === 'since' || name === 'until' || values === undefined) return [];
    if (typeof values === 'boolean') return [values ? `--${name}` : `--no-${name}`];
    return [values].flat().flatMap((value) => [`--${name}`, String(value)]);
  });
}

export function asksAboutDurations(filters: Filters): boolean {
  return [filters['slower-than'] ?? [], filters['not-slower-than'] ?? []].flat().length > 0;
}

/** Whether the filters select only WebSockets, tunnels or streams of events, whose durations are then wanted. */
export function selectsStreams(filters: Filters): boolean {
  const only = (name: FilterName, stream: RegExp): boolean =>
    listed(name, filters[name]).length > 0 && listed(name, filters[name]).every((value) => stream.test(value));
  return (
    only('status', /^(?:101|1xx)$/i) ||
    only('method', /^connect$/i) ||
    only('where', /^(?:status=101|status-class=1xx|method=CONNECT|media-type=text\/event-stream)$/)
  );
}
