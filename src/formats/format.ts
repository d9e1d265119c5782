import type { ByteString } from '../text/bytes.js';
import { Fields } from './fields.js';
import { LogClock } from './time/log-time.js';

/** A layout that was worked out from a log's lines. */
export interface Layout {
  /** As `--log-format` takes it. */
  readonly format: string;
  /** The fields that have had no value yet, and so could not be recognised. */
  readonly open: readonly string[];
  /** What was a choice, and what stays in `extra` for want of one. */
  readonly notes: readonly string[];
  /** How many lines were at hand when it was worked out, up to `FIRM_SAMPLE`. */
  readonly sampled: number;
}

/** A layout that was worked out from fewer lines is worked out again when more arrive. */
export const FIRM_SAMPLE = 20;

/**
 * What earlier lines of a log mean for later ones. It is stored with each chunk, so an import can resume.
 * It must hold no logged value, because nothing that erases requests reaches it.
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
  /** The zone that such times were read in. The log keeps it, unless another is named. */
  zone?: string;
  /** The built-in format that last read a line. */
  format?: string;
  /** A line has shown that this format has the user agent in the right place. */
  isConfirmed?: boolean;
  /** The layouts that were inferred, the latest first. They name fields, and hold no logged value. */
  layouts?: readonly Layout[];
  /** The line of titles that a CSV or similar file starts with. */
  titles?: ByteString;
  /** For each stream in which a container runtime has begun a split line: checksums of its name and of that start. */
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

/** What a parser works with. */
export class Reading {
  readonly fields = new Fields();
  readonly clock: LogClock;
  state: StreamState = {};
  /** The time that a wrapper gives for the line. */
  wrapperTime: ByteString | undefined;
  /** Where the text being parsed lies in `bytes`, or -1 if it does not. Bytes are much quicker to scan than a string. */
  offset = -1;
  bytes: DataView = new DataView(new ArrayBuffer(0));

  /** `zone` names the zone of times that have no offset. By default it is the state's, or else the machine's. */
  constructor(zone?: string) {
    this.clock = new LogClock(zone, this);
  }

  /** Runs a parser on a line that is at hand only as a string. */
  attempt(parse: Parser, { text, time }: { text: ByteString; time: ByteString | undefined }): Mismatch | undefined {
    this.offset = -1;
    this.wrapperTime = time;
    this.fields.clear(text);
    return parse(text, this);
  }

  /** Whether a parser's line is the one at `offset` in `bytes`. */
  hasBytesOf(line: ByteString): boolean {
    return this.offset >= 0 && line === this.fields.line;
  }
}

/** Fills `reading.fields` from a line, or says why not. Takes time linear in the line's length. */
export type Parser = (line: ByteString, reading: Reading) => Mismatch | undefined;

/** A parser that does a little more once its line is read. */
export function followedBy(parse: Parser, finish: (reading: Reading) => void): Parser {
  return (line, reading) => {
    const mismatch = parse(line, reading);
    if (!mismatch) finish(reading);
    return mismatch;
  };
}

export interface Format {
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly description: string;
  /** Whether the format was checked against logs that a server wrote, or only against its documentation. */
  readonly checked: 'server' | 'sample logs' | 'documentation';
  /** Lines that this format reads and no other claims; the last one is a request. */
  readonly sample: readonly string[];
  readonly parse: Parser;
  /** For formats that read the same lines as another: whether detection should choose this one. */
  readonly claims?: (reading: Reading) => boolean;
}
