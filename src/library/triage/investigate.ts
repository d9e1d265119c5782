import { checked, checkedArgument, text } from '../../options.js';
import {
  INVESTIGATE,
  type InvestigateOptions,
  type Investigation,
  investigate,
} from '../../reports/triage/investigation.js';
import { currentRules, renewIfDue } from '../source/current-findings.js';
import type { Settings } from '../source/settings.js';
import { withSnapshot } from '../source/snapshot.js';
import { FINDINGS, type FindingsOptions } from './read-findings.js';

export async function investigateClient(
  settings: Settings,
  address: string,
  given?: FindingsOptions & InvestigateOptions,
): Promise<Investigation> {
  const { filters, acceptStale, ...options } = checked({ ...FINDINGS, ...INVESTIGATE }, given);
  const client = checkedArgument(text, address, 'address');
  await renewIfDue(settings, filters);
  return withSnapshot(settings, filters, async (snapshot) =>
    investigate(snapshot, await currentRules(snapshot, settings, acceptStale), client, options),
  );
}
