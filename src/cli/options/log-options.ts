import { UsageError } from '../../errors.js';
import type { ParseOptions } from '../../parse/options.js';
import type { Options } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';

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

export function parseOptionsOf(invocation: Invocation): ParseOptions {
  return {
    logFormat: invocation.text('log-format'),
    dateFormat: invocation.text('date-format'),
    timeFormat: invocation.text('time-format'),
    datetimeFormat: invocation.text('datetime-format'),
    logTimezone: invocation.text('log-timezone'),
    ...invocation.fallbacks,
    trustedProxies: invocation.names('trusted-proxy'),
    anonymize: invocation.switch('anonymize'),
    redactParams: invocation.isNegated('redact-param') ? false : invocation.names('redact-param'),
    keepSecrets: invocation.switch('keep-secrets'),
  };
}

/** The logs that `--from` names, with how to read them. What is typed overrules the config file's choice of source. */
export function logsOf(invocation: Invocation): (ParseOptions & { paths: string[] }) | undefined {
  if (!invocation.takes('from')) return undefined;
  const other = ['db', 'clickhouse'].find((name) => invocation.isGiven(name));
  if (other && invocation.isGiven('from'))
    throw new UsageError(`--from reads logs in place of --${other}. Give one of the two.`);
  const paths = other ? [] : invocation.list('from');
  if (paths.length > 0) return { paths, ...parseOptionsOf(invocation) };
  // These also say how to read the logs that `serve --follow` imports.
  if (invocation.takes('listen') && invocation.list('follow').length > 0) return undefined;
  const isForBlockList = (name: string): boolean => name === 'trusted-proxy' && invocation.takes('cdn-range');
  const idle = Object.keys(LOG_OPTIONS).find((name) => invocation.isGiven(name) && !isForBlockList(name));
  if (idle) throw new UsageError(`--${idle} says how to read the logs of --from. Name some, or leave it out.`);
  return undefined;
}
