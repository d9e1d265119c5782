import { UsageError } from '../../errors.js';

/* Tells a GoAccess format from a server's own, and keeps its date and time formats with it. */

/** GoAccess's options of these names. */
export interface TimeFormats {
  /** For a GoAccess `logFormat`: how `%d` is written, in strftime's notation. */
  readonly dateFormat?: string;
  /** The same for `%t`, or for `%x`. `%s`, `%*` and `%f` are seconds, milliseconds and microseconds since 1970. */
  readonly timeFormat?: string;
  /** The same for `%x`. */
  readonly datetimeFormat?: string;
}

const KINDS = ['date', 'time', 'datetime'] as const;
const TIME_OPTION = / --(date|time|datetime)-format=/;

const COMMON = '%h %^[%d:%t %^] "%r" %s %b';

/** GoAccess's predefined formats that we need as strings: those whose date format may be changed, and CLOUDSTORAGE. */
const STRINGS = new Map([
  ['COMMON', COMMON],
  ['VCOMMON', `%v:%^ ${COMMON}`],
  ['COMBINED', `${COMMON} "%R" "%u"`],
  ['VCOMBINED', `%v:%^ ${COMMON} "%R" "%u"`],
  ['CLOUDSTORAGE', '"%x","%h",%^,%^,"%m","%U","%s",%^,"%b","%D","%v","%R","%u"'],
]);

/** A GoAccess string always has a date, as `%d` or `%x`. An Apache string never has either outside braces. */
function isGoAccessString(format: string): boolean {
  return !/\$[{\w]/.test(format) && /%[dx]/.test(format.replace(/%%|%[<>!\d,]*\{[^}]*\}[<>]?[a-zA-Z]/g, ''));
}

/** Appends the date and time formats to the log format, so that one string can be stored and compared. */
export function withTimeFormats(logFormat: string | undefined, formats: TimeFormats): string | undefined {
  // GoAccess also takes a predefined name as a time format. Such times are recognised anyway, so the option is ignored.
  const given = KINDS.filter((kind) => !/^[A-Z\d]*$/.test(formats[`${kind}Format`] ?? ''));
  if (given.length === 0 || TIME_OPTION.test(logFormat ?? '')) return logFormat;
  const text = logFormat?.trim() ?? 'auto';
  const isName = text !== 'auto' && /^[\w-]+$/.test(text);
  // People often pass these options beside a predefined name, where they change nothing.
  if (isName && (!STRINGS.has(text.toUpperCase()) || !given.includes('date') || formats.dateFormat === '%d/%b/%Y'))
    return text;
  if (!isName && !isGoAccessString(text)) {
    throw new UsageError(
      `--${given[0]}-format belongs to a GoAccess string in --log-format, which has %d or %x. Give one, or leave it out.`,
    );
  }
  return text + given.map((kind) => ` --${kind}-format=${formats[`${kind}Format`]}`).join('');
}

export interface GoAccessFormat extends TimeFormats {
  readonly format: string;
}

/** Splits a string from `withTimeFormats` into its parts. Returns undefined if it is not a GoAccess format. */
export function goAccessFormatIn(text: string): GoAccessFormat | undefined {
  const [first, ...options] = text.split(TIME_OPTION);
  const isString = options.length > 0 || /^cloudstorage$/i.test(first);
  const format = (isString && STRINGS.get(first.toUpperCase())) || first.replace(/^log-format\s+/, '');
  if (!isGoAccessString(format)) return undefined;
  const option = (kind: string): string | undefined =>
    options.includes(kind) ? options[options.lastIndexOf(kind) + 1] : undefined;
  return { format, dateFormat: option('date'), timeFormat: option('time'), datetimeFormat: option('datetime') };
}
