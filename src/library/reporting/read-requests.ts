import { callback, checked, checkedArgument, listOf } from '../../options.js';
import { derivedReadBy } from '../../query/dimensions.js';
import type { Expression } from '../../query/expression.js';
import type { Filters } from '../../query/filters.js';
import { sumsReadBy } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { dimensionName } from '../../reports/option-names.js';
import { notePrunedTime } from '../../reports/pruned-time.js';
import { countRequests, noteEmptyAnswer } from '../../reports/scope.js';
import { TIMELINE, type TimelineOptions } from '../../reports/traffic/timeline.js';
import { TOP, type TopOptions, topMeasures } from '../../reports/traffic/top.js';
import { counted } from '../../text/numbers.js';
import { FILTERED, type Filtered } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { type Snapshot, withSnapshot } from '../source/snapshot.js';
import { RequestsView } from './requests-view.js';

/* The ways to open a `RequestsView`: for several questions, or for just one. */

export function readRequests<Result>(
  settings: Settings,
  given: Filtered | undefined,
  read: (view: RequestsView) => Promise<Result>,
): Promise<Result> {
  const { filters } = checked(FILTERED, given);
  checkedArgument(callback(), read, 'read');
  return withSnapshot(settings, filters, (snapshot) => {
    notePrunedTime(snapshot);
    return read(new RequestsView(snapshot, settings));
  });
}

/** Asks a view for some rows. If there are none, a note says which requests there are instead. */
function readRows(
  settings: Settings,
  filters: Filters | undefined,
  reads: readonly Expression[],
  ask: (view: RequestsView) => Promise<Row[]>,
  noteNone: (snapshot: Snapshot) => Promise<void> = noteEmptyAnswer,
): Promise<Row[]> {
  const read = async (snapshot: Snapshot): Promise<Row[]> => {
    notePrunedTime(snapshot);
    const rows = await ask(new RequestsView(snapshot, settings));
    if (rows.length === 0) await noteNone(snapshot);
    return rows;
  };
  return withSnapshot(settings, filters, read, reads, { readsNothingElse: true });
}

export function readTop(
  settings: Settings,
  dimensions: string | readonly string[],
  given?: TopOptions & Filtered,
): Promise<Row[]> {
  const names = checkedArgument(listOf(dimensionName), dimensions, 'dimensions');
  const { filters, ...options } = checked({ ...TOP, ...FILTERED }, given);
  const reads = [...derivedReadBy(names), ...sumsReadBy(topMeasures(options))];
  const noteNone = async (snapshot: Snapshot): Promise<void> => {
    const selected = options.minRequests ? 0 : await countRequests(snapshot);
    if (selected === 0) return noteEmptyAnswer(snapshot);
    snapshot.note(`Among ${counted(selected, 'request')}, none has a value for ${names.join(' and ')}.`);
  };
  return readRows(settings, filters, reads, (view) => view.top(names, options), noteNone);
}

export function readTimeline(settings: Settings, given?: TimelineOptions & Filtered): Promise<Row[]> {
  const { filters, ...options } = checked({ ...TIMELINE, ...FILTERED }, given);
  return readRows(
    settings,
    filters,
    [...derivedReadBy(options.by ? [options.by] : []), ...sumsReadBy(options.measures ?? [])],
    (view) => view.timeline(options),
  );
}

export function readRevision(settings: Settings): Promise<string> {
  // Opening a snapshot in UTC is quicker, because it need not look up a zone's offsets.
  return readRequests({ ...settings, timezone: undefined, onNote: undefined }, {}, (view) => view.revision());
}
