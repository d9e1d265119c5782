import { checked } from '../../options.js';
import { CHANGES, type Changes, type ChangesOptions, changes } from '../../reports/changes/changes.js';
import { noteEmptyAnswer } from '../../reports/scope.js';
import { FILTERED, type Filtered } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { withSnapshot } from '../source/snapshot.js';

export function comparePeriods(settings: Settings, given?: ChangesOptions & Filtered): Promise<Changes | undefined> {
  const options = checked({ ...CHANGES, ...FILTERED }, given);
  return withSnapshot(settings, options.filters, async (snapshot) => {
    const found = await changes(snapshot, options);
    if (!found?.rows.some(({ before, after }) => before + after > 0))
      await noteEmptyAnswer(snapshot, 'No requests match in either period.');
    return found;
  });
}
