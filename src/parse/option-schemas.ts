import * as v from 'valibot';
import { boolean, listOf, record, text, texts } from '../options.js';
import type { SiteFallback } from './fallbacks.js';

/* The parser's thread imports only the type from this file, so it never loads valibot. */

export const PARSE = {
  /** A built-in format's name, a server's or GoAccess's format string, or a JSON mapping. By default it is detected. */
  logFormat: text,
  /** For a GoAccess `logFormat`: how `%d` is written, in strftime's notation. */
  dateFormat: text,
  /** How `%t` or `%x` is written. `%s`, `%*` and `%f` are seconds, milliseconds and microseconds since 1970. */
  timeFormat: text,
  /** How `%x` is written. */
  datetimeFormat: text,
  /** The zone of times without an offset. The default is the zone that the log was first read in, or the machine's. */
  logTimezone: text,
  /** The charset of URLs that are not UTF-8. By default `latin1`. */
  fallback: text,
  /** Other charsets for some sites. The first entry that fits a request is used. */
  fallbacks: listOf(record<SiteFallback>()),
  /** Proxies to trust besides loopback, private addresses and the CDNs. The word `none` turns those defaults off. */
  trustedProxies: texts,
  /** Masks addresses to /24 or /48 everywhere. The database remembers this for the label; `false` turns it off. */
  anonymize: boolean,
  /** Further parameters whose values are blanked. The database remembers them for the label; `false` turns that off. */
  redactParams: v.union([v.literal(false), texts], 'text or false'),
  /** Stores the passwords and tokens in URLs and rejected lines, which are blanked by default. */
  keepSecrets: boolean,
};
