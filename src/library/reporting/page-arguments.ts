import { resolve } from 'node:path';
import { isStream } from '../../input/sources.js';
import type { Selection } from '../../query/question.js';
import type { Logs, Settings } from '../source/settings.js';

type Values = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

function asArguments(values: Values): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === true ? `--${name}` : [value || []].flat().flatMap((each) => [`--${name}`, each]),
  );
}

function exactTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString().replace('.000', '');
}

/**
 * The arguments that every command on a page shares. Paths are absolute and times are exact, so that a command selects
 * the same requests from any directory and on any later day. Undefined if the requests came through a pipe.
 */
export function commonArguments(
  { db, from, clickhouse, timezone, geoip = [], routes }: Settings,
  { since, until }: Selection,
  config: string | undefined,
): string[] | undefined {
  const logs: Logs = from ?? { paths: [] };
  const { paths } = logs;
  if (paths.some(isStream)) return undefined;
  return asArguments({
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
    since: exactTime(since),
    until: exactTime(until),
  });
}
