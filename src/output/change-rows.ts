import type { Changes } from '../reports/changes/changes.js';
import type { Fields } from './rows.js';

/** A comparison as one table. Causes follow the other rows, with three more columns. */
export function changesTable(found: Changes | undefined): { columns: string[]; batches: Fields[][] } {
  const causes = (found?.explanations ?? []).flatMap(({ measure, causes }) =>
    causes.map(({ value, ...cause }) => ({
      change: 'cause',
      name: value === null ? null : String(value),
      difference: cause.after - cause.before,
      measure,
      ...cause,
    })),
  );
  const further = found?.explanations ? ['measure', 'dimension', 'explains'] : [];
  return {
    columns: ['change', 'name', 'before', 'after', 'difference', ...further],
    batches: found ? [found.rows, causes] : [],
  };
}
