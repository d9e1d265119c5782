import type { DaySummary } from '../../store/findings/site-days.js';
import { NumberList } from '../../text/typed-arrays.js';
import type { Fact } from '../../triage/site/facts.js';
import { FactCounts, type History, shareASize, sizeBitsNear } from '../../triage/site/history.js';

/*
 * A day's findings depend on its own requests, and on the history's answers to the rules' questions. The questions and
 * answers are stored with the day. So the day needs judging again only when an answer changes.
 */

const [OUTWEIGHS, EVER_SERVED, SERVED_EARLIER, HAS_EARLIER, HAD_EARLIER, SERVED_SIZE] = [0, 1, 2, 3, 4, 5];
/** A question is stored as its kind, its four arguments and its answer. */
const QUESTION_LENGTH = 6;
/** A question that was asked lately is not stored again. The rules repeat themselves mostly within one client. */
const RECENT_QUESTIONS = 2 ** 12;
const NEVER = 2 ** 31 - 1;

/** The sum of the days of one label. */
export class SiteHistory {
  readonly #facts = new FactCounts();
  /** By path id, the first day on which the path was served, as its index in `#days` plus one. 0 means never. */
  readonly #firstServed: Uint16Array | Uint32Array;
  /** By path id, the `sizeBits` of its answers. */
  readonly #sizes: Uint32Array;
  readonly #days: (readonly [day: number, requests: number])[] = [];

  constructor(pathIds: number, mostDays: number) {
    this.#firstServed = new (mostDays < 2 ** 16 ? Uint16Array : Uint32Array)(pathIds);
    this.#sizes = new Uint32Array(pathIds);
  }

  add({ day, requests, served, sizes, facts }: DaySummary): void {
    const place = this.#days.push([day, requests]);
    this.#addServed(day, place, served, sizes);
    for (let i = 0; i < facts.length; i += 2) this.#facts.add(facts[i], facts[i + 1], day);
  }

  /** Returns the history for judging one day. It records every question, and `questions` returns them for storing. */
  seenFrom(day: number): History & { questions(): Float64Array } {
    const asked = new NumberList();
    const recent = new Float64Array(RECENT_QUESTIONS * QUESTION_LENGTH).fill(-1);
    const ask = (kind: number, subject: number, least = 0, factor = 0, other = 0): boolean => {
      const question = [kind, subject, least, factor, other];
      const at = (((subject ^ other) + kind + 7 * least) & (RECENT_QUESTIONS - 1)) * QUESTION_LENGTH;
      if (question.every((part, i) => recent[at + i] === part)) return recent[at + question.length] === 1;
      const answer = this.#answer(day, kind, subject, least, factor, other);
      question.push(Number(answer));
      recent.set(question, at);
      for (const part of question) asked.push(part);
      return answer;
    };
    return {
      day,
      has: (seen) => ask(OUTWEIGHS, seen, 1),
      atLeast: (least, seen) => ask(OUTWEIGHS, seen, least),
      outweighs: (least, seen, factor, other) => ask(OUTWEIGHS, seen, least, factor, other),
      hadEarlier: (seen) => ask(HAD_EARLIER, seen),
      everServed: (path) => ask(EVER_SERVED, path),
      servedEarlier: (path) => ask(SERVED_EARLIER, path),
      servedSize: (path, bytes) => ask(SERVED_SIZE, path, 0, 0, sizeBitsNear(bytes)),
      hasEarlier: (requests) => ask(HAS_EARLIER, requests),
      questions: () => asked.values,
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

  #addServed(day: number, place: number, served: Uint32Array, sizes: Uint32Array): void {
    for (let i = 0; i < served.length; i++) {
      if (day < this.#firstDay(served[i])) this.#firstServed[served[i]] = place;
      this.#sizes[served[i]] |= sizes[i];
    }
  }

  #firstDay(path: number): number {
    const place = this.#firstServed[path];
    return place ? this.#days[place - 1][0] : NEVER;
  }

  #answer(day: number, kind: number, subject: number, least: number, factor: number, other: Fact): boolean {
    if (kind === OUTWEIGHS) return this.#facts.outweighs(least, subject, factor, other);
    if (kind === HAD_EARLIER) return this.#facts.wasSeenBefore(day, subject);
    if (kind === SERVED_SIZE) return shareASize(this.#sizes[subject], other);
    if (kind === EVER_SERVED) return this.#firstDay(subject) < NEVER;
    if (kind === SERVED_EARLIER) return this.#firstDay(subject) < day;
    return this.#days.reduce((sum, [each, requests]) => sum + (each < day ? requests : 0), 0) >= subject;
  }
}
