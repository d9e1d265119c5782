import { FORMATS } from '../catalog/built-in.js';
import { namesStatus, pinnedFormat } from '../catalog/choose-formats.js';
import { tryLine } from '../dry-run.js';
import { describeObjection, valuesOf } from '../evidence/reading.js';
import type { Fields } from '../fields.js';
import {
  type ChosenFormat,
  FIRM_SAMPLE,
  INFERRED,
  type Layout,
  type ParseContext,
  type StreamState,
} from '../format.js';
import { cutAtSpaces, lineOutlineOf } from '../infer/cells.js';
import { LONGEST_SAMPLE_LINE, looksLikeRequest } from '../infer/drafts.js';
import { completed } from '../infer/earlier-layouts.js';
import { hasErrorLevel } from '../not-requests.js';
import type { Layer } from '../wrappers/layers.js';
import {
  type Choice,
  type Chooser,
  type Following,
  firstChoice,
  type Refusal,
  type Rejection,
  SUSTAINED,
} from './chooser.js';
import { type Entrant, holdContest } from './contest.js';
import { certainRejection, GIVE_THE_STRING, misreadWarning, nearestMiss, rejectionBeside } from './rejections.js';

type Sample = readonly (readonly Layer[])[];

/** Every line that the first layout does not read is tried on the others, so their number is bounded. */
const MOST_LAYOUTS = 16;
/** A contest costs as much as reading thousands of lines, so a log has a budget of them that slowly refills. */
const CONTESTS = { atFirst: 60, forEachBlock: 0.25 };

