import { maskAddress } from '../../net/address.js';
import type { ChunkOptions } from '../../store/chunks/chunk-options.js';
import { DAY } from '../../time/calendar.js';
import { ZONE_STEP_MS } from '../../time/zone.js';
import { charsetFreeStart, type ReadLine, type StoredRequest } from './plain-reader.js';

/* Compares a line that may be cut short with a stored request, field by field. */

/** A line that ends with a closing quote or brace may lack fields, but none of its fields is cut. */
const CLOSED = /(?<!\\)"$|^[^{]*\{".*\}$/;
/** Matches the first place in a value that `--anonymize` or `--redact-param` may have changed. */
const MAYBE_HIDDEN = /[=:%@]|\d\.\d/;
/** Matches what blanking leaves of a secret. The start of that secret alone may not have looked like one. */
const BLANKED_SECRET = /=(?:[&;/?]|$)|:@/;
/** Matches the last characters of a value, as far as no log format escapes them. */
const PLAIN_END = /(?<![\w./-])[\w./-]*$/;
const PLAIN_FIELDS = ['method', 'status', 'bytes', 'host', 'user', 'referer', 'user_agent'] as const;

/** The line in lower case if its last field may be cut, or else undefined. */
export function lineIfOpen(line: string): string | undefined {
  return CLOSED.test(line) ? undefined : line.trimEnd().toLowerCase();
}

/** Whether a value may be cut short, because the line ends with it. After an escape, any value may be the last. */
function mayBeCut(value: string, openLine: string | undefined): boolean {
  const plainEnd = PLAIN_END.exec(value)?.[0].toLowerCase() ?? '';
  return openLine !== undefined && (openLine.endsWith(plainEnd) || openLine.replace(PLAIN_END, '').endsWith('\\'));
}

function sameTime({ request, isLocalTime }: ReadLine, stored: StoredRequest, options: ChunkOptions): boolean {
  const shift = Math.abs(request.time_ms - stored.time_ms);
  const zoneIsUnknown = isLocalTime && (options.uncertain || !options.logTimezone);
  return shift === 0 || (zoneIsUnknown === true && shift % ZONE_STEP_MS === 0 && shift < 2 * DAY);
}

function sameClient(client: string | null, stored: StoredRequest, options: ChunkOptions, openLine?: string): boolean {
  if (client === null || client === stored.client) return true;
  if (mayBeCut(client, openLine) && stored.client?.startsWith(client)) return true;
  // The stored client came from a forwarding header, which the cut may have shortened or removed.
  const peer = JSON.parse(stored.extra ?? '{}').peer;
  if (peer !== undefined && (options.uncertain || openLine !== undefined || client === peer)) return true;
  // Release 1.0 may have masked the client without recording that.
  return options.uncertain === true && (maskAddress(client) ?? client.replace(/^[^.]+/, '*')) === stored.client;
}

/** Whether a field of the cut line fits the stored field. `comparable` gives the part of a value to compare. */
function sameField(
  value: string | number | null,
  stored: unknown,
  options: ChunkOptions,
  openLine: string | undefined,
  comparable = charsetFreeStart,
): boolean {
  if (value === null || value === '') return true;
  let start = comparable(String(value));
  // Privacy options may treat the start of a value differently from the whole value.
  const hasPrivacy = options.anonymize || options.redactParams !== undefined;
  if (options.uncertain || (openLine !== undefined && (hasPrivacy || BLANKED_SECRET.test(String(stored)))))
    start = start.split(MAYBE_HIDDEN)[0];
  if (start === String(value) && !mayBeCut(start, openLine)) return start === String(stored);
  // A cut inside an escape leaves a few bytes that read differently.
  return String(stored ?? '').startsWith(start.replace(/(?:\\\w{0,5}|-)$/, ''));
}

/**
 * The names of the fields which show that `line` is not the start of the stored request's line. `line` was read with
 * `options`, the stored request's options as far as they are known. `openLine` comes from `lineIfOpen`.
 */
export function conflictingFields(
  line: ReadLine,
  stored: StoredRequest,
  options: ChunkOptions,
  openLine: string | undefined,
): string[] {
  const { request } = line;
  const storedExtra = JSON.parse(stored.extra ?? '{}');
  // A target that is followed by its protocol is complete.
  const openTarget = request.protocol === null ? openLine : undefined;
  // Some formats log the query in a later field, which the cut may have removed.
  const lacksQuery = openTarget !== undefined && stored.target?.startsWith(`${request.target}?`);
  const agreements = {
    time: sameTime(line, stored, options),
    client: sameClient(request.client, stored, options, openLine),
    target: lacksQuery || sameField(request.target, stored.target, options, openTarget, (whole) => whole),
    ...Object.fromEntries(
      PLAIN_FIELDS.map((name) => [name, sameField(request[name], stored[name], options, openLine)]),
    ),
    extra: Object.entries(request.extra ?? {})
      .filter(([name]) => name !== 'peer' && name !== 'sent_by' && name in storedExtra)
      .every(([name, value]) => sameField(value, storedExtra[name], options, openLine)),
  };
  return Object.entries(agreements).flatMap(([name, agrees]) => (agrees ? [] : [name]));
}
