import { resolve } from 'node:path';
import { isStream } from '../../input/sources.js';
import type { Selection } from '../../query/question.js';
import type { Logs, LogsieveOptions } from '../source/settings.js';

type Values = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

function spelled(values: Values): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === true ? `--${name}` : [value || []].flat().flatMap((each) => [`--${name}`, each]),
  );
}

function exactly(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString().replace('.000', '');
}

/**
 * The arguments that make a command look at a page's requests from any directory, and when `24h` has come to mean
 * another day. Undefined if they came through a pipe.
 */
export function commonArguments(
  { db, from, clickhouse, timezone, geoip = [], routes }: LogsieveOptions,
  { since, until }: Selection,
  config: string | undefined,
): string[] | undefined {
  const logs = (from ?? { paths: [] }) as Logs;
  const paths = [logs.paths].flat();
  if (paths.some(isStream)) return undefined;
  return spelled({
    db: clickhouse || from ? undefined : db && resolve(db),
    clickhouse: clickhouse?.url,
    from: paths.map((path) => resolve(path)),
    'log-format': logs.logFormat,
    'date-format': logs.dateFormat,
    'time-format': logs.timeFormat,
    'datetime-format': logs.datetimeFormat,
    'log-timezone': logs.logTimezone,
    fallback: logs.fallback,
    'trusted-proxy': logs.trustedProxies,
    anonymize: logs.anonymize,
    'redact-param': logs.redactParams || undefined,
    'keep-secrets': logs.keepSecrets,
    config: routes?.length || logs.fallbacks?.length ? config && resolve(config) : undefined,
    geoip: geoip.map((file) => resolve(file)),
    timezone,
    since: exactly(since),
    until: exactly(until),
  });
}
