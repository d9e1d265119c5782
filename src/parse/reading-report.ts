import { OR } from '../formats/catalog/choose-formats.js';
import { Reading } from '../formats/evidence/reading.js';
import type { Fields } from '../formats/fields.js';
import { INFERRED } from '../formats/format.js';
import type { LineReader } from '../formats/reader/line-reader.js';
import { charsetFor } from '../url/charset.js';
import { requestOf } from './parse-log.js';
import type { Privacy } from './privacy.js';
import { undecidedNotes } from './undecided-notes.js';

/** The values of one line, by column. A value in `extra` has the key `extra.NAME`. */
export type ExampleLine = Readonly<Record<string, string | number>>;

/** How many requests had no value for each of the fields that every access log should have. */
export interface MissingFields {
  client: number;
  target: number;
  status: number;
}

/** How some lines were read. */
export interface ReadingReport {
  readonly formats: readonly string[];
  /** Guesses that the reader made. */
  readonly notes: readonly string[];
  /** For each note that came from individual lines, the indexes of the first and last of those lines. */
  readonly notedLines: ReadonlyMap<string, readonly [first: number, last: number]>;
  /** Signs that values are in the wrong columns. */
  readonly warnings: readonly string[];
  readonly missing: MissingFields;
  /** Whether lines were refused because their dates do not say which number is the day. */
  readonly lacksDayOrder: boolean;
  /** If a layout was inferred: a `--log-format` that reads the log in the same way. */
  readonly logFormat: string | undefined;
  readonly example: ExampleLine | undefined;
}

/** Of this many lines, the one with the most values becomes the example. */
const EXAMPLE_LINES = 10;
/**
 * Fields that are left undecided are looked for while the reader is `withinLines` of its start: in the `first`
 * requests, and after those in one request of every `stride`.
 */
const SAMPLE = { withinLines: 1000, first: 50, stride: 64 };
// biome-ignore format: a list
const EXAMPLE_COLUMNS = ['time', 'client', 'forwarded_for', 'user', 'host', 'method', 'target', 'protocol', 'status', 'bytes', 'duration_ms', 'referer', 'user_agent'] as const;

/** What a report takes from each request. */
export interface Remarks {
  readonly notes: readonly string[];
  readonly missing: readonly (keyof MissingFields)[];
}

/** Undefined for a request that leaves nothing to remark on. */
export function remarksOn({ notes, client, target, status }: Fields): Remarks | undefined {
  if (notes.length === 0 && client.present && target.present && !Number.isNaN(status)) return undefined;
  const lacks = { client: !client.present, target: !target.present, status: Number.isNaN(status) };
  return { notes, missing: (['client', 'target', 'status'] as const).filter((name) => lacks[name]) };
}

/** Collects a `ReadingReport` on the requests that a reader reads. */
export class ReadingReporter {
  readonly #reader: LineReader;
  readonly #privacy: Privacy;
  readonly #formats = new Set<string>();
  readonly #notes = new Map<string, [number, number]>();
  readonly #missing: MissingFields = { client: 0, target: 0, status: 0 };
  #format = '';
  readonly #examples: ExampleLine[] = [];
  readonly #alwaysHasExample: boolean;
  readonly #reading: Reading | undefined;
  #hasKeys = false;
  #requests = 0;

  /** The report has an example only for an inferred layout, unless `alwaysHasExample`. */
  constructor(reader: LineReader, privacy: Privacy, alwaysHasExample = false) {
    this.#alwaysHasExample = alwaysHasExample;
    this.#reader = reader;
    this.#privacy = privacy;
    this.#reading = reader.lines < SAMPLE.withinLines ? new Reading() : undefined;
  }

  /** How many of the next requests in the leading format it need not see, because they are no samples or examples. */
  get unwanted(): number {
    if (this.#wantsExample(this.#reader.leadingFormat?.name === INFERRED)) return 0;
    if (!this.#reading) return Infinity;
    return this.#requests < SAMPLE.first ? 0 : (SAMPLE.stride - (this.#requests % SAMPLE.stride)) % SAMPLE.stride;
  }

  /** Counts requests that it has not seen. Their remarks must be added apart. */
  addUnseen(count: number, format: string): void {
    this.#requests += count;
    this.#formats.add(format);
  }

  addRemarks(index: number, { notes, missing }: Remarks): void {
    for (const note of notes) {
      const lines = this.#notes.get(note);
      if (lines) lines[1] = index;
      else this.#notes.set(note, [index, index]);
    }
    for (const name of missing) this.#missing[name]++;
  }

  /** Adds the request that the reader has just read. */
  add(index = 0): void {
    const reader = this.#reader;
    const { fields } = reader.context;
    if (this.#format !== reader.formatName) this.#formats.add(reader.formatName);
    this.#format = reader.formatName;
    const remarks = remarksOn(fields);
    if (remarks) this.addRemarks(index, remarks);
    if (this.#reading && fields.target.present && this.#isSampled()) {
      this.#reading.add(fields);
      this.#hasKeys = fields.line[0] === '{';
    }
    if (this.#wantsExample(reader.isInferred)) this.#examples.push(this.#example());
  }

  finish(): ReadingReport {
    const { layouts = [] } = this.#reader.context.state;
    const [example] = this.#examples.sort((a, b) => Object.keys(b).length - Object.keys(a).length);
    const isInferred = [...this.#formats].some((name) => name.startsWith(INFERRED));
    return {
      formats: [...this.#formats],
      notes: [...this.#notes.keys(), ...(this.#reading ? undecidedNotes(this.#reading, this.#hasKeys) : [])],
      lacksDayOrder: this.#reader.lacksDayOrder,
      notedLines: this.#notes,
      warnings: this.#reader.takeWarnings(),
      missing: this.#missing,
      logFormat: isInferred ? layouts.map(({ format }) => format).join(OR) : undefined,
      example,
    };
  }

  #wantsExample(isInferred: boolean): boolean {
    return (isInferred || this.#alwaysHasExample) && this.#examples.length < EXAMPLE_LINES;
  }

  /** A custom format is not sampled, because the user chose what goes to `extra`. */
  #isSampled(): boolean {
    const count = this.#requests++;
    return (count < SAMPLE.first || count % SAMPLE.stride === 0) && !this.#format.startsWith('custom');
  }

  #example(): ExampleLine {
    const request = requestOf(this.#reader.context.fields, this.#privacy, charsetFor(undefined));
    const columns = EXAMPLE_COLUMNS.flatMap((name) => (request[name] === null ? [] : [[name, request[name]]]));
    return Object.fromEntries([
      ...columns,
      ...Object.entries(request.extra ?? {}).map(([name, value]) => [`extra.${name}`, value]),
    ]);
  }
}
