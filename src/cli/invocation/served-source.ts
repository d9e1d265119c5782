import { basename, resolve } from 'node:path';
import type { ServedDatabase } from '../../library/live/served-database.js';
import { sourceArguments } from '../../library/source/source-arguments.js';
import type { Source } from '../../serve/api/source.js';
import { suppressionsOf } from '../options/filter-options.js';
import type { Invocation } from './invocation.js';

export async function sourceOf(invocation: Invocation, served: ServedDatabase): Promise<Source> {
  const triage = await invocation.configuredFor('triage');
  const { onNote: _, from: __, ...settings } = served.settings;
  const logs = invocation.settings.from ? [...invocation.list('from'), ...invocation.list('follow')] : [];
  const names = logs.map((path) => (path === '-' ? 'standard input' : basename(resolve(path))));
  // A pipe cannot be read twice, but its database is there for as long as the server runs.
  const isReadAgain = invocation.settings.from && !served.isGrowing;
  return {
    settings,
    suppress: suppressionsOf(triage),
    neverBlocked: {
      allow: triage.names('allow'),
      trustedProxies: [...triage.names('trusted-proxy'), ...invocation.names('trusted-proxy')],
      cdnRanges: triage.names('cdn-range'),
    },
    name: [...new Set(names)].join(', ') || (settings.clickhouse ? 'ClickHouse' : basename(String(settings.db))),
    commandOptions: sourceArguments(isReadAgain ? invocation.settings : settings, invocation.configPath),
    growth: served.isGrowing ? 'following' : logs.length > 0 ? 'none' : 'possible',
  };
}
