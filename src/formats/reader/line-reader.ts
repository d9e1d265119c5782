import { asBytes, type ByteString, lineEnd, toBuffer, viewOf } from '../../text/bytes.js';
import { FORMATS } from '../catalog/built-in.js';
import { chooseFormats } from '../catalog/choose-formats.js';
import { looksShifted } from '../evidence/reading.js';
import { type ChosenFormat, INFERRED, ParseContext, type StreamState } from '../format.js';
import { LONGEST_SAMPLE_LINE } from '../infer/drafts.js';
import { NOTICE, UNKNOWN_DAY_ORDER } from '../not-requests.js';
import { detectAbsoluteTargets } from '../servers/clf.js';
import { readDirective } from '../servers/w3c.js';
import { mayHaveColour } from '../wrappers/colours.js';
import { cleanLine, type Layer, layersFrom, leadingPadding, outermost, trimmed, unwrap } from '../wrappers/layers.js';
import { SplitLines } from '../wrappers/split-lines.js';
import { rowsTitledBy } from '../wrappers/table-rows.js';
import type { Wrapper } from '../wrappers/wrapper.js';
import type { Chooser, Rejection } from './chooser.js';
import { takeEnd } from './end-lines.js';
import { GivenFormats } from './given-formats.js';
import { Lookahead } from './lookahead.js';
import { PinnedFormats } from './pinned-formats.js';
import { isTableDecoration, isTitleLine } from './titles.js';

export type Outcome = 'request' | 'skipped' | Rejection;

const SPLIT_PIECE = 'a piece of a long line that the container runtime split';

const NO_LINES = new DataView(new ArrayBuffer(0));

/** The offset of `text` if it is the end of `line`, which starts at `start`. Otherwise -1. */
function offsetOf(text: ByteString, line: ByteString, start: number): number {
  return text === line || line.slice(-text.length) === text ? start + line.length - text.length : -1;
}

/** Reads the lines of one log in order. It keeps to the log's formats and wrappers, and looks further when they fail. */
export class LineReader {
  readonly context: ParseContext;
  /** The offset of `context.fields.line` in the whole line, or -1 if it was rewritten. */
  textOffset = 0;
  /** The format of the last request, such as `combined` or `haproxy in syslog`. */
  formatName = '';
  /** The number of lines that were read since the start or the last `restart`. */
  lines = 0;
  /** Whether lines were refused since then, because nothing at hand says which number of their dates is the day. */
  lacksDayOrder = false;
  /** Whether the last line was read by the `leadingFormat`, with no second look. */
  wasUsual = false;
  readonly #chooser: Chooser;
  readonly #splitLines = new SplitLines();
  /** The format and the wrappers of the last request. */
  #format: ChosenFormat | undefined;
  #wrappers: readonly Wrapper[] | undefined;
  /** Set below a table's titles. */
  #rows: Wrapper | undefined;
  #mayHaveColour = true;

  constructor(logFormat: string | undefined, zone: string | undefined) {
    const formats = chooseFormats(logFormat);
    this.context = new ParseContext(zone);
    this.#chooser = formats === FORMATS ? new PinnedFormats(this.context) : new GivenFormats(formats, this.context);
  }

  /** Whether the last request was read by an inferred layout. */
  get isInferred(): boolean {
    return this.#format?.name === INFERRED;
  }

  /** The format that is tried first on the next line as it stands, unless more must be done with that line. */
  get leadingFormat(): ChosenFormat | undefined {
    const [format] = this.#chooser.formats;
    const isDirect = this.#wrappers?.length === 0 && !this.#rows && this.#chooser.isSettled;
    return isDirect && format?.endTag === undefined ? format : undefined;
  }

  /**
   * Starts on another file, or another place in one. `earlier` is the content before that place, if it is available.
   */
  restart(state: StreamState, earlier?: DataView): void {
    const last = this.context.state;
    this.context.state = { ...state };
    this.#chooser.restart(last);
    this.#wrappers = undefined;
    this.#rows = state.titles && rowsTitledBy(state.titles);
    this.lines = 0;
    this.lacksDayOrder = false;
    this.#splitLines.restart();
    if (earlier && state.unfinished) this.#splitLines.recall(new Lookahead(earlier, 0).lines());
  }

