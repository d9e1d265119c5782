import type { ByteString } from '../../text/bytes.js';
import { tryLine } from '../dry-run.js';
import { type Objection, shiftIn } from '../evidence/reading.js';
import type { Fields } from '../fields.js';
import type { ChosenFormat, StreamState } from '../format.js';
import { type Layer, likeliestFirst } from '../wrappers/layers.js';

/** A format, and the layer of a line that it reads. */
export interface Choice {
  readonly format: ChosenFormat;
  readonly layer: Layer;
  /** Set if the format matches, but puts values out of place. */
  readonly shift?: Objection;
}

/** Why some lines are not read. */
export interface Refusal {
  /** One of a few fixed sentences, so that rejected lines can be counted by reason. */
  readonly reason: string;
  /** What the user can do to get them read. */
  readonly advice?: string;
}

export interface Rejection extends Refusal {
  /** The text that was matched, and where matching stopped in it. */
  readonly text: ByteString;
  readonly at: number;
}

/** The layers of a sample of the lines that follow the current one. They are worked out only if they are asked for. */
export type Following = () => Layer[][];

/** Says which formats read a log: those that the user gave, or those that have won a contest. */
export interface Chooser {
  /** They are tried in this order. */
  readonly formats: readonly ChosenFormat[];
  /** Signs that values are in the wrong columns. */
  readonly warnings: Set<string>;
  /** `last` is the state of the log that was being read. The context already has that of the next. */
  restart(last: StreamState): void;
  nextBlock(): void;
  /** False while the next line must go through `choose`, whatever it is like. */
  readonly isSettled: boolean;
  /** Whether a line that the format at `index` has read must go through `choose` all the same. */
  wantsLook(index: number, fields: Fields): boolean;
  choose(layers: readonly Layer[], following: Following): Choice | Rejection;
}

/** This many lines of a kind are no accident. Fewer may be damaged, or be a client's doing. */
export const SUSTAINED = 3;

/** The first format that reads a whole line. Failing that, the first that reads it as cut short, or with a shift. */
export function firstChoice(
  formats: readonly ChosenFormat[],
  layers: readonly Layer[],
  state: StreamState,
): Choice | undefined {
  const ordered = likeliestFirst(layers);
  let cutShort: Choice | undefined;
  let shifted: Choice | undefined;
  for (const format of formats) {
    for (const layer of ordered) {
      const fields = tryLine(format, layer, state)?.fields;
      const shift = fields && shiftIn(fields);
      if (shift) shifted ??= { format, layer, shift };
      else if (fields?.cut) cutShort ??= { format, layer };
      else if (fields) return { format, layer };
    }
  }
  return cutShort ?? shifted;
}
