import type { ByteString } from '../../text/bytes.js';
import { anomalyOf } from '../check/anomalies.js';
import { columnsOf, tryLine } from '../check/dry-run.js';
import type { Fields } from '../fields.js';
import { type ChosenFormat, FIRM_SAMPLE, type Layout, type StreamState } from '../format.js';
import { cutAtSpaces, lineOutlineOf } from '../infer/cells.js';
import { formatOf, type Inferred, inferLayout, looksLikeRequest, type Refusal } from '../infer/infer.js';
import { mergeLayouts } from '../infer/merge.js';
import { hasErrorLevel } from '../not-requests.js';
import { type Layer, likeliestFirst } from '../wrappers/layers.js';
import type { Lookahead } from './lookahead.js';

/** A format, and the layer of a line that it reads. */
export interface Choice {
  readonly format: ChosenFormat;
  readonly layer: Layer;
  /** Set if the format was inferred. */
  readonly layout?: Layout;
}

const MOST_LAYOUTS = 16;
const SAMPLE = { near: 60, far: 40 };
/** Inference costs as much as reading thousands of lines, so a log has a budget of attempts that slowly refills. */
const TRIES = { atFirst: 40, forEachBlock: 0.25 };

/** Lines with the same outline fail in the same way, so only one of them is tried. */
function kindOf(text: string): string {
  const outline = text[0] === '{' ? text.match(/"[^"]{1,100}" ?:/g)?.join('') : lineOutlineOf(cutAtSpaces(text));
  return `${outline}${hasErrorLevel(text)}`;
}

function distinct(layouts: readonly Layout[]): Layout[] {
  return layouts
    .filter(({ format }, i) => layouts.findIndex((other) => other.format === format) === i)
    .slice(0, MOST_LAYOUTS);
}

/** Whether a field that never had a value has one now, which may show what it is. */
export function fillsOpenField({ open }: Layout, { extra }: Fields): boolean {
  return open.length > 0 && extra.some(([name]) => open.includes(name));
}

/** Whether a layout is the log's latest, and was inferred from so few lines that it will be inferred again. */
export function isProvisional(layout: Layout, { layouts }: StreamState): boolean {
  return layout.sampled < FIRM_SAMPLE && layout === layouts?.[0];
}

/**
 * Keeps the inferred layouts of a log in its state, so that later lines and later imports are read in the same way. A
 * layout can gain columns, but the meaning of a column changes only while the layout is provisional.
 */
export class LayoutLearner {
  /** The layouts of the logs that were read before this one, the latest first. */
  siblings: readonly Layout[] = [];
  #tries = TRIES.atFirst;
  #hasTriedOddLine = false;
  /**
   * The lines that each provisional layout has read. They are collected because a follower sees only a few at a time.
   */
  readonly #linesRead = new Map<string, readonly ByteString[]>();
  /** The failed inferences in this block, by the outline of the line. */
  readonly #failures = new Map<string, Refusal | undefined>();

  /** `last` is the state of the log that was being read, and `next` that of the one to be read now. */
  restart(last: StreamState, next: StreamState): void {
    if (last.layouts) this.siblings = distinct([...last.layouts, ...this.siblings]);
    this.#tries = TRIES.atFirst;
    if (!next.layouts && !next.format) this.#linesRead.clear();
    this.nextBlock();
  }

  nextBlock(): void {
    this.#tries = Math.min(TRIES.atFirst, this.#tries + TRIES.forEachBlock);
    this.#hasTriedOddLine = false;
    this.#failures.clear();
  }

  /** Returns the first stored layout that reads a line. */
  recall(layers: readonly Layer[], lookahead: Lookahead, state: StreamState): Choice | undefined {
    const ordered = likeliestFirst(layers);
    let cutShort: Choice | undefined;
    for (const layout of state.layouts ?? []) {
      const format = formatOf(layout.format);
      for (const layer of ordered) {
        const fields = tryLine(format, layer, state);
        const anomaly = fields && anomalyOf(fields);
        if (!fields || (anomaly?.weight === 'shifted' && anomaly.field !== 'extra' && anomaly.field !== 'user'))
          continue;
        const choice = { format, layer, layout };
        if (fields.cut) cutShort ??= choice;
        else return fillsOpenField(layout, fields) ? this.refine(choice, layers, lookahead, state) : choice;
      }
    }
    return cutShort;
  }