  /** Passes in the stored states of recent logs from the same place, whose layouts a rotated file may inherit. */
  inheritLayouts(states: readonly StreamState[]): void {
    if (this.#chooser instanceof PinnedFormats) this.#chooser.siblings = states.flatMap(({ layouts = [] }) => layouts);
  }

  /** Must be called with each block before its lines are read. */
  preview(block: ByteString): void {
    detectAbsoluteTargets(block, this.context);
    this.#mayHaveColour = mayHaveColour(block);
    this.#chooser.nextBlock();
  }

  /** Returns the warnings about the lines that were read since the last call. */
  takeWarnings(): string[] {
    const warnings = [...this.#chooser.warnings];
    this.#chooser.warnings.clear();
    return warnings;
  }

  /** Fills `context.fields` for a request. Blank lines, W3C directives and titles are `skipped`. */
  read(line: ByteString): Outcome {
    return this.readAt(line, NO_LINES, -1);
  }

  /** Reads the lines of a block one by one. The fields are those of the line that was last yielded. */
  *readBlock(block: ByteString): Generator<[Outcome, line: ByteString]> {
    const buffer = toBuffer(block);
    const view = viewOf(buffer);
    this.preview(block);
    for (let start = 0; start < block.length; ) {
      const line = block.slice(start, lineEnd(block, start));
      yield [this.readAt(line, view, start), line];
      start += line.length + 1;
    }
  }

  /** Like `read`, for a line that is also at `offset` in `bytes`. A contest uses the lines after it as its sample. */
  readAt(whole: ByteString, bytes: DataView, offset: number): Outcome {
    const { context } = this;
    this.wasUsual = false;
    const start = leadingPadding(whole);
    const written = trimmed(whole, start);
    if (written.length === 0) return 'skipped';
    const line = this.#rows ? this.#cleanRow(whole) : this.#mayHaveColour ? cleanLine(written) : written;
    this.lines++;
    const text = line.charCodeAt(0) === 0x23 && !this.#rows ? undefined : this.#unwrapped(line);
    const next = offset < 0 ? -1 : offset + whole.length + 1;
    if (text === undefined || !this.#readAsBefore(text)) {
      const outcome = this.#readAnew(line, whole, new Lookahead(bytes, next));
      if (outcome !== 'request') return outcome;
    }
    this.textOffset = offsetOf(context.fields.line, written, start);
    const endTag = this.#format?.endTag;
    if (endTag !== undefined) takeEnd(context.fields, new Lookahead(bytes, next).lines(), endTag);
    return 'request';
  }

  /** Cleaning takes a tab off the start of a line, but there it ends an empty cell. */
  #cleanRow(whole: ByteString): ByteString {
    return cleanLine(whole[0] === this.#rows?.delimiter ? asBytes(`""${whole}`) : whole);
  }

  /** The line without the wrappers of the last request, if it has them. */
  #unwrapped(line: ByteString): ByteString | undefined {
    if (!this.#wrappers || this.#wrappers.length === 0) return this.#wrappers && line;
    const inner = this.#splitLines.isOpen(this.context.state) ? undefined : unwrap(line, this.#wrappers);
    this.context.wrapperTime = inner?.time;
    return inner?.text;
  }

  /** Tries the log's formats. */
  #readAsBefore(text: ByteString): boolean {
    const { context } = this;
    const { fields } = context;
    const { formats, isSettled } = this.#chooser;
    for (let i = 0; i < formats.length; i++) {
      fields.clear(text);
      if (formats[i].parse(text, context)) continue;
      if (
        (fields.cut && formats.length > 1) ||
        looksShifted(fields) ||
        !isSettled ||
        this.#chooser.wantsLook(i, fields)
      )
        return false;
      if (formats[i] !== this.#format) this.#use(formats[i], this.#wrappers ?? []);
      this.wasUsual = i === 0 && !fields.cut;
      return true;
    }
    return false;
  }

  #use(format: ChosenFormat, wrappers: readonly Wrapper[]): void {
    this.#format = format;
    this.#wrappers = wrappers;
    this.formatName = [format, ...wrappers.toReversed()].map(({ name }) => name).join(' in ');
  }

  #sampleOf(lookahead: Lookahead): Layer[][] {
    return lookahead
      .sample()
      .filter((line) => line.length <= LONGEST_SAMPLE_LINE)
      .map((line) => this.#cleanRow(line))
      .filter((line) => line !== '' && line[0] !== '#')
      .map((line) => layersFrom(outermost(line), this.#rows));
  }

  /** Whether a line describes the log, and so is neither a request nor rejected. */
  #isHeading(line: ByteString, whole: ByteString, lookahead: Lookahead): boolean {
    const { state } = this.context;
    if (readDirective(line, state) || (isTableDecoration(line) && (this.#rows || /sep/.test(line)))) return true;
    const titles = whole[0] === '\t' ? whole : line;
    if (titles === state.titles) return true;
    if (!isTitleLine(titles, lookahead.next(1)[0])) return false;
    // The formats that were pinned belong to other titles.
    const { lines } = this;
    this.restart({ ...state, titles, layouts: undefined });
    this.lines = lines;
    return true;
  }

  #readAnew(line: ByteString, whole: ByteString, lookahead: Lookahead): Outcome {
    const { context } = this;
    if (this.#isHeading(line, whole, lookahead)) return 'skipped';
    if (line[0] === '#') return { reason: NOTICE, text: line, at: 0 };
    // Trailing spaces are passed on, because in a piece of a split line they are part of the whole line.
    const piece = line[0] === '{' ? line : whole.slice(leadingPadding(whole));
    const joined = this.#splitLines.join(piece, context.state, lookahead.lines());
    if (joined === 'used') return 'skipped';
    if (joined === 'piece') return { reason: SPLIT_PIECE, text: line, at: 0 };
    const layers = layersFrom(joined ?? outermost(line), this.#rows);
    const inside: Layer = layers[layers.length - 1];
    if (inside.text === '' && !inside.wrappers.at(-1)?.isUncertain) return 'skipped';
    if (inside.text[0] === '#' && readDirective(inside.text, context.state)) return 'skipped';
    let sample: Layer[][] | undefined;
    const found = this.#chooser.choose(layers, () => {
      sample ??= this.#sampleOf(lookahead);
      return sample;
    });
    if ('reason' in found) {
      this.lacksDayOrder ||= found.reason === UNKNOWN_DAY_ORDER;
      return found;
    }
    context.attempt(found.format.parse, found.layer);
    this.#use(found.format, found.layer.wrappers);
    return 'request';
  }
}
