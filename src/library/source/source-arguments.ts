import { resolve } from 'node:path';
import { checkedSettings, type LogsieveOptions } from './settings.js';

type Values = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

function asArguments(values: Values): string[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (typeof value === 'boolean') return value ? `--${name}` : `--no-${name}`;
    return [value || []].flat().flatMap((each) => [`--${name}`, each]);
  });
}

/**
 * The arguments with which another command reads the same requests in the same way. `config` is the path of the config
 * file that it needs. Paths become absolute, so that the command works in any directory, unless `pathOf` keeps them.
 */
export function sourceArguments(
  settings: LogsieveOptions,
  config: string | undefined,
  pathOf = (path: string): string => resolve(path),
): string[] {
  const { db, from, clickhouse, timezone, geoip } = checkedSettings(settings);
  return asArguments({
    db: clickhouse ? undefined : db && pathOf(db),
    clickhouse: clickhouse?.url,
    from: from?.paths.map((path) => pathOf(path)),
    'log-format': from?.logFormat,
    'date-format': from?.dateFormat,
    'time-format': from?.timeFormat,
    'datetime-format': from?.datetimeFormat,
    'log-timezone': from?.logTimezone,
    fallback: from?.fallback,
    'trusted-proxy': from?.trustedProxies,
    anonymize: from?.anonymize,
    'redact-param': from?.redactParams,
    'keep-secrets': from?.keepSecrets,
    config: config && pathOf(config),
    geoip: geoip?.map((path) => pathOf(path)),
    timezone,
  });
}
