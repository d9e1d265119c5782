import type { ByteString } from '../text/bytes.js';
import { Fields } from './fields.js';
import type { LinePlan } from './line-plan.js';
import type { DayOrder } from './time/day-order.js';
import { LogClock } from './time/log-time.js';

/** A format that has won a contest. Layouts are stored as JSON, so their keys must not change. */
export interface Layout {
  /** A built-in format's name or a format string, as `--log-format` takes it. */
  readonly format: string;
  /** The fields that have had no value yet, and so could not be recognised. */
  readonly open: readonly string[];
  /** How many lines it rests on, up to `FIRM_SAMPLE`. */
  readonly sampled: number;
}

/** The name of every format that is not built in or given. */
export const INFERRED = 'inferred';

/** A log's first contest is held again when more lines arrive, until its winner rests on this many. */
export const FIRM_SAMPLE = 20;

/**
 * What the earlier lines of a log mean for reading later ones. It is stored as JSON with each chunk, so that an import
 * can resume. It must hold no logged value, because `forget` and `redact` do not reach it.
 */
export interface StreamState {
  /** The latest W3C directives. */
  fields?: string;
  software?: string;
  date?: ByteString;
  /** Whether every target so far was absolute, as varnishncsa writes them; unset until there is evidence. */
  absolute?: boolean;
  /** The last time that had no offset, which tells the two passes through a repeated hour apart. */
  lastLocalTime?: number;
  /** The zone that times without an offset were read in. The log keeps this zone, unless the user names another. */
  zone?: string;
  /** The host of lines that log none, from `{host}` in the log's path. The log keeps it. */
  host?: string;
  /** The pinned formats, in the order in which they are tried. They name fields, and hold no logged value. */
  layouts?: readonly Layout[];
  /** A format that the user gave has been checked on this log. */
  isChecked?: boolean;
  /** The order of day and month, if it had to be sought far ahead in the log. */
  dayOrder?: DayOrder;
  /** The line of titles that a CSV or similar file starts with. */
  titles?: ByteString;
  /**
   * Lines that a container runtime split and has not finished: the checksum of each start, by the checksum of its
   * stream.
   */
  unfinished?: Readonly<Record<number, number>>;
}

/** Why a line does not fit a format. */
export interface Mismatch {
  /** Where in the line matching stopped. */
  readonly at: number;
  readonly expected: string;
  /** Set when the line has the format's shape but cannot be stored, such as for an impossible date. */
  readonly problem?: string;
}

/** What a parser needs besides the line: the fields to fill, the clock and the log's state. */
export class ParseContext {
  readonly fields = new Fields();
  readonly clock: LogClock;
  state: StreamState = {};
  /** The time that a wrapper gives for the line. */
  wrapperTime: ByteString | undefined;

  /** `zone` names the zone of times that have no offset. By default it is the state's, or else the machine's. */
  constructor(zone?: string) {
    this.clock = new LogClock(zone, this);
  }

  /** Runs a parser on a line, with empty fields. */
  attempt(parse: Parser, { text, time }: { text: ByteString; time: ByteString | undefined }): Mismatch | undefined {
    this.wrapperTime = time;
    this.fields.clear(text);
    return parse(text, this);
  }
}

export interface Parser {
  /** Fills `context.fields` from a line, or says why not. Takes time linear in the line's length. */
  (line: ByteString, context: ParseContext): Mismatch | undefined;
  /** The plan of a line that it has read, if that is all there is to reading such lines. */
  readonly planOf?: (line: ByteString) => LinePlan | undefined;
}

/** Returns a parser that may refuse a line that `parse` has read. `examined` is as in a `LinePlan`. */
export function checkedBy(
  parse: Parser,
  check: (context: ParseContext) => Mismatch | undefined,
  examined: readonly string[] = [],
): Parser {
  const planOf = (line: ByteString): LinePlan | undefined => {
    const plan = parse.planOf?.(line);
    return plan && { ...plan, examined: [...plan.examined, ...examined] };
  };
  return Object.assign((line: ByteString, context: ParseContext) => parse(line, context) ?? check(context), { planOf });
}

/** Returns a parser that calls `finish` after each line that `parse` has read. */
export function followedBy(parse: Parser, finish: (context: ParseContext) => void): Parser {
  return (line, context) => {
    const mismatch = parse(line, context);
    if (!mismatch) finish(context);
    return mismatch;
  };
}

export interface Format {
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly description: string;
  /** Whether the format was checked against logs that a server wrote, or only against its documentation. */
  readonly checked: 'server' | 'sample logs' | 'documentation';
  /** Example lines, which detection must give to this format and no other. The last one is a request. */
  readonly sample: readonly string[];
  readonly parse: Parser;
  /** For a format that can read the lines of another: whether the line just read shows that it is this one. */
  readonly claims?: (context: ParseContext) => boolean;
  /** Sites add to it and change it, unlike a product's own format. So a draft that fills more columns beats it. */
  readonly isGeneral?: boolean;
  /** It knows fields by their names alone, whatever their values are. */
  readonly trustsNames?: boolean;
}

/** What reading a line needs of a format, whether it is built in, given by the user or inferred. */
export interface ChosenFormat extends Pick<Format, 'name' | 'parse' | 'claims'> {
  /** Set if a later line has the request's status: the field in `extra` that both lines have, or `''` for none. */
  readonly endTag?: string;
}
