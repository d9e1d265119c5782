import { type ByteString, NO_BYTES } from '../text/bytes.js';

/**
 * One logged value as a range of a string, usually of the line itself. The importer hashes the range in place,
 * so a value that it has seen before is never copied.
 */
export class Span {
  /** -1 when the line has no such value. */
  start = -1;
  end = -1;
  readonly #fields: Fields;
  /** The value's string, unless that is the line itself. */
  #other: ByteString | undefined;

  constructor(fields: Fields) {
    this.#fields = fields;
  }

  get inLine(): boolean {
    return this.#other === undefined;
  }

  get source(): ByteString {
    return this.#other ?? this.#fields.line;
  }

  get present(): boolean {
    return this.start >= 0;
  }

  get length(): number {
    return this.start < 0 ? 0 : this.end - this.start;
  }

  get value(): ByteString | undefined {
    return this.start < 0 ? undefined : this.source.slice(this.start, this.end);
  }

  set value(bytes: ByteString | undefined) {
    this.set(bytes ?? NO_BYTES, bytes === undefined ? -1 : 0, bytes?.length ?? -1);
  }

  set(source: ByteString, start: number, end: number): void {
    this.#other = source === this.#fields.line ? undefined : source;
    this.start = start;
    this.end = end;
  }
}

/** What one line says, with the server's escaping undone. One instance is refilled for every line. */
export class Fields {
  /** The line, without any wrapper. */
  line: ByteString = NO_BYTES;
  readonly client: Span = new Span(this);
  readonly forwardedFor: Span = new Span(this);
  readonly user: Span = new Span(this);
  readonly host: Span = new Span(this);
  readonly method: Span = new Span(this);
  readonly target: Span = new Span(this);
  readonly protocol: Span = new Span(this);
  readonly referer: Span = new Span(this);
  readonly userAgent: Span = new Span(this);
  /** The request field, when it is not HTTP. */
  readonly junk: Span = new Span(this);
  /** Parts that some formats log apart, joined once the line is read. */
  readonly query: Span = new Span(this);
  readonly date: Span = new Span(this);
  readonly clock: Span = new Span(this);
  readonly offset: Span = new Span(this);
  /** Numbers are NaN when absent. Times are epoch milliseconds, durations microseconds. */
  time = Number.NaN;
  status = Number.NaN;
  bytes = Number.NaN;
  duration = Number.NaN;
  extra: [name: ByteString, value: ByteString][] = [];
  /** Notes on guesses that were made for this line. The import's summary shows those of the lines that it stored. */
  notes: string[] = [];
  /** The server percent-decoded the path before logging it. */
  pathDecoded = false;
  /** The server logs `scheme://host` before every target, so an absolute target is no sign of a proxy request. */
  alwaysAbsolute = false;
  /** The line was cut short. The fields that it has are kept. */
  cut = false;

  extraValue(name: string): ByteString | undefined {
    return this.extra.find(([key]) => key === name)?.[1];
  }

  /** Empties the fields, to read a line. */
  clear(line: ByteString): void {
    this.line = line;
    this.client.start = this.forwardedFor.start = this.user.start = this.host.start = -1;
    this.method.start = this.target.start = this.protocol.start = this.referer.start = -1;
    this.userAgent.start = this.junk.start = this.query.start = this.date.start = this.clock.start = -1;
    this.offset.start = -1;
    this.time = this.status = this.bytes = this.duration = Number.NaN;
    if (this.extra.length > 0) this.extra = [];
    if (this.notes.length > 0) this.notes = [];
    this.pathDecoded = this.alwaysAbsolute = this.cut = false;
  }
}
