import { UsageError } from '../../errors.js';
import type { CheckOptions } from '../../library/reporting/check.js';
import { isRecord } from '../../options.js';
import type { Filters } from '../../query/filters.js';
import { oneOf } from '../../text/names.js';
import { filtersOf } from './filter-options.js';
import type { OptionValues } from './option-values.js';
import { withFileValues } from './value-files.js';

/** A check in the config file has the command line's keys: its limits beside its filters. */
function namedCheck(name: string, written: unknown, general: Filters, typed: Filters): CheckOptions {
  if (!isRecord(written))
    throw new UsageError(`The check "${name}" must be an object, such as {"max": {"error_rate": "5%"}}.`);
  const { max, min, 'max-age': maxAge, ...own } = written;
  const filters = Object.entries(own).map(([key, value]) => {
    const isList = key !== 'since' && key !== 'until' && (typeof value === 'string' || Array.isArray(value));
    return [key, isList ? withFileValues(key, [value].flat().map(String)) : value];
  });
  return { name, max, min, maxAge, filters: { ...general, ...Object.fromEntries(filters), ...typed } } as CheckOptions;
}

/** The limits that were typed, and the checks that were named; with neither, every check of the config file. */
export function checksOf(values: OptionValues, operands: readonly string[]): CheckOptions[] {
  const filters = filtersOf(values);
  const given = {
    max: values.names('max'),
    min: values.names('min'),
    maxAge: values.text('max-age'),
    filters,
  };
  const hasLimits = given.max.length + given.min.length > 0 || given.maxAge !== undefined;
  const written = isRecord(values.config.checks) ? values.config.checks : {};
  const names = operands.length > 0 || hasLimits ? operands : Object.keys(written);
  if (names.length > 0 && Object.keys(written).length === 0)
    throw new UsageError(`There is no check "${names[0]}": the config file has no "checks".`);
  // Filters on the command line come first, then the check's own, and then the config file's general ones.
  const typed = Object.fromEntries(Object.entries(filters).filter(([name]) => values.isGiven(name)));
  const named = names.map((name) =>
    namedCheck(name, written[oneOf('check', name, Object.keys(written))], filters, typed),
  );
  return hasLimits || named.length === 0 ? [...named, given] : named;
}
