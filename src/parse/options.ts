import { chooseFormats } from '../formats/catalog/choose-formats.js';
import { withTimeFormats } from '../formats/goaccess/dialect.js';
import { TrustedProxies } from '../net/forwarding.js';
import type { Checked } from '../options.js';
import { Zone } from '../time/zone.js';
import { charsetFor } from '../url/charset.js';
import { checkSiteFallback } from './fallbacks.js';
import type { PARSE } from './option-schemas.js';

/** How lines become requests. */
export type ParseOptions = Checked<typeof PARSE>;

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
