import { Use } from '../../kernel/protocol.js';
import type { ByteString } from '../../text/bytes.js';
import type { LinePlan, PlannedField } from '../line-plan.js';
import type { Variable } from '../variables.js';
import type { JsonScanner } from './json-scan.js';
import type { ValueStyle } from './values.js';

/**
 * Most JSON logs are written from a template, so their lines have the same text between the values. This takes that
 * text from the line that the scanner has just read. A value that is no string and no plain number stays part of it.
 */
export function planOfObject(
  line: ByteString,
  { starts, ends }: JsonScanner,
  variables: readonly Variable[],
  { emptyIsAbsent = false }: ValueStyle,
): LinePlan | undefined {
  const values = variables
    .map((variable, i) => ({ variable, start: starts[i], end: ends[i], isString: line[starts[i] - 1] === '"' }))
    .filter(({ start, end, isString }) => start >= 0 && (isString || /^\d[\d.]*$/.test(line.slice(start, end))));
  const fields = values.map(({ variable, start, end, isString }, i): PlannedField => {
    const isBareTarget = variable.use === Use.Request && line[start] === '/';
    return {
      variable: isBareTarget ? { ...variable, use: Use.Target } : variable,
      shape: variable.slot === 'time' ? variable.shape : !isString ? 'number' : variable.slot ? variable.shape : 'text',
      after: line.slice(end, values[i + 1]?.start),
      separator: ' ',
    };
  });
  const isWhole = variables.every(
    (variable, i) => !variable.slot || starts[i] < 0 || values.some((value) => value.variable === variable),
  );
  return isWhole ? { opening: line.slice(0, values[0]?.start), fields, emptyIsAbsent, examined: [] } : undefined;
}
