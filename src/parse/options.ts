import { chooseFormats } from '../formats/custom.js';
import { type TimeFormats, withTimeFormats } from '../formats/goaccess/dialect.js';
import { TrustedProxies } from '../net/forwarding.js';
import { Zone } from '../time/zone.js';
import { charsetFor } from '../url/charset.js';
import { checkSiteFallback, type FallbackOptions } from './fallbacks.js';

/** How lines become requests. */
export interface ParseOptions extends FallbackOptions, TimeFormats {
  /** A built-in format's name, a server's or GoAccess's format string, or a JSON mapping. By default it is detected. */
  readonly logFormat?: string;
  /** The zone of times without an offset. The default is the zone that the log was first read in, or the machine's. */
  readonly logTimezone?: string;
  /** Proxies to trust besides loopback, private addresses and the CDNs. The word `none` turns those defaults off. */
  readonly trustedProxies?: readonly string[];
  /** Masks addresses to /24 or /48 everywhere. The database remembers this for the label; `false` turns it off. */
  readonly anonymize?: boolean;
  /** Further parameters whose values are blanked. The database remembers them for the label; `false` turns that off. */
  readonly redactParams?: readonly string[] | false;
  /** Stores the passwords and tokens in URLs and rejected lines, which are blanked by default. */
  readonly keepSecrets?: boolean;
}

/** Throws for an invalid option. Returns only the parse options, as plain data that can be sent to a worker. */
export function checkedParseOptions(options: ParseOptions): ParseOptions {
  const { logTimezone, fallback, fallbacks, trustedProxies, anonymize, redactParams, keepSecrets } = options;
  const logFormat = withTimeFormats(options.logFormat, options);
  if (logFormat !== undefined) chooseFormats(logFormat);
  if (logTimezone !== undefined) new Zone(logTimezone);
  charsetFor(fallback);
  fallbacks?.forEach(checkSiteFallback);
  new TrustedProxies(trustedProxies);
  return { logFormat, logTimezone, fallback, fallbacks, trustedProxies, anonymize, redactParams, keepSecrets };
}
