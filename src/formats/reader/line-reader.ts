import { type ByteString, lineEnd, toBuffer, viewOf } from '../../text/bytes.js';
import { anomalyOf, mayHaveAnomaly } from '../check/anomalies.js';
import { ParseContext, type StreamState } from '../format.js';
import { formatOf } from '../infer/infer.js';
import { isTitleLine } from '../infer/text-drafts.js';
import { NOTICE } from '../not-requests.js';
import { detectAbsoluteTargets } from '../servers/clf.js';
import { readDirective } from '../servers/w3c.js';
import { cleanLine, type Layer, layersFrom, leadingPadding, outermost, trimmed, unwrap } from '../wrappers/layers.js';
import { SplitLines } from '../wrappers/split-lines.js';
import { FormatFinder, type Rejection } from './format-finder.js';
import { type Choice, fillsOpenField, isProvisional } from './layout-learner.js';
import { Lookahead } from './lookahead.js';

export type Outcome = 'request' | 'skipped' | Rejection;

const SPLIT_PIECE = 'a piece of a long line that the container runtime split';

/** One line in this many gets the full check for anomalies, to notice a layout that changes in the middle of a log. */
const SPOT_CHECKS = { atFirst: 16, later: 1000 };

/** The offset of `text` if it is the end of `line`, which starts at `start`. Otherwise -1. */
function offsetOf(text: ByteString, line: ByteString, start: number): number {
  return text === line || line.slice(-text.length) === text ? start + line.length - text.length : -1;
}

/** Reads the lines of one log in order. It keeps to the last line's format, and detects again when that fails. */
export class LineReader {
  readonly context: ParseContext;
  /** The offset of `context.fields.line` in the whole line, or -1 if it was rewritten. */
  textOffset = 0;
  /** The format of the last request, such as `combined` or `haproxy in syslog`. */
  formatName = '';
  readonly #finder: FormatFinder;
  readonly #splitLines = new SplitLines();
  #choice: Choice | undefined;
  #mayHaveColour = true;
  #lines = 0;
  #nextCheck = 0;

  constructor(logFormat: string | undefined, zone: string | undefined) {
    this.context = new ParseContext(zone);
    this.#finder = new FormatFinder(logFormat, this.context);
  }

  /** Whether the last request was read by an inferred layout. */
  get isInferred(): boolean {
    return this.#choice?.layout !== undefined;
  }

  /** Whether this reader has read only a few lines, or the log has no format yet. */
  get isEarly(): boolean {
    const { format, layouts } = this.context.state;
    return this.#lines < SPOT_CHECKS.later || !(format || layouts);
  }

  /**
   * Starts on another file, or another place in one. `earlier` is the content before that place, if it is available.
   */
  restart(state: StreamState, earlier?: DataView): void {
    this.#finder.restart(state);
    this.context.state = { ...state };
    this.#choice = undefined;
    this.#splitLines.restart();
    if (earlier && state.unfinished) this.#splitLines.recall(new Lookahead(earlier, 0).lines());
  }

  /** Passes in the stored states of recent logs from the same place, whose layouts a rotated file may inherit. */
  inheritLayouts(states: readonly StreamState[]): void {
    this.#finder.learner.siblings = states.flatMap(({ layouts = [] }) => layouts);
  }

  /** Must be called with each block before its lines are read. */
  preview(block: ByteString): void {
    const before = this.context.state.absolute;
    detectAbsoluteTargets(block, this.context);
    if (this.context.state.absolute !== before) this.#choice = undefined;
    this.#mayHaveColour = block.includes('\x1b');
    this.#finder.learner.nextBlock();
  }

