import type { Fields, Span } from '../../formats/fields.js';
import type { Fallbacks } from '../../parse/fallbacks.js';
import type { Privacy } from '../../parse/privacy.js';
import type { HitColumns } from '../../store/columns/batch.js';
import { DICTIONARY_NAMES } from '../../store/columns/dictionaries.js';
import { asBytes, type ByteString, NO_BYTES } from '../../text/bytes.js';
import { withRoomFor } from '../../text/typed-arrays.js';
import type { Charset } from '../../url/charset.js';
import { cutQuery } from '../../url/split.js';
import type { DetailValues } from './detail-values.js';
import { DECODED_MARK, type DetachedValue, type GatheredRows, perLogged } from './gathered-rows.js';
import { PartialKinds } from './partial-kinds.js';

const COLUMN_NAMES = ['line', 'time', 'bytes', 'duration', ...DICTIONARY_NAMES] as const;
const HIGH_BYTE = /[\x80-\xff]|%[89a-f]/i;

function columns(make: (name: keyof HitColumns) => Float64Array): HitColumns {
  return Object.fromEntries(COLUMN_NAMES.map((name) => [name, make(name)])) as HitColumns;
}

/** Where the values of one column are in the chunk. */
class ValueLocations {
  detached: DetachedValue[] = [];
  #ranges: Int32Array = new Int32Array(3 * 8192);
  #used = 0;

  /** `offset` is where the span's line starts in the chunk, or -1 if the line was unwrapped or unescaped. */
  addSpan(row: number, span: Span, offset: number): void {
    if (!span.present) return;
    if (offset >= 0 && span.inLine) this.addRange(row, offset + span.start, offset + span.end);
    else this.addDetached(row, span.value, undefined);
  }

  addRange(row: number, start: number, end: number): void {
    const at = this.#used;
    if (at + 3 > this.#ranges.length) this.#ranges = withRoomFor(this.#ranges, at + 2);
    const ranges = this.#ranges;
    ranges[at] = row;
    ranges[at + 1] = start;
    ranges[at + 2] = end;
    this.#used = at + 3;
  }

  addDetached(row: number, value: ByteString | undefined, charset: Charset | undefined): void {
    if (value !== undefined)
      this.detached.push(charset && HIGH_BYTE.test(value) ? [row, value, charset.name] : [row, value]);
  }

  takeRanges(): Int32Array {
    const ranges = this.#ranges.slice(0, this.#used);
    this.#used = 0;
    return ranges;
  }
}

/**
 * Collects the fields of each line. This is an import's hot path, so for most values it records only where they lie.
 */
export class RowGatherer {
  readonly #partialKinds: PartialKinds;
  readonly #details: DetailValues;
  readonly #fallbacks: Fallbacks;
  readonly #hasSites: boolean;
  readonly #locations = perLogged(() => new ValueLocations());
  #hits = columns(() => new Float64Array(8192));
  #count = 0;
  /** The chunk's bytes, and the piece of them that is being read, as a string. */
  #view: DataView = new DataView(new ArrayBuffer(0));
  #text: ByteString = NO_BYTES;
  #textStart = 0;
  /** Where the piece's next `?` is, so that lines without one need no search. */
  #nextMark = -1;

  constructor(details: DetailValues, privacy: Privacy, fallbacks: Fallbacks) {
    this.#details = details;
    this.#partialKinds = new PartialKinds(privacy);
    this.#fallbacks = fallbacks;
    this.#hasSites = fallbacks.dependOnHost;
  }

  /** `view` covers the whole chunk. `text` is a piece of the chunk, and begins at `start`. */
  startPiece(view: DataView, text: ByteString, start: number): void {
    this.#view = view;
    this.#text = text;
    this.#textStart = start;
    this.#nextMark = -1;
  }

  /** `offset` is where the line starts in the chunk, or -1 if the line was unwrapped or unescaped. */
  add(line: number, fields: Fields, offset: number): void {
    if (this.#count === this.#hits.line.length) this.#grow();
    const row = this.#count++;
    const hits = this.#hits;
    const locations = this.#locations;
    const partialKind = this.#partialKinds.numberOf(fields, this.#view, offset);
    const charset = this.#hasSites ? this.#ownCharset(partialKind) : undefined;
    hits.line[row] = line;
    hits.time[row] = fields.time;
    hits.bytes[row] = fields.bytes;
    hits.duration[row] = fields.duration;
    hits.kind[row] = partialKind;
    hits.detail[row] = this.#details.numberOf(fields, charset, line);
    locations.client.addSpan(row, fields.client, offset);
    if (charset) {
      locations.referer.addDetached(row, fields.referer.value, charset);
      locations.agent.addDetached(row, fields.userAgent.value, charset);
    } else {
      locations.referer.addSpan(row, fields.referer, offset);
      locations.agent.addSpan(row, fields.userAgent, offset);
    }
    const { target } = fields;
    if (!target.present) return;
    if (offset >= 0 && target.inLine && !fields.pathDecoded && !charset)
      this.#addTarget(row, offset + target.start, offset + target.end);
    else this.#addDetachedTarget(row, fields, charset);
  }

  /** Returns the rows collected so far, and starts the next chunk. */
  take(): GatheredRows {
    const rows = {
      hits: columns((name) => this.#hits[name].slice(0, this.#count)),
      partialKinds: this.#partialKinds.takeNew(),
      ranges: perLogged((name) => this.#locations[name].takeRanges()),
      detached: perLogged((name) => this.#locations[name].detached.splice(0)),
    };
    this.#count = 0;
    return rows;
  }

  /** The fallback charset of a request's site, unless it is the usual one. */
  #ownCharset(partialKind: number): Charset | undefined {
    const charset = this.#fallbacks.of(this.#partialKinds.partialKind(partialKind).kind.host);
    return charset.name === this.#fallbacks.usual.name ? undefined : charset;
  }

  #addTarget(row: number, start: number, end: number): void {
    if (this.#nextMark < start) {
      const found = this.#text.indexOf('?', start - this.#textStart);
      this.#nextMark = this.#textStart + (found < 0 ? this.#text.length : found);
    }
    const pathEnd = Math.min(this.#nextMark, end);
    this.#locations.path.addRange(row, start, pathEnd);
    if (pathEnd < end) this.#locations.query.addRange(row, pathEnd + 1, end);
  }

  #addDetachedTarget(row: number, { target, pathDecoded }: Fields, charset: Charset | undefined): void {
    const [path, query] = cutQuery(target.value ?? NO_BYTES);
    this.#locations.path.addDetached(row, pathDecoded ? asBytes(DECODED_MARK + path) : path, charset);
    this.#locations.query.addDetached(row, query, charset);
  }

  #grow(): void {
    const old = this.#hits;
    this.#hits = columns((name) => {
      const larger = new Float64Array(2 * old[name].length);
      larger.set(old[name]);
      return larger;
    });
  }
}
