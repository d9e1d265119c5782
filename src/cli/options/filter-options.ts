import { FILTER_NAMES, FILTERS, type Filters, SWITCH_NAMES, SWITCHES } from '../../query/filters.js';
import type { Suppression } from '../../reports/triage/finding-filters.js';
import { commonOptions, type Option, type Options } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { FROM_OPTIONS } from './log-options.js';
import { withFileValues } from './value-files.js';

/* What the commands that read requests have in common. */

export const CLICKHOUSE_OPTION: Option = {
  type: 'text',
  about: 'read from this ClickHouse server: http://HOST:8123',
  group: 'General',
};
export const TIMEZONE_OPTION: Option = {
  type: 'text',
  about: 'zone for reading and showing times (default: UTC)',
  group: 'General',
};

const group = 'Filters (repeat one, or give @FILE, to allow several values; --not-NAME excludes)';

export function filterOptions(): Options {
  return {
    since: { type: 'text', about: 'from this time on: 2026-11-01, an ISO time, "yesterday 14:00", 24h, 7d', group },
    until: { type: 'text', about: 'before this time', group },
    ...Object.fromEntries(FILTER_NAMES.map((name) => [name, { type: 'list', about: FILTERS[name].about, group }])),
    ...Object.fromEntries(
      FILTER_NAMES.map((name) => [`not-${name}`, { type: 'list', about: `not this ${name}`, group, hidden: true }]),
    ),
    ...Object.fromEntries(
      SWITCH_NAMES.map((name) => [
        name,
        { type: 'switch', about: `only ${SWITCHES[name].about}; --no-${name} leaves them out`, group },
      ]),
    ),
    timezone: TIMEZONE_OPTION,
    geoip: { type: 'list', about: 'your .mmdb file, for country and asn', group: 'General' },
  };
}

export function readingOptions(...formats: string[]): Options {
  return { ...filterOptions(), ...FROM_OPTIONS, clickhouse: CLICKHOUSE_OPTION, ...commonOptions(...formats) };
}

export function filtersOf(invocation: Invocation): Filters {
  const lists = FILTER_NAMES.flatMap((name) => [name, `not-${name}`]).map(
    (name) => [name, withFileValues(name, invocation.list(name))] as const,
  );
  return {
    since: invocation.text('since'),
    until: invocation.text('until'),
    ...Object.fromEntries(lists.filter(([, values]) => values.length > 0)),
    ...Object.fromEntries(SWITCH_NAMES.map((name) => [name, invocation.switch(name)])),
  };
}

export function suppressionsOf({ config }: Invocation): readonly Suppression[] {
  return Array.isArray(config.suppress) ? config.suppress : [];
}