  /** Returns the warnings about the lines that were read since the last call. */
  takeWarnings(): string[] {
    const warnings = [...this.#finder.warnings];
    this.#finder.warnings.clear();
    return warnings;
  }

  /** Fills `context.fields` for a request. Blank lines, W3C directives and titles are `skipped`. */
  read(line: ByteString): Outcome {
    return this.readAt(line, this.context.bytes, -1);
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

  /** Like `read`, for a line that is also at `offset` in `bytes`. Detection uses the lines after it as its sample. */
  readAt(whole: ByteString, bytes: DataView, offset: number): Outcome {
    const { context } = this;
    const start = leadingPadding(whole);
    const written = trimmed(whole, start);
    const line = this.#mayHaveColour ? cleanLine(written) : written;
    if (line.length === 0) return 'skipped';
    if (line.charCodeAt(0) === 0x23)
      return readDirective(line, context.state) ? 'skipped' : { reason: NOTICE, text: line, at: 0 };
    context.bytes = bytes;
    const choice = this.#choice;
    this.#lines++;
    if (choice) {
      const text = choice.layer.wrappers.length === 0 ? line : this.#unwrapped(line, choice);
      if (text !== undefined && !this.#inferredLayoutFits(choice, text)) {
        this.textOffset = offsetOf(text, written, start);
        context.offset = offset < 0 || this.textOffset < 0 ? -1 : offset + this.textOffset;
        context.fields.clear(text);
        if (!choice.format.parse(text, context) && !this.#needsReview(choice)) return 'request';
      }
    }
    // Trailing spaces are passed on, because in a piece of a split line they are part of the whole line.
    const outcome = this.#detectFormat(
      line,
      whole.slice(start),
      new Lookahead(bytes, offset < 0 ? -1 : offset + whole.length + 1),
    );
    this.textOffset = offsetOf(context.fields.line, written, start);
    return outcome;
  }

  #needsReview({ layout }: Choice): boolean {
    const { fields } = this.context;
    if (layout && (fields.cut || fillsOpenField(layout, fields) || isProvisional(layout, this.context.state)))
      return true;
    if (this.#lines >= this.#nextCheck) {
      this.#planCheck();
      if (!this.context.state.isConfirmed || anomalyOf(fields)) return true;
    }
    if (!mayHaveAnomaly(fields)) return false;
    const weight = anomalyOf(fields)?.weight;
    return weight === 'shifted' || (weight === 'likely' && layout !== undefined);
  }

  #planCheck(): void {
    const isSettled = this.context.state.isConfirmed || this.#lines > SPOT_CHECKS.later;
    this.#nextCheck = this.#lines + (isSettled ? SPOT_CHECKS.later : SPOT_CHECKS.atFirst);
  }

  #unwrapped(line: ByteString, { layer }: Choice): ByteString | undefined {
    const inner = this.#splitLines.isOpen(this.context.state) ? undefined : unwrap(line, layer.wrappers);
    this.context.wrapperTime = inner?.time;
    return inner?.text;
  }

  /** Inferred layouts come before a built-in format, because one may have been inferred where that format misreads. */
  #inferredLayoutFits({ layout }: Choice, text: ByteString): boolean {
    const { context } = this;
    const { layouts } = context.state;
    if (layout || !layouts || !this.#finder.isDetecting) return false;
    return layouts.some(({ format }) => !context.attempt(formatOf(format).parse, { text, time: context.wrapperTime }));
  }

  #detectFormat(line: ByteString, untrimmed: ByteString, lookahead: Lookahead): Outcome {
    const { context } = this;
    const joined = this.#splitLines.join(line[0] === '{' ? line : untrimmed, context.state, lookahead.lines());
    if (joined === 'used') return 'skipped';
    if (joined === 'piece') return { reason: SPLIT_PIECE, text: line, at: 0 };
    const layers = layersFrom(joined ?? outermost(line));
    const inside: Layer = layers[layers.length - 1];
    if (inside.text === '' && !inside.wrappers.at(-1)?.isUncertain) return 'skipped';
    if (inside.text[0] === '#' && readDirective(inside.text, context.state)) return 'skipped';
    if (isTitleLine(line)) {
      if (context.state.titles !== line) Object.assign(context.state, { titles: line, layouts: undefined });
      this.#choice = undefined;
      return 'skipped';
    }
    const found = this.#finder.find(layers, lookahead, this.#choice?.format, this.#lines);
    if ('reason' in found) return found;
    // The search has overwritten the fields and their notes, so the line is parsed once more.
    context.attempt(found.format.parse, found.layer);
    found.format.claims?.(context);
    this.#choice = found;
    this.#planCheck();
    this.formatName = [found.format, ...found.layer.wrappers.toReversed()].map(({ name }) => name).join(' in ');
    return 'request';
  }
}