/** A line of the Common Log Format that ends before its status does. */
const CUT_COMMON = /^\S+ \S+ [^"]{1,200} \[[^\]]{26}\] "[^"]*(?:" ?\d{0,2})?$/;

const READ_ANEW =
  'its first lines said too little about its layout, and later ones are read in another way. To read those again, import it with --reread.';

/** Lines with the same outline fail in the same way, so only one of them starts a contest. */
function kindOf(text: string): string {
  const outline = text[0] === '{' ? text.match(/"[^"]{1,100}" ?:/g)?.join('') : lineOutlineOf(cutAtSpaces(text));
  return `${outline}${hasErrorLevel(text)}`;
}

function givesStatus({ format }: Layout): boolean {
  const { name, endTag } = pinnedFormat(format);
  return name !== INFERRED || endTag !== undefined || namesStatus(format);
}

function layoutOf({ format, open, reading }: Entrant): Layout {
  // A few lines without any header cannot show where the headers are, so they count for nothing.
  const isTelling = reading.length >= FIRM_SAMPLE || reading.count('agent') > 0;
  return { format, open, sampled: isTelling ? Math.min(reading.length, FIRM_SAMPLE) : 0 };
}

/**
 * Pins the winner of a contest in the log's state, so that later lines and later imports are read in the same way. Lines
 * that no pinned format reads have a contest of their own. A pinned column changes its meaning only while the log is
 * shorter than `FIRM_SAMPLE` lines.
 */
export class PinnedFormats implements Chooser {
  formats: readonly ChosenFormat[] = [];
  readonly warnings = new Set<string>();
  /** The layouts of the logs that were read before this one, the latest first. */
  siblings: readonly Layout[] = [];
  readonly #context: ParseContext;
  #contestsLeft = CONTESTS.atFirst;
  #isReviewDue = false;
  /** The lines that each provisional layout rests on. They are collected because a follower sees only a few at a time. */
  readonly #firstLines = new Map<string, Sample>();
  /** The contests in this block that did not get a line read, by its kind. */
  readonly #failures = new Map<string, Refusal | undefined>();

  constructor(context: ParseContext) {
    this.#context = context;
  }

  get #layouts(): readonly Layout[] {
    return this.#context.state.layouts ?? [];
  }

  restart(last: StreamState): void {
    const others = this.siblings.filter(({ format }) => !last.layouts?.some((layout) => layout.format === format));
    this.siblings = [...(last.layouts ?? []), ...others].slice(0, MOST_LAYOUTS);
    this.#contestsLeft = CONTESTS.atFirst;
    if (this.#layouts.length === 0) this.#firstLines.clear();
    this.#pin(this.#layouts);
    this.nextBlock();
  }

  nextBlock(): void {
    this.#contestsLeft = Math.min(CONTESTS.atFirst, this.#contestsLeft + CONTESTS.forEachBlock);
    this.#isReviewDue = this.#layouts[0]?.sampled < FIRM_SAMPLE;
    this.#failures.clear();
  }

  get isSettled(): boolean {
    return !this.#isReviewDue;
  }

  wantsLook(index: number, { extra }: Fields): boolean {
    const { open } = this.#layouts[index];
    return open.length > 0 && extra.some(([name]) => open.includes(name));
  }

  choose(layers: readonly Layer[], following: Following): Choice | Rejection {
    if (this.#isReviewDue && layers[0].text.length <= LONGEST_SAMPLE_LINE) this.#review(layers, following);
    const choice = this.#choice(layers);
    if (choice && !choice.shift) return this.#withOpenFieldsSettled(choice, layers, following);
    const certain = choice ? undefined : certainRejection(layers);
    if (certain) return certain;
    const builtIn = firstChoice(FORMATS, layers, this.#context.state);
    const miss = nearestMiss([...this.formats, ...(builtIn ? [] : FORMATS)], layers, this.#context);
    const { text } = layers[layers.length - 1];
    // A damaged line of a known format must not be inferred as a whole line of a new layout.
    const isDamaged = (miss?.mismatch.problem && miss.mismatch.at > 0 && text[0] !== '{') || CUT_COMMON.test(text);
    const refusal = builtIn || !isDamaged ? this.#pinMore(layers, following, builtIn, choice !== undefined) : undefined;
    return (
      this.#choice(layers) ??
      rejectionBeside(this.formats, layers, { builtIn, refusal, damage: isDamaged ? miss : undefined }, this.#context)
    );
  }

  #choice(layers: readonly Layer[]): Choice | undefined {
    return firstChoice(this.formats, layers, this.#context.state);
  }

  #isUnread = (layers: readonly Layer[]): boolean => {
    const choice = this.#choice(layers);
    return choice ? choice.shift !== undefined : !certainRejection(layers);
  };

  #pin(layouts: readonly Layout[]): void {
    const kept = layouts.filter(({ format }, i) => layouts.findIndex((other) => other.format === format) === i);
    this.#context.state.layouts = kept.length > 0 ? kept.slice(0, MOST_LAYOUTS) : undefined;
    this.formats = this.#layouts.map(({ format }) => pinnedFormat(format));
  }

  #contest(sample: Sample): Entrant | Refusal | undefined {
    this.#contestsLeft--;
    const hasStatus = this.#layouts.some(givesStatus);
    const winner = holdContest(sample, {
      state: this.#context.state,
      earlier: [...this.#layouts, ...this.siblings],
      hasStatus,
    });
    if (!winner || 'reason' in winner) return winner;
    const [objection] = winner.builtIn ? winner.reading.objections() : [];
    if (objection) this.warnings.add(misreadWarning(winner.format, describeObjection(objection), GIVE_THE_STRING));
    return winner;
  }

  /** Holds contests among the lines that no pinned format reads, until this one is read or there is no winner. */
  #pinMore(
    layers: readonly Layer[],
    following: Following,
    builtIn: Choice | undefined,
    goesFirst: boolean,
  ): Refusal | undefined {
    const isRequestLike = layers.some(({ text }) => looksLikeRequest(text));
    const isCertain = builtIn !== undefined && !builtIn.shift;
    // A line that is not HTTP is still a request, so the first odd line of a log starts a contest too.
    if (!isRequestLike && !isCertain && this.formats.length > 0) return undefined;
    const kind = `${builtIn?.format.name} ${isRequestLike && kindOf(layers[layers.length - 1].text)}`;
    if (this.#failures.has(kind) || (this.#contestsLeft < 1 && !isCertain)) return this.#failures.get(kind);
    let unread: Sample = [layers, ...following()].filter(this.#isUnread);
    while (unread[0] === layers) {
      const winner = this.#contest(unread);
      if (!winner || 'reason' in winner || !this.#mayPin(winner)) {
        this.#failures.set(kind, winner && 'reason' in winner ? winner : undefined);
        break;
      }
      if (this.#layouts.length === 0) this.#firstLines.set(winner.format, unread.slice(0, FIRM_SAMPLE));
      this.#pin(goesFirst ? [layoutOf(winner), ...this.#layouts] : [...this.#layouts, layoutOf(winner)]);
      unread = unread.filter(this.#isUnread);
    }
    return this.#failures.get(kind);
  }

  /** Among the lines of a built-in format, one that fits no such format is damaged, unless there are several like it. */
  #mayPin({ format, builtIn, reading }: Entrant): boolean {
    if (this.#layouts.length === MOST_LAYOUTS || this.#layouts.some((layout) => layout.format === format)) return false;
    const isInferred = this.formats.every(({ name }) => name === INFERRED || name === 'json');
    return builtIn !== undefined || isInferred || reading.length >= SUSTAINED;
  }

  /** Holds the first contest again when more lines are at hand, so that a choice made on a few does not last. */
  #review(layers: readonly Layer[], following: Following): void {
    this.#isReviewDue = false;
    const [layout, ...others] = this.#layouts;
    const { state } = this.#context;
    const isOwn = (line: readonly Layer[]): boolean =>
      !firstChoice(this.formats.slice(1), line, state) && !certainRejection(line);
    const sample = [layers, ...following(), ...(this.#firstLines.get(layout.format) ?? [])].filter(isOwn);
    const winner = sample.length > layout.sampled && this.#contestsLeft >= 1 ? this.#contest(sample) : undefined;
    const isBetter = winner && 'format' in winner && winner.reading.length > layout.sampled;
    this.#firstLines.set(isBetter ? winner.format : layout.format, sample.slice(0, FIRM_SAMPLE));
    if (!isBetter) return;
    const valuesNow = (): Record<string, string | undefined> => {
      const choice = this.#choice(layers);
      const fields = choice && tryLine(choice.format, choice.layer, state)?.fields;
      return fields ? valuesOf(fields) : {};
    };
    const before = valuesNow();
    const wasOpen = layout.open.some((name) => !winner.open.includes(name));
    this.#pin([layoutOf(winner), ...others]);
    const after = valuesNow();
    if (!wasOpen && Object.keys(before).some((role) => before[role] !== after[role])) this.warnings.add(READ_ANEW);
  }

  /** A field that never had a value can show what it is once it has one. No other field changes. */
  #withOpenFieldsSettled(choice: Choice, layers: readonly Layer[], following: Following): Choice {
    const layout = this.#layouts[this.formats.indexOf(choice.format)];
    const { state } = this.#context;
    const filled = layout.open.filter((name) => tryLine(choice.format, choice.layer, state)?.fields.extraValue(name));
    if (filled.length === 0) return choice;
    const sample = [layers, ...following()].filter((line) => firstChoice([choice.format], line, state));
    const winner = this.#contest(sample);
    const format = winner && 'format' in winner ? completed(layout.format, winner.format) : layout.format;
    const readsLine = firstChoice([pinnedFormat(format)], layers, state) !== undefined;
    const settled = {
      ...layout,
      format: readsLine ? format : layout.format,
      open: layout.open.filter((name) => !filled.includes(name)),
    };
    this.#pin(this.#layouts.map((each) => (each === layout ? settled : each)));
    return this.#choice(layers) ?? choice;
  }
}
