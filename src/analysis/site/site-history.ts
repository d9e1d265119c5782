import type { DaySummary } from '../../store/findings/site-days.js';
import { type Fact, FactCounts, type History } from '../../triage/site/history.js';

/*
 * A day's findings depend on its own requests, and on the history's answers to the rules' questions. The questions and
 * answers are stored with the day. So the day needs judging again only when an answer changes.
 */

const [OUTWEIGHS, EVER_SERVED, SERVED_EARLIER, HAS_EARLIER] = [0, 1, 2, 3];
/** A question is stored as its kind, its four arguments and its answer. */
const QUESTION_LENGTH = 6;
const NEVER = 2 ** 31 - 1;

/** The sum of the days of one label. */
export class SiteHistory {
  readonly #facts = new FactCounts();
  /** By path id, the first day on which the path was served, as its index in `#days` plus one. 0 means never. */
  readonly #firstServed: Uint16Array | Uint32Array;
  readonly #days: (readonly [day: number, requests: number])[] = [];

  constructor(pathIds: number, mostDays: number) {
    this.#firstServed = new (mostDays < 2 ** 16 ? Uint16Array : Uint32Array)(pathIds);
  }

  add({ day, requests, served, facts }: DaySummary): void {
    const place = this.#days.push([day, requests]);
    for (let i = 0; i < served.length; i++) if (day < this.#firstDay(served[i])) this.#firstServed[served[i]] = place;
    for (let i = 0; i < facts.length; i += 2) this.#facts.add(facts[i], facts[i + 1]);
  }

  /** Returns the history for judging one day. It records every question, and `questions` returns them for storing. */
  seenFrom(day: number): History & { questions(): Float64Array } {
    const asked: number[] = [];
    const places = new Map<number, number>();
    const ask = (kind: number, subject: number, least = 0, factor = 0, other = 0): boolean => {
      const at = places.get(subject) ?? -1;
      if (asked[at] === kind && asked[at + 2] === least && asked[at + 3] === factor && asked[at + 4] === other)
        return asked[at + 5] === 1;
      const answer = this.#answer(day, kind, subject, least, factor, other);
      places.set(subject, asked.length);
      asked.push(kind, subject, least, factor, other, Number(answer));
      return answer;
    };
    return {
      day,
      atLeast: (least, seen) => ask(OUTWEIGHS, seen, least),
      outweighs: (least, seen, factor, other) => ask(OUTWEIGHS, seen, least, factor, other),
      everServed: (path) => ask(EVER_SERVED, path),
      servedEarlier: (path) => ask(SERVED_EARLIER, path),
      hasEarlier: (requests) => ask(HAS_EARLIER, requests),
      questions: () => Float64Array.from(asked),
    };
  }

  /** Whether any of a day's stored questions now has another answer. */
  contradicts(day: number, asked: Float64Array): boolean {
    for (let at = 0; at < asked.length; at += QUESTION_LENGTH) {
      const answer = this.#answer(day, asked[at], asked[at + 1], asked[at + 2], asked[at + 3], asked[at + 4]);
      if (Number(answer) !== asked[at + 5]) return true;
    }
    return false;
  }

  #firstDay(path: number): number {
    const place = this.#firstServed[path];
    return place ? this.#days[place - 1][0] : NEVER;
  }

  #answer(day: number, kind: number, subject: number, least: number, factor: number, other: Fact): boolean {
    if (kind === OUTWEIGHS) return this.#facts.outweighs(least, subject, factor, other);
    if (kind === EVER_SERVED) return this.#firstDay(subject) < NEVER;
    if (kind === SERVED_EARLIER) return this.#firstDay(subject) < day;
    return this.#days.reduce((sum, [each, requests]) => sum + (each < day ? requests : 0), 0) >= subject;
  }
}
