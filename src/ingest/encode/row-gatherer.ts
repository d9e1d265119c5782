import type { Fields, Span } from '../../formats/fields.js';
import type { Fallbacks } from '../../parse/fallbacks.js';
import type { Privacy } from '../../parse/privacy.js';
import { DICTIONARY_NAMES, type HitColumns } from '../../store/columns/batch.js';
import { asBytes, type ByteString, NO_BYTES } from '../../text/bytes.js';
import { withRoomFor } from '../../text/growing-array.js';
import type { Charset } from '../../url/charset.js';
import { cutQuery } from '../../url/split.js';
import type { DetailValues } from './detail-values.js';
import { DECODED_MARK, type GatheredRows, type LooseValue, perLogged } from './gathered-rows.js';
import { KindShapes } from './kind-shapes.js';

const COLUMN_NAMES = ['line', 'time', 'bytes', 'duration', ...DICTIONARY_NAMES] as const;
const HIGH_BYTE = /[\x80-\xff]|%[89a-f]/i;

function columns(make: (name: keyof HitColumns) => Float64Array): HitColumns {
  return Object.fromEntries(COLUMN_NAMES.map((name) => [name, make(name)])) as HitColumns;
}

/** Where the values of one column are. */
class Places {
  loose: LooseValue[] = [];
  #ranges: Int32Array = new Int32Array(3 * 8192);
  #used = 0;

  /** `offset` is that of the span's line in the chunk, or -1. */
  addSpan(row: number, span: Span, offset: number): void {
    if (!span.present) return;
    if (offset >= 0 && span.inLine) this.addRange(row, offset + span.start, offset + span.end);
    else this.addLoose(row, span.value, undefined);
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

  addLoose(row: number, value: ByteString | undefined, charset: Charset | undefined): void {
    if (value !== undefined)
      this.loose.push(charset && HIGH_BYTE.test(value) ? [row, value, charset.name] : [row, value]);
  }

  takeRanges(): Int32Array {
    const ranges = this.#ranges.slice(0, this.#used);
    this.#used = 0;
    return ranges;
  }
}

/** Takes the fields of line after line. This is the hot path of an import, so it only notes where most values lie. */
export class RowGatherer {
  readonly #shapes: KindShapes;
  readonly #details: DetailValues;
  readonly #fallbacks: Fallbacks;
  readonly #hasSites: boolean;
  readonly #places = perLogged(() => new Places());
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
    this.#shapes = new KindShapes(privacy);
    this.#fallbacks = fallbacks;
    this.#hasSites = fallbacks.dependOnHost;
  }

  /** `view` is of the whole chunk, in which the piece `text` starts at `start`. */
  startPiece(view: DataView, text: ByteString, start: number): void {
    this.#view = view;
    this.#text = text;
    this.#textStart = start;
    this.#nextMark = -1;
  }

  /** `offset` is that of the fields' line in the chunk, or -1 if it is not there as it stands. */
  add(line: number, fields: Fields, offset: number): void {
    if (this.#count === this.#hits.line.length) this.#grow();
    const row = this.#count++;
    const hits = this.#hits;
    const places = this.#places;
    const shape = this.#shapes.numberOf(fields, this.#view, offset);
    const charset = this.#hasSites ? this.#ownCharset(shape) : undefined;
    hits.line[row] = line;
    hits.time[row] = fields.time;
    hits.bytes[row] = fields.bytes;
    hits.duration[row] = fields.duration;
    hits.kind[row] = shape;
    hits.detail[row] = this.#details.numberOf(fields, charset, line);
    places.client.addSpan(row, fields.client, offset);
    if (charset) {
      places.referer.addLoose(row, fields.referer.value, charset);
      places.agent.addLoose(row, fields.userAgent.value, charset);
    } else {
      places.referer.addSpan(row, fields.referer, offset);
      places.agent.addSpan(row, fields.userAgent, offset);
    }
    const { target } = fields;
    if (!target.present) return;
    if (offset >= 0 && target.inLine && !fields.pathDecoded && !charset)
      this.#addTarget(row, offset + target.start, offset + target.end);
    else this.#addLooseTarget(row, fields, charset);
  }

  /** Hands over the rows so far, and starts the next chunk. */
  take(): GatheredRows {
    const rows = {
      hits: columns((name) => this.#hits[name].slice(0, this.#count)),
      shapes: this.#shapes.takeNew(),
      ranges: perLogged((name) => this.#places[name].takeRanges()),
      loose: perLogged((name) => this.#places[name].loose.splice(0)),
    };
    this.#count = 0;
    return rows;
  }

  /** The fallback charset of a request's site, unless it is the usual one. */
  #ownCharset(shape: number): Charset | undefined {
    const charset = this.#fallbacks.of(this.#shapes.shape(shape).kind.host);
    return charset.name === this.#fallbacks.usual.name ? undefined : charset;
  }

  #addTarget(row: number, start: number, end: number): void {
    if (this.#nextMark < start) {
      const found = this.#text.indexOf('?', start - this.#textStart);
      this.#nextMark = this.#textStart + (found < 0 ? this.#text.length : found);
    }
    const pathEnd = Math.min(this.#nextMark, end);
    this.#places.path.addRange(row, start, pathEnd);
    if (pathEnd < end) this.#places.query.addRange(row, pathEnd + 1, end);
  }

  #addLooseTarget(row: number, { target, pathDecoded }: Fields, charset: Charset | undefined): void {
    const [path, query] = cutQuery(target.value ?? NO_BYTES);
    this.#places.path.addLoose(row, pathDecoded ? asBytes(DECODED_MARK + path) : path, charset);
    this.#places.query.addLoose(row, query, charset);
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
