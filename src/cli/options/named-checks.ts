import { UsageError } from '../../errors.js';
import type { CheckOptions } from '../../library/reporting/check.js';
import { isRecord } from '../../options.js';
import type { Filters } from '../../query/filters.js';
import { oneOf } from '../../text/names.js';
import type { Invocation } from '../invocation/invocation.js';
import { filtersOf } from './filter-options.js';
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
export function checksOf(invocation: Invocation): CheckOptions[] {
  const filters = filtersOf(invocation);
  const given = {
    max: invocation.names('max'),
    min: invocation.names('min'),
    maxAge: invocation.text('max-age'),
    filters,
  };
  const hasLimits = given.max.length + given.min.length > 0 || given.maxAge !== undefined;
  const written = isRecord(invocation.config.checks) ? invocation.config.checks : {};
  const names = invocation.operands.length > 0 || hasLimits ? invocation.operands : Object.keys(written);
  if (names.length > 0 && Object.keys(written).length === 0)
    throw new UsageError(`There is no check "${names[0]}": the config file has no "checks".`);
  // A check's own filters replace the config file's general ones, and give way to those that were typed.
  const typed = Object.fromEntries(Object.entries(filters).filter(([name]) => invocation.isGiven(name)));
  const named = names.map((name) =>
    namedCheck(name, written[oneOf('check', name, Object.keys(written))], filters, typed),
  );
  return hasLimits || named.length === 0 ? [...named, given] : named;
}
