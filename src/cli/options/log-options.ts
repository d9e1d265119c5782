import { UsageError } from '../../errors.js';
import type { ParseOptions } from '../../parse/options.js';
import type { Options } from './option.js';
import type { OptionValues } from './option-values.js';

/** How to read a log: for `import`, and for the commands that take `--from`. */
export const LOG_OPTIONS: Options = {
  'log-format': {
    type: 'text',
    about: "a name from `logsieve formats`, or the server's or GoAccess's format string (default: detect)",
  },
  'date-format': { type: 'text', about: "how a GoAccess string's %d is written" },
  'time-format': { type: 'text', about: "how a GoAccess string's %t is written" },
  'datetime-format': { type: 'text', about: "how a GoAccess string's %x is written" },
  'log-timezone': { type: 'text', about: "zone of times without an offset (default: this machine's)" },
  fallback: { type: 'text', about: 'charset of URLs that are not UTF-8 (default: latin1)' },
  'trusted-proxy': {
    type: 'list',
    about: 'believe this proxy too on who the client is; none: not private ones or CDNs',
  },
  anonymize: { type: 'switch', about: 'mask addresses to /24 or /48, until --no-anonymize' },
  'redact-param': { type: 'list', about: "blank this parameter's values too, until --no-redact-param" },
  'keep-secrets': { type: 'switch', about: 'store passwords and tokens in URLs and rejected lines, for forensics' },
};

const group = 'Logs in place of a database';

export const FROM_OPTIONS: Options = {
  from: { type: 'list', about: 'read these files, directories or globs, or - for standard input', group },
  ...Object.fromEntries(Object.entries(LOG_OPTIONS).map(([name, option]) => [name, { ...option, group }])),
};

export function parseOptionsOf(values: OptionValues): ParseOptions {
  return {
    logFormat: values.text('log-format'),
    dateFormat: values.text('date-format'),
    timeFormat: values.text('time-format'),
    datetimeFormat: values.text('datetime-format'),
    logTimezone: values.text('log-timezone'),
    ...values.fallbacks,
    trustedProxies: values.names('trusted-proxy'),
    anonymize: values.switch('anonymize'),
    redactParams: values.isNegated('redact-param') ? false : values.names('redact-param'),
    keepSecrets: values.switch('keep-secrets'),
  };
}

/**
 * The logs that `--from` names, with how to read them. A `--db` on the command line overrides a `from` in the config
 * file.
 */
export function logsOf(values: OptionValues): (ParseOptions & { paths: string[] }) | undefined {
  if (!values.takes('from')) return undefined;
  const other = ['db', 'clickhouse'].find((name) => values.isGiven(name));
  if (other && values.isGiven('from'))
    throw new UsageError(`--from reads logs in place of --${other}. Give one of the two.`);
  const paths = other ? [] : values.list('from');
  if (paths.length > 0) return { paths, ...parseOptionsOf(values) };
  // These also say how to read the logs that `serve --follow` imports.
  if (values.takes('listen') && values.list('follow').length > 0) return undefined;
  const isForBlockList = (name: string): boolean => name === 'trusted-proxy' && values.takes('cdn-range');
  const unused = Object.keys(LOG_OPTIONS).find((name) => values.isGiven(name) && !isForBlockList(name));
  if (unused) throw new UsageError(`--${unused} says how to read the logs of --from. Name some, or leave it out.`);
  return undefined;
}
