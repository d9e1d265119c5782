import { Use } from '../../kernel/protocol.js';
import { asBytes, type ByteString } from '../../text/bytes.js';
import type { LinePlan, PlannedField } from '../line-plan.js';
import { discard } from '../setters.js';
import { bindFields, type Variable } from '../variables.js';

/** The specifiers of a whole time with its offset, which a plan has as one field. */
const USUAL_TIME = /%d:%t %\^(?=\])|%dT%t\+?%\^/;
const USUAL_FORMAT = /^(?:(?:%d\/%b\/%Y|%Y-%m-%d|%F) (?:%T|%H:%M:%S))?$/;

const [TIME] = bindFields([{ variable: 'time_local', name: 'time' }]);
const SKIPPED: Variable = { ...TIME, name: '', slot: '', shape: 'text', set: discard, use: Use.None };

/** The plan of the lines that have a string's fixed text exactly as written. `variables` has one for each specifier. */
export function goAccessPlan(
  format: ByteString,
  variables: readonly (Variable | undefined)[],
  timeFormat: string | undefined,
): LinePlan | undefined {
  const time = USUAL_TIME.exec(format);
  if (!time || !USUAL_FORMAT.test(timeFormat ?? '') || /~|%%|%[xq]/.test(format)) return undefined;
  const [opening, ...literals] = format.replace(USUAL_TIME, '%d').split(/%./).map(asBytes);
  const joined = variables.toSpliced(format.slice(0, time.index).split('%').length - 1, 3, TIME);
  const fields = joined.map((variable = SKIPPED, i): PlannedField => {
    // A skipped field runs to the next fixed text. Other values are single words, unless they are in quotes.
    return { variable, shape: variable.shape, after: literals[i], separator: variable === SKIPPED ? '\n' : ' ' };
  });
  // The parser may turn each `+` of an agent into a space.
  const examined = joined.flatMap((variable) => (variable?.slot === 'agent' ? variable.name : []));
  return { opening, fields, emptyIsAbsent: true, examined };
}
