import { describeObjection } from '../evidence/reading.js';
import type { ChosenFormat, ParseContext } from '../format.js';
import { type Layer, unwrap } from '../wrappers/layers.js';
import { type Choice, type Chooser, type Following, firstChoice, type Rejection, SUSTAINED } from './chooser.js';
import { holdContest, objectionToGiven } from './contest.js';
import {
  certainRejection,
  GIVE_THE_STRING,
  misreadWarning,
  nearestMiss,
  rejectionOf,
  rowDateRejection,
} from './rejections.js';

const NAME = 'the given format';

/** Reads a log in the formats that the user gave. They are held against the table of fields like any other. */
export class GivenFormats implements Chooser {
  readonly formats: readonly ChosenFormat[];
  readonly warnings = new Set<string>();
  readonly #context: ParseContext;
  /** Whether the format shifts the fields of many lines in this block, and what to do about it. */
  #shifts: { readonly advice: string | undefined } | undefined;

  constructor(formats: readonly ChosenFormat[], context: ParseContext) {
    this.formats = formats;
    this.#context = context;
  }

  restart(): void {
    this.nextBlock();
  }

  nextBlock(): void {
    this.#shifts = undefined;
  }

  get isSettled(): boolean {
    return this.#context.state.isChecked === true;
  }

  wantsLook(): boolean {
    return false;
  }

  choose(layers: readonly Layer[], following: Following): Choice | Rejection {
    const { state } = this.#context;
    const choice = firstChoice(this.formats, layers, state);
    if (!choice)
      return (
        certainRejection(layers) ??
        rowDateRejection(layers, this.#context) ??
        rejectionOf(layers, nearestMiss(this.formats, layers, this.#context), NAME)
      );
    if (choice.shift) {
      this.#shifts ??= { advice: this.#adviceOnShifts([layers, ...following()]) };
      const { advice } = this.#shifts;
      const reason = `does not fit ${NAME}: ${describeObjection(choice.shift)}`;
      if (advice) return { reason, text: choice.layer.text, at: 0, advice };
    } else if (!state.isChecked) {
      this.#check(choice, [layers, ...following()]);
    }
    return choice;
  }

  #check({ format, layer }: Choice, sample: readonly (readonly Layer[])[]): void {
    const { state } = this.#context;
    const lines = sample.flatMap(([{ text }]) => unwrap(text, layer.wrappers) ?? []);
    const objection = objectionToGiven(format, lines, state);
    if (objection) this.warnings.add(misreadWarning(NAME, describeObjection(objection), this.#advice(sample)));
    state.isChecked = true;
  }

  /** Undefined if the shifts are few enough to be the doing of clients. */
  #adviceOnShifts(sample: readonly (readonly Layer[])[]): string | undefined {
    const { state } = this.#context;
    const shifted = sample.filter((layers) => firstChoice(this.formats, layers, state)?.shift);
    const isSustained = shifted.length >= SUSTAINED || (!state.isChecked && shifted.length === sample.length);
    return isSustained ? this.#advice(shifted) : undefined;
  }

  #advice(sample: readonly (readonly Layer[])[]): string {
    const { titles, fields } = this.#context.state;
    const winner = holdContest(sample, { state: { titles, fields }, earlier: [], hasStatus: false });
    return winner && 'format' in winner ? `This --log-format fits better: ${winner.format}` : GIVE_THE_STRING;
  }
}
