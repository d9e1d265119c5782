import type { ByteString } from '../../text/bytes.js';
import { FORMATS } from '../catalog/built-in.js';
import { chooseFormats } from '../catalog/choose-formats.js';
import { type Anomaly, anomalyOf } from '../check/anomalies.js';
import { commonAnomaly, MIN_EVIDENCE_LINES, tryLine } from '../check/dry-run.js';
import type { ChosenFormat, Mismatch, ParseContext, StreamState } from '../format.js';
import { sampleLike } from '../infer/infer.js';
import { certainReason, ERROR_ENTRY, hasErrorLevel } from '../not-requests.js';
import { valueTypeOf } from '../value-types.js';
import { type Layer, likeliestFirst } from '../wrappers/layers.js';
import { CHECKED_LINES, inferredReadsBetter, isAmongBuiltIn, standsAlone } from './compare-formats.js';
import { type Choice, LayoutLearner } from './layout-learner.js';
import type { Lookahead } from './lookahead.js';

export interface Rejection {
  /** One of a few fixed sentences, so that rejected lines can be counted by reason. */
  readonly reason: string;
  /** The text that was matched, and where matching stopped in it. */
  readonly text: ByteString;
  readonly at: number;
  /** What the user can do to get the line read. */
  readonly advice?: string;
}

type Miss = Choice & { readonly mismatch: Mismatch };

