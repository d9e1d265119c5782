import { asBytes } from '../text/bytes.js';
import { Judge } from './judge.js';
import { ruleSet } from './rule-set.js';

/**
 * Makes V8 compile the rules' patterns while the parser is still waiting for input. Compiling takes as long as parsing
 * 50,000 lines.
 * | V8 compiles a pattern straight to machine code if the text has over 1,000 characters. It compiles separately for
 * one-byte and two-byte strings, so both are run.
 */
export function warmUpRules(): void {
  const judge = new Judge(ruleSet());
  const words = 'a%20'.repeat(520);
  for (const text of [words, `%E6%9D%B1${words}`]) judge.field('path', asBytes(`/${text}`));
}
