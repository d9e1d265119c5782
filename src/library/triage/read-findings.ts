import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { UsageError } from '../../errors.js';
import {
  boolean,
  type Checked,
  callback,
  checked,
  checkedArgument,
  type Given,
  picked,
  type Schemas,
  text,
} from '../../options.js';
import { BLOCK_LIST } from '../../reports/blocking/block-list.js';
import { INCIDENTS } from '../../reports/incidents/incidents.js';
import { notePrunedTime } from '../../reports/pruned-time.js';
import { CAMPAIGNS } from '../../reports/triage/campaigns.js';
import { FINDING_LIST, type FindingDetail, type ListOptions } from '../../reports/triage/finding-details.js';
import { FINDING_FILTERS, KEYS, ONLY_EVIDENCE } from '../../reports/triage/finding-filters.js';
import { GROUPS } from '../../reports/triage/groups.js';
import { writing } from '../../store/sessions/session.js';
import { currentRules, renewIfDue } from '../source/current-findings.js';
import { FILTERED } from '../source/filter-options.js';
import { databasePath, type Settings, waitingOf } from '../source/settings.js';
import { streamFromSnapshot, withSnapshot } from '../source/snapshot.js';
import { noteChosenFlaws, withChosenRules } from './chosen-rules.js';
import { FindingsView } from './findings-view.js';
import { UnseenFindings } from './unseen-findings.js';

/* The ways to open a `FindingsView`: for several questions, or for just one. */

export const FINDINGS = {
  ...FINDING_FILTERS,
  /**
   * Answers with a note, where it would refuse because other rules made the findings. That suits a fleet in
   * mid-upgrade.
   */
  acceptStale: boolean,
  ...KEYS,
  ...FILTERED,
};

const READ_FINDINGS = {
  ...FINDINGS,
  /** Only the findings that this reader has not been shown. What `read` is given counts as shown, unless it throws. */
  new: boolean,
  /** Tells apart readers that use the same filters. */
  reader: text,
  ...ONLY_EVIDENCE,
};

/** Which findings are meant. */
export type FindingsOptions = Given<typeof FINDINGS>;
export type ReadFindingsOptions = Given<typeof READ_FINDINGS>;

export async function readFindings<Result>(
  settings: Settings,
  given: ReadFindingsOptions | undefined,
  read: (view: FindingsView) => Promise<Result>,
): Promise<Result> {
  const options = withChosenRules(checked(READ_FINDINGS, given));
  checkedArgument(callback(), read, 'read');
  if (options.new && settings.clickhouse) throw refuseOnClickHouse('--new');
  if (options.new && settings.from)
    throw new UsageError('--new remembers what it showed in a database, so it cannot be used with --from.');
  await renewIfDue(settings, options.filters);
  const [result, recordShown] = await withSnapshot(settings, options.filters, async (snapshot) => {
    const rules = await currentRules(snapshot, settings, options.acceptStale);
    if (!options.new) notePrunedTime(snapshot);
    if (!options.new) await noteChosenFlaws(snapshot, options);
    const unseen = options.new && snapshot.db ? new UnseenFindings(snapshot, snapshot.db, rules, options) : undefined;
    return [await read(new FindingsView(snapshot, rules, options, unseen)), await unseen?.recorder()] as const;
  });
  // The write lock is taken only now, so that no import waits while the findings are being shown.
  if (recordShown) await writing(databasePath(settings), waitingOf(settings), recordShown);
  return result;
}

/**
 * Makes an operation that asks a view one question. The question's `own` options come in one object with `FINDINGS`.
 */
function oneQuestion<Own extends Schemas, Result>(
  own: Own,
  ask: (view: FindingsView, options: Checked<Own>) => Promise<Result>,
): (settings: Settings, given?: FindingsOptions & Given<Own>) => Promise<Result> {
  return (settings, given) => {
    const options = checked<Schemas>({ ...own, ...FINDINGS }, given) as Checked<typeof FINDINGS> & Checked<Own>;
    return readFindings(settings, picked(FINDINGS, options), (view) => ask(view, picked(own, options)));
  };
}

export const readGroups = oneQuestion(GROUPS, (view, options) => view.groups(options));
export const readCampaigns = oneQuestion(CAMPAIGNS, (view, options) => view.campaigns(options));
export const readVerdict = oneQuestion({}, (view) => view.verdict());
export const readIncidents = oneQuestion(INCIDENTS, (view, options) => view.incidents(options));
export const readBreaches = oneQuestion({}, (view) => view.breaches());
export const readBlockList = oneQuestion(BLOCK_LIST, (view, options) => view.blockList(options));

export async function* listFindings(
  settings: Settings,
  given?: FindingsOptions & ListOptions,
): AsyncGenerator<FindingDetail> {
  const { limit, worstFirst, onlyUnusual, ...options } = withChosenRules(
    checked({ ...FINDING_LIST, ...FINDINGS }, given),
  );
  await renewIfDue(settings, options.filters);
  yield* streamFromSnapshot(settings, options.filters, async function* (snapshot) {
    const rules = await currentRules(snapshot, settings, options.acceptStale);
    notePrunedTime(snapshot);
    await noteChosenFlaws(snapshot, options);
    yield* new FindingsView(snapshot, rules, options).list({ limit, worstFirst, onlyUnusual });
  });
}