/** A line of the Common Log Format that ends before its status does. */
const CUT_COMMON = /^\S+ \S+ [^"]{1,200} \[[^\]]{26}\] "[^"]*(?:" ?\d{0,2})?$/;

const READ_ANEW =
  'its first lines said too little about its layout, and later ones are read in another way. To read those again, import it with --reread.';

/** Chooses a format for a line that the current format cannot read, or reads with an anomaly. */
export class FormatFinder {
  readonly learner = new LayoutLearner();
  /** Anomalies that no other format could resolve, as warnings for the import's summary. */
  readonly warnings = new Set<string>();
  readonly #formats: readonly ChosenFormat[];
  readonly #context: ParseContext;
  /** The result of the last check for anomalies, which is reused up to the line `until`. */
  #checked: { key: ChosenFormat | string; until: number; anomaly: Anomaly | undefined } | undefined;

  constructor(logFormat: string | undefined, context: ParseContext) {
    this.#formats = chooseFormats(logFormat);
    this.#context = context;
  }

  get isDetecting(): boolean {
    return this.#formats === FORMATS;
  }

  restart(next: StreamState): void {
    this.#checked = undefined;
    this.learner.restart(this.#context.state, next);
  }

  /** `last` is the format of the last request, and `line` counts the lines read. */
  find(
    layers: readonly Layer[],
    lookahead: Lookahead,
    last: ChosenFormat | undefined,
    line: number,
  ): Choice | Rejection {
    const { state } = this.#context;
    if (this.isDetecting && this.learner.review(layers, lookahead, state)) this.warnings.add(READ_ANEW);
    const recalled = this.isDetecting ? this.learner.recall(layers, lookahead, state) : undefined;
    const isSound = (choice: Choice): boolean => {
      const fields = tryLine(choice.format, choice.layer, state);
      return fields !== undefined && !fields.cut && !anomalyOf(fields);
    };
    if (recalled && isSound(recalled)) return recalled;
    const [known, nearest] = this.#tryFormats(layers, last);
    if (recalled?.layout && !(known && isSound(known))) {
      const isStray =
        anomalyOf(tryLine(recalled.format, recalled.layer, state) ?? this.#context.fields)?.field === 'extra';
      return isStray && this.#commonAnomaly(recalled, lookahead, line)
        ? this.learner.refine({ ...recalled, layout: recalled.layout }, layers, lookahead, state)
        : recalled;
    }
    return known ? this.#verify(known, layers, lookahead, line) : this.#inferOrReject(layers, lookahead, nearest, last);
  }

  /**
   * Returns the first format that reads the whole line, or else the first that reads it as cut short, and the nearest
   * miss.
   */
  #tryFormats(layers: readonly Layer[], last: ChosenFormat | undefined): [Choice | undefined, Miss | undefined] {
    const context = this.#context;
    // Once a mapping was inferred for a JSON log, the generic JSON format must not read some of its lines differently.
    const isMapped = context.state.layouts?.some(({ format }) => format.startsWith('json:'));
    let best = -1;
    let cutShort: Choice | undefined;
    let nearest: Miss | undefined;
    for (const layer of likeliestFirst(layers)) {
      for (const format of this.#formats) {
        if (isMapped && this.isDetecting && format.name === 'json') continue;
        const mismatch = context.attempt(format.parse, layer);
        if (mismatch) {
          const { length } = layer.text;
          const score = mismatch.at + (format === last ? length : 0) + (mismatch.problem ? 3 * length : 0);
          // A miss inside the wrappers explains more than a miss outside them, so the first layer keeps its miss.
          if (score > best && (nearest?.layer ?? layer) === layer)
            [best, nearest] = [score, { mismatch, format, layer }];
        }
        if (mismatch || !(format.claims?.(context) ?? true)) continue;
        if (!context.fields.cut) return [{ format, layer }, undefined];
        cutShort ??= { format, layer };
      }
      if (cutShort) break;
    }
    return [cutShort, nearest];
  }

  #commonAnomaly({ format, layer, layout }: Choice, lookahead: Lookahead, line: number): Anomaly | undefined {
    // A layout is identified by its string, because its compiled format comes from a cache.
    const key = layout?.format ?? format;
    if (this.#checked?.key === key && line < this.#checked.until) return this.#checked.anomaly;
    const { state } = this.#context;
    const anomaly = commonAnomaly(
      format,
      sampleLike(layer, lookahead.next(CHECKED_LINES)),
      state,
      state.format !== undefined,
    );
    this.#checked = { key, until: line + CHECKED_LINES, anomaly };
    return anomaly;
  }

  /** Accepts a format that matches, unless the next lines show that it puts values in the wrong columns. */
  #verify(known: Choice, layers: readonly Layer[], lookahead: Lookahead, line: number): Choice | Rejection {
    const { state } = this.#context;
    const isNew = state.format !== known.format.name;
    const fields = tryLine(known.format, known.layer, state);
    const own = fields && anomalyOf(fields);
    const isCut = fields?.cut === true;
    // An agent in the right place confirms the format. With few lines to check, the referer must be a URL as well.
    const showsAgent =
      !own &&
      valueTypeOf(fields?.userAgent.value ?? '') === 'agent' &&
      (valueTypeOf(fields?.referer.value ?? '') === 'url' ||
        lookahead.next(MIN_EVIDENCE_LINES).length === MIN_EVIDENCE_LINES);
    const anomaly = own || isNew || !state.isConfirmed ? this.#commonAnomaly(known, lookahead, line) : undefined;
    const isGeneric = this.isDetecting && known.format.name === 'json' && (isNew || !state.isConfirmed);
    // A whole line of a shorter format can pass for the start of a longer one, and a lone line can fit by chance.
    const mayBeOther =
      this.isDetecting &&
      isNew &&
      (isCut || own?.weight === 'slight' || own?.field === 'extra' || standsAlone(known.layer, lookahead, state));
    const other =
      anomaly || isGeneric || mayBeOther
        ? this.learner.infer(layers, lookahead, this.isDetecting ? state : {})
        : undefined;
    const better =
      other && 'layout' in other && inferredReadsBetter(other, known, lookahead, state) ? other : undefined;
    if (better && this.isDetecting) return this.learner.adopt(better, state);
    if (anomaly) {
      const holds = `the ${anomaly.field === 'extra' ? 'unnamed field' : anomaly.field} holds ${anomaly.holds}`;
      const advice = better
        ? `This --log-format fits better: ${better.layout.format}`
        : "Give the server's own format string with --log-format.";
      const name = this.isDetecting ? known.format.name : 'the given format';
      if (own?.weight === 'shifted' && own.field !== 'extra')
        return { reason: `does not fit ${name}: ${holds}`, text: known.layer.text, at: 0, advice };
      this.warnings.add(`read as ${name}, ${holds} on many lines, so values may be in the wrong columns. ${advice}`);
    }
    state.isConfirmed = (!isNew && state.isConfirmed) || (showsAgent && !anomaly) || undefined;
    state.format = known.format.name;
    return known;
  }

  #inferOrReject(
    layers: readonly Layer[],
    lookahead: Lookahead,
    nearest: Miss | undefined,
    last: ChosenFormat | undefined,
  ): Choice | Rejection {
    const { state } = this.#context;
    const { text } = layers[layers.length - 1];
    const certain = certainReason(layers[0].text) ?? certainReason(text);
    if (certain) return { reason: certain, text, at: 0 };
    const missed = { text: nearest?.layer.text ?? text, at: nearest?.mismatch.at ?? 0 };
    const problem = nearest && (nearest.format === last || missed.at > 0) ? nearest.mismatch.problem : undefined;
    // A damaged line of a known format must not be inferred as a whole line of a new layout.
    const isDamaged = (problem && missed.text[0] !== '{') || CUT_COMMON.test(text);
    const found = this.isDetecting && !isDamaged ? this.learner.infer(layers, lookahead, state) : undefined;
    if (
      found &&
      'layout' in found &&
      (found.support >= MIN_EVIDENCE_LINES || !isAmongBuiltIn(found.layer, lookahead, state))
    )
      return this.learner.adopt(found, state);
    if (found && 'reason' in found && !state.format) return { ...found, text, at: 0 };
    if (problem) return { reason: problem, ...missed };
    if (hasErrorLevel(layers[0].text)) return { reason: ERROR_ENTRY, text, at: 0 };
    if (nearest && (!this.isDetecting || nearest.format === last)) {
      const name = this.isDetecting ? nearest.format.name : 'the given format';
      return { reason: `does not fit ${name}: expected ${nearest.mismatch.expected}`, ...missed };
    }
    return { reason: 'not in any known access log format', text, at: 0 };
  }
}
