import type { Expression } from '../../../query/expression.js';
import { idLimit, type SharedTable } from '../../../store/columns/selected-rows.js';
import type { Database } from '../../../store/sqlite/database.js';
import type { Compiled } from '../statement.js';
import type { Wanted } from './batches.js';
import { type Codes, codesOf } from './codes.js';
import { derivationOf, soleDerivedValue } from './derivations.js';
import { JobRunner } from './job-runner.js';
import { DictionaryMemory, stateOf } from './memory.js';
import { compileTogether, ValueReader } from './reader.js';
import { Texts } from './texts.js';
import { possibleTwins, stepsAmong } from './twins.js';

/** Gives the ids of a table that matter. It is not called if the answer for all ids is remembered. */
export type InPlay = (table: SharedTable) => Wanted;

/** What a result is remembered by. */
function madeFrom(what: string, expressions: readonly Expression[]): Compiled {
  const { sql, parameters } = compileTogether(expressions);
  return { sql: `${what} ${sql}`, parameters };
}

function mark(marks: Uint8Array, ids: Int32Array): void {
  for (let i = 0; i < ids.length; i++) marks[ids[i]] = 1;
}

function markByCode(marks: Uint8Array, codes: Int32Array, passing: Uint8Array, wanted: Wanted): void {
  if (wanted) for (const id of wanted) marks[id] = passing[codes[id]];
  else for (let id = 0; id < marks.length; id++) marks[id] = passing[codes[id]];
}

/** What expressions make of the shared values of one snapshot, worked out once for each value. */
export class Dictionaries {
  readonly runner: JobRunner;
  readonly #db: Database;
  readonly #memory: DictionaryMemory;

  constructor(db: Database) {
    const state = stateOf(db);
    this.#db = db;
    this.#memory = new DictionaryMemory(state);
    this.runner = new JobRunner(db, state);
  }

  /** In batches, in any order. Each is valid until the next is asked for. */
  *texts(table: SharedTable, values: readonly Expression[], wanted: Wanted): Generator<Texts> {
    for (const { ids, bytes, ends } of this.runner.run({ table, wanted, gives: 'texts', expressions: values }))
      yield new Texts(ids, bytes, ends);
  }

  /** Ids have the same code only if all these expressions give the same for them. */
  codes(table: SharedTable, values: readonly Expression[], inPlay: InPlay): Codes {
    const made = madeFrom('codes', values);
    const known = this.#memory.recall<Codes>(made);
    if (known) return known;
    const [wanted, limit] = [inPlay(table), idLimit(this.#db, table)];
    const reader = new ValueReader(this.#db, table, values);
    const codes = codesOf(this.texts(table, values, wanted), reader, limit, wanted?.length ?? limit);
    if (!wanted) this.#memory.keep(made, limit, codes);
    return codes;
  }

  /** For a value that `isMostlyAsStored`; see `stepsAmong`. */
  stepsToTwin(table: SharedTable, value: Expression): Int32Array {
    const made = madeFrom('twins', [value]);
    const known = this.#memory.recall<{ steps: Int32Array }>(made);
    if (known) return known.steps;
    const ids = possibleTwins(this.#db, table, value);
    const steps = stepsAmong(
      ids,
      this.codes(table, [value], () => ids),
    );
    this.#memory.keep(made, idLimit(this.#db, table), { steps });
    return steps;
  }

  /** A 1 for each id for which a condition holds. */
  passing(table: SharedTable, condition: Expression, inPlay: InPlay): Uint8Array {
    const made = madeFrom('passing', [condition]);
    const known = this.#memory.recall<{ marks: Uint8Array }>(made);
    if (known) return known.marks;
    const wanted = inPlay(table);
    const marks = new Uint8Array(idLimit(this.#db, table));
    const value = soleDerivedValue(condition);
    const codes = value && derivationOf(value)?.isShared ? this.codes(table, [value], () => wanted) : undefined;
    const tested = codes ? codes.ids.filter((id) => id >= 0).sort() : wanted;
    for (const { ids } of this.runner.run({ table, wanted: tested, gives: 'ids', expressions: [condition] }))
      mark(marks, ids);
    if (codes)
      markByCode(
        marks,
        codes.byId,
        Uint8Array.from(codes.ids, (id) => marks[id] ?? 0),
        wanted,
      );
    if (!wanted) this.#memory.keep(made, marks.length, { marks });
    return marks;
  }
}
