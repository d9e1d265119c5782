import type { ByteString } from '../../text/bytes.js';
import { Judge, type Verdict } from '../../triage/judge.js';
import { ruleSet } from '../../triage/rule-set.js';
import { type Field, severityRank } from '../../triage/rules/rule.js';
import type { Edit, Unescaped } from './unescaped.js';

/*
 * An attack that was sent in place of a password is evidence, not a secret. It stays in the stored bytes, so that
 * triage finds it whenever they are judged. Scanners append their attacks to a real value, so the text before the
 * attack is still blanked.
 */

/** Only the built-in rules are used. A custom rule that looks for tokens must not cause them to be stored. */
let judge: Judge | undefined;

function attacksIn(field: Field, bytes: ByteString): Verdict[] {
  judge ??= new Judge(ruleSet([]), { applies: () => true });
  return judge.field(field, bytes).filter(({ severity }) => severity > severityRank('low'));
}

/** The possible ends of a blank that begins at `start`, latest first, when an attack begins at `match`. */
function* endsToTry(text: string, start: number, match: number): Generator<number> {
  // Some rules match the real value too, or need its last character.
  const word = /^\w[\w.@~!*^?=:,-]*/.exec(text.slice(match))?.[0].length ?? 0;
  if (word > 0) yield* [match + word, match + word - 1];
  for (let back = 0; match - back > start; back = 2 * back + 1) yield match - back;
  yield start;
}

/** Shortens the blanks just enough that the rules still find every attack that they find in the unblanked field. */
export function sparingAttacks(field: Field, view: Unescaped, blanks: readonly Edit[]): readonly Edit[] {
  let spared = blanks;
  for (const attack of attacksIn(field, view.logged)) {
    const isFoundWith = (edits: readonly Edit[]): boolean =>
      attacksIn(field, view.edited(edits)).some(
        ({ rule, place, severity }) => rule === attack.rule && place === attack.place && severity >= attack.severity,
      );
    const [from, to] = [view.placeOf(attack.start), view.placeOf(attack.end)];
    const hides = ([start, end]: Edit): boolean => start < to && end > from;
    if (!spared.some(hides) || isFoundWith(spared)) continue;
    const first = Math.min(...spared.filter(hides).map(([start]) => start));
    for (const last of endsToTry(view.text, first, Math.max(first, from))) {
      const shorter = spared.flatMap((blank): Edit[] =>
        !hides(blank) ? [blank] : blank[0] < last ? [[blank[0], Math.min(blank[1], last), '']] : [],
      );
      if (!isFoundWith(shorter)) continue;
      spared = shorter;
      break;
    }
  }
  return spared;
}