  /**
   * Infers a provisional layout again once several times as many lines have come, so that an early guess does not last.
   * Returns true if a field has changed its meaning.
   */
  review(layers: readonly Layer[], lookahead: Lookahead, state: StreamState): boolean {
    const [layout, ...others] = state.layouts ?? [];
    if (!layout || !isProvisional(layout, state)) return false;
    const earlier = this.#linesRead.get(layout.format) ?? [];
    const passed = [...earlier, layers[0].text].slice(-FIRM_SAMPLE);
    this.#linesRead.set(layout.format, passed);
    const sampled = Math.min(FIRM_SAMPLE, passed.length + lookahead.next(FIRM_SAMPLE).length);
    if (sampled < Math.min(FIRM_SAMPLE, 3 * layout.sampled)) return false;
    const found = this.infer(layers, lookahead, state, earlier);
    if (!found || !('layout' in found) || found.support < sampled / 2) {
      state.layouts = [{ ...layout, sampled }, ...others];
      return false;
    }
    this.#linesRead.set(found.layout.format, passed);
    const [before, now] = [layout, found.layout].map(({ format }) => {
      const fields = tryLine(formatOf(format), found.layer, state);
      return fields && JSON.stringify(columnsOf(fields));
    });
    // If the old layout cannot read this line, it belongs to another kind of line, and is kept.
    state.layouts = distinct([found.layout, ...(before ? [] : [{ ...layout, sampled }]), ...others]);
    return before !== undefined && before !== now && mergeLayouts(layout, found.layout)?.format !== found.layout.format;
  }

  /** Infers again for a layout that leaves a field unrecognised, and merges the result into that layout. */
  refine(
    choice: Choice & { layout: Layout },
    layers: readonly Layer[],
    lookahead: Lookahead,
    state: StreamState,
  ): Choice {
    const { layout, layer } = choice;
    const found = this.infer(layers, lookahead, state);
    const merged = found && 'layout' in found ? mergeLayouts(layout, found.layout) : undefined;
    const fields = tryLine(formatOf((merged ?? layout).format), layer, state);
    if (found && 'layout' in found && (!merged || !fields) && found.layout.format !== layout.format)
      return this.adopt(found, state);
    const better = merged && fields ? merged : layout;
    const closed = { ...better, open: better.open.filter((name) => fields?.extraValue(name) === undefined) };
    state.layouts = state.layouts?.map((known) => (known === layout ? closed : known));
    return { format: formatOf(closed.format), layer, layout: closed };
  }

  /** Infers a line's layout, without keeping it. The `earlier` lines are added to the sample. */
  infer(
    layers: readonly Layer[],
    lookahead: Lookahead,
    state: StreamState,
    earlier: readonly ByteString[] = [],
  ): Inferred | Refusal | undefined {
    const { text } = layers[layers.length - 1];
    // In a log of a known format, a line without a status is an application's message.
    if (state.format && !/\b[1-5]\d\d\b/.test(layers[0].text)) return undefined;
    if (!layers.some((layer) => looksLikeRequest(layer.text))) {
      // The line may be a request that is not HTTP, in a log of ordinary requests. One such line in each block is
      // tried.
      if (
        this.#hasTriedOddLine ||
        state.format ||
        state.layouts ||
        text.length > 4096 ||
        !/\d:\d\d:\d\d|\d{10}/.test(text)
      )
        return undefined;
      this.#hasTriedOddLine = true;
    }
    if (this.#tries < 1 && this.#failures.size === 0) return undefined;
    const outline = kindOf(text);
    if (this.#failures.has(outline) || this.#tries < 1) return this.#failures.get(outline);
    const sample = [...lookahead.sample(SAMPLE.near, SAMPLE.far), ...earlier];
    const found = inferLayout(layers, sample, state, this.siblings);
    // A success is charged too, because the caller may discard the layout and ask again for the next line.
    this.#tries -= found && 'layout' in found ? 0.5 : 1;
    if (!found || 'reason' in found) this.#failures.set(outline, found);
    return found;
  }

  adopt({ layout, layer }: Inferred, state: StreamState): Choice {
    state.layouts = distinct([layout, ...(state.layouts ?? [])]);
    return { format: formatOf(layout.format), layer, layout };
  }
}
