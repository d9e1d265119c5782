import { ATTRIBUTES } from '../../../query/attributes.js';
import { type Expression, isAttribute } from '../../../query/expression.js';
import type { Question } from '../../../query/question.js';
import { LOOK_UP_COST } from '../dictionary/batches.js';
import { scratch } from '../dictionary/scratch.js';
import type { Texts } from '../dictionary/texts.js';
import { dictionaryOf } from '../sql/statement.js';
import type { Grouping } from './grouping.js';
import type { PackedScanner } from './scanner.js';
import { TARGET_PATH } from './target-parts.js';

/*
 * Groups that tie are ordered by their value. In a log where nothing repeats, millions of groups tie at one request
 * each. This finds the few with the smallest values, so that SQL need not sort them all.
 */

/** `@` follows `?` in ASCII. So every target sorts between its path and its path followed by `@`. */
const AFTER_ANY_QUERY = Buffer.from('@');
const NOTHING = Buffer.alloc(0);
/** Marks for ids: a tied group has the id, and the id's text is among the smallest. */
const [TIED, KEPT] = [1, 2];

/** Only text can be ordered by its bytes. */
function isText(value: Expression): boolean {
  if (value.kind === 'attribute') return ATTRIBUTES[value.name].type === 'text';
  return ['param', 'pathPrefix', 'targetPart', 'lower', 'extra'].includes(value.kind);
}

/**
 * Collects the texts that may be among the `few` smallest. A text may be only the start of a value, whose rest sorts
 * before `ceiling`.
 */
class SmallestTexts {
  readonly #few: number;
  readonly #ceiling: Buffer;
  #found: { readonly id: number; readonly text: Buffer }[] = [];
  #trimAt: number;
  /** At least `few` values sort no later than this, so later texts can be skipped. */
  #bound: Buffer | undefined;

  constructor(few: number, ceiling: Buffer) {
    this.#few = few;
    this.#ceiling = ceiling;
    this.#trimAt = 2 * few;
  }

  add(texts: Texts, i: number): void {
    if (this.#bound && texts.compare(i, this.#bound) > 0) return;
    const text = Buffer.from(texts.bytes.subarray(texts.start(i), texts.ends[i]));
    if (this.#found.push({ id: texts.ids[i], text }) >= this.#trimAt) this.#trim();
  }

  ids(): number[] {
    this.#trim();
    return this.#found.map(({ id }) => id);
  }

  #trim(): void {
    const bound = this.#found.map(({ text }) => Buffer.concat([text, this.#ceiling])).sort(Buffer.compare)[
      this.#few - 1
    ];
    if (bound) this.#found = this.#found.filter(({ text }) => text.compare(bound) <= 0);
    this.#bound = bound;
    this.#trimAt = 2 * Math.max(this.#few, this.#found.length);
  }
}

/** Lists the ids that have a mark, of which there are at most `most`. */
function markedIds(marks: Uint8Array, most: number): Int32Array {
  const ids = scratch(new Int32Array(most));
  let count = 0;
  for (let id = 0; id < marks.length; id++) if (marks[id] !== 0) ids[count++] = id;
  return ids.subarray(0, count);
}

/** Returns a subset of `groups` that includes the first `few` by the question's first value. It overwrites `groups`. */
export function breakTiesByValue(
  scanner: PackedScanner,
  question: Question,
  grouping: Grouping,
  groups: Int32Array,
  few: number,
): Int32Array {
  const [first] = Object.values(question.groups ?? {});
  const isTarget = isAttribute(first, 'target');
  const value = isTarget ? TARGET_PATH : first;
  const name = dictionaryOf(value);
  const key = grouping.keys.findIndex(({ source }) => source === name);
  if (!name || key < 0 || !isText(value)) return groups;

  const marks = scratch(new Uint8Array(scanner.idLimit(name)));
  const { exampleOf } = grouping.keys[key];
  const idOf = (group: number): number => exampleOf(grouping.codeOf(group, key));
  for (let i = 0; i < groups.length; i++) marks[idOf(groups[i])] = TIED;
  const areFew = groups.length * LOOK_UP_COST < marks.length;
  const wanted = areFew ? markedIds(marks, groups.length) : undefined;
  const smallest = new SmallestTexts(few, isTarget ? AFTER_ANY_QUERY : NOTHING);
  for (const texts of scanner.dictionaries.texts(name, [value], wanted))
    for (let i = 0; i < texts.ids.length; i++) if (marks[texts.ids[i]] === TIED) smallest.add(texts, i);

  for (const id of smallest.ids()) marks[id] = KEPT;
  let kept = 0;
  for (let i = 0; i < groups.length; i++) if (marks[idOf(groups[i])] === KEPT) groups[kept++] = groups[i];
  return groups.subarray(0, kept);
}
