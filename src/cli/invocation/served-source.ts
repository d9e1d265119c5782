import { basename, resolve } from 'node:path';
import type { ServedDatabase } from '../../library/live/served-database.js';
import type { Source } from '../../serve/api/source.js';
import { suppressionsOf } from '../options/filter-options.js';
import { LOG_OPTIONS } from '../options/log-options.js';
import type { Invocation } from './invocation.js';

/** The options that make another command read what the server shows, from any directory. */
function commandOptions(invocation: Invocation, { settings, isGrowing }: ServedDatabase): string[] {
  const as = (name: string, values: readonly string[]): string[] => values.flatMap((value) => [`--${name}`, value]);
  const given = (name: string): string[] => as(name, invocation.list(name));
  const files = (name: string): string[] =>
    as(
      name,
      invocation.list(name).map((path) => resolve(path)),
    );
  const reading = Object.entries(LOG_OPTIONS).flatMap(([name, { type }]) => {
    if (!invocation.isGiven(name)) return [];
    if (type === 'switch') return [invocation.switch(name) ? `--${name}` : `--no-${name}`];
    return invocation.isNegated(name) ? [`--no-${name}`] : given(name);
  });
  // A pipe cannot be read twice, but its database is there for as long as the server runs.
  const isReadAgain = invocation.settings.from && !isGrowing;
  const source = settings.clickhouse
    ? as('clickhouse', [settings.clickhouse.url])
    : isReadAgain
      ? [...files('from'), ...reading]
      : as('db', [resolve(String(settings.db))]);
  return [...source, ...given('timezone'), ...files('geoip'), ...files('config')];
}

export async function sourceOf(invocation: Invocation, served: ServedDatabase): Promise<Source> {
  const triage = await invocation.configuredFor('triage');
  const { onNote: _, from: __, ...settings } = served.settings;
  const logs = invocation.settings.from ? [...invocation.list('from'), ...invocation.list('follow')] : [];
  const names = logs.map((path) => (path === '-' ? 'standard input' : basename(resolve(path))));
  return {
    settings,
    suppress: suppressionsOf(triage),
    neverBlocked: {
      allow: triage.names('allow'),
      trustedProxies: [...triage.names('trusted-proxy'), ...invocation.names('trusted-proxy')],
      cdnRanges: triage.names('cdn-range'),
    },
    name: [...new Set(names)].join(', ') || (settings.clickhouse ? 'ClickHouse' : basename(String(settings.db))),
    commandOptions: commandOptions(invocation, served),
    growth: served.isGrowing ? 'following' : logs.length > 0 ? 'none' : 'possible',
  };
}
